#include "image/call.h"
#include "image/pad_kernel.h"

rn_status rn_launch_pad(rn_context *context, const pad_args *args) {
    return RN_LAUNCH(context, pad, args, args->to.width * rn_pixel_bytes(&args->to), args->to.height,
                     args->to.layers);
}

static rn_status body(rn_context *context, const rn_view *in, const rn_view *out, const void *settings) {
    pad_args args = *(const pad_args *)settings;
    args.from = in[0], args.to = out[0];
    return rn_launch_pad(context, &args);
}

rn_status rn_pad(rn_context *context, const rn_array *source, const rn_array *destination, int left, int top,
                 const rn_border *border) {
    RN_TRY(rn_check_resized(context, source, RN_ANY_TYPE, destination));
    if (left < 0 || top < 0 || left > destination->width - source->width ||
        top > destination->height - source->height)
        return rn_fail(context, RN_ERROR_ARGUMENT, "destination: %dx%d does not hold %dx%d at (%d, %d)",
                       destination->width, destination->height, source->width, source->height, left, top);
    pad_args args = {.left = left, .top = top};
    RN_TRY(rn_make_edge(context, border, RN_BORDER_CONSTANT, source->type, &args.edge));
    return rn_run(context, &(rn_operands){{source}, {destination}, RN_LAYERED}, body, &args);
}
