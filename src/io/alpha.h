/* Between straight alpha and the colours times alpha that filters need. Arrays are on the host. */
#ifndef RN_IO_ALPHA_H
#define RN_IO_ALPHA_H

#include "core/array.h"

static inline bool rn_has_alpha(const rn_array *pixels) {
    return pixels->channels == 2 || pixels->channels == 4;
}

/* Packed pixels for free(). A GPU context would pin those of rn_array_create, which takes longer than one use
 * saves. */
rn_status rn_new_pixels(rn_context *context, rn_type type, int width, int height, int channels,
                        rn_array *pixels);

/* Makes new pixels of f32, in the source's units. Free them whatever the status. */
rn_status rn_premultiply(rn_context *context, const rn_array *source, rn_array *weighted);

/* The same for one colour, in place, if `pixels` have alpha. */
void rn_premultiply_colour(const rn_array *pixels, double *colour);

/* `weighted` is packed f32 in the destination's units, and is overwritten. */
rn_status rn_unpremultiply(rn_context *context, const rn_array *weighted, const rn_array *destination);

#endif
