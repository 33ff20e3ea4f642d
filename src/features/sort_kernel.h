/* A GPU's sort of a list whose length only the device knows, which library sorts cannot do without waiting.
 *
 * Each run is split into buckets by a sample of its items, and an item finds its place in its bucket by
 * counting. Runs are then merged. All kernels are launched over `threads`, in the order here. */
#ifndef RN_FEATURES_SORT_KERNEL_H
#define RN_FEATURES_SORT_KERNEL_H

#include "image/items.h"

enum { RN_SORTED_RUN = 1 << 18, RN_BUCKETS = 2048 /* of a run, at most */, RN_MERGED_RUNS = 8 };

typedef struct rn_sorting {
    rn_items items;
    rn_item *spare;
    rn_item *splitters; /* these three have RN_BUCKETS for each run */
    int *sizes, *starts;
    uint16_t *buckets; /* these two have one for each item */
    int *places;
    int threads;
    int run; /* the length of those that a merge reads */
} rn_sorting;

typedef rn_sorting choose_splitters_args, count_buckets_args, fill_buckets_args, sort_buckets_args,
    merge_runs_args;
RN_DECLARE_KERNEL(choose_splitters);
RN_DECLARE_KERNEL(count_buckets);
RN_DECLARE_KERNEL(fill_buckets);
RN_DECLARE_KERNEL(sort_buckets);
RN_DECLARE_KERNEL(merge_runs); /* does nothing once one run holds all */

#endif
