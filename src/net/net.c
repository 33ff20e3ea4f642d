#include "net/net.h"

#include <stdlib.h>

#include "core/half.h"

/* The bytes of a tensor's value, and of the arranged weights between two channels. */
static const struct { size_t value, pair; } bytes[] = {[RN_CPU] = {4, 4 * 36}, [RN_CUDA] = {2, 2 * RN_TAPS}};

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

float *rn_model_parameters(const rn_model *model) {
    float *parameters = malloc((size_t)rn_max(rn_parameter_count(&model->shape), 1) * sizeof *parameters),
          *next = parameters;
    for (int l = 0; parameters && l < model->shape.count; l++) {
        const rn_layer *layer = &model->shape.layer[l];
        const rn_layer_values *values = &model->values[l];
        for (int i = 0, count = rn_weight_count(layer); i < count; i++)
            *next++ = rn_from_half(values->weight[i]);
        for (int i = 0; i < layer->outputs; i++) *next++ = rn_from_half(values->bias[i]);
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

rn_status rn_net_run(rn_context *context, const rn_net *net, const rn_grid *grid, void *const *tensors,
                     rn_window window, rn_window image) {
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
        RN_TRY(rn_convolve(context, args));
    }
    return RN_OK;
}
