/* A border as kernels take it. */
#ifndef RN_IMAGE_EDGE_H
#define RN_IMAGE_EDGE_H

#include "core/view.h"
#include "rensha/warp.h"

typedef struct rn_edge {
    rn_border_mode mode;
    float value[4];    /* the constant */
    uint64_t pixel[4]; /* the same as a pixel of the source's type */
} rn_edge;

/* Where pixel i of a row of n comes from, or -1 for the constant. */
RN_INLINE int rn_edge_index(int i, int n, rn_border_mode mode) {
    if ((unsigned)i < (unsigned)n) return i;
    if (mode == RN_BORDER_CONSTANT) return -1;
    if (mode == RN_BORDER_REPLICATE || n == 1) return i < 0 ? 0 : n - 1;
    const int twice = mode == RN_BORDER_REFLECT; /* the edge pixel is */
    const int period = mode == RN_BORDER_WRAP ? n : 2 * (n - 1 + twice);
    if (i < -period || i >= period) i %= period;
    if (i < 0) i += period;
    return i < n ? i : period - twice - i;
}

/* Checks a border, or takes `usual` with zeros for NULL. */
RN_EXTERN rn_status rn_make_edge(rn_context *context, const rn_border *border, rn_border_mode usual,
                                 rn_type type, rn_edge *edge);

/* One row of the constant for each layer of a view, in scratch; absent in other modes. */
RN_EXTERN rn_status rn_constant_row(rn_context *context, const rn_edge *edge, const rn_view *like,
                                    rn_view *row);

#endif
