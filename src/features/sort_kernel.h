#ifndef RN_FEATURES_SORT_KERNEL_H
#define RN_FEATURES_SORT_KERNEL_H

#include "features/items.h"

enum { RN_MERGED_RUNS = 32 };

/* Sorts each tile's items, into whichever buffer makes the last merge that the count needs end in the list's
 * own. Launched over the room. */
typedef struct sort_runs_args {
    rn_items items;
    rn_item *spare;
    int run; /* the length of the sorted runs that a merge reads */
} sort_runs_args;
RN_DECLARE_KERNEL(sort_runs);

/* Merges RN_MERGED_RUNS at a time, unless one run holds all. Launched over `threads`. */
typedef struct merge_runs_args {
    sort_runs_args sort;
    int threads;
} merge_runs_args;
RN_DECLARE_KERNEL(merge_runs);

/* Lowers the count to the room. */
typedef rn_items shorten_args;
RN_DECLARE_KERNEL(shorten);

#endif
