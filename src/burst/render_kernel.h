#ifndef RN_BURST_RENDER_KERNEL_H
#define RN_BURST_RENDER_KERNEL_H

#include "core/kernel.h"
#include "rensha/core.h"

/* Launched over the pixels. */
typedef struct render_args {
    rn_array from, to;
    float ceiling[3];   /* in `from`'s units: the camera's response to the brightest white that it records */
    float matrix[3][3]; /* from those units to the linear space, exposure included */
    float squeeze;      /* light becomes log(1 + squeeze light) / squeeze, unless this is 0 */
    float gamma;        /* 0 for sRGB's curve */
    float white;        /* where the camera curve reaches 1; 0 for no curve */
} render_args;
RN_DECLARE_KERNEL(render);

#endif
