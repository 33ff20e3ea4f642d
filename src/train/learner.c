#include "train/learner.h"

#include <stdlib.h>

#include "train/muon_kernel.h"
#include "train/update_kernel.h"

rn_shape rn_plan_shape(int layers, int channels, rn_activation activation) {
    rn_shape shape = {.count = layers};
    for (int i = 0; i < layers; i++) {
        const bool last = i == layers - 1, residual = !last && i >= 2 && (layers - i) % 2 == 0;
        /* Only PReLU can learn to leave a residual sum alone. */
        const bool linear = last || (residual && activation != RN_PRELU);
        shape.layer[i] = (rn_layer){i ? channels : RN_FEATURES, last ? RN_CORRECTIONS : channels,
                                    linear ? RN_LINEAR : activation, residual};
    }
    return shape;
}

float *rn_fresh_parameters(const rn_shape *shape, uint64_t key) {
    float *parameters = malloc((size_t)rn_max(rn_parameter_count(shape), 1) * sizeof *parameters),
          *next = parameters;
    rn_random r = rn_stream(key, 0);
    for (int l = 0; parameters && l < shape->count; l++) {
        const rn_layer *layer = &shape->layer[l];
        const float gain = l == shape->count - 1 ? 0.01f : layer->residual ? 0.3f : 1;
        const float slope = layer->activation != RN_PRELU ? rn_fixed_slope(layer->activation)
                            : layer->residual || l == 0   ? 0.8f
                                                          : 0.15f;
        for (int i = 0; i < rn_weight_count(layer); i++)
            *next++ = rn_normal(&r) * gain / sqrtf((float)(layer->inputs * RN_TAPS));
        for (int i = 0; i < 2 * layer->outputs; i++) *next++ = i < layer->outputs ? 0 : slope;
    }
    return parameters;
}

static int group_pairs(const rn_layer *layer) { return rn_groups(layer->inputs) * rn_groups(layer->outputs); }

/* Enough parts to fill a large GPU twice over, but each with several strips. */
static int count_parts(const rn_learner *l) {
    int teams = 0;
    for (int i = 0; i < l->shape.count; i++) teams += group_pairs(&l->shape.layer[i]);
    return rn_max(rn_min(528 / rn_max(teams, 1), rn_strips(&l->patches.grid) / 6), 1);
}

static size_t lay_out(rn_learner *l, char *base, int batch, int side, rn_loss loss) {
    rn_arena arena = {base, 0};
    const size_t bytes = (size_t)l->count * sizeof(float);
    l->moments = rn_arena_take(&arena, 2 * bytes);
    l->running = rn_arena_take(&arena, sizeof(rn_running));
    l->validation_tally = rn_arena_take(&arena, RN_TALLY_SIZE * sizeof(float));
    l->net = rn_net_take(l->context, &arena, &l->shape);
    l->backwards = rn_net_take(l->context, &arena, &l->shape);
    l->net.bf16 = l->backwards.bf16 = false;
    l->backwards.parameters = l->net.parameters;
    l->patches = rn_patches_take(&arena, batch, side);
    l->judge = rn_judge_take(&arena, &l->patches, loss);
    l->patches.features = l->values[0] = rn_tensor_take(l->context, &arena, &l->patches.grid, RN_FEATURES);
    for (int i = 0; i < l->shape.count; i++) {
        l->values[i + 1] = rn_tensor_take(l->context, &arena, &l->patches.grid, l->shape.layer[i].outputs);
        l->changes[i] = rn_tensor_take(l->context, &arena, &l->patches.grid, l->shape.layer[i].outputs);
    }
    l->patches.corrections = l->values[l->shape.count];
    l->parts = count_parts(l);
    l->gradients = rn_arena_take(&arena, (size_t)l->parts * bytes);
    l->gradient = rn_arena_take(&arena, bytes);
    l->direction = rn_arena_take(&arena, bytes);
    l->squares_of_layers = rn_arena_take(&arena, (size_t)2 * l->shape.count * RN_SQUARE * sizeof(float));
    l->squares = rn_arena_take(&arena, (size_t)rn_ceil_div(l->count, RN_UPDATE_TILE) * sizeof(float));
    return arena.bytes;
}

