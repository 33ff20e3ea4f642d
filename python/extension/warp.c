#include "binding.h"

static rn_warp_options take_warp_options(call *c, const rn_array *source) {
    rn_warp_options options = rn_warp_defaults();
    options.interpolation = take_interpolation(c);
    options.border = take_border(c, source->channels);
    return options;
}

OPERATION(pad) {
    c->keeps_bool = true;
    const rn_array source = take_image(c, "image");
    int margins[4];
    take_ints(c, "margins", margins, 4);
    const int64_t width = (int64_t)source.width + margins[0] + margins[2],
                  height = (int64_t)source.height + margins[1] + margins[3];
    if ((margins[0] | margins[1] | margins[2] | margins[3]) < 0 || width > RN_MAX_SIDE ||
        height > RN_MAX_SIDE)
        fail(c, PyExc_ValueError, "margins may not be negative, nor make a side longer than %d", RN_MAX_SIDE);
    const rn_border *border = take_border(c, source.channels);
    const rn_array result = give_image(c, source.type, (int)width, (int)height, source.channels);
    RUN(c, rn_pad(c->context, &source, &result, margins[0], margins[1], border));
}

OPERATION(resize) {
    const rn_array source = take_image(c, "image");
    const extent size = take_size(c, "size");
    rn_resize_options options = rn_resize_defaults();
    options.interpolation = take_interpolation(c);
    options.antialias = take_flag(c);
    options.border = take_border(c, source.channels);
    const rn_array result = give_image(c, source.type, size.width, size.height, source.channels);
    RUN(c, rn_resize(c->context, &source, &result, &options));
}

/* An affine matrix may bring the third row that it implies. */
static void take_transform(call *c, bool affine, double matrix[3][3]) {
    const view v = take_table(c, "matrix", RN_F64, true);
    if (v.axes != 2 || v.shape[1] != 3 || (v.shape[0] != 3 && !(affine && v.shape[0] == 2)))
        fail(c, PyExc_ValueError, "matrix has shape %S, but needs %s", shape_of(c, v.shape, v.axes),
             affine ? "(2, 3)" : "(3, 3)");
    for (int i = 0; !c->failed && i < 3 * v.shape[0]; i++)
        memcpy(&matrix[i / 3][i % 3], v.data + i / 3 * v.strides[0] + i % 3 * v.strides[1], sizeof(double));
    if (affine && (matrix[2][0] != 0 || matrix[2][1] != 0 || matrix[2][2] != 1))
        fail(c, PyExc_ValueError, "matrix is not affine: its last row is not 0, 0, 1; use warp_perspective");
}

OPERATION(warp) {
    const rn_array source = take_image(c, "image");
    const bool affine = take_flag(c);
    double matrix[3][3] = {[2][2] = 1};
    take_transform(c, affine, matrix);
    const extent size = take_none(c) ? (extent){source.width, source.height} : take_size(c, "size");
    rn_warp_options options = take_warp_options(c, &source);
    options.inverse = take_flag(c);
    const rn_array result = give_image(c, source.type, size.width, size.height, source.channels);
    RUN(c, (affine ? rn_warp_affine : rn_warp_perspective)(c->context, &source, &result,
                                                           (const double *)matrix, &options));
}

OPERATION(remap) {
    const rn_array source = take_image(c, "image");
    const bool relative = take_flag(c);
    const rn_array map = take_image(c, relative ? "flow" : "positions");
    const rn_warp_options options = take_warp_options(c, &source);
    const rn_array result = give_image(c, source.type, map.width, map.height, source.channels);
    RUN(c, (relative ? rn_warp_flow : rn_remap)(c->context, &source, &map, &result, &options));
}
