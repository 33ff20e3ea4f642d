#include "io/alpha.h"

#include <stdlib.h>

#include "core/try.h"
#include "rensha/picture.h"
#include "rensha/pixels.h"

rn_status rn_new_pixels(rn_context *context, rn_type type, int width, int height, int channels,
                        rn_array *pixels) {
    *pixels = (rn_array){0};
    if (width < 1 || height < 1 || width > RN_MAX_SIDE || height > RN_MAX_SIDE || channels < 1 ||
        channels > 4)
        return rn_fail(context, RN_ERROR_ARGUMENT, "a picture cannot be %dx%d with %d channels", width,
                       height, channels);
    *pixels = rn_array_wrap(NULL, type, RN_CPU, width, height, channels);
    pixels->data = rn_allocate((size_t)pixels->row_stride * (size_t)height);
    return pixels->data ? RN_OK : rn_fail(context, RN_ERROR_MEMORY, "out of memory");
}

typedef struct weighing {
    const rn_array *pixels;
    float white;
    bool undo;
} weighing;

static inline void weigh(float *pixel, int width, int channels, float white, bool undo) {
    for (int x = 0; x < width; x++, pixel += channels) {
        const float alpha = pixel[channels - 1], factor = !undo       ? alpha / white
                                                          : alpha > 0 ? white / alpha
                                                                      : 0;
        for (int c = 0; c < channels - 1; c++) pixel[c] *= factor;
    }
}

static void weigh_row(void *user, int64_t y) {
    const weighing *w = user;
    float *row = (float *)((char *)w->pixels->data + y * w->pixels->row_stride);
    if (w->pixels->channels == 2) /* a constant count unrolls */
        weigh(row, w->pixels->width, 2, w->white, w->undo);
    else
        weigh(row, w->pixels->width, 4, w->white, w->undo);
}

rn_status rn_premultiply(rn_context *context, const rn_array *source, rn_array *weighted) {
    RN_TRY(rn_new_pixels(context, RN_F32, source->width, source->height, source->channels, weighted));
    RN_TRY(rn_convert(context, source, weighted, 1, 0));
    rn_run_parallel(context, weigh_row, &(weighing){weighted, (float)rn_white_of(source->type), false},
                    weighted->height);
    return RN_OK;
}

void rn_premultiply_colour(const rn_array *pixels, double *colour) {
    const int last = pixels->channels - 1;
    for (int c = 0; rn_has_alpha(pixels) && c < last; c++)
        colour[c] *= colour[last] / rn_white_of(pixels->type);
}

rn_status rn_unpremultiply(rn_context *context, const rn_array *weighted, const rn_array *destination) {
    rn_run_parallel(context, weigh_row, &(weighing){weighted, (float)rn_white_of(destination->type), true},
                    weighted->height);
    return rn_convert(context, weighted, destination, 1, 0);
}

/* Resizes, or with a matrix warps. */
typedef struct mapping {
    const double *matrix;
    rn_resize_options resize;
    rn_warp_options warp;
} mapping;

static rn_status map(rn_context *context, const rn_array *source, const rn_array *destination,
                     const mapping *m) {
    if (!m->matrix) return rn_resize(context, source, destination, &m->resize);
    const bool affine = m->matrix[6] == 0 && m->matrix[7] == 0 && m->matrix[8] == 1;
    return (affine ? rn_warp_affine : rn_warp_perspective)(context, source, destination, m->matrix, &m->warp);
}

static rn_status map_with_alpha(rn_context *context, const rn_array *source, const rn_array *destination,
                                mapping m) {
    const rn_interpolation interpolation = m.matrix ? m.warp.interpolation : m.resize.interpolation;
    /* The plain call also refuses arrays that do not fit each other. */
    if (!source || !destination || !rn_has_alpha(source) || interpolation == RN_INTERPOLATE_NEAREST ||
        source->type != destination->type || source->channels != destination->channels)
        return map(context, source, destination, &m);
    const rn_border **own = m.matrix ? &m.warp.border : &m.resize.border;
    rn_border border;
    if (*own) {
        border = **own, *own = &border;
        rn_premultiply_colour(source, border.value);
    }
    rn_array from, to = {0};
    rn_status status = rn_premultiply(context, source, &from);
    if (status == RN_OK)
        status =
            rn_new_pixels(context, RN_F32, destination->width, destination->height, source->channels, &to);
    if (status == RN_OK) status = map(context, &from, &to, &m);
    if (status == RN_OK) status = rn_unpremultiply(context, &to, destination);
    free(from.data);
    free(to.data);
    return status;
}

rn_status rn_resize_with_alpha(rn_context *context, const rn_array *source, const rn_array *destination,
                               const rn_resize_options *options) {
    return map_with_alpha(context, source, destination,
                          (mapping){.resize = options ? *options : rn_resize_defaults()});
}

rn_status rn_warp_with_alpha(rn_context *context, const rn_array *source, const rn_array *destination,
                             const double *matrix, const rn_warp_options *options) {
    if (!matrix) return rn_fail(context, RN_ERROR_ARGUMENT, "there is no matrix");
    return map_with_alpha(context, source, destination,
                          (mapping){.matrix = matrix, .warp = options ? *options : rn_warp_defaults()});
}
