/* A sort whose length only the device knows, which library sorts cannot do without waiting. */
#ifdef __CUDACC__
#include "features/cuda/sort.h"
#else
#include "features/cpu/sort.h"
#endif

#include "features/items_lanes.h"
#include "features/sort_kernel.h"

/* Where runs of this length lie. */
INLINE rn_item *buffer_for(const sort_runs_args *a, int count, int64_t run) {
    bool own = true;
    for (; run < count; run *= RN_MERGED_RUNS) own = !own;
    return own ? a->items.data : a->spare;
}

KERNEL(sort_runs, SORTED_RUN, 1) {
    const int count = rn_item_count(&a->items);
    if (tile.x >= count) return;
    sort_run(a->items.data + tile.x, buffer_for(a, count, SORTED_RUN) + tile.x, a->spare + tile.x,
             rn_min(SORTED_RUN, count - tile.x));
}

/* An item's place is the sum of its ranks in the runs. Several searches go in step, to overlap their waits. */
INLINE int rank_among(const rn_item *runs, int count, int run, int own) {
    enum { AT_ONCE = 16 };
    const rn_item item = runs[own];
    int rank = 0;
    for (int64_t first = 0; first < count; first += (int64_t)AT_ONCE * run) {
        int at[AT_ONCE], end[AT_ONCE];
        TIMES(i, AT_ONCE) {
            const int64_t begin = first + (int64_t)i * run;
            at[i] = begin < count ? (int)begin : count, end[i] = at[i] + rn_min(run, count - at[i]);
            rank -= at[i];
        }
        for (int step = run / 2, last = 2; last; last -= step == 1, step = rn_max(step / 2, 1)) {
            rn_item others[AT_ONCE];
            TIMES(i, AT_ONCE) others[i] = runs[rn_min(at[i] + step, end[i]) - 1];
            TIMES(i, AT_ONCE) {
                const int index = at[i] + step - 1;
                const bool before = index < own ? !rn_precedes(&item, &others[i]) : rn_precedes(&others[i], &item);
                if (before & (index < end[i])) at[i] += step;
            }
        }
        TIMES(i, AT_ONCE) rank += at[i];
    }
    return rank;
}

KERNEL(merge_runs, GRID_TILE, 1) {
    const int count = rn_item_count(&a->sort.items), run = a->sort.run;
    if (run >= count) return;
    const int64_t merged = (int64_t)run * RN_MERGED_RUNS;
    const rn_item *from = buffer_for(&a->sort, count, run);
    rn_item *to = buffer_for(&a->sort, count, merged);
    FOR_GRID(i, count, tile, a->threads) {
        const int begin = (int)(i & -merged), length = count - begin < merged ? count - begin : (int)merged;
        to[begin + rank_among(from + begin, length, run, i - begin)] = from[i];
    }
}

KERNEL(shorten, 1, 1) {
    (void)tile;
    if (LEADER) *a->count = rn_item_count(a);
}
