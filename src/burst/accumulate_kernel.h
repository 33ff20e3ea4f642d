#ifndef RN_BURST_ACCUMULATE_KERNEL_H
#define RN_BURST_ACCUMULATE_KERNEL_H

#include "burst/robustness_kernel.h"

/* In a bracket, a sample of weight 1 has the variance max(a s + b, c s^2): about that of the longest exposure
 * that is not clipped at its signal s. So weights stay near 1 over the whole range. */
typedef struct rn_envelope {
    float a, b, c;
} rn_envelope;

/* A frame's variance a s + b, and where its weight fades before it clips. */
typedef struct rn_worth {
    float a, b;
    float clip, fade; /* the weight is (clip - s) * fade, up to 1 */
} rn_worth;

/* Adds a batch of frames to a band of sums. Launched over the band. */
typedef struct accumulate_args {
    rn_sensor_layout sensor;
    rn_flow_layout layout;
    rn_masks masks;
    rn_band sums;
    float radius; /* of the kernel on a fine grid, in sensor pixels; at most 1, as on the sensor's */
    bool fine;    /* RN_FINE_SUMS at any scale from 1 up, not RN_SENSOR_SUMS */
    bool moments; /* RN_MOMENT_SUMS in place of either */
    bool first;   /* the band holds nothing yet */
    bool uneven;  /* the frames differ in brightness, and what follows is used */
    rn_envelope envelope;
    rn_worth worth[RN_BATCH];
    int frames;
    int turned; /* a bit for each frame whose axes are far from the reference's, as `turn` says */
    rn_motion turn[RN_BATCH];
    rn_mosaic mosaic[RN_BATCH];
    const float *flow[RN_BATCH];
    const float
        *second_flow[RN_BATCH]; /* NULL, or the flow of the pixels whose mask is even. Not for RN_FINE_SUMS */
} accumulate_args;
RN_DECLARE_KERNEL(accumulate);
RN_DECLARE_MANY(accumulate);

#endif
