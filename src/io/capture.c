#include "io/capture.h"

#include <stdlib.h>

#include "core/kernel.h"
#include "io/orientation.h"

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

static void average(const rn_capture *capture, const rn_array *means) {
    const rn_array *from = &capture->pixels;
    const int more = capture->shrink - 1;
    float *to = means->data;
    for (int y = 0; y < means->height; y++) {
        const size_t above = (size_t)(y << more) * (size_t)from->width,
                     below = (size_t)rn_min((y << more) + more, from->height - 1) * (size_t)from->width;
        for (int x = 0; x < means->width; x++) {
            const size_t left = (size_t)x << more,
                         right = (size_t)rn_min((x << more) + more, from->width - 1);
            const size_t at[] = {3 * (above + left), 3 * (above + right), 3 * (below + left),
                                 3 * (below + right)};
            for (int c = 0; c < 3; c++) {
                const uint16_t *codes = (const uint16_t *)from->data + c;
                const float *floats = (const float *)from->data + c;
                *to++ =
                    from->type == RN_U16
                        ? (float)(codes[at[0]] + codes[at[1]] + codes[at[2]] + codes[at[3]]) * (0.25f / 65535)
                        : (floats[at[0]] + floats[at[1]] + floats[at[2]] + floats[at[3]]) * 0.25f;
            }
        }
    }
}

rn_status rn_capture_render(rn_context *context, const rn_capture *capture, const rn_colour_profile *colour,
                            rn_render_options options, int orientation, rn_array *picture) {
    const int width = samples(capture->pixels.width, capture->shrink),
              height = samples(capture->pixels.height, capture->shrink);
    const size_t size = (size_t)3 * (size_t)width * (size_t)height;
    const rn_array means = rn_array_wrap(malloc(size * sizeof(float)), RN_F32, RN_CPU, width, height, 3);
    *picture = rn_array_wrap(malloc(size), RN_U8, RN_CPU, rn_transposes(orientation) ? height : width,
                             rn_transposes(orientation) ? width : height, 3);
    rn_status status =
        means.data && picture->data ? RN_OK : rn_fail(context, RN_ERROR_MEMORY, "out of memory");
    if (means.data && picture->data) {
        const rn_array stored = rn_as_stored(*picture, orientation);
        average(capture, &means);
        options.space = RN_SPACE_SRGB;
        status = rn_render(context, &means, colour, &options, &stored);
    }
    free(means.data);
    return status;
}

void rn_capture_destroy(rn_capture *capture) {
    free(capture->pixels.data);
    capture->pixels.data = NULL;
}
