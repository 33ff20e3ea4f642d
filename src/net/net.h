/* A network on a context's device, and passes through it. */
#ifndef RN_NET_NET_H
#define RN_NET_NET_H

#include "core/context.h"
#include "net/convolve_kernel.h"

typedef struct rn_net {
    const rn_shape *shape;
    float *parameters;
    void *arranged[RN_MAX_LAYERS];
    bool bf16; /* products are rounded so that AMX can make them; not for gradients */
} rn_net;

/* These cut their memory from an arena. */
rn_net rn_net_take(const rn_context *context, rn_arena *arena, const rn_shape *shape);
void *rn_tensor_take(const rn_context *context, rn_arena *arena, const rn_grid *grid, int channels);

/* A model's parameters as floats on the host, for free(); NULL if there is no memory. */
float *rn_model_parameters(const rn_model *model);

/* Makes the arranged weights from the parameters; `backwards` for the pass that finds gradients. */
rn_status rn_net_arrange(rn_context *context, const rn_net *net, bool backwards);

/* Uploads and arranges a model of the net's shape. */
rn_status rn_net_load(rn_context *context, const rn_net *net, const rn_model *model);

/* Launches one convolution, and chooses `stacked`. */
rn_status rn_convolve(rn_context *context, convolve_args args);

/* The cells that the last `layers` layers read to make `window` of an image. */
rn_window rn_net_reach(rn_window window, int layers, rn_window image);

/* Lists the tensors of a pass that has only two, and its input in the first. Where two layers are quicker as
 * one kernel, the tensor between them is NULL. */
void rn_net_alternate(const rn_context *context, const rn_shape *shape, void *one, void *other,
                      void **tensors);

/* Layer l reads tensors[l] and writes tensors[l + 1]; a tensor may be the one two before it. Makes `window`
 * of the last, from the reach of all layers in the first. Only rn_net_alternate may leave a tensor NULL. */
rn_status rn_net_run(rn_context *context, const rn_net *net, const rn_grid *grid, void *const *tensors,
                     rn_window window, rn_window image);

static inline float *rn_net_bias(const rn_net *net, int layer) {
    return net->parameters + rn_first_parameter(net->shape, layer) +
           rn_weight_count(&net->shape->layer[layer]);
}

static inline float *rn_net_slope(const rn_net *net, int layer) {
    return rn_net_bias(net, layer) + net->shape->layer[layer].outputs;
}

#endif
