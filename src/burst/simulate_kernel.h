#ifndef RN_BURST_SIMULATE_KERNEL_H
#define RN_BURST_SIMULATE_KERNEL_H

#include "core/kernel.h"
#include "rensha/burst.h"

/* Launched over the frame. */
typedef struct expose_args {
    rn_array scene, pixels;
    rn_sensor sensor;
    float to_scene[3][3]; /* from the frame's pixels to the scene's */
    int samples;          /* across each pixel, and down */
    int seed, index;
} expose_args;
RN_DECLARE_KERNEL(expose);

/* Launched over the scene. */
typedef struct draw_args {
    rn_array scene;
} draw_args;
RN_DECLARE_KERNEL(draw);

#endif
