#include "binding.h"

/* A detector's rows, with a score after the corners, would otherwise give nothing but fill. */
static void check_indices(call *c, const rn_array *boxes, int image_count) {
    for (int i = 0; !c->failed && boxes->device == RN_CPU && boxes->width == 5 && i < boxes->height; i++) {
        union {
            float f32;
            double f64;
            int32_t s32;
        } cell = {};
        memcpy(&cell, (const char *)boxes->data + i * boxes->row_stride, rn_type_size(boxes->type));
        const double index = boxes->type == RN_F32   ? cell.f32
                             : boxes->type == RN_F64 ? cell.f64
                             : boxes->type == RN_S32 ? cell.s32
                                                     : 0;
        if (index >= image_count)
            fail(c, PyExc_ValueError,
                 "boxes: row %d names no image; five columns are an image's index, x0, y0, x1, y1", i);
    }
}

static rn_array take_boxes(call *c, int image_count) {
    view v = take_table(c, "boxes", ANY_REAL, false);
    if (v.axes >= 1 && v.axes <= 2 && v.shape[0] == 0)
        return rn_array_wrap(NULL, RN_F32, RN_CPU, image_count > 1 ? 5 : 4, 0, 1);
    if (v.axes != 2 || (v.shape[1] != 5 && (v.shape[1] != 4 || image_count > 1)))
        fail(c, PyExc_ValueError, "boxes has shape %S, but needs %s", shape_of(c, v.shape, v.axes),
             image_count > 1 ? "(N, 5): an image's index, x0, y0, x1, y1" : "(N, 4): x0, y0, x1, y1");
    return as_matrix(c, &v, "boxes");
}

/* Networks publish their mean and deviation for values of 0 to 1. */
static void warn_of_units(call *c, const rn_array *image, const rn_crop_options *options) {
    const bool fractions = options->mean[0] > 0 && options->mean[0] < 1 && options->deviation[0] < 1;
    if (c->failed || !fractions || image->type != RN_U8 || c->is_bool) return;
    c->failed =
        PyErr_WarnEx(
            PyExc_UserWarning,
            "mean and std are below 1, but uint8 runs to 255: say scale=1 / 255, or scale=1 if this is meant",
            2) < 0;
}

/* Returns the number of a crop's channels. */
static int take_crop_options(call *c, const rn_array *image, rn_crop_options *options) {
    const int channels = image->channels;
    int count = channels;
    PyObject *order = take_none(c) ? NULL : take_items(c, "channels", &count);
    if (count < 1 || count > MAX_CHANNELS)
        fail(c, PyExc_ValueError, "channels must name 1 to 4 of an image's");
    if (c->failed) count = 1;
    for (int i = 0; order && !c->failed && i < count; i++)
        options->order[i] = int_of(c, PyTuple_GetItem(order, i), "channels");
    options->interpolation = take_interpolation(c);
    options->antialias = take_flag(c);
    options->letterbox = take_flag(c);
    const bool scaled = !take_none(c);
    if (scaled) options->scale = take_number(c, "scale");
    take_numbers(c, "mean", options->mean, count);
    take_numbers(c, "std", options->deviation, count);
    if (!scaled) warn_of_units(c, image, options);
    c->keeps_bool = false;
    const rn_border *border = take_border(c, channels);
    if (border) options->border = border->mode;
    if (!take_none(c))
        take_numbers(c, "fill", options->fill, channels);
    else if (border)
        memcpy(options->fill, border->value, sizeof options->fill);
    return count;
}

OPERATION(crop_resize) {
    int count, size_count = 0;
    const rn_array *images = take_images(c, "images", &count);
    const rn_array boxes = take_boxes(c, count);
    check_indices(c, &boxes, count);
    const bool each = take_flag(c);
    PyObject *sizes = each ? take_items(c, "size", &size_count) : take(c);
    rn_crop_options options = rn_crop_defaults();
    const int channels = take_crop_options(c, images, &options);
    const bool planar = take_choice(c, "out_layout", "hwc|chw");
    const rn_type type = take_type(c, RN_F32);
    if (!each) {
        const extent size = size_of(c, sizes, "size");
        const view batch = give_pixels(c, type, boxes.height, size, channels, planar, true);
        const rn_array first = as_image(c, &batch, "out", planar);
        if (boxes.height)
            RUN(c, rn_crop_resize(c->context, images, count, &boxes, &first, batch.strides[0], &options));
        return;
    }
    if (size_count != boxes.height)
        fail(c, PyExc_ValueError, "there are %d sizes for %d boxes", size_count, boxes.height);
    give_several(c, size_count);
    rn_array *crops = hold_memory(c, (size_t)size_count, sizeof *crops);
    for (int i = 0; !c->failed && i < size_count; i++) {
        const extent size = size_of(c, PyTuple_GetItem(sizes, i), "size");
        const view crop = give_pixels(c, type, NO_BATCH, size, channels, planar, true);
        crops[i] = as_image(c, &crop, "out", planar);
    }
    if (boxes.height) RUN(c, rn_crop_resize_each(c->context, images, count, &boxes, crops, &options));
}
