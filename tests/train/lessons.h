/* A small network in training, for the trainer's tests. */
#ifndef RN_TESTS_LESSONS_H
#define RN_TESTS_LESSONS_H

#include "harness.h"
#include "train/learner.h"

typedef struct lesson {
    rn_photo photo;
    rn_photos photos;
    rn_learner learner;
    float *parameters; /* on the host */
} lesson;

/* With one photo, and weights large enough that every layer matters. */
void start_lesson(rn_context *context, lesson *s, const rn_shape *shape, int batch, int side, rn_loss loss);
void stop_lesson(lesson *s);

/* Floats from the device, freed after the case. */
float *fetch(rn_context *context, const void *from, size_t count);

#endif
