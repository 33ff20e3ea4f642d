#include <cub/block/block_scan.cuh>

#include "features/sort_kernel.h"
#include "image/items_lanes.h"

enum { THREADS = 256, ITEMS_PER_BUCKET = 24 };

INLINE int length_of(int count, int run) { return min(count - run * RN_SORTED_RUN, RN_SORTED_RUN); }
INLINE int splitters_of(int length) { return min(length / ITEMS_PER_BUCKET, RN_BUCKETS - 1); }

/* Of equal items, the one that lies earlier goes first: other - own - lies_earlier borrows. */
INLINE int goes_before(const rn_item &other, bool lies_earlier, const rn_item &own) {
    int borrow;
    asm("{sub.cc.u32 %0, 0, %1; subc.cc.u32 %0, %2, %3; subc.cc.u32 %0, %4, %5; subc.cc.u32 %0, %6, %7;"
        "subc.cc.u32 %0, %8, %9; subc.u32 %0, 0, 0;}"
        : "=&r"(borrow)
        : "r"((int)lies_earlier), "r"(other.word[3]), "r"(own.word[3]), "r"(other.word[2]), "r"(own.word[2]),
          "r"(other.word[1]), "r"(own.word[1]), "r"(other.word[0]), "r"(own.word[0]));
    return -borrow;
}

/* Where runs of this length lie, so that the last merge that the count needs ends in the list itself. */
INLINE rn_item *buffer_for(const rn_sorting *a, int count, int64_t run, bool sorted) {
    for (; run < count; run *= RN_MERGED_RUNS) sorted = !sorted;
    return sorted ? a->items.data : a->spare;
}

/* A team holds a run's samples, and each of its warps ranks one among the others. */
KERNEL(choose_splitters, THREADS, 1) {
    SCRATCH rn_item held[RN_BUCKETS];
    const int count = rn_item_count(&a->items);
    FOR_GRID(i, rn_ceil_div(count, RN_SORTED_RUN) * RN_BUCKETS * WARP, tile, a->threads) {
        const int run = i / WARP / RN_BUCKETS, sample = i / WARP % RN_BUCKETS;
        const int length = length_of(count, run), samples = splitters_of(length);
        a->sizes[i / WARP] = 0;
        if (sample - (int)threadIdx.x / WARP >= samples) continue;
        const rn_item *items = a->items.data + run * RN_SORTED_RUN;
        const int apart = length / samples;
        SYNC();
        FOR_EACH(k, RN_BUCKETS) held[k] = items[min(k, samples - 1) * apart];
        SYNC();
        int rank = 0;
#pragma unroll 4
        for (int k = own_lane(); k < samples; k += WARP)
            rank += goes_before(held[k], k < sample, held[sample]);
        if (sample < samples) a->splitters[run * RN_BUCKETS + warp_total(rank)] = held[sample];
    }
}

/* The items that go before one, in a sorted stretch. */
INLINE int rank_in(const rn_item *sorted, int length, bool lie_earlier, const rn_item *own) {
    int rank = 0;
    for (int step = length ? 1 << (31 - __clz(length)) : 0; step; step /= 2) {
        const rn_item other = sorted[min(rank + step, length) - 1];
        if (rank + step <= length && goes_before(other, lie_earlier, *own)) rank += step;
    }
    return rank;
}

/* Filling and sorting each move the runs, so these start where they are to end. */
KERNEL(count_buckets, THREADS, 1) {
    const int count = rn_item_count(&a->items);
    rn_item *home = buffer_for(a, count, RN_SORTED_RUN, true);
    FOR_GRID(i, count, tile, a->threads) {
        const int first = i / RN_SORTED_RUN * RN_BUCKETS;
        const rn_item own = a->items.data[i];
        const int bucket =
            rank_in(a->splitters + first, splitters_of(length_of(count, i / RN_SORTED_RUN)), true, &own);
        a->buckets[i] = (uint16_t)bucket, a->places[i] = take_places(&a->sizes[first + bucket], 1);
        if (home != a->items.data) home[i] = own;
    }
}

