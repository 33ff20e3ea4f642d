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

#endif
