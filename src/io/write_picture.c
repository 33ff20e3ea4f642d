#include "io/write_picture.h"

#include <errno.h>
#include <stdlib.h>

#include "core/try.h"
#include "io/alpha.h"
#include "rensha/pixels.h"

enum { PROGRESS_ROWS = 64 };

rn_save_options rn_save_defaults(void) { return (rn_save_options){.quality = RN_JPEG_QUALITY}; }

/* In place; each row keeps its start. */
static void lay_over_white(void *user, int64_t y) {
    const rn_array *rows = user;
    uint8_t *to = (uint8_t *)rows->data + y * rows->row_stride;
    const uint8_t *from = to;
    for (int x = 0; x < rows->width; x++, from += rows->channels) {
        const int alpha = from[rows->channels - 1];
        for (int c = 0; c < rows->channels - 1; c++)
            *to++ = (uint8_t)(255 - ((255 - from[c]) * alpha + 127) / 255);
    }
}

static rn_status make_rows(rn_context *context, rn_saving *saving, const rn_array *pixels) {
    const rn_type type = saving->header.type;
    const bool flattens = saving->header.channels < pixels->channels;
    const int64_t size = (int64_t)rn_type_size(type);
    saving->rows = *pixels;
    if (pixels->data && pixels->device == RN_CPU && pixels->type == type && !flattens &&
        (pixels->channels == 1 || pixels->channel_stride == size) &&
        pixels->pixel_stride == size * pixels->channels)
        return RN_OK;
    RN_TRY(rn_new_pixels(context, type, pixels->width, pixels->height, pixels->channels, &saving->rows));
    saving->memory = saving->rows.data;
    RN_TRY(rn_convert(context, pixels, &saving->rows, rn_white_of(type) / rn_white_of(pixels->type), 0));
    if (flattens) rn_run_parallel(context, lay_over_white, &saving->rows, pixels->height);
    return RN_OK;
}

static rn_status check_picture(rn_context *context, const char *path, const rn_array *pixels, int quality) {
    if (pixels->type != RN_U8 && pixels->type != RN_U16 && pixels->type != RN_F16 && pixels->type != RN_F32)
        return rn_fail(context, RN_ERROR_ARGUMENT, "%s: a picture must be of u8, u16, f16 or f32", path);
    if (pixels->width < 1 || pixels->height < 1 || pixels->channels < 1 || pixels->channels > 4)
        return rn_fail(context, RN_ERROR_ARGUMENT, "%s: a picture must have pixels, of 1 to 4 channels",
                       path);
    if (quality < 1 || quality > 100)
        return rn_fail(context, RN_ERROR_ARGUMENT, "quality is %d; use 1 to 100", quality);
    return RN_OK;
}

rn_status rn_saving_open(rn_context *context, rn_saving *saving, const char *path, const rn_picture *picture,
                         const rn_save_options *options) {
    const rn_encoder *encoder = rn_find_encoder(path);
    const rn_array *pixels = &picture->pixels;
    *saving = (rn_saving){.encoder = encoder};
    if (!encoder || !encoder->rendered)
        return rn_fail(context, RN_ERROR_ARGUMENT, "%s: the name must end in .png, .jpg or .tif", path);
    RN_TRY(check_picture(context, path, pixels, options->quality));
    RN_TRY(rn_check_encodable(context, encoder, path, pixels->width, pixels->height));
    const bool floats = pixels->type == RN_F16 || pixels->type == RN_F32;
    saving->header = (rn_header){
        .width = pixels->width,
        .height = pixels->height,
        .channels = pixels->channels - (encoder == &rn_jpeg_encoder && rn_has_alpha(pixels)),
        .type = pixels->type == RN_U8                   ? RN_U8
                : floats && encoder == &rn_tiff_encoder ? RN_F32
                                                        : encoder->type,
        .quality = options->quality,
        .icc = picture->icc,
        .icc_bytes =
            rn_icc_fits(picture->icc, picture->icc_bytes, pixels->channels) ? picture->icc_bytes : 0};
    RN_TRY(rn_output_open(context, &saving->output, path, options->force, options->inputs,
                          options->input_count));
    return make_rows(context, saving, pixels);
}

void rn_saving_encode(rn_saving *saving, rn_progress *progress, void *user) {
    const rn_encoder *encoder = saving->encoder;
    const rn_array *rows = &saving->rows;
    rn_tags tags = {0};
    rn_header header = saving->header;
    if (encoder == &rn_tiff_encoder) header.tags = &tags;
    void *state = NULL;
    errno = 0;
    bool written = encoder->begin(&state, saving->output.file, &header), goes_on = true;
    for (int y = 0; y < rows->height && written && goes_on; y++) {
        written = encoder->write_row(state, (char *)rows->data + y * rows->row_stride, y);
        if (progress && y % PROGRESS_ROWS == 0) goes_on = progress(user, (double)y / rows->height);
    }
    if (!encoder->end(state, written && goes_on)) saving->error = !goes_on ? ECANCELED : errno ? errno : EIO;
    rn_tags_destroy(&tags);
}

static void encode_one(void *savings, int64_t index) {
    rn_saving_encode((rn_saving *)savings + index, NULL, NULL);
}

void rn_savings_encode(rn_context *context, rn_saving *savings, int count) {
    rn_run_parallel(context, encode_one, savings, count);
}

rn_status rn_saving_close(rn_context *context, rn_saving *saving, rn_status status) {
    free(saving->memory);
    saving->memory = NULL;
    RN_TRY(status);
    if (saving->error == ECANCELED) return rn_fail(context, RN_ERROR_CANCELLED, "cancelled");
    errno = saving->error;
    return saving->error ? rn_output_failed(context, &saving->output)
                         : rn_output_close(context, &saving->output);
}

rn_status rn_write_picture(rn_context *context, const char *path, const rn_picture *picture,
                           const rn_save_options *options) {
    if (!path || !picture) return rn_fail(context, RN_ERROR_ARGUMENT, "writing takes a path and a picture");
    const rn_save_options chosen = options ? *options : rn_save_defaults();
    rn_saving saving;
    const rn_status status = rn_saving_open(context, &saving, path, picture, &chosen);
    if (status == RN_OK) rn_saving_encode(&saving, chosen.progress, chosen.progress_user);
    return rn_output_end(context, &saving.output, rn_saving_close(context, &saving, status));
}
