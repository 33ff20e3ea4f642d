#ifndef RN_BURST_CORRECT_KERNEL_H
#define RN_BURST_CORRECT_KERNEL_H

#include "burst/survey_kernel.h"

/* Makes both flows anew from their surveys. Launched over the nodes, a layer for each flow of each frame. */
typedef struct correct_flow_args {
    rn_level level;
    rn_flow_layout layout;
    float own_error; /* what aliasing and interpolation add to any measurement, in pixels of level 0 */
    rn_surveyed frame[RN_BATCH];
} correct_flow_args;
RN_DECLARE_KERNEL(correct_flow);

#endif
