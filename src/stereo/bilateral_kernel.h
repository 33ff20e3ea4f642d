#ifndef RN_STEREO_BILATERAL_KERNEL_H
#define RN_STEREO_BILATERAL_KERNEL_H

#include "core/view.h"

/* Launched over the pixels. */
typedef struct filter_disparity_args {
    rn_view from, guide, to;
    int radius;
    float fall; /* of a weight's fourth root, for each level by which the three colours differ in all */
    float edge, limit;
} filter_disparity_args;
RN_DECLARE_KERNEL(filter_disparity);

#endif
