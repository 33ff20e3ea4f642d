#include "train/learner.h"
#include "train/muon_kernel.h"
#include "train/update_kernel.h"

enum { NEWTON_STEPS = 5 };

/* Moves the weights of the first `layers` layers. Once the parts are summed, their room is free. */
static rn_status step_orthogonally(rn_learner *l, int layers, float rate) {
    float *directions[] = {l->direction, l->gradients};
    muon_args args = {
        .shape = l->shape, .gram = l->squares_of_layers, .mixer = l->squares_of_layers + layers * RN_SQUARE};
    for (int i = 0; i < layers; i++) args.first[i] = rn_first_parameter(&l->shape, i);
    const int side = rn_widest(&l->shape);
    for (int i = 0; i < NEWTON_STEPS; i++) {
        const bool last = i == NEWTON_STEPS - 1;
        args.from = directions[i % 2], args.to = last ? l->net.parameters : directions[1 - i % 2];
        args.normalise = i == 0, args.rate = last ? rate : 0;
        RN_TRY(RN_LAUNCH(l->context, gram, &args, side, side, layers));
        RN_TRY(RN_LAUNCH(l->context, mixer, &args, side, side, layers));
        RN_TRY(RN_LAUNCH(l->context, orthogonalise, &args, side * RN_TAPS, side, layers));
    }
    return RN_OK;
}

rn_status rn_learner_update(rn_learner *l, rn_optimiser optimiser, float rate, int step) {
    update_args args = {.shape = l->shape,
                        .gradient = l->gradient,
                        .squares = l->squares,
                        .usual_norm = &l->running->usual_norm[step % 2],
                        .next_usual_norm = &l->running->usual_norm[1 - step % 2],
                        .parameters = l->net.parameters,
                        .mean = l->moments,
                        .mean_square = l->moments + l->count,
                        .adam = optimiser != RN_SGD,
                        .rate = rate,
                        .decay = optimiser != RN_SGD ? RN_WEIGHT_DECAY : 0,
                        .mean_bias = 1 - powf(RN_BETA_1, (float)step + 1),
                        .square_bias = 1 - powf(RN_BETA_2, (float)step + 1)};
    args.direction = l->direction;
    args.muon_layers = optimiser == RN_MUON ? l->shape.count - 1 : 0; /* the last has too few outputs */
    int largest = 0;
    for (int i = 1; i <= l->shape.count; i++) {
        args.first[i] = rn_first_parameter(&l->shape, i);
        largest = rn_max(largest, args.first[i] - args.first[i - 1]);
    }
    RN_TRY(RN_LAUNCH(l->context, update, &args, largest, 1, l->shape.count));
    return args.muon_layers && rate > 0 ? step_orthogonally(l, args.muon_layers, rate) : RN_OK;
}
