#ifndef RN_FLOW_PATCHES_KERNEL_H
#define RN_FLOW_PATCHES_KERNEL_H

#include "flow/planes.h"

enum { RN_FLOW_PATCH = 8 };

/* Patch (i, j) starts at pixel (i, j) x step, and has its flow in `grid`. The search is launched over the
 * grid, and starts from the dense flow. The spread is launched over the pixels, and writes it. */
typedef struct search_patches_args {
    rn_flow_pair pair;
    rn_view dense, grid;
    int step;
} search_patches_args, spread_patches_args;
RN_DECLARE_KERNEL(search_patches);
RN_DECLARE_KERNEL(spread_patches);

#endif
