/* Transforms of arrays that are already staged, for the operations that are built on them. */
#ifndef RN_IMAGE_DFT_H
#define RN_IMAGE_DFT_H

#include "image/call.h"

/* The arrays are dense f32 on the context's device, and do not overlap unless they are the same complex one.
 * The spectrum of a real array has width / 2 + 1 columns. Each layer follows the last row of the one before.
 */
typedef struct rn_transform {
    rn_array from, to;
    int layers;
    bool rows, inverse;
    bool consumes; /* `from` may be overwritten */
    float scale;   /* of the plain sums, in either direction */
} rn_transform;

rn_status rn_run_transform(rn_context *context, const rn_transform *transform);

/* Between packed real planes and their half spectra. The inverse undoes the other, and overwrites the
 * spectra. */
rn_status rn_transform_planes(rn_context *context, float *planes, float *spectra, int width, int height,
                              int count, bool inverse);

/* A length of at least `least` that is quick to transform: at most a sixth more, beyond the shortest. */
int rn_quick_length(int least);

/* Fills the columns of a real array's spectrum that follow from the first width / 2 + 1, which are in `half`.
 * That may be the left of `full`. */
rn_status rn_complete_spectrum(rn_context *context, const rn_array *half, const rn_array *full, bool rows);

/* Leaves `done` false where the library's own kernels are to do the work: for small transforms, on a CPU, and
 * without cuFFT. */
rn_status rn_try_cufft(rn_context *context, const rn_transform *transform, bool *done);

static inline int64_t rn_float_pitch(const rn_array *array) {
    return array->row_stride / (int64_t)sizeof(float);
}

/* The signal's width, whichever side it is on. */
static inline int rn_transform_width(const rn_transform *transform) {
    return rn_max(transform->from.width, transform->to.width);
}

#endif
