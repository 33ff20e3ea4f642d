#include "stereo/paint_kernel.h"
#include "stereo/stereo.h"

static rn_status paint(rn_context *context, const rn_view *in, const rn_view *out, const void *settings) {
    const double *range = settings;
    const paint_disparity_args args = {*in, *out, (float)range[0],
                                       (float)(1 / fmax(range[1] - range[0], 1e-30))};
    return RN_LAUNCH(context, paint_disparity, &args, in->width, in->height, 1);
}

rn_status rn_draw_disparity(rn_context *context, const rn_array *disparity, const rn_array *picture,
                            double least, double most) {
    RN_TRY(rn_check_input(context, disparity, "disparity", RN_ONLY(RN_F32)));
    RN_TRY(rn_check_plane(context, disparity, "disparity", RN_F32, disparity));
    RN_TRY(
        rn_check_shaped(context, picture, "picture", RN_ONLY(RN_U8), disparity->width, disparity->height, 3));
    RN_TRY(rn_check_range(context, "least", least, -1e9, 1e9));
    RN_TRY(rn_check_range(context, "most", most, least, 1e9));
    return rn_run(context, &(rn_operands){{disparity}, {picture}, 0}, paint, (const double[]){least, most});
}
