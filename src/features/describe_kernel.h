#ifndef RN_FEATURES_DESCRIBE_KERNEL_H
#define RN_FEATURES_DESCRIBE_KERNEL_H

#include "features/sheets.h"

/* For the keypoints whose sheets are in memory. Launched over `tiles`, which share the work. */
typedef struct sift_describe_args {
    rn_sheets sheets;
    int tiles;
    bool root;
    rn_view keypoints, descriptors;
    rn_view angles; /* its first column; without data, keypoints are upright */
} sift_describe_args;
RN_DECLARE_KERNEL(sift_describe);

#endif
