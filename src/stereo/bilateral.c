#include "stereo/bilateral_kernel.h"
#include "stereo/stereo.h"

rn_disparity_filter_options rn_disparity_filter_defaults(void) {
    return (rn_disparity_filter_options){.radius = 6, .iterations = 1, .sigma = 10, .edge = 1, .limit = 2};
}

rn_status rn_filter_once(rn_context *context, const rn_view *from, const rn_view *guide, const rn_view *to,
                         const rn_disparity_filter_options *options) {
    const filter_disparity_args args = {*from,
                                        *guide,
                                        *to,
                                        options->radius,
                                        (float)(1 / (3 * 4 * options->sigma)),
                                        (float)options->edge,
                                        (float)options->limit};
    return RN_LAUNCH(context, filter_disparity, &args, to->width, to->height, 1);
}

static rn_status filter(rn_context *context, const rn_view *in, const rn_view *out, const void *settings) {
    const rn_disparity_filter_options *options = settings;
    rn_view guide, maps[2] = {*out};
    RN_TRY(rn_view_as_bytes(context, &in[1], &guide));
    if (options->iterations > 1)
        RN_TRY(rn_scratch_view(context, out, RN_F32, out->width, out->height, &maps[1]));
    const rn_view *from = in;
    for (int left = options->iterations - 1; left >= 0; from = &maps[left-- % 2])
        RN_TRY(rn_filter_once(context, from, &guide, &maps[left % 2], options));
    return RN_OK;
}

rn_status rn_filter_disparity(rn_context *context, const rn_array *disparity, const rn_array *guide,
                              const rn_array *filtered, const rn_disparity_filter_options *options) {
    const rn_disparity_filter_options chosen = options ? *options : rn_disparity_filter_defaults();
    RN_TRY(rn_check_input(context, guide, "guide", RN_PIXEL_TYPES));
    RN_TRY(rn_check_shaped(context, disparity, "disparity", RN_ONLY(RN_F32), guide->width, guide->height, 1));
    RN_TRY(rn_check_shaped(context, filtered, "result", RN_ONLY(RN_F32), guide->width, guide->height, 1));
    RN_TRY(rn_check_range(context, "radius", chosen.radius, 1, RN_MAX_DISPARITY_RADIUS));
    RN_TRY(rn_check_range(context, "iterations", chosen.iterations, 1, 100));
    RN_TRY(rn_check_range(context, "sigma", chosen.sigma, 0.1, 1000));
    RN_TRY(rn_check_range(context, "edge", chosen.edge, 0, 1e9));
    RN_TRY(rn_check_range(context, "limit", chosen.limit, 1e-9, 1e9));
    return rn_run(context, &(rn_operands){{disparity, guide}, {filtered}, 0}, filter, &chosen);
}
