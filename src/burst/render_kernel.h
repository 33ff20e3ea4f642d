#ifndef RN_BURST_RENDER_KERNEL_H
#define RN_BURST_RENDER_KERNEL_H

#include "core/kernel.h"
#include "rensha/core.h"

/* Launched over the pixels. */
typedef struct render_args {
    rn_array from, to;
    float ceiling[3];   /* in `from`'s units: the camera's response to the brightest white that it records */
    float matrix[3][3]; /* from those units to linear sRGB, exposure included */
    float white;        /* where the camera curve reaches 1; 0 for no curve */
} render_args;
RN_DECLARE_KERNEL(render);

#endif
