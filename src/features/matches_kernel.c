#include "features/matches_kernel.h"

#include "image/items_lanes.h"

enum { THREADS = 128 };

KERNEL(sieve_matches, LISTING_ROWS, 1) {
    FOR_ITEMS(i, rn_min(LISTING_ROWS, a->indices.height - tile.x)) {
        const int query = tile.x + i, row = *(const int *)rn_view_row(&a->indices, query, 0);
        const float *two = (const float *)rn_view_row(&a->distances, query, 0);
        const rn_item item = {{rn_bits_of(two[0]), (uint32_t)query, (uint32_t)row, rn_bits_of(two[0])}};
        if (row >= 0 && two[0] <= a->farthest && (a->ratio >= 1 || two[0] < a->ratio * two[1]) &&
            (!a->backwards || a->backwards[row] == query))
            add_item(&a->passed, item);
    }
}

INLINE void list_pairs(const rn_listing *a, rn_tile tile, int query_word) {
    FOR_LISTED(i, a, tile) {
        rn_item item = {{0}};
        item_of_row(a, tile.x + i, &item);
        uint32_t *pair = (uint32_t *)rn_view_row(&a->to[0], tile.x + i, 0);
        pair[0] = item.word[query_word], pair[1] = item.word[2];
        *(float *)rn_view_row(&a->to[1], tile.x + i, 0) = rn_float_of(item.word[3]);
    }
}

KERNEL(list_matches, LISTING_ROWS, 1) { list_pairs(a, tile, 1); }

KERNEL(list_neighbours, LISTING_ROWS, 1) { list_pairs(a, tile, 0); }
