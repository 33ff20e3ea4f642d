#include "binding.h"

static rn_status set_option(rn_context *context, void *options, const char *name, double value) {
    return rn_set_stereo_option(context, options, name, value);
}

OPERATION(stereo) {
    const rn_array left = take_image(c, "left"), right = take_image(c, "right");
    rn_stereo_options options = rn_stereo_defaults(take_choice(c, "method", "sgm|csbp"));
    take_settings(c, set_option, &options);
    const bool with_validity = take_flag(c);
    if (with_validity) give_several(c, 2);
    const rn_array disparity = give_plane(c, RN_F32, &left),
                   valid = with_validity ? give_plane(c, RN_U8, &left) : disparity;
    RUN(c, rn_stereo(c->context, &left, &right, &disparity, with_validity ? &valid : NULL, &options));
}

OPERATION(filter_disparity) {
    const rn_array disparity = take_image(c, "disparity"), guide = take_image(c, "guide");
    rn_disparity_filter_options options = rn_disparity_filter_defaults();
    options.radius = take_int(c, "radius");
    options.iterations = take_int(c, "iterations");
    options.sigma = take_number(c, "sigma");
    options.edge = take_number(c, "edge");
    options.limit = take_number(c, "limit");
    const rn_array filtered = give_like(c, &disparity, RN_F32);
    RUN(c, rn_filter_disparity(c->context, &disparity, &guide, &filtered, &options));
}

OPERATION(draw_disparity) {
    const rn_array disparity = take_image(c, "disparity");
    const double least = take_number(c, "least"), most = take_number(c, "most");
    const rn_array picture = give_image(c, RN_U8, disparity.width, disparity.height, 3);
    RUN(c, rn_draw_disparity(c->context, &disparity, &picture, least, most));
}
