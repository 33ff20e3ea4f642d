/* A team sorts a run in scratch. The call means what it does in cpu/sort.h. */
#ifndef RN_FEATURES_CUDA_SORT_H
#define RN_FEATURES_CUDA_SORT_H

#include <cub/block/block_merge_sort.cuh>

#include "core/typed.h"
#include "features/items.h"

enum { THREADS = 256, EACH = 4, SORTED_RUN = THREADS * EACH };

INLINE void sort_run(rn_item *from, rn_item *to, rn_item *, int count) {
    using sorter = cub::BlockMergeSort<rn_item, THREADS, EACH>;
    __shared__ typename sorter::TempStorage storage;
    const rn_item last = {{~0U, ~0U, ~0U, ~0U}};
    const int first = threadIdx.x * EACH;
    rn_item own[EACH];
    TIMES(i, EACH) own[i] = first + i < count ? from[first + i] : last;
    sorter(storage).Sort(own, [](const rn_item &a, const rn_item &b) { return rn_precedes(&a, &b); });
    TIMES(i, EACH)
        if (first + i < count) to[first + i] = own[i];
}

#endif
