#ifndef RN_BURST_SHADE_KERNEL_H
#define RN_BURST_SHADE_KERNEL_H

#include "core/kernel.h"
#include "rensha/core.h"

/* Launched over the image. */
typedef struct shade_args {
    rn_array gains, image;
    float origin[2], step[2];
} shade_args;
RN_DECLARE_KERNEL(shade);

#endif
