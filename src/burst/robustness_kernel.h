#ifndef RN_BURST_ROBUSTNESS_KERNEL_H
#define RN_BURST_ROBUSTNESS_KERNEL_H

#include "burst/planes.h"

/* Rows top to top + rows of level 0, for each frame of a batch: its weight, 0 to 255. `top` is even. If
 * the frame has a second flow, even weights belong to that and odd ones to the first. */
typedef struct rn_masks {
    uint8_t *data;
    int top, rows, pitch;
    size_t plane;
} rn_masks;

typedef struct rn_guides {
    const uint16_t *luma, *colour;
    /* What another exposure adds to a squared difference, as a polynomial in luma above black. */
    bool uneven;
    float excuse[3];
} rn_guides;

/* Weighs each frame by how well it agrees with the reference. Launched over the masks. */
typedef struct weigh_args {
    rn_level fine, coarse;
    rn_flow_layout layout;
    rn_variance luma_noise;
    rn_masks masks;
    int count_from, count_to; /* the rows whose agreement is summed into parts[frame][tile] */
    float *parts;
    int frames;
    rn_guides reference, frame[RN_BATCH];
    const float *flow[RN_BATCH], *second_flow[RN_BATCH]; /* the second may be NULL */
} weigh_args;
RN_DECLARE_KERNEL(weigh);

/* Adds the masks' rows `from` to `to` of level 0 to a small map of the whole. Launched over the map. */
typedef struct tally_args {
    rn_level level;
    rn_masks masks;
    int from, to, frames;
    int width, height;
    float *map;
} tally_args;
RN_DECLARE_KERNEL(tally);

#endif
