#include "io/capture.h"

#include <stdlib.h>

#include "core/kernel.h"
#include "io/orientation.h"
#include "rensha/warp.h"

static int samples(int length, int step) { return rn_ceil_div(length, step); }

rn_capture rn_capture_of(rn_box box, int side) {
    const int width = box.x1 - box.x0, height = box.y1 - box.y0, longer = rn_max(width, height);
    const int shrink = longer > side ? 2 : 1, step = rn_ceil_div(longer, shrink * side);
    return (rn_capture){box, step, shrink,
                        rn_array_wrap(NULL, RN_F32, RN_CPU, samples(width, step), samples(height, step), 3)};
}

size_t rn_capture_bytes(const rn_capture *capture) {
    return (size_t)capture->pixels.row_stride * (size_t)capture->pixels.height;
}

rn_status rn_capture_band(rn_context *context, rn_capture *capture, const rn_array *band, int top) {
    rn_array *pixels = &capture->pixels;
    if (!pixels->data) {
        *pixels = rn_array_wrap(NULL, band->type, RN_CPU, pixels->width, pixels->height, 3);
        pixels->data = malloc(rn_capture_bytes(capture));
        if (!pixels->data) return rn_fail(context, RN_ERROR_MEMORY, "out of memory");
    }
    const int first = samples(rn_max(top - capture->box.y0, 0), capture->step);
    const int end = samples(rn_clamp(top + band->height, capture->box.y0, capture->box.y1) - capture->box.y0,
                            capture->step);
    if (first >= end) return RN_OK;
    rn_array from =
        rn_array_region(band, capture->box.x0, capture->box.y0 + first * capture->step - top, 1, 1);
    from.width = pixels->width, from.height = end - first;
    from.pixel_stride *= capture->step, from.row_stride *= capture->step;
    const rn_array to = rn_array_region(pixels, 0, first, from.width, from.height);
    return rn_copy(context, &from, &to);
}

rn_status rn_capture_render(rn_context *context, const rn_capture *capture, const rn_colour_profile *colour,
                            rn_render_options options, int orientation, rn_array *picture) {
    const int width = samples(capture->pixels.width, capture->shrink),
              height = samples(capture->pixels.height, capture->shrink);
    const size_t size = (size_t)3 * (size_t)width * (size_t)height;
    const rn_array means = rn_array_wrap(malloc(size * rn_type_size(capture->pixels.type)),
                                         capture->pixels.type, RN_CPU, width, height, 3);
    *picture = rn_array_wrap(malloc(size), RN_U8, RN_CPU, rn_transposes(orientation) ? height : width,
                             rn_transposes(orientation) ? width : height, 3);
    rn_status status =
        means.data && picture->data ? RN_OK : rn_fail(context, RN_ERROR_MEMORY, "out of memory");
    if (means.data && picture->data) {
        const rn_array stored = rn_as_stored(*picture, orientation);
        options.space = RN_SPACE_SRGB;
        status = rn_resize(context, &capture->pixels, &means,
                           &(rn_resize_options){.interpolation = RN_INTERPOLATE_AREA});
        if (status == RN_OK) status = rn_render(context, &means, colour, &options, &stored);
    }
    free(means.data);
    return status;
}

void rn_capture_destroy(rn_capture *capture) {
    free(capture->pixels.data);
    capture->pixels.data = NULL;
}
