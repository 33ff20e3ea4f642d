/* Bursts whose scene, motion and noise are known. */
#ifndef RENSHA_SIMULATE_H
#define RENSHA_SIMULATE_H

#include "rensha/burst.h"

#define RN_MAX_SCENE_SCALE 4 /* how many times finer than a frame a scene may be */

typedef struct rn_simulate_options {
    rn_sensor sensor; /* any sensor, with the noise to add; default 14-bit RGGB in dim light */
    double shift;     /* standard deviation in sensor pixels, 0 to 10000; default 3 */
    double roll;      /* standard deviation in degrees, 0 to 45; default 0.2 */
    uint32_t seed;    /* default 0 */
    /* Faults, all 0 by default. */
    double exposure; /* stops, -30 to 30 */
    double vignette; /* the part of the light that the corners lose, 0 to 0.9 */
    double defects;  /* the part of the pixels that are hot or dead, 0 to 0.1; the same ones in every frame */
    double early_clip; /* the part of its stated range that the sensor does not reach, 0 to 0.99 */
    double blur;       /* the length in pixels of a streak across, 0 to 100 */
} rn_simulate_options;

RN_API rn_simulate_options rn_simulate_defaults(void);

/* Draws a test scene, in linear sRGB, to fill three channels of f32. */
RN_API rn_status rn_draw_scene(rn_context *context, const rn_array *scene);

/* The motion of frame `index`, from frame 0's pixels to its own. Frame 0 does not move. */
RN_API void rn_simulate_motion(const rn_simulate_options *options, int index, int width, int height,
                               double homography[3][3]);

/* Photographs `scene` (three channels of f32, linear, white 1, mirrored beyond its edges) into `pixels` (u16;
 * one channel, or three if the sensor has no pattern). Unmoved, the frame covers the scene exactly. `index`
 * chooses the noise, and the motion too unless `homography` points to nine numbers, row by row. */
RN_API rn_status rn_simulate_frame(rn_context *context, const rn_array *scene,
                                   const rn_simulate_options *options, int index, const double *homography,
                                   const rn_array *pixels);

#endif
