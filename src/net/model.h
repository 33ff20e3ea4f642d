/* A network: a chain of 3x3 convolutions. Layer l makes
 *
 *     y[l] = activation(weight * y[l - 1] + bias + (residual ? y[l - 2] : 0))
 *
 * where y[-1] is the input, and every y is zero outside the image. */
#ifndef RN_NET_MODEL_H
#define RN_NET_MODEL_H

#include "core/kernel.h"
#include "rensha/model.h"

enum { RN_TAPS = 9 };

/* What the merge gives a network for each 2x2 cell of the result, and what it takes back. */
enum { RN_FEATURES = 48, RN_CORRECTIONS = 16 };

#define RN_LEAK 0.1f /* the slope of RN_LEAKY_RELU below zero */

typedef struct rn_layer {
    int inputs, outputs; /* multiples of RN_BLOCK */
    rn_activation activation;
    bool residual;
} rn_layer;

typedef struct rn_shape {
    int count;
    rn_layer layer[RN_MAX_LAYERS];
} rn_shape;

/* Halves, on the host. */
typedef struct rn_layer_values {
    const uint16_t *weight;       /* [output][input][row][column] */
    const uint16_t *bias, *slope; /* only RN_PRELU has slopes */
} rn_layer_values;

struct rn_model {
    rn_shape shape;
    rn_layer_values values[RN_MAX_LAYERS];
};

/* Made from models/ by cmake/models.cmake. */
RN_EXTERN const rn_model rn_standard_model, rn_best_model;
RN_EXTERN const rn_model
    rn_standard_other_model; /* of the standard's shape, for sensors that are not Bayer's */

/* The parameters are one run of floats: each layer's weights, biases and slopes in turn. Every activation is
 * then a slope below zero: 0 for ReLU, 1 for none. */
RN_INLINE int rn_weight_count(const rn_layer *layer) { return layer->inputs * layer->outputs * RN_TAPS; }

/* Where a layer's parameters start; for `layer` = count, how many there are. */
RN_INLINE int rn_first_parameter(const rn_shape *shape, int layer) {
    int count = 0;
    for (int i = 0; i < layer; i++) count += rn_weight_count(&shape->layer[i]) + 2 * shape->layer[i].outputs;
    return count;
}

RN_INLINE int rn_parameter_count(const rn_shape *shape) { return rn_first_parameter(shape, shape->count); }

RN_INLINE int rn_widest(const rn_shape *shape) {
    int most = shape->layer[0].inputs;
    for (int i = 0; i < shape->count; i++) most = rn_max(most, shape->layer[i].outputs);
    return most;
}

RN_INLINE float rn_fixed_slope(rn_activation activation) {
    return activation == RN_RELU ? 0 : activation == RN_LEAKY_RELU ? RN_LEAK : 1;
}

#endif
