#include "io/scene.h"

#include <locale.h>
#include <stdlib.h>

#include "core/try.h"
#include "io/alpha.h"
#include "rensha/image.h"

rn_feature_file_options rn_feature_file_defaults(void) {
    return (rn_feature_file_options){rn_sift_defaults(), rn_corner_defaults(), rn_match_defaults(),
                                     .fit = rn_fit_defaults()};
}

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

/* A JPEG's black is not quite black, and some masks are of 0 and 1: the line is at half of the brightest. */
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
    if (status == RN_OK) status = rn_new_pixels(context, RN_U8, grey.width, grey.height, 1, &mask->pixels);
    if (status == RN_OK)
        status = rn_convert(context, &grey, &mask->pixels, brightest > 0 ? 1 / brightest : 0, 0);
    rn_picture_destroy(&read);
    return status;
}

rn_status rn_fit_mask(rn_context *context, const char *mask_path, const rn_picture *mask, const char *path,
                      const rn_picture *picture, const rn_array **fitted) {
    const rn_array *own = &mask->pixels, *pixels = &picture->pixels;
    *fitted = own->data ? own : NULL;
    if (!own->data || (own->width == pixels->width && own->height == pixels->height)) return RN_OK;
    return rn_fail(context, RN_ERROR_INPUT, "%s: is %dx%d, but the mask %s is %dx%d", path, pixels->width,
                   pixels->height, mask_path, own->width, own->height);
}

/* printf would take longer over descriptors than finding them does. */
static void print_bytes(FILE *file, const uint8_t *bytes, int count) {
    char text[4 * RN_SIFT_LENGTH], *at = text;
    for (int i = 0; i < count; i++) {
        *at++ = ' ';
        *at = (char)('0' + bytes[i] / 100), at += bytes[i] >= 100;
        *at = (char)('0' + bytes[i] / 10 % 10), at += bytes[i] >= 10;
        *at++ = (char)('0' + bytes[i] % 10);
    }
    fwrite(text, 1, (size_t)(at - text), file);
}

bool rn_print_rows(FILE *file, const rn_array *floats, const rn_array *bytes) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    if (!plain) return false;
    locale_t before = uselocale(plain);
    for (int y = 0; y < floats->height; y++) {
        const float *row = (const float *)((const char *)floats->data + y * floats->row_stride);
        for (int x = 0; x < floats->width; x++) fprintf(file, x ? " %.7g" : "%.7g", row[x]);
        if (bytes) print_bytes(file, (const uint8_t *)bytes->data + y * bytes->row_stride, bytes->width);
        fputc('\n', file);
    }
    uselocale(before);
    freelocale(plain);
    return !ferror(file);
}

rn_status rn_open_table(rn_context *context, const rn_feature_file_options *options,
                        const char *const *inputs, int input_count, rn_output *output) {
    *output = (rn_output){0};
    return options->output
               ? rn_output_open(context, output, options->output, options->force, inputs, input_count)
               : RN_OK;
}

rn_status rn_end_table(rn_context *context, const rn_feature_file_options *options, rn_output *output,
                       const rn_array *rows, rn_status status) {
    if (status == RN_OK && options->progress && !options->progress(options->user, 1))
        status = rn_fail(context, RN_ERROR_CANCELLED, "cancelled");
    FILE *file = options->output ? output->file : options->stream;
    if (status == RN_OK && file && !rn_print_rows(file, rows, NULL))
        status = options->output ? rn_output_failed(context, output)
                                 : rn_fail(context, RN_ERROR_OUTPUT, "cannot write the results");
    return options->output ? rn_output_end(context, output, status) : status;
}
