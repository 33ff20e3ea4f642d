/* Frames with a known motion, made from a formula so that no interpolation enters the truth. */
#ifndef RN_TESTS_MOTIONS_H
#define RN_TESTS_MOTIONS_H

#include "images.h"

/* What is at p moves to p + shift + strain (p - centre). */
typedef struct motion {
    double shift[2], strain[2][2];
} motion;

typedef struct frames {
    rn_array first, second; /* one channel of f32 on the host, from 0 to 1 */
    rn_array truth;
} frames;

/* A new random texture, with detail at all scales. */
frames moving_frames(int width, int height, motion m);

/* A copy on the host in another type, with this white, and grey in each of its channels. */
rn_array frame_as(rn_context *context, const rn_array *frame, rn_type type, double white, int channels);

/* On the host. `initial` may be NULL. */
rn_array flow_between(rn_context *context, const rn_array *first, const rn_array *second,
                      const rn_array *initial, const rn_flow_options *options);

/* The mean end-point error of the pixels that are at least `margin` inside both frames. */
double flow_error(const rn_array *flow, const rn_array *truth, int margin);

void check_same_bytes(const rn_array *one, const rn_array *other);

#define EACH_METHOD(method) for (rn_flow_method method = RN_FLOW_TVL1; method <= RN_FLOW_DIS; method++)

#endif
