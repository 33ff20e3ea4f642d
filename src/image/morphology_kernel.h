#ifndef RN_IMAGE_MORPHOLOGY_KERNEL_H
#define RN_IMAGE_MORPHOLOGY_KERNEL_H

#include "core/view.h"
#include "rensha/filter.h"

enum { RN_MORPHOLOGY_MAX_RADIUS = 3, RN_MORPHOLOGY_REACH = 16 /* bytes across, in both steps together */ };

/* A square, for 1, 3 or 4 channels of u8. `width` is in bytes, over which it is launched. */
typedef struct morphology_args {
    const uint8_t *source;
    uint8_t *destination;
    int64_t source_stride, destination_stride;
    int width, height, channels, radius;
    rn_morphology_op op;
} morphology_args;
RN_DECLARE_KERNEL(morphology);

/* For CPUs with AVX2: one step by a rectangle of at least three rows, for types that core/packed.h compares,
 * in rows of at least a vector's bytes. Launched over those bytes, the rows and the layers. */
enum { RN_RECTANGLE_SIDE = 63 };
typedef struct rectangle_args {
    rn_view from, to;
    int width, height, left, top; /* the last two are the pixel's place in it */
    bool greatest;
} rectangle_args;
RN_DECLARE_KERNEL(rectangle);

#endif
