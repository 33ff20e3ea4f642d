#ifndef RN_BURST_FLOW_KERNEL_H
#define RN_BURST_FLOW_KERNEL_H

#include "burst/planes.h"

/* Makes a frame's flow from its motion and the field of what that leaves. Launched over the nodes, a layer a
 * frame. */
typedef struct make_flow_args {
    rn_level level;
    rn_flow_layout layout;
    const float *field[RN_BATCH];
    const rn_motion *motion[RN_BATCH];
    float *flow[RN_BATCH];
} make_flow_args;
RN_DECLARE_KERNEL(make_flow);

#endif
