#ifndef RN_TRAIN_UPDATE_KERNEL_H
#define RN_TRAIN_UPDATE_KERNEL_H

#include "net/model.h"

enum { RN_UPDATE_TILE = 2048 };

/* Sums the parts' gradients, and each tile's squares. Launched over the parameters. */
typedef struct sum_parts_args {
    const float *gradients;
    int parts, count;
    float scale;
    float *gradient, *squares;
} sum_parts_args;
RN_DECLARE_KERNEL(sum_parts);

/* One step of Adam or of SGD with momentum. A gradient far larger than the usual is scaled down, and one that
 * is not finite is left out. Launched over the largest layer's parameters, a layer each. */
typedef struct update_args {
    rn_shape shape;
    int first[RN_MAX_LAYERS + 1];
    const float *gradient, *squares;
    const float *usual_norm; /* 0 at first */
    float *next_usual_norm;
    float *parameters, *mean, *mean_square;
    int muon_layers; /* their weights only decay, and get a direction for Muon to step in */
    float *direction;
    bool adam;
    float rate, decay, mean_bias, square_bias; /* the last two are 1 - beta^step */
} update_args;
RN_DECLARE_KERNEL(update);

/* An output's sign must tell its sum's, and its slope must be fit to divide by. */
#define RN_LEAST_SLOPE 0.02f

#define RN_BETA_1 0.9f
#define RN_MUON_BETA 0.95f
#define RN_BETA_2 0.99f
#define RN_WEIGHT_DECAY 0.03f /* with Adam, apart from the gradient */

#endif
