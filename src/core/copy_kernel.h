#ifndef RN_CORE_COPY_KERNEL_H
#define RN_CORE_COPY_KERNEL_H

#include "core/view.h"

/* Copies element by element between any two layouts. Launched over the pixels. */
typedef struct rearrange_args {
    rn_array from, to;
    bool aligned; /* every element is */
} rearrange_args;
RN_DECLARE_KERNEL(rearrange);

/* The next two move the bits of elements of up to four bytes. */

/* Between interleaved pixels and planes; a split skips planes that are absent. Launched over the pixels. */
typedef struct weave_args {
    rn_view image, planes[4];
    bool split;
} weave_args;
RN_DECLARE_KERNEL(weave);

/* Launched over the pixels of `from`. */
typedef struct transpose_args {
    rn_view from, to;
} transpose_args;
RN_DECLARE_KERNEL(transpose);

/* The rest are for CPUs with AVX2. */

/* From pixels that lie close together in any order. Sixteen bytes from `start` beside a pixel hold a `group`
 * of them, except for the last `spare` of a row. Launched over one column, and the rows. */
typedef struct gather_pixels_args {
    rn_array from;
    rn_view to;
    int start, group, spare;
    uint8_t order[16];
} gather_pixels_args;
RN_DECLARE_KERNEL(gather_pixels);

/* These take sides of at least RN_PACKED_TURN. The first is launched like the one above, for three channels
 * of bytes. The second takes pixels of up to four bytes, and is launched over their whole tiles. */
enum { RN_PACKED_TURN = 64 };
typedef weave_args weave_rgb_args;
typedef transpose_args transpose_packed_args;
RN_DECLARE_KERNEL(weave_rgb);
RN_DECLARE_KERNEL(transpose_packed);

#endif
