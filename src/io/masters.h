/* Dark and flat frames. Only a flat's fine part is applied to each frame. Its smooth part is applied to the
 * result, so that the frames' noise and clipping stay the same everywhere. */
#ifndef RN_IO_MASTERS_H
#define RN_IO_MASTERS_H

#include "io/input.h"

/* Either may be NULL. One value for each sample, row by row. */
typedef struct rn_masters {
    float *dark; /* signal */
    float *flat; /* gain */
    size_t bytes;
} rn_masters;

/* `smooth` is filled if there are flats. End with rn_masters_destroy, whatever the status. */
rn_status rn_read_masters(rn_context *context, const rn_read_options *options, const rn_raw_info *frames,
                          const char *first_frame, rn_masters *masters, rn_gain_grid *smooth);

/* Changes the pixels in place, and the sensor's levels to suit. */
void rn_apply_masters(const rn_masters *masters, rn_input *input);
void rn_masters_destroy(rn_masters *masters);

#endif
