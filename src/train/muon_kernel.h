#ifndef RN_TRAIN_MUON_KERNEL_H
#define RN_TRAIN_MUON_KERNEL_H

#include "net/model.h"

enum { RN_SQUARE = RN_MAX_CHANNELS * RN_MAX_CHANNELS };

/* One Newton-Schulz step on each layer's direction X, a matrix with a row for each output. It brings X's
 * singular values towards 1. The three kernels run in this order, a layer each. */
typedef struct muon_args {
    rn_shape shape;
    int first[RN_MAX_LAYERS];
    const float *from;   /* X, laid out as the parameters */
    float *gram, *mixer; /* [layer][RN_SQUARE] */
    float *to;
    bool normalise; /* X may have any size */
    float rate;     /* if not 0, `to` is the parameters, and moves against the result */
} muon_args;

typedef muon_args gram_args, mixer_args; /* X X', and a polynomial of that; over outputs x outputs */
RN_DECLARE_KERNEL(gram);
RN_DECLARE_KERNEL(mixer);

typedef muon_args orthogonalise_args; /* over X */
RN_DECLARE_KERNEL(orthogonalise);

#endif
