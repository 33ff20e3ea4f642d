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

/* Lowers the count to the room. One tile. */
typedef rn_items shorten_args;
RN_DECLARE_KERNEL(shorten);

typedef rn_listing list_keypoints_args;
RN_DECLARE_KERNEL(list_keypoints);

#endif
