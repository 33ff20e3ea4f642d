/* How a frame's pyramid lies in memory, and what kernels are told of it. */
#ifndef RN_FLOW_PLANES_H
#define RN_FLOW_PLANES_H

#include "core/kernel.h"
#include "core/view.h"
#include "rensha/flow.h"

/* Every plane of a level has one pitch, and this many pixels all round. In grey the edge repeats there. */
enum { RN_FLOW_APRON = 16 };

typedef struct rn_flow_level {
    int width, height, pitch;
    int origin; /* of pixel (0, 0) among all the levels' pixels */
} rn_flow_level;

typedef struct rn_flow_levels {
    int count, pixels;
    rn_flow_level at[RN_MAX_FLOW_LEVELS];
} rn_flow_levels;

typedef struct rn_flow_frame {
    float *contrast; /* see contrast_lanes.h; then each tile's greatest value, and then its least */
    float *grey;     /* in the frame's own units */
    float *derived;  /* what the method makes of it, in up to four words a pixel */
} rn_flow_frame;

/* One level of two frames, from pixel (0, 0). */
typedef struct rn_flow_pair {
    const float *first, *second;
    const float *contrast[2];
    int width, height, pitch;
} rn_flow_pair;

/* For kernels that serve many levels in one launch. Each level, with a margin all round, has whole rows of
 * tiles under those of the level before. Layer z is frame z. */
typedef struct rn_flow_stack {
    rn_flow_levels levels;
    rn_flow_frame frames[2];
    int first_level, margin;
    rn_type type; /* that the frames had */
} rn_flow_stack;

RN_INLINE int rn_stacked_rows(const rn_flow_stack *stack, int level, int tile_height) {
    return rn_round_up(stack->levels.at[level].height + 2 * stack->margin, tile_height);
}

#endif
