#ifndef RN_FLOW_WHEEL_KERNEL_H
#define RN_FLOW_WHEEL_KERNEL_H

#include "flow/planes.h"

typedef struct paint_flow_args {
    rn_view flow, picture;
    float longest;
    int *measured; /* if that is 0: the bits of the longest vector's length, which start as 0 */
} paint_flow_args, measure_flow_args;
RN_DECLARE_KERNEL(measure_flow);
RN_DECLARE_KERNEL(paint_flow);

#endif
