#ifndef RN_IMAGE_WARP_KERNEL_H
#define RN_IMAGE_WARP_KERNEL_H

#include "image/edge.h"

typedef enum rn_positions { RN_BY_MATRIX, RN_BY_MAP, RN_BY_FLOW } rn_positions;

/* Launched over the result's pixels and layers. */
typedef struct warp_args {
    rn_view from, to, map;
    rn_edge edge;
    rn_positions positions;
    double matrix[9];  /* from the result to the source */
    float span;        /* of source pixels from a tile's centre, within which floats are exact enough */
    int columns, rows; /* where a window of taps may start and be read at once, with 32-bit offsets */
} warp_args, warp_nearest_args, warp_linear_args, warp_cubic_args, warp_lanczos_args;
RN_DECLARE_KERNEL(warp_nearest);
RN_DECLARE_BY_SHAPE(warp_linear);
RN_DECLARE_BY_SHAPE(warp_cubic);
RN_DECLARE_BY_SHAPE(warp_lanczos);

#endif
