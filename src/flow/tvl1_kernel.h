/* A warp of TV-L1 is one `linearise` and then rounds of `relax`. */
#ifndef RN_FLOW_TVL1_KERNEL_H
#define RN_FLOW_TVL1_KERNEL_H

#include "flow/planes.h"

enum { RN_FUSED = 8 }; /* iterations in a round, and so a tile's halo */

/* What a round leaves for the next launch, so that only the device knows when a warp has settled. */
typedef struct rn_round {
    int moving; /* pixels; 0 if the round was skipped */
    int side;   /* of the two fields, the one with the newest flow and duals */
} rn_round;

/* Filters the flow by a median, and with `terms` linearises the frames' difference about the result. */
typedef struct linearise_args {
    rn_flow_pair pair;
    rn_view sides[2], to;
    const rn_round *last; /* NULL for side 0 */
    int median;
    float *terms; /* for each pixel the slopes, the difference at zero flow, and the bound of the duals */
    float step;   /* of the flow, which scales the duals */
} linearise_args;
RN_DECLARE_KERNEL(linearise);

/* A kernel's tile is what it loads. Tiles overlap by two halos. */
typedef struct relax_args {
    rn_view start;    /* the flow of a warp's first round; absent in the others */
    rn_view sides[2]; /* the flow */
    float *duals[2];  /* for each unknown, those across and down as two f16 */
    const float *terms;
    const rn_round *last; /* NULL in a level's first round, whose duals are zero */
    rn_round *own;
    int iterations, settled; /* the round is skipped if no more pixels than that were moving */
    float pull;              /* the longest step along the slope, over the slope */
    float illumination, tolerance;
} relax_args, relax_small_args, relax_lit_args;
RN_DECLARE_KERNEL(relax);
RN_DECLARE_KERNEL(relax_small); /* the same in smaller tiles */
RN_DECLARE_KERNEL(relax_lit);   /* with a third unknown */

RN_INLINE int rn_overlapping_tiles(int side, int tile) {
    return rn_max(rn_ceil_div(side - 2 * RN_FUSED, tile - 2 * RN_FUSED), 1);
}

#endif
