#ifndef RN_FLOW_START_KERNEL_H
#define RN_FLOW_START_KERNEL_H

#include "flow/planes.h"

/* Fills a field with the vectors of `initial` that make sense, and otherwise with zeros. */
typedef struct start_flow_args {
    rn_view initial, field;
} start_flow_args;
RN_DECLARE_KERNEL(start_flow);

#endif
