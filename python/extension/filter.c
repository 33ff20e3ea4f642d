#include "binding.h"

static const float *take_taps(call *c, const char *name, int *count) {
    const view v = take_table(c, name, RN_F32, true);
    const int axis = v.axes == 2 && v.shape[0] == 1; /* a row or a column will do */
    if (v.axes < 1 || v.axes > 2 || (v.axes == 2 && v.shape[!axis] != 1) || v.shape[axis] < 1 ||
        v.shape[axis] > RN_MAX_TAPS)
        fail(c, PyExc_ValueError, "%s has shape %S, but needs 1 to %d taps in a row", name,
             shape_of(c, v.shape, v.axes), RN_MAX_TAPS);
    *count = (int)v.shape[axis];
    float *taps = hold_memory(c, (size_t)*count, sizeof *taps);
    for (int i = 0; taps && i < *count; i++) memcpy(&taps[i], v.data + i * v.strides[axis], sizeof *taps);
    return taps;
}

static int take_derivative_size(call *c) {
    if (c->taken >= c->count || !PyUnicode_Check(c->arguments[c->taken])) return take_int(c, "size");
    take_choice(c, "size", "scharr");
    return RN_SCHARR;
}

static rn_window_shape take_shape(call *c) { return take_choice(c, "weights", "box|gaussian"); }

OPERATION(separable_filter) {
    const rn_array source = take_image(c, "image");
    int across_count, down_count;
    const float *across = take_taps(c, "across", &across_count);
    const float *down = take_taps(c, "down", &down_count);
    const rn_border *border = take_border(c, source.channels);
    const rn_array result = give_like(c, &source, take_type(c, source.type));
    RUN(c, rn_separable_filter(c->context, &source, &result, across, across_count, down, down_count, border));
}

OPERATION(filter_2d) {
    const rn_array source = take_image(c, "image");
    const view v = take_table(c, "taps", RN_F32, false);
    const rn_array taps = as_matrix(c, &v, "taps");
    const rn_border *border = take_border(c, source.channels);
    const rn_array result = give_like(c, &source, take_type(c, source.type));
    RUN(c, rn_filter_2d(c->context, &source, &result, &taps, border));
}

OPERATION(gaussian_blur) {
    const rn_array source = take_image(c, "image");
    const extent size = take_window(c, "size");
    double sigma[2];
    take_numbers(c, "sigma", sigma, 2);
    const rn_border *border = take_border(c, source.channels);
    const rn_array result = give_like(c, &source, take_type(c, source.type));
    RUN(c,
        rn_gaussian_blur(c->context, &source, &result, size.width, size.height, sigma[0], sigma[1], border));
}

OPERATION(box_blur) {
    const rn_array source = take_image(c, "image");
    const extent size = take_window(c, "size");
    const rn_border *border = take_border(c, source.channels);
    const rn_array result = give_like(c, &source, take_type(c, source.type));
    RUN(c, rn_box_blur(c->context, &source, &result, size.width, size.height, border));
}

OPERATION(derivative) {
    const rn_array source = take_image(c, "image");
    const int order_x = take_int(c, "dx");
    const int order_y = take_int(c, "dy");
    const int size = take_derivative_size(c);
    const double scale = take_number(c, "scale");
    const rn_border *border = take_border(c, source.channels);
    const rn_array result = give_like(c, &source, take_type(c, RN_F32));
    RUN(c, rn_derivative(c->context, &source, &result, order_x, order_y, size, scale, border));
}

OPERATION(gradient) {
    const rn_array source = take_image(c, "image");
    const int size = take_derivative_size(c);
    const rn_border *border = take_border(c, source.channels);
    const bool angles = take_flag(c);
    if (angles) give_several(c, 2);
    const rn_array magnitude = give_like(c, &source, RN_F32);
    const rn_array angle = angles ? give_like(c, &source, RN_F32) : magnitude;
    RUN(c, rn_gradient(c->context, &source, &magnitude, angles ? &angle : NULL, size, border));
}

