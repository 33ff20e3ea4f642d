#include "io/scene.h"

#include <stdlib.h>
#include <string.h>

#include "core/try.h"
#include "io/aide.h"
#include "io/alpha.h"
#include "io/codec.h"
#include "rensha/features.h"
#include "rensha/image.h"

/* Lays the picture over a grey, as a part of white, and drops its alpha. */
static rn_status flatten(rn_context *context, rn_array *pixels, double grey) {
    if (!rn_has_alpha(pixels)) return RN_OK;
    const int colours = pixels->channels - 1;
    const float white = (float)rn_white_of(pixels->type);
    rn_array weighted;
    rn_status status = rn_premultiply(context, pixels, &weighted);
    for (size_t i = 0; status == RN_OK && i < (size_t)pixels->width * (size_t)pixels->height; i++) {
        float *pixel = (float *)weighted.data + i * (size_t)pixels->channels;
        for (int c = 0; c < colours; c++) pixel[c] += (white - pixel[colours]) * (float)grey;
    }
    const rn_array opaque = rn_array_channels(&weighted, 0, colours);
    *pixels = rn_array_wrap(pixels->data, pixels->type, RN_CPU, pixels->width, pixels->height, colours);
    if (status == RN_OK) status = rn_convert(context, &opaque, pixels, 1, 0);
    free(weighted.data);
    return status;
}

rn_status rn_read_scene(rn_context *context, const char *path, bool upright, rn_picture *picture) {
    RN_TRY(rn_read_turned_picture(context, path, upright, picture));
    RN_TRY(rn_check_feature_size(context, path, picture->pixels.width, picture->pixels.height));
    return flatten(context, &picture->pixels, 0.5);
}

bool rn_is_grey(const rn_array *pixels) {
    const size_t size = rn_type_size(pixels->type);
    const char *end = (const char *)pixels->data + pixels->height * pixels->row_stride;
    for (const char *pixel = pixels->data; pixels->channels > 2 && pixel < end; pixel += pixels->pixel_stride)
        if (memcmp(pixel, pixel + size, 2 * size) != 0) return false;
    return true;
}

typedef struct reading {
    const char *const *paths;
    rn_picture *pictures;
    rn_context *contexts[2];
    rn_status statuses[2];
} reading;

static void read_one(void *user, int64_t i) {
    reading *r = user;
    r->statuses[i] = rn_make_aide(NULL, &r->contexts[i]);
    if (r->statuses[i] == RN_OK)
        r->statuses[i] = rn_read_scene(r->contexts[i], r->paths[i], true, &r->pictures[i]);
}

rn_status rn_read_scene_pair(rn_context *context, const char *const *paths, rn_picture *pictures) {
    reading r = {.paths = paths, .pictures = pictures};
    rn_run_parallel(context, read_one, &r, 2);
    const int shown = r.statuses[0] == RN_OK;
    if (r.statuses[shown] != RN_OK) rn_fail(context, r.statuses[shown], "%s", rn_message(r.contexts[shown]));
    rn_context_destroy(r.contexts[0]), rn_context_destroy(r.contexts[1]);
    return r.statuses[shown];
}

rn_status rn_check_same_size(rn_context *context, const char *path, const rn_array *pixels,
                             const char *first_path, const rn_array *first) {
    if (pixels->width == first->width && pixels->height == first->height) return RN_OK;
    return rn_fail(context, RN_ERROR_INPUT, "%s: is %dx%d, but %s is %dx%d", path, pixels->width,
                   pixels->height, first_path, first->width, first->height);
}

rn_status rn_fit_scene(rn_context *context, const char *path, rn_array *pixels, const char *first_path,
                       const rn_array *first) {
    RN_TRY(rn_check_same_size(context, path, pixels, first_path, first));
    if (pixels->type == first->type) return RN_OK;
    if (rn_is_float(pixels->type) || rn_is_float(first->type))
        return rn_fail(context, RN_ERROR_INPUT, "%s and %s: only one has floats, whose white is not known",
                       first_path, path);
    const rn_array own = *pixels;
    rn_array fitted;
    RN_TRY(rn_new_pixels(context, first->type, own.width, own.height, own.channels, &fitted));
    const rn_status status =
        rn_convert(context, &own, &fitted, rn_white_of(fitted.type) / rn_white_of(own.type), 0);
    free(own.data), *pixels = fitted;
    return status;
}

/* All that is not black is allowed. A JPEG's black is not quite black, so there the line is at half its
 * brightest. */
rn_status rn_read_mask(rn_context *context, const char *path, bool upright, rn_picture *mask) {
    *mask = (rn_picture){0};
    if (!path) return RN_OK;
    rn_picture read;
    rn_status status = rn_read_turned_picture(context, path, upright, &read);
    if (status == RN_OK) status = flatten(context, &read.pixels, 0);
    rn_array grey = rn_array_channels(&read.pixels, 0, 1);
    for (int c = 1; status == RN_OK && c < read.pixels.channels; c++) {
        const rn_array other = rn_array_channels(&read.pixels, c, 1);
        status = rn_arithmetic(context, &grey, &other, &grey, RN_MAXIMUM);
    }
    double brightest = 0;
    const rn_array figure = rn_array_wrap(&brightest, RN_F64, RN_CPU, 1, 1, 1);
    if (status == RN_OK) status = rn_norm(context, &grey, NULL, &figure, RN_NORM_INFINITY);
    if (status == RN_OK && !(brightest > 0))
        status =
            rn_fail(context, RN_ERROR_INPUT, "%s: is all black or transparent, and so allows nothing", path);
    const double low = rn_find_encoder(path) == &rn_jpeg_encoder ? brightest / 2 : 1e-30, high = INFINITY;
    if (status == RN_OK) status = rn_new_pixels(context, RN_U8, grey.width, grey.height, 1, &mask->pixels);
    if (status == RN_OK) status = rn_in_range(context, &grey, &mask->pixels, &low, &high);
    rn_picture_destroy(&read);
    return status;
}

rn_status rn_fit_mask(rn_context *context, const char *mask_path, const rn_picture *mask, const char *path,
                      const rn_picture *picture, const rn_array **fitted) {
    const rn_array *own = &mask->pixels, *pixels = &picture->pixels;
    *fitted = own->data ? own : NULL;
    if (!own->data || (own->width == pixels->width && own->height == pixels->height)) return RN_OK;
    const bool turned = own->width == pixels->height && own->height == pixels->width;
    return rn_fail(context, RN_ERROR_INPUT, "%s: is %dx%d, but the mask %s is %dx%d%s", path, pixels->width,
                   pixels->height, mask_path, own->width, own->height,
                   turned ? "; 'sift' ignores the EXIF orientation, and the other commands apply it" : "");
}
