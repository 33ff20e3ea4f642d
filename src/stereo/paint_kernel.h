#ifndef RN_STEREO_PAINT_KERNEL_H
#define RN_STEREO_PAINT_KERNEL_H

#include "core/view.h"

/* Launched over the pixels. */
typedef struct paint_disparity_args {
    rn_view map, picture;
    float least, scale;
} paint_disparity_args;
RN_DECLARE_KERNEL(paint_disparity);

#endif
