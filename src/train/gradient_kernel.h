#ifndef RN_TRAIN_GRADIENT_KERNEL_H
#define RN_TRAIN_GRADIENT_KERNEL_H

#include "net/convolve_kernel.h"

enum {
    RN_STRIP = 6,       /* rows of cells; a batch is shared among the parts by strips */
    RN_GROUP_BLOCKS = 3 /* a team takes this many blocks of inputs and of outputs */
};

RN_INLINE int rn_groups(int channels) { return rn_ceil_div(channels, RN_GROUP_BLOCKS * RN_BLOCK); }
RN_INLINE int rn_strips(const rn_grid *grid) { return grid->images * rn_ceil_div(grid->rows, RN_STRIP); }

/* Each part of a batch gets its own gradient of all the parameters, so that no sum depends on timing. The
 * grid's pitch is its width, and a multiple of 16. */
typedef struct gradient_args {
    rn_shape shape;
    rn_grid grid;
    int parts, parameter_count;
    int first[RN_MAX_LAYERS];              /* each layer's first parameter */
    const void *values[RN_MAX_LAYERS + 1]; /* the features, then each layer's output */
    const void *changes[RN_MAX_LAYERS];    /* the gradient by each layer's sums, before its activation */
    const float *parameters;
    float *gradients; /* [part][parameter] */
} gradient_args;

/* Launched over (groups of outputs x groups of inputs) x parts, a layer each. */
typedef gradient_args weight_gradient_args;
RN_DECLARE_KERNEL(weight_gradient);

/* Biases and slopes. Launched over blocks of outputs x parts, a layer each. */
typedef gradient_args bias_gradient_args;
RN_DECLARE_KERNEL(bias_gradient);

#endif
