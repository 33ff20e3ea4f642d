#ifndef RN_IMAGE_MORPHOLOGY_KERNEL_H
#define RN_IMAGE_MORPHOLOGY_KERNEL_H

#include "core/kernel.h"
#include "rensha/filter.h"

enum { RN_MORPHOLOGY_MAX_RADIUS = 3 };

/* Launched over the pixels. */
typedef struct morphology_args {
    const uint8_t *source;
    uint8_t *destination;
    int64_t source_stride, destination_stride;
    int width, height, radius;
    rn_morphology_op op;
} morphology_args;
RN_DECLARE_KERNEL(morphology);

#endif
