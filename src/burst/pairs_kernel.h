#ifndef RN_BURST_PAIRS_KERNEL_H
#define RN_BURST_PAIRS_KERNEL_H

#include "burst/planes.h"

typedef struct rn_pair {
    int from, to;
} rn_pair;

enum { RN_SOLVER_VECTORS = 3 }; /* each of two planes for every frame */

/* Finds each frame's shift from the reference, given shifts between pairs. Launched tiles x 1 x 1. */
typedef struct solve_pairs_args {
    int pitch; /* of a field's planes */
    int tiles, frames, pairs, reference;
    const rn_pair *pair;
    const float *measured; /* a field for each pair */
    float *weights;        /* scratch: a plane for each pair */
    float *vectors;        /* scratch */
    float *solved;         /* a field for each frame */
} solve_pairs_args;
RN_DECLARE_KERNEL(solve_pairs);

#endif
