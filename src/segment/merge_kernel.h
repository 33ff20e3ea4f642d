/* From modes to regions. */
#ifndef RN_SEGMENT_MERGE_KERNEL_H
#define RN_SEGMENT_MERGE_KERNEL_H

#include "image/forest_kernel.h"
#include "segment/modes_kernel.h"

typedef struct rn_region {
    uint64_t sums[3];
    uint64_t choice; /* of a small one: the distance of its best neighbour's colour, above that one's root */
} rn_region;

/* Links are launched over the places, and the others over the words. A forest's numbers hold the mean
 * colours.
 */
typedef struct link_modes_args {
    rn_forest forest;
    rn_modes modes;
    rn_region *regions; /* by root */
    int least_area;
} link_modes_args, clear_sums_args, sum_colours_args, average_colours_args, choose_neighbours_args,
    join_choices_args, fold_regions_args;
RN_DECLARE_KERNEL(link_modes);
RN_DECLARE_KERNEL(clear_sums);
RN_DECLARE_KERNEL(sum_colours);
RN_DECLARE_KERNEL(average_colours);
RN_DECLARE_KERNEL(choose_neighbours);
RN_DECLARE_KERNEL(join_choices);
RN_DECLARE_KERNEL(fold_regions);

#endif
