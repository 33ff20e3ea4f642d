#ifndef RN_IO_MODEL_FILE_H
#define RN_IO_MODEL_FILE_H

#include "io/safetensors.h"
#include "net/model.h"

extern const char *const rn_activation_names[];

/* Starts `file` as a model with these parameters, which must be finite in half precision. */
rn_status rn_store_model(rn_context *context, rn_tensors *file, const rn_shape *shape,
                         const float *parameters);

#endif
