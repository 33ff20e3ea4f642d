#ifndef RN_BURST_MATCH_KERNEL_H
#define RN_BURST_MATCH_KERNEL_H

#include "burst/planes.h"

typedef struct rn_match_pair {
    const uint16_t *from, *to; /* aligned planes */
    const rn_motion *from_motion, *to_motion;
    const float *parent; /* the field of the next level up, or NULL */
    float *field;
    rn_variance noise; /* the mean of both */
    float ceiling;     /* where `to` is cut off, and so `from` is too */
} rn_match_pair;

/* Finds where each tile of `from` is in `to`. Launched over the tiles, a layer a pair. */
typedef struct match_args {
    rn_level level, parent_level;
    int radius;  /* of the full search round the best guess; at 0 it only goes downhill */
    bool refine; /* by Lucas-Kanade, which also gives the information, otherwise zero */
    rn_match_pair pair[RN_BATCH];
} match_args;
RN_DECLARE_KERNEL(match);

#endif
