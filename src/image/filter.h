/* Separable filters on views, for the operations that are built on them. */
#ifndef RN_IMAGE_FILTER_H
#define RN_IMAGE_FILTER_H

#include "image/filter_kernel.h"

typedef struct rn_separable {
    const float *taps[2]; /* across, then down */
    rn_reach reach[2];
    rn_edge edge;
} rn_separable;

/* An rn_body, whose settings are an rn_separable. */
rn_status rn_apply_separable(rn_context *context, const rn_view *from, const rn_view *to,
                             const void *settings);

/* Checks a filter's side, which `name` names. */
rn_status rn_check_side(rn_context *context, const char *name, int side, bool odd);

/* Taps of a window of odd side, as rn_gaussian_blur and rn_box_blur have them. */
void rn_window_taps(rn_window_shape shape, int side, double sigma, float *taps);

static inline rn_reach rn_centred(int count) { return (rn_reach){count, count / 2}; }

#endif
