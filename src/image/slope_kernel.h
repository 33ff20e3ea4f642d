#ifndef RN_IMAGE_SLOPE_KERNEL_H
#define RN_IMAGE_SLOPE_KERNEL_H

#include "core/view.h"

/* Launched over the elements and layers. */
typedef struct polar_args {
    rn_view x, y, magnitude, angle;
} polar_args;
RN_DECLARE_KERNEL(polar);

/* x x, x y and y y, all in f32. Launched over the pixels. */
typedef struct products_args {
    rn_view x, y, to;
} products_args;
RN_DECLARE_KERNEL(products);

#endif
