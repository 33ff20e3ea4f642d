#include "io/scene.h"

#include <stdlib.h>

#include "core/try.h"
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
    const int width = picture->pixels.width, height = picture->pixels.height;
    if (width <= RN_MAX_FEATURE_SIDE && height <= RN_MAX_FEATURE_SIDE &&
        (int64_t)width * height <= RN_MAX_FEATURE_PIXELS)
        return flatten(context, &picture->pixels, 0.5);
    return rn_fail(context, RN_ERROR_UNSUPPORTED,
                   "%s: is %dx%d; features take up to %d megapixels and a side of %d", path, width, height,
                   RN_MAX_FEATURE_PIXELS / 1000000, RN_MAX_FEATURE_SIDE);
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
