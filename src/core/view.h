/* An array as kernels take it: on their device, with aligned rows of interleaved pixels that run forwards. A
 * planar array has one channel, and a layer for each of its own. */
#ifndef RN_CORE_VIEW_H
#define RN_CORE_VIEW_H

#include "core/types.h"

typedef struct rn_view {
    uint8_t *data; /* NULL if the array is absent */
    int64_t stride, layer_stride;
    int width, height, channels, layers;
    rn_type type;
} rn_view;

RN_INLINE uint8_t *rn_view_row(const rn_view *view, int y, int layer) {
    return view->data + y * view->stride + layer * view->layer_stride;
}

RN_INLINE int rn_pixel_bytes(const rn_view *view) { return view->channels * rn_element_bytes(view->type); }

RN_INLINE int rn_row_elements(const rn_view *view) { return view->width * view->channels; }

/* Of a dense array. */
RN_INLINE rn_view rn_view_of(const rn_array *array) {
    const rn_view view = {(uint8_t *)array->data, array->row_stride, 0, array->width,
                          array->height,          array->channels,   1, array->type};
    return view;
}

#endif
