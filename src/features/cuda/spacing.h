/* Warps take the corners in order, and each waits for the fates of the stronger ones near its own. Those were
 * taken before, by warps that are running, so none waits for ever. */
#ifndef RN_FEATURES_CUDA_SPACING_H
#define RN_FEATURES_CUDA_SPACING_H

enum { UNDECIDED, KEPT, DROPPED, AT_ONCE = 4, AWAITED = 3 * AT_ONCE * WARP };

/* A cell holds its corner's rank, and where in the cell it is. */
INLINE void map_corners(const map_corners_args *a, rn_tile tile) {
    FOR_GRID(i, rn_item_count(&a->strong), tile, a->threads) {
        const int x = a->strong.data[i].word[2], y = a->strong.data[i].word[1];
        a->map[y / 2 * ((a->width + 1) / 2) + x / 2] = (i + 1) * 4 + y % 2 * 2 + x % 2;
        a->fates[i] = UNDECIDED;
    }
}

INLINE bool any_is_kept(const int *fates, const int *ranks, int count) {
    SYNC_WARP();
    for (;;) {
        bool kept = false, waiting = false;
        for (int i = own_lane(); i < count; i += WARP) {
            const int fate = peek(fates + ranks[i]);
            kept |= fate == KEPT, waiting |= fate == UNDECIDED;
        }
        if (lane_bits(kept)) return true;
        if (!lane_bits(waiting)) return false;
    }
}

/* Looks through the cells round the corner, or through all stronger ones if they are fewer. Waiting is put
 * off while there is room, so that a chain of corners does not look one after the other. */
INLINE bool is_crowded(const space_corners_args *a, const rn_item *corner, int rank, int reach) {
    SCRATCH int of_warps[THREADS / WARP][AWAITED];
    int *awaited = of_warps[threadIdx.x / WARP], count = 0;
    const int x = corner->word[2], y = corner->word[1], pitch = (a->width + 1) / 2;
    const int left = max(x - reach, 0) / 2, across = min(x + reach, a->width - 1) / 2 - left + 1;
    const int top = max(y - reach, 0) / 2, cells = (min(y + reach, a->height - 1) / 2 - top + 1) * across;
    for (int first = 0; first < min(cells, rank); first += AT_ONCE * WARP) {
        int ranks[AT_ONCE];
        TIMES(i, AT_ONCE) {
            const int index = first + i * WARP + own_lane(), row = top + index / across,
                      column = left + index % across;
            if (rank <= cells) {
                ranks[i] = index < rank && is_too_near(a, &a->strong.data[index], x, y) ? index : -1;
            } else {
                const int cell = index < cells ? a->map[row * pitch + column] : 0;
                const bool near = is_too_near(a, corner, 2 * column + (cell & 1), 2 * row + (cell >> 1 & 1));
                ranks[i] = near && cell / 4 <= rank ? cell / 4 - 1 : -1;
            }
        }
        int fates[AT_ONCE];
        TIMES(i, AT_ONCE) fates[i] = ranks[i] < 0 ? DROPPED : peek(a->fates + ranks[i]);
        SYNC_WARP();
        TIMES(i, AT_ONCE) {
            if (lane_bits(fates[i] == KEPT)) return true;
            const unsigned undecided = lane_bits(fates[i] == UNDECIDED);
            if (fates[i] == UNDECIDED)
                awaited[count + count_of_bits(undecided & ((1U << own_lane()) - 1))] = ranks[i];
            count += count_of_bits(undecided);
        }
        if (count <= AWAITED - AT_ONCE * WARP) continue;
        if (any_is_kept(a->fates, awaited, count)) return true;
        count = 0;
    }
    return any_is_kept(a->fates, awaited, count);
}

INLINE void space_corners(const space_corners_args *a) {
    const int count = rn_item_count(&a->strong), reach = (int)sqrt((double)(a->too_near - 1));
    for (;;) {
        int rank = count;
        if (!own_lane() && peek(a->kept.count) < a->most) rank = take_places(a->turn, 1);
        rank = __shfl_sync(~0U, rank, 0);
        if (rank >= count) return;
        const rn_item corner = a->strong.data[rank];
        const bool crowded = is_crowded(a, &corner, rank, reach);
        if (own_lane()) continue;
        *(volatile int *)&a->fates[rank] = crowded ? DROPPED : KEPT;
        if (!crowded) add_item(&a->kept, corner);
    }
}

#endif
