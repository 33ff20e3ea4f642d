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

enum { RN_BLOCKS_ACROSS = 20, RN_BLOCKS = RN_BLOCKS_ACROSS * RN_BLOCKS_ACROSS };

/* Squared differences of luma, over its brightness: across, down, and diagonally, which is mostly noise. */
enum { RN_ACROSS, RN_DOWN, RN_TWISTS, RN_CONTRASTS };

/* Signals in the frame's own units, of all colours together. The peak is RN_UNSEEN outside the frame. */
typedef struct rn_swatch {
    float mean, peak;
    float contrast[RN_CONTRASTS];
} rn_swatch;
#define RN_UNSEEN 1e9f

/* Launched over the blocks, a layer a frame. */
typedef struct sample_blocks_args {
    rn_sensor_layout sensor;
    rn_level level;
    int side; /* whole repeats of the pattern */
    rn_mosaic mosaic[RN_BATCH];
    const uint16_t *luma[RN_BATCH];
    float brightness[RN_BATCH];
    const rn_motion *motions; /* NULL for none */
    rn_swatch *blocks;
} sample_blocks_args;
RN_DECLARE_KERNEL(sample_blocks);

#endif
