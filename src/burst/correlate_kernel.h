#ifndef RN_BURST_CORRELATE_KERNEL_H
#define RN_BURST_CORRELATE_KERNEL_H

#include "burst/planes.h"

enum {
    RN_THUMBNAIL = 64, /* side of the images that are correlated */
    RN_COARSE_ANGLES = 9,
    RN_FINE_ANGLES = 4,
    RN_ANGLES = RN_COARSE_ANGLES + RN_FINE_ANGLES
};

/* The best shift at one angle. */
typedef struct rn_peak {
    float height; /* 1 for equal images */
    float angle;  /* radians */
    float x, y;   /* unit coordinates, before the turn */
} rn_peak;

typedef enum rn_correlate_step {
    RN_TRANSFORM_REFERENCE,
    RN_TRY_COARSE_ANGLES,
    RN_TRY_FINE_ANGLES
} rn_correlate_step;

/* Launched angles x 1 x frames; 1 x 1 x 1 for the reference. */
typedef struct correlate_args {
    rn_correlate_step step;
    rn_level level;
    float *spectrum; /* the reference's: real and imaginary planes */
    rn_peak *peaks;  /* [layer][RN_ANGLES] */
    const uint16_t *luma[RN_BATCH];
    rn_motion *motion[RN_BATCH];
} correlate_args;
RN_DECLARE_KERNEL(correlate);

/* Turns each frame's highest peak into its motion. Launched 1 x 1 x frames. */
typedef correlate_args choose_peak_args;
RN_DECLARE_KERNEL(choose_peak);

#endif