rn_status rn_learner_start(rn_context *context, rn_learner *l, const rn_shape *shape, const float *parameters,
                           int batch, int side, rn_loss loss) {
    *l = (rn_learner){.context = context,
                      .mark = rn_scratch_mark(context),
                      .shape = *shape,
                      .count = rn_parameter_count(shape)};
    const size_t bytes = lay_out(l, NULL, batch, side, loss);
    size_t budget;
    RN_TRY(rn_default_budget(context, &budget));
    if (bytes > budget)
        return rn_fail(context, RN_ERROR_MEMORY,
                       "this batch needs %zu MB, and half of the free memory is %zu MB", bytes / 1000000,
                       budget / 1000000);
    void *block;
    RN_TRY(rn_scratch_take(context, bytes, &block));
    lay_out(l, block, batch, side, loss);
    // NOLINTNEXTLINE(clang-analyzer-optin.portability.UnixAPI): a batch is never empty
    l->patches.host_block = calloc(1, l->patches.order_bytes);
    if (!l->patches.host_block || !parameters) return rn_fail(context, RN_ERROR_MEMORY, "out of memory");
    RN_TRY(rn_clear(context, block, bytes));
    RN_TRY(rn_upload(context, l->net.parameters, parameters, (size_t)l->count * sizeof(float)));
    return rn_judge_start(context, &l->judge);
}

void rn_learner_stop(rn_learner *l) {
    if (l->context) rn_scratch_rewind(l->context, l->mark, RN_OK);
    free(l->patches.host_block);
}

/* A layer's change is the next one's, convolved backwards, plus that of a residual which added its output;
 * all times its own activation's slope. That is a convolution's own form. */
static rn_status propagate(rn_learner *l, rn_window whole) {
    const rn_layer *layers = l->shape.layer;
    RN_TRY(rn_net_arrange(l->context, &l->backwards, true));
    for (int i = l->shape.count - 2; i >= 0; i--) {
        const bool added = i + 2 < l->shape.count && layers[i + 2].residual;
        const convolve_args args = {.grid = l->patches.grid,
                                    .known = whole,
                                    .window = whole,
                                    .inputs = layers[i + 1].outputs,
                                    .outputs = layers[i].outputs,
                                    .arranged = l->backwards.arranged[i + 1],
                                    .slope = rn_net_slope(&l->net, i),
                                    .from = l->changes[i + 1],
                                    .residual = added ? l->changes[i + 2] : NULL,
                                    .gate = l->values[i + 1],
                                    .to = l->changes[i]};
        RN_TRY(rn_convolve(l->context, args));
    }
    return RN_OK;
}

static rn_status gather_gradient(rn_learner *l) {
    gradient_args args = {.shape = l->shape,
                          .grid = l->patches.grid,
                          .parts = l->parts,
                          .parameter_count = l->count,
                          .values = {l->values[0]},
                          .parameters = l->net.parameters,
                          .gradients = l->gradients};
    int pairs = 0;
    for (int i = 0; i < l->shape.count; i++) {
        args.first[i] = rn_first_parameter(&l->shape, i), args.values[i + 1] = l->values[i + 1],
        args.changes[i] = l->changes[i];
        pairs = rn_max(pairs, group_pairs(&l->shape.layer[i]));
    }
    RN_TRY(RN_LAUNCH(l->context, weight_gradient, &args, pairs, l->parts, l->shape.count));
    RN_TRY(RN_LAUNCH(l->context, bias_gradient, &args, rn_widest(&l->shape) / RN_BLOCK, l->parts,
                     l->shape.count));
    const sum_parts_args sum = {l->gradients, l->parts,  l->count, 1 / rn_judge_scale(&l->judge),
                                l->gradient,  l->squares};
    return RN_LAUNCH(l->context, sum_parts, &sum, l->count, 1, 1);
}

rn_status rn_learner_judge(rn_learner *l, float *tally, bool with_gradient) {
    const rn_grid *grid = &l->patches.grid;
    const rn_window whole = {0, 0, grid->pitch, grid->rows};
    RN_TRY(rn_net_arrange(l->context, &l->net, false));
    RN_TRY(rn_net_run(l->context, &l->net, grid, l->values, whole, whole));
    RN_TRY(
        rn_judge_batch(l->context, &l->judge, tally, with_gradient ? l->changes[l->shape.count - 1] : NULL));
    if (!with_gradient) return RN_OK;
    RN_TRY(propagate(l, whole));
    return gather_gradient(l);
}
