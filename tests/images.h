/* Random trials of image operations, and the brute force that judges them. Expected results are packed f64
 * arrays on the host, neither rounded nor saturated. */
#ifndef RN_TESTS_IMAGES_H
#define RN_TESTS_IMAGES_H

#include "core/types.h"
#include "harness.h"

#define COUNT(list) ((int)(sizeof(list) / sizeof *(list)))
#define ONE_OF(...) ((const int[]){__VA_ARGS__})[random_int(0, COUNT(((const int[]){__VA_ARGS__})) - 1)]
#define INVALID(call, words) REFUSED(call, RN_ERROR_ARGUMENT, words)
#define UNSUPPORTED(call, words) REFUSED(call, RN_ERROR_UNSUPPORTED, words)

/* An expected value that any result meets. */
#define UNDECIDED 1e250

/* u8 and f32 come more often, as they have the most paths of their own. */
rn_type pixel_type(void);
rn_type any_type(void);

/* The size of the values that random_image gives. */
double range_of(rn_type type);
rn_array random_image(rn_type type, int width, int height, int channels);

/* Puts NaN and both infinities in a few elements of a floating-point image. */
void spoil(const rn_array *image);

/* As the library stores it: rounded and saturated. */
double stored(rn_type type, double value);

typedef enum trial_layout {
    PACKED,
    PLANAR,
    AWKWARD,
    IN_PLACE,
    OVERLAPPING,
    FAR_SOURCE,
    FAR_RESULT
} trial_layout;

typedef struct trial {
    rn_context *context;
    trial_layout layout;
    rn_array source;   /* on the host */
    rn_array from, to; /* for the call, from `prepare` */
} trial;

/* Each of these releases all earlier arrays. Trial `number` of a series is mostly small, at times several
 * tiles wide or high, and every twentieth both. */
trial trial_of(rn_context *context, trial_layout layout, rn_type type, int width, int height, int channels);
trial random_trial(rn_context *context, int number, rn_type type, int channels);

/* Copies the source to `from`, and makes `to`: of this shape, or of the source's. */
void prepare(trial *t, rn_type type, int width, int height, int channels);
void prepare_as(trial *t, rn_type type);

/* Further arrays in the trial's layout. */
rn_array output(const trial *t, rn_type type, int width, int height, int channels);
rn_array input(const trial *t, const rn_array *image);

rn_array doubles(const rn_array *image);

static inline double *at(const rn_array *doubles, int x, int y, int channel) {
    return (double *)((char *)doubles->data + y * doubles->row_stride + x * doubles->pixel_stride) + channel;
}

/* Close is within a level, or for floats 1e-4 of `range` (1e-12 in f64) and the type's own precision. One
 * value that is not finite is close to another. */
void check_image(const rn_array *result, const rn_array *expected, bool exact, double range, const char *file,
                 int line);
#define EXACT(result, expected) check_image(result, expected, true, 0, __FILE__, __LINE__)
#define CLOSE(result, expected, range) check_image(result, expected, false, range, __FILE__, __LINE__)

/* Moves each expected angle by whole turns to the result's side of the cut. */
void unwrap_angles(const rn_array *result, const rn_array *expected, double turn);
void check_polar(const rn_array *magnitude, const rn_array *angle, const rn_array *x, const rn_array *y,
                 double range);

/* A random border and the pointer to pass for it, which is at times NULL: then it is `otherwise`, of zeros.
 */
const rn_border *random_border(rn_border *border, rn_type type, rn_border_mode otherwise);

/* The place in a row of `size` that `i` stands for; -1 for the constant. */
int fold(int64_t i, int size, rn_border_mode mode);

/* The source at (left, top) of a larger image of doubles. */
rn_array padded(const rn_array *source, int width, int height, int left, int top, const rn_border *border);

/* A product, UNDECIDED if a weight of nearly nothing meets a value that is not finite. */
static inline double term(double weight, double value) {
    if (fabs(value) < 1e200) return weight * value;
    return isfinite(value) || fabs(weight) < 1e-5 ? UNDECIDED : weight * value;
}

/* A table has a row for each place in the result, of pairs: a place in the source or NaN, and its weight.
 * Here place i is centred on i * step. */
rn_array filter_table(int size, int step, const double *taps, int count);

/* Spreads `size` places over begin..end, in pixel edges. If `confined`, only the pixels touched count. */
rn_array resize_table(int size, double begin, double end, rn_interpolation interpolation, bool antialias,
                      bool confined);

/* One row of such a table. */
enum { MOST_POINT_TAPS = 10 };
int point_taps(double position, rn_interpolation interpolation, int64_t *first, double *weights);

rn_array apply_tables(const rn_array *source, const rn_array *across, const rn_array *down,
                      const rn_border *border);

#endif
