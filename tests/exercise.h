/* One call of each operation, on made-up arrays of any shape, for the properties that all must have. */
#ifndef RN_TESTS_EXERCISE_H
#define RN_TESTS_EXERCISE_H

#include "harness.h"

enum { MOST_OPERANDS = 12 };

typedef struct exercise {
    const struct operation *operation;
    rn_type type;
    int width, height, channels;
    unsigned seed;
    bool spoiled; /* floats include NaN and infinity */
    bool awkward; /* the layouts; otherwise they are packed */

    /* The first run makes the arrays, with the harness. Later ones find them, and may be on any thread. */
    rn_array arrays[MOST_OPERANDS];
    bool written[MOST_OPERANDS];
    int count, taken;
    uint64_t digest; /* of the results that are not among them */
} exercise;

typedef struct operation {
    const char *name;
    unsigned types, channels; /* sets of bits */
    int least_side, most_side;
    rn_status (*call)(rn_context *context, exercise *e);
} operation;

/* operations.c; the last has no name. */
extern const operation operations[];

/* For calls. Values are a texture from 0 to `range`, which moves a little with each further array. */
const rn_array *given(exercise *e, rn_type type, int width, int height, int channels, double range);
const rn_array *result(exercise *e, rn_type type, int width, int height, int channels);
void digest(exercise *e, const void *bytes, size_t size);

/* Of a random shape and type that the operation takes. */
exercise random_exercise(const operation *op);
rn_status run_exercise(rn_context *context, exercise *e);

/* Fills the results with what no call would leave. */
void blot_results(rn_context *context, const exercise *e);

/* Within a part of their range, or for integers a level if that is not 0. NaN equals NaN. */
void check_same_results(const exercise *one, const exercise *other, double tolerance);

#endif
