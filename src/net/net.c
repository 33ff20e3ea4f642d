#include "net/net.h"

#include <stdlib.h>

#include "core/half.h"

/* The bytes of a tensor's value, and of the arranged weights between two channels. */
static const struct {
    size_t value, pair;
} bytes[] = {[RN_CPU] = {4, 4 * 36}, [RN_CUDA] = {2, 2 * RN_TAPS}};

rn_net rn_net_take(const rn_context *context, rn_arena *arena, const rn_shape *shape) {
    rn_net net = {shape,
                  rn_arena_take(arena, (size_t)rn_parameter_count(shape) * sizeof(float)),
                  {0},
                  context->device == RN_CPU && context->isa == RN_ISA_AMX};
    for (int i = 0; i < shape->count; i++)
        net.arranged[i] = rn_arena_take(arena, bytes[context->device].pair * shape->layer[i].inputs *
                                                   shape->layer[i].outputs);
    return net;
}

void *rn_tensor_take(const rn_context *context, rn_arena *arena, const rn_grid *grid, int channels) {
    const size_t values = (size_t)rn_cell_at(grid, channels / RN_BLOCK, 0, RN_MAX_LANES, 0);
    return rn_arena_take(arena, values * bytes[context->device].value);
}

/* Returns the end of `to`. */
static float *widen(float *to, const uint16_t *from, int count) {
#pragma omp simd
    for (int i = 0; i < count; i++) to[i] = rn_from_half(from[i]);
    return to + count;
}

float *rn_model_parameters(const rn_model *model) {
    float *parameters = malloc((size_t)rn_max(rn_parameter_count(&model->shape), 1) * sizeof *parameters),
          *next = parameters;
    for (int l = 0; parameters && l < model->shape.count; l++) {
        const rn_layer *layer = &model->shape.layer[l];
        const rn_layer_values *values = &model->values[l];
        next = widen(next, values->weight, rn_weight_count(layer));
        next = widen(next, values->bias, layer->outputs);
        for (int i = 0; i < layer->outputs; i++)
            *next++ = values->slope ? rn_from_half(values->slope[i]) : rn_fixed_slope(layer->activation);
    }
    return parameters;
}

rn_status rn_net_arrange(rn_context *context, const rn_net *net, bool backwards) {
    arrange_args args = {.shape = *net->shape, .backwards = backwards, .bf16 = net->bf16};
    for (int i = 0; i < args.shape.count; i++) {
        args.weights[i] = net->parameters + rn_first_parameter(net->shape, i);
        args.arranged[i] = net->arranged[i];
    }
    return RN_LAUNCH(context, arrange, &args, rn_widest(net->shape), rn_widest(net->shape), args.shape.count);
}

rn_status rn_net_load(rn_context *context, const rn_net *net, const rn_model *model) {
    float *parameters = rn_model_parameters(model);
    if (!parameters) return rn_fail(context, RN_ERROR_MEMORY, "out of memory");
    const rn_status status = rn_upload(context, net->parameters, parameters,
                                       (size_t)rn_parameter_count(net->shape) * sizeof(float));
    free(parameters);
    return status == RN_OK ? rn_net_arrange(context, net, false) : status;
}

rn_window rn_net_reach(rn_window window, int layers, rn_window image) {
    const int left = rn_max(window.left - layers, image.left), top = rn_max(window.top - layers, image.top);
    return (rn_window){left, top,
                       rn_min(window.left + window.width + layers, image.left + image.width) - left,
                       rn_min(window.top + window.height + layers, image.top + image.height) - top};
}

/* Where there are tiles enough for every team to have many, stacks let each fetch ahead. */
rn_status rn_convolve(rn_context *context, convolve_args args) {
    const rn_kernel *kernel = RN_KERNEL_FOR(context, convolve);
    const rn_tile tiles = rn_tiles(kernel, args.window.width, args.window.height, args.grid.images);
    args.stacked = rn_clamp(tiles.x * tiles.y * tiles.z / 5000, 1, 8);
    return rn_launch(context, kernel, &args, args.window.width,
                     rn_ceil_div(tiles.y, args.stacked) * kernel->tile_height, tiles.z);
}

/* As many strips as run at once, unless their margins would be most of the work. */
static rn_status convolve_pair(rn_context *context, convolve_args first, convolve_args second) {
    const rn_kernel *kernel = RN_CUDA_KERNEL(convolve_pair);
    const rn_tile tiles = rn_tiles(kernel, second.window.width, 1, second.grid.images);
    const int strips = rn_max(context->multiprocessors * RN_CONVOLVING_TEAMS / (tiles.x * tiles.z), 1);
    const convolve_pair_args args = {{first, second}, rn_max(rn_ceil_div(second.window.height, strips), 4)};
    return rn_launch(context, kernel, &args, second.window.width,
                     rn_ceil_div(second.window.height, args.rows), tiles.z);
}

/* Wider layers are bound by their products, and a CPU's tensors stay in its cache. */
static bool starts_pair(const rn_context *context, const rn_shape *shape, int i) {
    const rn_layer *layer = &shape->layer[i];
    const bool needed_later = i + 2 < shape->count && layer[2].residual;
    return context->device == RN_CUDA && i + 1 < shape->count && !layer->residual && !needed_later &&
           layer->inputs == RN_PAIR_CHANNELS && layer->outputs == RN_PAIR_CHANNELS &&
           layer[1].outputs == RN_PAIR_CHANNELS;
}

void rn_net_alternate(const rn_context *context, const rn_shape *shape, void *one, void *other,
                      void **tensors) {
    tensors[0] = one;
    for (int i = 0, turn = 1; i < shape->count; i++, turn ^= 1) {
        if (starts_pair(context, shape, i)) tensors[++i] = NULL;
        tensors[i + 1] = turn ? other : one;
    }
}

rn_status rn_net_run(rn_context *context, const rn_net *net, const rn_grid *grid, void *const *tensors,
                     rn_window window, rn_window image) {
    convolve_args before = {0};
    for (int i = 0, count = net->shape->count; i < count; i++) {
        const rn_layer *layer = &net->shape->layer[i];
        const convolve_args args = {.grid = *grid,
                                    .known = rn_net_reach(window, count - i, image),
                                    .window = rn_net_reach(window, count - i - 1, image),
                                    .inputs = layer->inputs,
                                    .outputs = layer->outputs,
                                    .arranged = net->arranged[i],
                                    .bias = rn_net_bias(net, i),
                                    .slope = rn_net_slope(net, i),
                                    .from = tensors[i],
                                    .residual = layer->residual ? tensors[i - 1] : NULL,
                                    .to = tensors[i + 1],
                                    .bf16 = net->bf16};
        if (args.to) RN_TRY(args.from ? rn_convolve(context, args) : convolve_pair(context, before, args));
        before = args;
    }
    return RN_OK;
}
