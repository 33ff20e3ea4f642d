#ifndef RN_BURST_GUIDE_KERNEL_H
#define RN_BURST_GUIDE_KERNEL_H

#include "burst/planes.h"

/* Makes a frame's luma at level 0 and its colour guide at level 1. Launched over level 0, a layer a frame. */
typedef struct guide_args {
    rn_sensor_layout sensor;
    rn_level fine, coarse;
    float balance[4]; /* white balance by site, with a mean of 1 */
    float ceiling;    /* of a signal: a shorter exposure then clips just where the reference does */
    rn_mosaic mosaic[RN_BATCH];
    uint16_t *luma[RN_BATCH], *colour[RN_BATCH];
} guide_args;
RN_DECLARE_KERNEL(guide);

/* The same for a sensor that is not Bayer's. */
typedef guide_args guide_any_args;
RN_DECLARE_KERNEL(guide_any);

#endif
