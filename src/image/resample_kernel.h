#ifndef RN_IMAGE_RESAMPLE_KERNEL_H
#define RN_IMAGE_RESAMPLE_KERNEL_H

#include "image/edge.h"

/* These follow rn_interpolation's. */
enum { RN_PYRAMID_DOWN = RN_INTERPOLATE_LANCZOS + 1, RN_PYRAMID_UP };

/* Resizes boxes of images, or one whole image. A tile makes `rows` rows, and the launch has the kernel's tile
 * height for each such band of the largest result. Layer z is layer z % `layers` of box `first_box` + z /
 * `layers`. */
typedef struct resample_args {
    rn_view from, to;              /* the first or only ones */
    const rn_view *images, *crops; /* NULL, or a list on the device */
    int64_t crop_stride;
    rn_view boxes; /* absent for the whole image */
    int image_count, first_box, layers, rows;
    int method;
    bool antialias, letterbox;
    bool bounded; /* only the pixels that a box touches count */
    rn_edge edge; /* its value also fills what no box covers */
    int order[4];
    float gain[4], offset[4]; /* by channel of the result */
} resample_args;
RN_DECLARE_KERNEL(resample);

/* Sets `rows` and `layers`, and launches for results of up to this size. */
RN_EXTERN rn_status rn_launch_resample(rn_context *context, resample_args *args, int width, int height,
                                       int count);

/* Launched over the result's pixels and layers. */
typedef struct resize_nearest_args {
    rn_view from, to;
} resize_nearest_args;
RN_DECLARE_KERNEL(resize_nearest);

#endif
