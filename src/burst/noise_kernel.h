#ifndef RN_BURST_NOISE_KERNEL_H
#define RN_BURST_NOISE_KERNEL_H

#include "burst/planes.h"

/* One block's signal and variance, by site. A variance below zero marks a site that tells nothing. */
typedef struct rn_noise_sample {
    float signal[4], variance[4];
    /* What the mosaic holds at frequencies that a scene hardly reaches, over those variances: 1 for noise,
     * and about 0.4 for the sharpest texture. Below zero if unknown, as it is with `others` and
     * outside Bayer's pattern. */
    float whiteness;
} rn_noise_sample;

#define RN_NO_TWIN (-2.0f) /* the variance of a site that only lacks a twin */

/* Four samples of one colour: the first one's place in a cell, and the side of their square. */
typedef struct rn_noise_site {
    int x, y, spacing;
    int source; /* which of a mosaic's sites they are */
} rn_noise_site;

/* Measures the finest detail of blocks spread over a frame: an upper bound of its noise. With `others`, the
 * block's best twin among them is subtracted first, which takes most of the scene away; a block whose twin's
 * mosaic has no data is left for a later launch. Launched over the blocks. */
typedef struct sample_noise_args {
    rn_sensor_layout sensor;
    rn_flow_layout layout;
    int blocks_x, blocks_y, side; /* in cells */
    int cell;                     /* pixels after which the sites repeat */
    rn_noise_site site[4];
    float top; /* the signal from which a block may have clipped */
    int others;
    rn_mosaic frame, other[RN_BATCH];
    const float *flow[RN_BATCH];
    rn_noise_sample *samples;
} sample_noise_args;
RN_DECLARE_KERNEL(sample_noise);

#endif
