/* Push-relabel in tiles. It is the lacks that move, towards the excesses, and a node's height is its distance
 * from those: so the heights that are left finite mark the smallest source side. */
#ifndef RN_SEGMENT_PUSH_KERNEL_H
#define RN_SEGMENT_PUSH_KERNEL_H

#include "segment/grid.h"

enum { RN_PUSH_TILE = 30, RN_UNREACHED = 1 << 30 };

/* The last launches at which there was something left to do. */
typedef struct rn_push_news {
    int spreading, pulling;
} rn_push_news;

/* Launched over the pixels. Launches are numbered from 1, and a tile works only if it is due by then. */
typedef struct spread_heights_args {
    rn_grid grid;
    int *heights;
    int *due[2]; /* by tile: to spread, and to pull */
    rn_push_news *news;
    int launch;
    int due_from; /* the launch that began the search, or for pulling the last before this that pulled */
    bool fresh;   /* the search begins */
    int steps;
} spread_heights_args, pull_flow_args, mark_sides_args;
RN_DECLARE_KERNEL(spread_heights);
RN_DECLARE_KERNEL(pull_flow);
RN_DECLARE_KERNEL(mark_sides);

#endif
