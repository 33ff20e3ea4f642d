#ifndef RN_TRAIN_FILTER_KERNEL_H
#define RN_TRAIN_FILTER_KERNEL_H

#include "core/kernel.h"

enum { RN_MAX_RADIUS = 16 };

/* Symmetric, from the centre outwards. */
typedef struct rn_filter {
    int radius;
    float tap[RN_MAX_RADIUS + 1];
} rn_filter;

/* Filters square planes, whose side is a multiple of 32, across and down. They are zero outside, which makes
 * the filter its own transpose. Launched over one, a layer each. */
typedef struct filter_args {
    const float *from;
    float *to;
    int side;
    const rn_filter *filters;
    int planes_each; /* that share a filter */
} filter_args;
RN_DECLARE_KERNEL(filter);

RN_EXTERN rn_filter rn_gaussian_filter(float sigma);

/* Gives the coefficients of the cubic B-spline through a plane's means over boxes `width` pixels wide. */
RN_EXTERN rn_filter rn_aperture_filter(float width);

#endif
