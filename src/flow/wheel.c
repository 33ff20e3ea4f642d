#include "flow/wheel_kernel.h"
#include "image/call.h"

static rn_status paint(rn_context *context, const rn_view *in, const rn_view *out, const void *longest) {
    paint_flow_args args = {*in, *out, (float)*(const double *)longest, NULL};
    if (args.longest == 0) {
        RN_TRY(rn_scratch_put(context, &(int){0}, sizeof(int), (void **)&args.measured));
        RN_TRY(RN_LAUNCH(context, measure_flow, &args, in->width, in->height, 1));
    }
    return RN_LAUNCH(context, paint_flow, &args, in->width, in->height, 1);
}

rn_status rn_draw_flow(rn_context *context, const rn_array *flow, const rn_array *picture, double longest) {
    RN_TRY(rn_check_input(context, flow, "flow", RN_ONLY(RN_F32)));
    RN_TRY(rn_array_check_size(context, flow, "flow", flow->width, flow->height, 2));
    RN_TRY(rn_check_shaped(context, picture, "picture", RN_ONLY(RN_U8), flow->width, flow->height, 3));
    RN_TRY(rn_check_range(context, "longest", longest, 0, 1e9));
    return rn_run(context, &(rn_operands){{flow}, {picture}, 0}, paint, &longest);
}
