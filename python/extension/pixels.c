#include "binding.h"

static rn_channel_order take_order(call *c) { return take_choice(c, "order", "rgb|bgr"); }

/* For an operation in place. */
static rn_array take_target(call *c) {
    PyObject *object = take(c);
    const rn_array image = image_of(c, object, "image", true);
    if (!c->failed) answer(c, Py_NewRef(object));
    return image;
}

OPERATION(copy) {
    c->crosses = c->keeps_bool = true;
    const rn_array source = take_image(c, "image");
    const bool wait = take_flag(c);
    const rn_array result = give_like(c, &source, source.type);
    c->waits = wait && source.device != result.device;
    /* Converting allows for overlap, which a plain copy does not. */
    RUN(c, source.device == result.device ? rn_convert(c->context, &source, &result, 1, 0)
                                          : rn_copy_async(c->context, &source, &result));
}

OPERATION(convert) {
    const rn_array source = take_image(c, "image");
    const rn_type type = take_type(c, source.type);
    const double scale = take_number(c, "scale");
    const double offset = take_number(c, "offset");
    const rn_array result = give_like(c, &source, type);
    RUN(c, rn_convert(c->context, &source, &result, scale, offset));
}

OPERATION(fill) {
    const rn_array image = take_target(c);
    double values[MAX_CHANNELS];
    take_numbers(c, "value", values, image.channels);
    RUN(c, rn_fill(c->context, &image, values));
}

OPERATION(extract_channel) {
    c->keeps_bool = true;
    const rn_array image = take_image(c, "image");
    const int channel = take_int(c, "channel");
    c->lone_channel_axis = false;
    const rn_array plane = give_image(c, image.type, image.width, image.height, 1);
    RUN(c, rn_extract_channel(c->context, &image, channel, &plane));
}

OPERATION(insert_channel) {
    const rn_array image = take_target(c);
    const int channel = take_int(c, "channel");
    const rn_array plane = take_image(c, "plane");
    RUN(c, rn_insert_channel(c->context, &plane, &image, channel));
}

OPERATION(split_channels) {
    c->keeps_bool = true;
    const rn_array image = take_image(c, "image");
    rn_array planes[MAX_CHANNELS];
    c->lone_channel_axis = false;
    give_several(c, image.channels);
    for (int i = 0; i < image.channels; i++)
        planes[i] = give_image(c, image.type, image.width, image.height, 1);
    RUN(c, rn_split_channels(c->context, &image, planes));
}

OPERATION(merge_channels) {
    int count;
    const rn_array *planes = take_images(c, "planes", &count);
    if (count > MAX_CHANNELS) fail(c, PyExc_ValueError, "planes: there are %d, but may be 1 to 4", count);
    c->lone_channel_axis = true;
    const rn_array image = give_image(c, planes->type, planes->width, planes->height, count);
    RUN(c, rn_merge_channels(c->context, planes, &image));
}

OPERATION(transpose) {
    c->keeps_bool = true;
    const rn_array source = take_image(c, "image");
    const rn_array result = give_image(c, source.type, source.height, source.width, source.channels);
    RUN(c, rn_transpose(c->context, &source, &result));
}

OPERATION(arithmetic) {
    const rn_array a = take_image(c, "a");
    const bool scalar = take_flag(c);
    double values[MAX_CHANNELS];
    if (scalar) take_numbers(c, "b", values, a.channels);
    const rn_array b = scalar ? a : take_image(c, "b");
    const rn_arithmetic_op op =
        take_choice(c, "operation", "add|subtract|multiply|divide|difference|minimum|maximum");
    const rn_array result = give_like(c, &a, take_type(c, a.type));
    RUN(c, scalar ? rn_arithmetic_scalar(c->context, &a, values, &result, op)
                  : rn_arithmetic(c->context, &a, &b, &result, op));
}

OPERATION(add_weighted) {
    const rn_array a = take_image(c, "a");
    const double a_weight = take_number(c, "a_weight");
    const rn_array b = take_image(c, "b");
    const double b_weight = take_number(c, "b_weight");
    const double offset = take_number(c, "offset");
    const rn_array result = give_like(c, &a, take_type(c, a.type));
    RUN(c, rn_add_weighted(c->context, &a, &b, &result, a_weight, b_weight, offset));
}

OPERATION(clamp) {
    const rn_array source = take_image(c, "image");
    const double low = take_number(c, "low");
    const double high = take_number(c, "high");
    const rn_array result = give_like(c, &source, source.type);
    RUN(c, rn_clamp_values(c->context, &source, &result, low, high));
}

OPERATION(threshold) {
    const rn_array source = take_image(c, "image");
    const double level = take_number(c, "level");
    const double value = take_peak(c, source.type);
    const rn_threshold_op op =
        take_choice(c, "mode", "binary|binary_inverted|truncate|to_zero|to_zero_inverted");
    const rn_array result = give_like(c, &source, source.type);
    RUN(c, rn_threshold(c->context, &source, &result, op, level, value));
}

OPERATION(in_range) {
    const rn_array source = take_image(c, "image");
    double low[MAX_CHANNELS], high[MAX_CHANNELS];
    take_numbers(c, "low", low, source.channels);
    take_numbers(c, "high", high, source.channels);
    const rn_array mask = give_image(c, RN_U8, source.width, source.height, 1);
    RUN(c, rn_in_range(c->context, &source, &mask, low, high));
}

OPERATION(look_up) {
    const rn_array source = take_image(c, "image");
    const view v = take_table(c, "table", AS_IT_IS, false);
    rn_array table = as_matrix(c, &v, "table");
    if (v.axes == 2) { /* a row of pixels, in the call's layout */
        const int entry = c->planar, channel = !c->planar;
        const view row = {v.data,
                          v.element,
                          v.gpu,
                          3,
                          {1, v.shape[entry], v.shape[channel]},
                          {0, v.strides[entry], v.strides[channel]},
                          v.read_only};
        if (v.shape[channel] > MAX_CHANNELS)
            fail(c, PyExc_ValueError, "table has shape %S, but needs %s", shape_of(c, v.shape, 2),
                 c->planar ? "(entries,) or (channels, entries)" : "(entries,) or (entries, channels)");
        table = as_image(c, &row, "table", false);
    }
    const rn_array result = give_like(c, &source, table.type);
    RUN(c, rn_look_up(c->context, &source, &table, &result));
}

OPERATION(to_grey) {
    const rn_array source = take_image(c, "image");
    const rn_channel_order order = take_order(c);
    const rn_array result = give_image(c, source.type, source.width, source.height, 1);
    RUN(c, rn_to_grey(c->context, &source, &result, order));
}

OPERATION(hsv) {
    const rn_array source = take_image(c, "image");
    const bool back = take_flag(c);
    const rn_channel_order order = take_order(c);
    const rn_array result = give_like(c, &source, source.type);
    RUN(c, (back ? rn_from_hsv : rn_to_hsv)(c->context, &source, &result, order));
}

OPERATION(to_polar) {
    const rn_array x = take_image(c, "x");
    const rn_array y = take_image(c, "y");
    give_several(c, 2);
    const rn_array magnitude = give_like(c, &x, RN_F32);
    const rn_array angle = give_like(c, &x, RN_F32);
    RUN(c, rn_to_polar(c->context, &x, &y, &magnitude, &angle));
}
