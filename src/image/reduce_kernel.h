#ifndef RN_IMAGE_REDUCE_KERNEL_H
#define RN_IMAGE_REDUCE_KERNEL_H

#include "core/view.h"

typedef enum rn_reduction {
    RN_REDUCE_SUM,
    RN_REDUCE_MOMENTS,
    RN_REDUCE_EXTREMES,
    RN_REDUCE_L1,
    RN_REDUCE_L2,
    RN_REDUCE_LARGEST
} rn_reduction;

/* A part has two figures for each channel, and then its count of pixels. */
enum { RN_PART_COUNT = 8, RN_PART_FIGURES, RN_PART_WIDTH = 8192 };

/* A part is a tile's width of `rows` rows. The first kernel is launched with a row for each row of parts, and
 * the second with a column for each channel of the result, or two for extremes. */
typedef struct reduce_args {
    rn_view from, mask, to;
    rn_reduction kind;
    int width;                /* before rows were joined */
    int rows, columns, count; /* of pixels in a part, of parts in a row, and of all parts */
    double *parts;            /* [figure][part] */
    double
        *centres; /* for moments, or NULL: each channel's mean if its deviation was lost to rounding, or 0 */
    bool again;   /* moments about the centres */
} reduce_args, reduce_wide_args, reduce_bytes_args, conclude_args, conclude_wide_args;
RN_DECLARE_KERNEL(reduce);
RN_DECLARE_KERNEL(conclude);
RN_DECLARE_KERNEL(reduce_wide);
RN_DECLARE_KERNEL(conclude_wide);

/* For CPUs with AVX2: sums or extremes of one or three interleaved channels of u8, without a mask. */
RN_DECLARE_KERNEL(reduce_bytes);

/* Floats hold 256 squares of bytes exactly, and any extreme of a narrow type. */
RN_INLINE bool rn_reduces_wide(rn_reduction kind, rn_type type) {
    return kind == RN_REDUCE_EXTREMES ? rn_is_wide(type) : rn_element_bytes(type) > 1;
}

#endif
