/* Resampling on views, for the operations that are built on it. */
#ifndef RN_IMAGE_RESAMPLE_H
#define RN_IMAGE_RESAMPLE_H

#include "image/resample_kernel.h"

/* Chooses the tiles, and launches for `count` results of up to this size. */
rn_status rn_launch_resample(rn_context *context, resample_args *args, int width, int height, int count);

/* Halves up to RN_LISTED_PLANES planes like `from` and `to` in one launch, by the taps 1 3 3 1. The edge
 * repeats, and an odd last row or column gets no result. */
rn_status rn_halve_planes(rn_context *context, const rn_view *from, const rn_view *to, void *const *sources,
                          void *const *results, int count);

/* A linear resize, antialiased where it reduces, that also multiplies each of four channels by its gain. The
 * edge repeats. `gains` may be NULL. */
rn_status rn_rescale(rn_context *context, const rn_view *from, const rn_view *to, const float *gains);

#endif
