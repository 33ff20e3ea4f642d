/* The second half of a search: exact distances in the groups that the screen leaves in doubt. */
#ifndef RN_FEATURES_SEARCH_KERNEL_H
#define RN_FEATURES_SEARCH_KERNEL_H

#include "features/screen_kernel.h"
#include "image/items.h"

enum { RN_NEAR_HEAP = 128, RN_NO_KEY = 0x7f800000 };

/* Pairs are ordered by a key below RN_NO_KEY: an integer for u8 and a float's bits for f32, and for L2
 * squared. */
RN_INLINE float rn_distance_of(uint32_t key, rn_type type, rn_metric metric) {
    const double value = type == RN_U8 ? (double)key : (double)rn_float_of(key);
    return (float)(metric == RN_METRIC_L2 ? sqrt(value) : value);
}

/* Launched over `tiles`, which share the queries in hand. */
typedef struct find_nearest_args {
    rn_search search;
    int tiles;
    const uint8_t *mask; /* may be NULL */
    int64_t mask_strides[2];

    /* find_nearest */
    rn_view indices, distances;
    int k;           /* the columns that rows can fill */
    uint64_t *heaps; /* k for each tile, if that is more than RN_NEAR_HEAP */

    /* find_within lists items of the query, key, train row and distance, to a little past `enough`. */
    rn_items found;
    int enough;
} find_nearest_args, find_within_args;
RN_DECLARE_KERNEL(find_nearest);
RN_DECLARE_KERNEL(find_within);

#endif
