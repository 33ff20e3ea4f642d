#ifndef RN_FEATURES_KEYPOINTS_KERNEL_H
#define RN_FEATURES_KEYPOINTS_KERNEL_H

#include "features/sheets.h"

/* Lowers the count to the room. One tile. */
typedef rn_items shorten_args;
RN_DECLARE_KERNEL(shorten);

typedef rn_listing list_keypoints_args;
RN_DECLARE_KERNEL(list_keypoints);

#endif
