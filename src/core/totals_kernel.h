#ifndef RN_CORE_TOTALS_KERNEL_H
#define RN_CORE_TOTALS_KERNEL_H

#include "core/kernel.h"

/* Adds the sum of each layer's `count` floats to its total, in a fixed order. Launched 1 x 1 x layers. */
typedef struct add_totals_args {
    const float *parts;
    float *totals;
    int count;
} add_totals_args;
RN_DECLARE_KERNEL(add_totals);

#endif
