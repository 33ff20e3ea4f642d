#ifndef RN_BURST_ACCUMULATE_KERNEL_H
#define RN_BURST_ACCUMULATE_KERNEL_H

#include "burst/robustness_kernel.h"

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
    int frames;
    rn_mosaic mosaic[RN_BATCH];
    const float *flow[RN_BATCH];
    const float
        *second_flow[RN_BATCH]; /* NULL, or the flow of the pixels whose mask is even. Not for RN_FINE_SUMS */
} accumulate_args;
RN_DECLARE_KERNEL(accumulate);
RN_DECLARE_MANY(accumulate);

#endif
