/* Model files, as docs/models.md describes them. */
#include "io/model_file.h"

#include <stdlib.h>

#include "core/half.h"
#include "core/try.h"
#include "rensha/io.h"

enum { VERSION = 1 };
static const char format[] = "rensha-model";

const char *const rn_activation_names[] = {"linear", "relu", "leaky", "prelu"};

typedef struct key {
    char text[40];
} key;

static key key_of(int layer, const char *part) {
    key k;
    snprintf(k.text, sizeof k.text, "layers.%d.%s", layer, part);
    return k;
}

/* The values follow the model in one allocation. */
typedef struct reader {
    rn_context *context;
    const rn_tensors *file;
    uint16_t *next, *end;
} reader;

static rn_status mismatch(const reader *r, int layer, const char *part, const char *cause) {
    return rn_fail(r->context, RN_ERROR_INPUT, "%s: %s %s", r->file->path, key_of(layer, part).text, cause);
}

static rn_status read_values(reader *r, int layer, const char *part, const rn_tensor *tensor,
                             const uint16_t **values) {
    const size_t count = rn_tensor_count(tensor);
    if (count > (size_t)(r->end - r->next))
        return mismatch(r, layer, part, "shares its data with another tensor");
    *values = r->next;
    for (size_t i = 0; i < count; i++, r->next++) {
        float value;
        memcpy(tensor->half ? (void *)r->next : &value,
               (const char *)tensor->data + i * (tensor->half ? 2 : 4), tensor->half ? 2 : 4);
        if (tensor->half) value = rn_from_half(*r->next);
        if (!(fabsf(value) <= RN_HALF_MAX))
            return mismatch(r, layer, part, "has a value that is not finite in half precision");
        if (!tensor->half) *r->next = rn_to_half(value);
    }
    return RN_OK;
}

static rn_status read_vector(reader *r, int layer, const char *part, int count, const uint16_t **values) {
    rn_tensor tensor;
    RN_TRY(rn_tensors_find(r->context, r->file, key_of(layer, part).text, &tensor));
    if (tensor.rank != 1 || tensor.shape[0] != count)
        return mismatch(r, layer, part, "needs one value for each output");
    return read_values(r, layer, part, &tensor, values);
}

static rn_status read_kind(const reader *r, int index, rn_layer *layer) {
    const char *activation = rn_tensors_text(r->file, key_of(index, "activation").text),
               *residual = rn_tensors_text(r->file, key_of(index, "residual").text);
    while (strcmp(activation, rn_activation_names[layer->activation]) != 0)
        if (layer->activation++ == RN_PRELU)
            return mismatch(r, index, "activation", "must be linear, relu, leaky or prelu");
    layer->residual = strcmp(residual, "true") == 0;
    if (!layer->residual && strcmp(residual, "false") != 0)
        return mismatch(r, index, "residual", "must be true or false");
    if (layer->residual && (index == 0 || layer[-1].inputs != layer->outputs))
        return mismatch(r, index, "residual", "needs as many outputs as the layer before has inputs");
    return RN_OK;
}

static rn_status read_layer(reader *r, rn_model *model, int index) {
    rn_layer *layer = &model->shape.layer[index];
    rn_layer_values *values = &model->values[index];
    rn_tensor weight;
    RN_TRY(rn_tensors_find(r->context, r->file, key_of(index, "weight").text, &weight));
    layer->inputs = index ? layer[-1].outputs : RN_FEATURES;
    layer->outputs = weight.shape[0];
    char cause[100];
    const bool last = index == model->shape.count - 1;
    if (last)
        snprintf(cause, sizeof cause, "must be %d x %d x 3 x 3", RN_CORRECTIONS, layer->inputs);
    else
        snprintf(cause, sizeof cause, "must be N x %d x 3 x 3, with N a multiple of %d up to %d",
                 layer->inputs, RN_BLOCK, RN_MAX_CHANNELS);
    if (weight.rank != 4 || weight.shape[1] != layer->inputs || weight.shape[2] != 3 ||
        weight.shape[3] != 3 || !layer->outputs || layer->outputs % RN_BLOCK ||
        layer->outputs > (last ? RN_CORRECTIONS : RN_MAX_CHANNELS))
        return mismatch(r, index, "weight", cause);
    RN_TRY(read_kind(r, index, layer));
    RN_TRY(read_values(r, index, "weight", &weight, &values->weight));
    RN_TRY(read_vector(r, index, "bias", layer->outputs, &values->bias));
    return layer->activation == RN_PRELU ? read_vector(r, index, "slope", layer->outputs, &values->slope)
                                         : RN_OK;
}

static rn_status read_model(rn_context *context, const rn_tensors *file, rn_model **model) {
    char *end;
    const long count = strtol(rn_tensors_text(file, "layers"), &end, 10);
    if (*end || count < 1 || count > RN_MAX_LAYERS)
        return rn_fail(context, RN_ERROR_INPUT, "%s: its metadata must give 'layers' as 1 to %d", file->path,
                       RN_MAX_LAYERS);
    *model = calloc(1, sizeof **model + file->bytes);
    if (!*model) return rn_fail(context, RN_ERROR_MEMORY, "out of memory");
    reader r = {context, file, (uint16_t *)(*model + 1), (uint16_t *)(*model + 1) + file->bytes / 2};
    (*model)->shape.count = (int)count;
    for (int i = 0; i < count; i++) RN_TRY(read_layer(&r, *model, i));
    return RN_OK;
}

rn_status rn_read_model(rn_context *context, const char *path, rn_model **model) {
    if (!model) return rn_fail(context, RN_ERROR_ARGUMENT, "there is no place for the model");
    rn_tensors file;
    *model = NULL;
    rn_status status = rn_tensors_read(context, &file, path, format, VERSION);
    if (status == RN_OK) status = read_model(context, &file, model);
    rn_tensors_free(&file);
    if (status != RN_OK) rn_model_destroy(*model), *model = NULL;
    return status;
}

void rn_model_destroy(rn_model *model) { free(model); }

rn_status rn_store_model(rn_context *context, rn_tensors *file, const rn_shape *shape,
                         const float *parameters) {
    const int count = rn_parameter_count(shape);
    rn_tensors_start(file, format, VERSION);
    rn_tensors_note_number(file, "layers", shape->count);
    uint16_t *halves = malloc((size_t)rn_max(count, 1) * sizeof *halves);
    if (!halves) return rn_fail(context, RN_ERROR_MEMORY, "out of memory");
    for (int i = 0; i < count; i++) halves[i] = rn_to_half(parameters[i]);
    for (int i = 0; i < shape->count; i++) {
        const rn_layer *layer = &shape->layer[i];
        const uint16_t *weight = halves + rn_first_parameter(shape, i),
                       *bias = weight + rn_weight_count(layer);
        rn_tensors_note(file, key_of(i, "activation").text, rn_activation_names[layer->activation]);
        rn_tensors_note(file, key_of(i, "residual").text, layer->residual ? "true" : "false");
        rn_tensors_add(file, key_of(i, "weight").text,
                       &(rn_tensor){true, 4, {layer->outputs, layer->inputs, 3, 3}, weight});
        rn_tensors_add(file, key_of(i, "bias").text, &(rn_tensor){true, 1, {layer->outputs}, bias});
        if (layer->activation == RN_PRELU)
            rn_tensors_add(file, key_of(i, "slope").text,
                           &(rn_tensor){true, 1, {layer->outputs}, bias + layer->outputs});
    }
    free(halves);
    return RN_OK;
}
