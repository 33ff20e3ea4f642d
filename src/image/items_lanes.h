/* Adding to a list on the device, and reading it. */
#ifndef RN_IMAGE_ITEMS_LANES_H
#define RN_IMAGE_ITEMS_LANES_H

#include "core/team.h"
#include "image/items.h"

enum { LISTING_ROWS = PER_DEVICE(4096, 128) };

INLINE void add_item(const rn_items *items, rn_item item) {
    const int place = take_places(items->count, 1);
    if (place < items->room) items->data[place] = item;
}

/* Both loops share a list whose length only the device knows. In the first a team takes each item, in runs of
 * a few on a CPU; rn_warp_teams gives the tiles. In the second a thread does, in tiles of GRID_TILE;
 * rn_grid_threads gives the threads, which on a CPU are one. */
#define FOR_SHARE(i, count, tile, tiles)                                          \
    for (int run_ = (tile).x; run_ * PER_DEVICE(8, 1) < (count); run_ += (tiles)) \
        for (int i = run_ * PER_DEVICE(8, 1), end_ = rn_min(i + PER_DEVICE(8, 1), count); i < end_; i++)

#define GRID_TILE PER_DEVICE(1, THREADS)
#define FOR_GRID(i, count, tile, threads) \
    for (int i = (tile).x + PER_DEVICE(0, (int)threadIdx.x), end_ = (count); i < end_; i += (threads))

/* Returns false for a row that has no item. */
INLINE bool item_of_row(const rn_listing *listing, int row, rn_item *item) {
    const int count = rn_min(rn_item_count(&listing->items), listing->to[0].height);
    if (row == 0 && listing->count) *listing->count = count;
    if (row < count) *item = listing->items.data[row];
    return row < count;
}

#define FOR_LISTED(row, listing, tile) \
    FOR_ITEMS(row, rn_min(LISTING_ROWS, (listing)->to[0].height - (tile).x))

#endif
