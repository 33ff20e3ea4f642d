#ifndef RN_BURST_SIMULATE_KERNEL_H
#define RN_BURST_SIMULATE_KERNEL_H

#include "core/kernel.h"
#include "rensha/burst.h"

/* Launched over the frame, a layer a channel. */
typedef struct expose_args {
    rn_array scene, pixels;
    rn_sensor sensor;
    float to_scene[3][3]; /* from the frame's pixels to the scene's */
    float colour[RN_MAX_PERIOD][RN_MAX_PERIOD];
    int samples, across; /* down each pixel, and across it */
    float gain, vignette, defects, clip, blur;
    int seed, index;
} expose_args;
RN_DECLARE_KERNEL(expose);

/* Launched over the scene. */
typedef struct draw_args {
    rn_array scene;
} draw_args;
RN_DECLARE_KERNEL(draw);

#endif
