#ifndef RN_BURST_LANDMARKS_KERNEL_H
#define RN_BURST_LANDMARKS_KERNEL_H

#include "burst/planes.h"

/* The root of a level's signal times a gain, in rows of the level's pitch. Launched over the level. */
typedef struct root_of_luma_args {
    rn_level level;
    const uint16_t *luma;
    float gain, *to;
} root_of_luma_args;
RN_DECLARE_KERNEL(root_of_luma);

#endif