/* Every team sums the sizes for itself. */
KERNEL(fill_buckets, THREADS, 1) {
    using scan = cub::BlockScan<int, THREADS, cub::BLOCK_SCAN_WARP_SCANS>;
    enum { EACH = RN_BUCKETS / THREADS };
    __shared__ typename scan::TempStorage storage;
    SCRATCH int starts[RN_BUCKETS];
    const int count = rn_item_count(&a->items);
    const rn_item *from = buffer_for(a, count, RN_SORTED_RUN, true);
    rn_item *to = buffer_for(a, count, RN_SORTED_RUN, false);
    for (int run = 0; run * RN_SORTED_RUN + tile.x < count; run++) {
        const int first = run * RN_SORTED_RUN, own = threadIdx.x * EACH;
        int sizes[EACH];
        copy_aligned(sizes, a->sizes + run * RN_BUCKETS + own, sizeof sizes);
        SYNC();
        scan(storage).ExclusiveSum(sizes, sizes);
        TIMES(i, EACH) starts[own + i] = first + sizes[i];
        if (!tile.x)
            TIMES(i, EACH) a->starts[run * RN_BUCKETS + own + i] = first + sizes[i];
        SYNC();
        FOR_GRID(i, length_of(count, run), tile, a->threads)
            to[starts[a->buckets[first + i]] + a->places[first + i]] = from[first + i];
    }
}

/* A team's items are in a few buckets, which pass through scratch. */
KERNEL(sort_buckets, THREADS, 1) {
    enum { HELD = 4 * THREADS };
    SCRATCH int starts[RN_BUCKETS + 1], span[2];
    SCRATCH rn_item held[HELD];
    const int count = rn_item_count(&a->items);
    const rn_item *from = buffer_for(a, count, RN_SORTED_RUN, false);
    rn_item *to = buffer_for(a, count, RN_SORTED_RUN, true);
    for (int first = tile.x; first < count; first += a->threads) {
        const int run = first / RN_SORTED_RUN, i = min(first + (int)threadIdx.x, count - 1);
        const rn_item own = from[i];
        SYNC();
        FOR_EACH(k, RN_BUCKETS) starts[k] = a->starts[run * RN_BUCKETS + k];
        if (LEADER) starts[RN_BUCKETS] = run * RN_SORTED_RUN + length_of(count, run);
        SYNC();
        int bucket = 0;
        for (int step = RN_BUCKETS / 2; step; step /= 2) bucket += starts[bucket + step] <= i ? step : 0;
        const int begin = starts[bucket], end = starts[bucket + 1];
        if (LEADER) span[0] = begin;
        if (threadIdx.x == THREADS - 1) span[1] = end;
        SYNC();
        int place = begin;
        for (int part = span[0]; part < span[1]; part += HELD) {
            SYNC();
            FOR_EACH(k, HELD) held[k] = from[min(part + k, span[1] - 1)];
            SYNC();
#pragma unroll 8
            for (int k = max(begin, part); k < min(end, part + HELD); k++)
                place += goes_before(held[k - part], k < i, own);
        }
        to[place] = own;
    }
}

/* An item's place is the sum of its ranks in the runs. */
KERNEL(merge_runs, THREADS, 1) {
    const int count = rn_item_count(&a->items);
    if (a->run >= count) return;
    const int64_t merged = (int64_t)a->run * RN_MERGED_RUNS;
    const rn_item *from = buffer_for(a, count, a->run, true);
    rn_item *to = buffer_for(a, count, merged, true);
    FOR_GRID(i, count, tile, a->threads) {
        const rn_item own = from[i];
        const int begin = (int)(i & -merged), home = i & -a->run;
        int place = begin + i - home;
        for (int first = begin; first < count && first - begin < merged; first += a->run)
            if (first != home) place += rank_in(from + first, min(a->run, count - first), first < home, &own);
        to[place] = own;
    }
}
