#ifndef RN_BURST_REFERENCE_KERNEL_H
#define RN_BURST_REFERENCE_KERNEL_H

#include "burst/planes.h"

/* Sums the contrast of each tile of level 0 into parts[layer][tile]. */
typedef struct sharpness_args {
    rn_level level;
    const uint16_t *luma[RN_BATCH];
    float *parts;
    int tiles_x, tiles_y;
} sharpness_args;
RN_DECLARE_KERNEL(sharpness);

enum { RN_SKETCH_SIDE = 4, RN_SKETCH_CELLS = RN_SKETCH_SIDE * RN_SKETCH_SIDE };

/* A frame's mean luma in a few large cells: alike for frames of one scene and exposure. */
typedef struct rn_sketch {
    float cell[RN_SKETCH_CELLS];
} rn_sketch;

/* Launched over the cells, a layer a frame. */
typedef struct sketch_args {
    rn_level level;
    const uint16_t *luma[RN_BATCH];
    rn_sketch *sketches;
} sketch_args;
RN_DECLARE_KERNEL(sketch);

#endif
