/* Bursts with a known answer, for the merge's tests. */
#ifndef RN_TESTS_BURSTS_H
#define RN_TESTS_BURSTS_H

#include "harness.h"

enum { MOST_TEST_FRAMES = 24 };

typedef struct burst {
    int count, width, height, channels;
    rn_simulate_options camera;
    rn_merge_options options; /* the defaults, with frame 0 as the reference */
    rn_frame frames[MOST_TEST_FRAMES];
    rn_frame_summary used[MOST_TEST_FRAMES];
    rn_merge_summary summary;
} burst;

/* With noise of `shot` x signal + shot / 100, and no frames taken yet. */
burst plan_burst(int count, int width, int height, float shot);

/* `pattern` is as for rn_sensor_mosaic. */
void use_pattern(burst *b, const char *pattern);

rn_array drawn_scene(rn_context *context, int width, int height);

/* Texture at every scale and no flat part, for tests that need every tile to match. */
rn_array textured_scene(int width, int height);

/* `homography` may be NULL, for the camera's own random motion. */
void take_frame(rn_context *context, burst *b, int index, const rn_array *scene, const double *homography);
void take_frames(rn_context *context, burst *b, const rn_array *scene);

/* Merges the first `count` frames to f32 on the host, with the white balance applied: comparable to the
 * scene. */
rn_array merge_burst(rn_context *context, burst *b, int count);

/* In the square root of light, which is near enough to sRGB, leaving out a margin. */
double psnr(const rn_array *a, const rn_array *b, int margin);

rn_array scaled(const rn_array *image, double factor);
double mean_of(const rn_array *image, int x, int y, int side, int channel);

/* How far apart two homographies put the frame's corners, in pixels. */
double corner_error(const burst *b, const double *one, const double *other);

#endif
