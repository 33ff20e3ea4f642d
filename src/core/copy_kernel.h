#ifndef RN_CORE_COPY_KERNEL_H
#define RN_CORE_COPY_KERNEL_H

#include "core/kernel.h"
#include "rensha/core.h"

/* Copies element by element between any two layouts. Launched over the pixels. */
typedef struct rearrange_args {
    rn_array from, to;
    int element; /* bytes */
} rearrange_args;
RN_DECLARE_KERNEL(rearrange);

#endif
