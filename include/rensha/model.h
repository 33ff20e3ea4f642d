/* The networks that finish a merge. docs/models.md describes them and their files. */
#ifndef RENSHA_MODEL_H
#define RENSHA_MODEL_H

#include "rensha/core.h"

#define RN_MAX_LAYERS 48
#define RN_MAX_CHANNELS 128

typedef enum rn_activation { RN_LINEAR = 0, RN_RELU, RN_LEAKY_RELU, RN_PRELU } rn_activation;

/* From rn_read_model. It never changes, so any number of contexts and threads may share one. */
typedef struct rn_model rn_model;

#endif
