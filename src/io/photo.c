/* Ordinary pictures as they are stored. */
#include <stdlib.h>
#include <string.h>

#include "core/try.h"
#include "io/codec.h"
#include "io/files.h"
#include "rensha/pixels.h"

rn_status rn_picture_fails(rn_decoding *picture, rn_status status, const char *cause) {
    snprintf(picture->cause, sizeof picture->cause, "%s", cause);
    return status;
}

rn_status rn_size_picture(rn_decoding *picture, rn_type type, uint32_t width, uint32_t height, int channels) {
    if ((uint64_t)width * height > RN_MAX_FRAME_PIXELS || width > RN_MAX_SIDE || height > RN_MAX_SIDE ||
        !width || !height) {
        snprintf(picture->cause, sizeof picture->cause, "%ux%u; %d megapixels is the most", width, height,
                 RN_MAX_FRAME_PIXELS / 1000000);
        return RN_ERROR_UNSUPPORTED;
    }
    picture->pixels = rn_array_wrap(NULL, type, RN_CPU, (int)width, (int)height, channels);
    if (picture->depth == RN_HEADER_ONLY) return RN_OK;
    picture->pixels.data = rn_allocate((size_t)picture->pixels.row_stride * height);
    return picture->pixels.data ? RN_OK : rn_picture_fails(picture, RN_ERROR_MEMORY, "out of memory");
}

rn_status rn_keep_icc(rn_decoding *picture, const void *bytes, size_t size) {
    if (!(picture->icc = malloc(size + 1)))
        return rn_picture_fails(picture, RN_ERROR_MEMORY, "out of memory");
    memcpy(picture->icc, bytes, picture->icc_bytes = size);
    return RN_OK;
}

void rn_decoding_destroy(rn_decoding *picture) {
    free(picture->pixels.data);
    free(picture->icc);
    picture->pixels.data = picture->icc = NULL;
}

rn_status rn_decode_picture(FILE *file, rn_decoding *picture) {
    const int first = getc(file);
    fseek(file, 0, SEEK_SET);
    switch (first) {
    case 0x89: return rn_decode_png(file, picture);
    case 0xff: return rn_decode_jpeg(file, picture);
    case 'I':
    case 'M': return rn_decode_tiff(file, picture);
    default: return rn_picture_fails(picture, RN_ERROR_INPUT, "not a PNG, JPEG or TIFF");
    }
}

static rn_status to_8_bit_colour(rn_context *context, const rn_array *from, rn_array *to) {
    RN_TRY(rn_array_create(context, RN_U8, RN_CPU, from->width, from->height, 3, to));
    rn_array colour = *from;
    if (colour.channels == 1) colour.channels = 3, colour.channel_stride = 0;
    const rn_status status = rn_convert(context, &colour, to, from->type == RN_U8 ? 1 : 1.0 / 257, 0);
    if (status != RN_OK) rn_array_destroy(context, to);
    return status;
}

rn_status rn_read_photo(rn_context *context, const char *path, rn_array *pixels) {
    char message[RN_MESSAGE_SIZE];
    FILE *file;
    if (!pixels) return rn_fail(context, RN_ERROR_ARGUMENT, "there is no array to fill");
    *pixels = (rn_array){0};
    rn_status status = rn_open_input(path, &file, message);
    if (status != RN_OK) return rn_fail(context, status, "%s", message);
    rn_decoding picture = {.depth = RN_WHOLE};
    status = rn_decode_picture(file, &picture);
    fclose(file);
    status = status == RN_OK ? to_8_bit_colour(context, &picture.pixels, pixels)
                             : rn_fail(context, status, "%s: %s", path, picture.cause);
    rn_decoding_destroy(&picture);
    return status;
}
