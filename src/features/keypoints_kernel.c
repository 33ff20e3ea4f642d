/* The list of features. */
#include "features/keypoints_kernel.h"

#include "image/items_lanes.h"
#include "rensha/features.h"

enum { THREADS = 128 };

KERNEL(shorten, 1, 1) {
    (void)tile;
    if (LEADER) *a->count = rn_item_count(a);
}

KERNEL(list_keypoints, LISTING_ROWS, 1) {
    FOR_LISTED(i, a, tile) {
        rn_item item;
        float keypoint[RN_KEYPOINT_COLUMNS] = {0}, *to = (float *)rn_view_row(&a->to[0], tile.x + i, 0);
        if (item_of_row(a, tile.x + i, &item)) rn_read_feature(&item, keypoint);
        TIMES(k, RN_KEYPOINT_COLUMNS) to[k] = keypoint[k];
    }
}
