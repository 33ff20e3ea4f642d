#ifndef RN_FEATURES_ORIENT_KERNEL_H
#define RN_FEATURES_ORIENT_KERNEL_H

#include "features/sheets.h"

/* Both are launched over `tiles`, which share the work. */

/* Adds a feature for each of an extremum's orientations. */
typedef struct orient_extrema_args {
    rn_sheets sheets;
    int tiles, most;
    rn_items extrema, features;
} orient_extrema_args;
RN_DECLARE_KERNEL(orient_extrema);

/* For the keypoints whose sheets are in memory. */
typedef struct orient_keypoints_args {
    rn_sheets sheets;
    int tiles;
    rn_view keypoints, angles;
} orient_keypoints_args;
RN_DECLARE_KERNEL(orient_keypoints);

#endif
