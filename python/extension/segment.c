#include "binding.h"

OPERATION(connected_components) {
    const rn_array mask = take_image(c, "mask");
    const int neighbours = take_int(c, "neighbours");
    rn_list regions = give_list(c);
    const rn_array labels = give_plane(c, RN_S32, &mask);
    RUN(c, rn_connected_components(c->context, &mask, &labels, &regions, neighbours));
}

OPERATION(keep_components) {
    const rn_array mask = take_image(c, "mask");
    const int least_area = take_int(c, "least_area");
    const bool only_largest = take_flag(c);
    const int neighbours = take_int(c, "neighbours");
    const rn_array kept = give_plane(c, RN_U8, &mask);
    RUN(c, rn_keep_components(c->context, &mask, &kept, neighbours, least_area, only_largest));
}

/* Gives the labels, and puts the value in a list. */
OPERATION(graph_cut) {
    const rn_array terminals = take_image(c, "terminals");
    int directions = 0;
    const rn_array *edges = take_images(c, "edges", &directions);
    PyObject *values = take(c);
    const rn_array labels = give_plane(c, RN_U8, &terminals);
    double value = 0;
    RUN(c, rn_graph_cut(c->context, &terminals, edges, directions, &labels, &value));
    PyObject *number = c->failed ? NULL : hold(c, PyFloat_FromDouble(value));
    if (number && PyList_Append(values, number) < 0) c->failed = true;
}

OPERATION(cutout) {
    const rn_array image = take_image(c, "image");
    int box[4];
    const bool boxed = !take_none(c);
    if (boxed) take_ints(c, "box", box, 4);
    const bool stroked = !take_none(c);
    const rn_array strokes = stroked ? take_image(c, "strokes") : image;
    rn_cutout_options options = rn_cutout_defaults();
    options.rounds = take_int(c, "rounds");
    options.smoothness = take_number(c, "smoothness");
    const rn_array mask = give_plane(c, RN_U8, &image);
    RUN(c, rn_cutout(c->context, &image, boxed ? box : NULL, stroked ? &strokes : NULL, &mask, &options));
}

static rn_mean_shift_options take_mean_shift(call *c) {
    rn_mean_shift_options options = rn_mean_shift_defaults();
    options.radius = take_int(c, "radius");
    options.colour_radius = take_int(c, "colour_radius");
    options.iterations = take_int(c, "iterations");
    return options;
}

OPERATION(mean_shift) {
    const rn_array image = take_image(c, "image");
    const rn_mean_shift_options options = take_mean_shift(c);
    const bool with_modes = take_flag(c);
    if (with_modes) give_several(c, 2);
    const rn_array filtered = give_like(c, &image, RN_U8),
                   modes = with_modes ? give_image(c, RN_S16, image.width, image.height, 2) : filtered;
    RUN(c, rn_mean_shift(c->context, &image, &filtered, with_modes ? &modes : NULL, &options));
}

OPERATION(segment) {
    const rn_array image = take_image(c, "image");
    rn_mean_shift_options options = take_mean_shift(c);
    options.least_area = take_int(c, "least_area");
    rn_list regions = give_list(c);
    const rn_array labels = give_plane(c, RN_S32, &image), colours = give_like(c, &image, RN_U8);
    RUN(c, rn_segment(c->context, &image, &labels, &colours, &regions, &options));
}

OPERATION(skin_mask) {
    const rn_array image = take_image(c, "image");
    rn_skin_options options = rn_skin_defaults();
    if (!take_none(c)) take_ints(c, "low", options.range.low, 3);
    if (!take_none(c)) take_ints(c, "high", options.range.high, 3), options.range.yellower = 0;
    if (!take_none(c)) options.smoothing = take_int(c, "smoothing");
    if (!take_none(c)) options.closing = take_int(c, "closing");
    if (!take_none(c)) options.least_area = take_int(c, "least_area");
    options.only_largest = take_flag(c);
    const rn_array mask = give_plane(c, RN_U8, &image);
    RUN(c, rn_skin_mask(c->context, &image, &mask, &options));
}

OPERATION(skin_range) {
    const rn_array sample = take_image(c, "sample");
    rn_hsv_range r = {0};
    RUN(c, rn_skin_range(c->context, &sample, &r));
    if (!c->failed)
        answer(c, Py_BuildValue("(iii)(iii)", r.low[0], r.low[1], r.low[2], r.high[0], r.high[1], r.high[2]));
}