OPERATION(structure_tensor) {
    const rn_array source = take_image(c, "image");
    const int window = take_int(c, "window");
    const rn_window_shape shape = take_shape(c);
    const int size = take_derivative_size(c);
    const rn_border *border = take_border(c, source.channels);
    const rn_array tensor = give_image(c, RN_F32, source.width, source.height, 3);
    RUN(c, rn_structure_tensor(c->context, &source, &tensor, size, shape, window, border));
}

OPERATION(adaptive_threshold) {
    const rn_array source = take_image(c, "image");
    const int window = take_int(c, "window");
    const double offset = take_number(c, "offset");
    const double value = take_peak(c, source.type);
    const rn_threshold_op op = take_choice(c, "mode", "binary|binary_inverted");
    const rn_window_shape shape = take_shape(c);
    const rn_border *border = take_border(c, source.channels);
    const rn_array result = give_like(c, &source, source.type);
    RUN(c, rn_adaptive_threshold(c->context, &source, &result, op, shape, window, offset, value, border));
}

OPERATION(match_template) {
    const rn_array image = take_image(c, "image");
    const rn_array pattern = take_image(c, "template");
    const rn_match_method method =
        take_choice(c, "method", "squared_difference|correlation|correlation_coefficient");
    if (pattern.width > image.width || pattern.height > image.height)
        fail(c, PyExc_ValueError, "template is wider or higher than the image");
    const rn_array scores =
        give_image(c, RN_F32, image.width - pattern.width + 1, image.height - pattern.height + 1, 1);
    need(c, "dft");
    RUN(c, rn_match_template(c->context, &image, &pattern, &scores, method));
}

static rn_array take_element(call *c, bool rectangle) {
    static const uint8_t one = 1;
    if (rectangle) {
        const extent size = take_window(c, "element");
        return (rn_array){(void *)&one, RN_U8, RN_CPU, size.width, size.height, 1, 0, 0, 1};
    }
    const view v = take_table(c, "element", BOOL, true);
    return as_matrix(c, &v, "element");
}

OPERATION(morphology) {
    c->keeps_bool = true;
    const rn_array source = take_image(c, "image");
    const rn_morphology_op op = take_choice(c, "operation", "erode|dilate|open|close");
    const bool rectangle = take_flag(c);
    const rn_array element = take_element(c, rectangle);
    const rn_border *border = take_border(c, source.channels);
    const rn_array result = give_like(c, &source, source.type);
    const bool square = rectangle && !border && element.width == element.height && element.width % 2;
    RUN(c, square ? rn_morphology(c->context, &source, &result, op, element.width)
                  : rn_morphology_with(c->context, &source, &result, op, &element, border));
}

static rn_array give_half(call *c, const rn_array *image) {
    return give_image(c, image->type, (image->width + 1) / 2, (image->height + 1) / 2, image->channels);
}

OPERATION(pyramid_down) {
    const rn_array source = take_image(c, "image");
    const rn_border *border = take_border(c, source.channels);
    const rn_array result = give_half(c, &source);
    RUN(c, rn_pyramid_down(c->context, &source, &result, border));
}

OPERATION(pyramid_up) {
    const rn_array source = take_image(c, "image");
    const extent size = take_none(c) ? (extent){2 * source.width, 2 * source.height} : take_size(c, "size");
    const rn_border *border = take_border(c, source.channels);
    const rn_array result = give_image(c, source.type, size.width, size.height, source.channels);
    RUN(c, rn_pyramid_up(c->context, &source, &result, border));
}

OPERATION(pyramid) {
    enum { MOST_LEVELS = 32 };
    rn_array levels[MOST_LEVELS] = {take_image(c, "image")};
    const int count = take_int(c, "levels");
    if (count < 1 || count > MOST_LEVELS)
        fail(c, PyExc_ValueError, "levels is %d; use 1 to %d", count, MOST_LEVELS);
    const rn_border *border = take_border(c, levels->channels);
    give_several(c, count - 1);
    for (int i = 1; !c->failed && i < count; i++) levels[i] = give_half(c, &levels[i - 1]);
    RUN(c, rn_pyramid(c->context, levels, count, border));
}
