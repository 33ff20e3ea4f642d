/* Boxes that callers give as x0, y0, x1 and y1, with the ends excluded. */
#ifndef RN_CORE_BOX_H
#define RN_CORE_BOX_H

#include "core/kernel.h"
#include "rensha/core.h"

/* Its part in the image, of which there must be one. */
static inline rn_status rn_clip_box(rn_context *context, const rn_array *image, const int *box,
                                    rn_window *inside) {
    const int left = rn_clamp(box[0], 0, image->width), top = rn_clamp(box[1], 0, image->height);
    *inside = (rn_window){left, top, rn_clamp(box[2], 0, image->width) - left,
                          rn_clamp(box[3], 0, image->height) - top};
    if (inside->width > 0 && inside->height > 0) return RN_OK;
    if (box[2] <= box[0] || box[3] <= box[1])
        return rn_fail(context, RN_ERROR_ARGUMENT,
                       "the box %d,%d,%d,%d is empty or reversed; give its corners x0,y0,x1,y1, not its size",
                       box[0], box[1], box[2], box[3]);
    return rn_fail(context, RN_ERROR_ARGUMENT,
                   "the box x0,y0,x1,y1 = %d,%d,%d,%d has no pixel of a %dx%d image", box[0], box[1], box[2],
                   box[3], image->width, image->height);
}

#endif
