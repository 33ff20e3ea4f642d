/* A network in training: its memory on the device, and the parts of one step. */
#ifndef RN_TRAIN_LEARNER_H
#define RN_TRAIN_LEARNER_H

#include "train/gradient_kernel.h"
#include "train/loss.h"

/* The small numbers that pass from step to step. */
typedef struct rn_running {
    float usual_norm[2]; /* [step % 2] */
    float tally[RN_TALLY_SIZE];
} rn_running;

typedef struct rn_learner {
    rn_context *context;
    int mark;
    rn_shape shape;
    int count; /* of parameters */
    rn_net net, backwards;
    rn_patches patches;
    rn_judge judge;
    void *values[RN_MAX_LAYERS + 1], *changes[RN_MAX_LAYERS];
    int parts;
    float *gradients, *gradient, *squares, *moments, *validation_tally;
    float *direction, *squares_of_layers; /* for Muon */
    rn_running *running;
} rn_learner;

/* The chain that training builds: one layer, then residual pairs, then the output. */
rn_shape rn_plan_shape(int layers, int channels, rn_activation activation);

/* Random parameters on the host, for free(); the network starts by correcting nothing. */
float *rn_fresh_parameters(const rn_shape *shape, uint64_t key);

/* The learner must not move, and rn_learner_stop is needed whether or not this succeeds. */
rn_status rn_learner_start(rn_context *context, rn_learner *l, const rn_shape *shape, const float *parameters,
                           int batch, int side, rn_loss loss);
void rn_learner_stop(rn_learner *l);

/* On the patches last made: adds the loss to `tally`, and if asked fills l->gradient. */
rn_status rn_learner_judge(rn_learner *l, float *tally, bool with_gradient);

/* update.c. Steps count from 0. */
rn_status rn_learner_update(rn_learner *l, rn_optimiser optimiser, float rate, int step);

#endif
