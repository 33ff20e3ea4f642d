#ifndef RN_IMAGE_PAD_KERNEL_H
#define RN_IMAGE_PAD_KERNEL_H

#include "image/edge.h"

/* Launched over the bytes of the result's rows, and its layers. */
typedef struct pad_args {
    rn_view from, to;
    rn_edge edge;
    int left, top;
} pad_args;
RN_DECLARE_KERNEL(pad);

RN_EXTERN rn_status rn_launch_pad(rn_context *context, const pad_args *args);

#endif
