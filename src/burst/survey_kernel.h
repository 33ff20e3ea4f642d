#ifndef RN_BURST_SURVEY_KERNEL_H
#define RN_BURST_SURVEY_KERNEL_H

#include "burst/layers.h"

/* One frame's flows, and the surveys that are made along them. */
typedef struct rn_surveyed {
    rn_motion *motion;
    float *flow[RN_LAYERS], *survey[RN_LAYERS];
} rn_surveyed;

/* Measures what each flow leaves between a frame's luma and the reference's. Launched over the tiles. */
typedef struct survey_args {
    rn_level level;
    rn_flow_layout layout;
    rn_variance noise;
    int frames;
    const uint16_t *reference, *luma[RN_BATCH];
    rn_surveyed frame[RN_BATCH];
} survey_args;
RN_DECLARE_KERNEL(survey);

#endif
