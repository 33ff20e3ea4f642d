#ifndef RN_BURST_LAYERS_KERNEL_H
#define RN_BURST_LAYERS_KERNEL_H

#include "burst/flow_kernel.h"
#include "burst/layers.h"

/* Gives each tile's information to one of two surveys. Launched over the tiles, a layer a frame. */
typedef struct sort_tiles_args {
    rn_level level;
    const float *field[RN_BATCH];
    float *survey[RN_LAYERS][RN_BATCH];
} sort_tiles_args;
RN_DECLARE_KERNEL(sort_tiles);

/* Makes the second flow from the second of those. */
typedef make_flow_args make_second_flow_args;
RN_DECLARE_KERNEL(make_second_flow);

#endif
