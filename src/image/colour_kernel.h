#ifndef RN_IMAGE_COLOUR_KERNEL_H
#define RN_IMAGE_COLOUR_KERNEL_H

#include "core/view.h"

/* Each is launched over the pixels, whether they are planar or not. */
typedef struct grey_args {
    rn_view from, to;
    bool reversed; /* blue comes first */
} grey_args, to_hsv_args, from_hsv_args;
RN_DECLARE_BY_SHAPE(grey);
RN_DECLARE_BY_SHAPE(to_hsv);
RN_DECLARE_BY_SHAPE(from_hsv);

typedef struct in_range_args {
    rn_view from, to;
    double low[4], high[4];
} in_range_args, in_range_wide_args;
RN_DECLARE_KERNEL(in_range);
RN_DECLARE_KERNEL(in_range_wide);

#endif
