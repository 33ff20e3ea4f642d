#include "io/tiff_input.h"

#include <stdlib.h>
#include <string.h>

#include "core/try.h"
#include "io/tiff_deflate.h"

/* libtiff would print. */
static int __attribute__((format(printf, 4, 0))) keep_message(TIFF *tiff, void *user, const char *module,
                                                              const char *format, va_list arguments) {
    (void)tiff, (void)module;
    rn_decoding *picture = user;
    if (picture) vsnprintf(picture->cause, sizeof picture->cause, format, arguments);
    return 1;
}

TIFF *rn_open_tiff(FILE *file, rn_decoding *picture) {
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    if (!options) return NULL;
    TIFFOpenOptionsSetErrorHandlerExtR(options, keep_message, picture);
    TIFFOpenOptionsSetWarningHandlerExtR(options, keep_message, NULL);
    TIFFOpenOptionsSetMaxSingleMemAlloc(options, (tmsize_t)8 * RN_MAX_FRAME_PIXELS);
    fseek(file, 0, SEEK_SET);
    fflush(file); /* moves the descriptor to where the stream is */
    TIFF *tiff = TIFFFdOpenExt(fileno(file), "TIFF", "rm", options);
    TIFFOpenOptionsFree(options);
    return tiff;
}

uint32_t rn_tiff_long(TIFF *tiff, uint32_t tag) {
    uint32_t value = 0;
    TIFFGetFieldDefaulted(tiff, tag, &value);
    return value;
}

int rn_tiff_short(TIFF *tiff, uint32_t tag) {
    uint16_t value = 0;
    TIFFGetFieldDefaulted(tiff, tag, &value);
    return value;
}

bool rn_tiff_has_planes(TIFF *tiff) {
    return rn_tiff_short(tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
}

/* A strip is a tile as wide as the picture. */
bool rn_each_chunk(TIFF *tiff, const rn_array *pixels, rn_chunk_reader *read, void *user) {
    const bool tiled = TIFFIsTiled(tiff);
    const int64_t width = tiled ? rn_tiff_long(tiff, TIFFTAG_TILEWIDTH) : (uint32_t)pixels->width,
                  height = rn_tiff_long(tiff, tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP);
    uint32_t chunk = 0;
    for (int plane = 0; plane < (rn_tiff_has_planes(tiff) ? pixels->channels : 1); plane++) {
        for (int64_t y = 0; y < pixels->height; y += height) {
            for (int64_t x = 0; x < pixels->width; x += width) {
                rn_array part = rn_array_region(
                    pixels, (int)x, (int)y, (int)(x + width < pixels->width ? width : pixels->width - x),
                    (int)(y + height < pixels->height ? height : pixels->height - y));
                if (!part.data) return false;
                part.data = (char *)part.data + plane * part.channel_stride;
                if (!read(tiff, chunk++, &part, user)) return false;
            }
        }
    }
    return true;
}

/* Leaves out any samples beyond the part's channels. */
static bool copy_chunk(TIFF *tiff, uint32_t chunk, const rn_array *part, void *user) {
    rn_chunk_room *room = user;
    uint8_t *buffer = room->plain;
    const bool tiled = TIFFIsTiled(tiff);
    const tmsize_t row_bytes = tiled ? TIFFTileRowSize(tiff) : TIFFScanlineSize(tiff);
    const bool whole = rn_has_deflated_integers(tiff)
                           ? rn_inflate_integers(room, tiff, chunk, (size_t)row_bytes, part->height)
                           : (tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip)(tiff, chunk, buffer, -1) >=
                                 row_bytes * part->height;
    if (!whole) return false;
    const int64_t step =
        part->channel_stride * (rn_tiff_has_planes(tiff) ? 1 : rn_tiff_short(tiff, TIFFTAG_SAMPLESPERPIXEL));
    const int64_t kept = rn_tiff_has_planes(tiff) ? step : part->pixel_stride;
    const bool as_stored = step == part->pixel_stride;
    for (int y = 0; y < part->height; y++)
        for (int x = 0; x < (as_stored ? 1 : part->width); x++)
            memcpy((char *)part->data + y * part->row_stride + x * part->pixel_stride,
                   buffer + y * row_bytes + x * step, (size_t)(as_stored ? step * part->width : kept));
    return true;
}

rn_status rn_read_samples(TIFF *tiff, const rn_array *pixels) {
    if (!rn_has_deflated_integers(tiff)) RN_TRY(rn_check_deflated(tiff));
    rn_chunk_room room;
    rn_status status = rn_chunk_room_open(&room, tiff);
    if (status == RN_OK && !rn_each_chunk(tiff, pixels, copy_chunk, &room)) status = RN_ERROR_INPUT;
    rn_chunk_room_close(&room);
    return status;
}

/* Palettes, YCbCr, few bits and the like. */
static rn_status read_converted(TIFF *tiff, const rn_array *pixels) {
    RN_TRY(rn_check_deflated(tiff));
    const size_t count = (size_t)pixels->width * (size_t)pixels->height, channels = (size_t)pixels->channels;
    uint32_t *packed = malloc(count * sizeof *packed);
    if (!packed) return RN_ERROR_MEMORY;
    const bool read = TIFFReadRGBAImageOriented(tiff, (uint32_t)pixels->width, (uint32_t)pixels->height,
                                                packed, rn_tiff_short(tiff, TIFFTAG_ORIENTATION), 1);
    for (size_t i = 0; read && i < count * channels; i++)
        ((uint8_t *)pixels->data)[i] = (uint8_t)(packed[i / channels] >> 8 * (i % channels));
    free(packed);
    return read ? RN_OK : RN_ERROR_INPUT;
}

/* One extra sample of no stated meaning is alpha too: some writers leave the tag out. */
static bool has_alpha(TIFF *tiff, int colours, bool *premultiplied) {
    uint16_t count = 0, *kinds = NULL;
    TIFFGetField(tiff, TIFFTAG_EXTRASAMPLES, &count, &kinds);
    const int extra = rn_tiff_short(tiff, TIFFTAG_SAMPLESPERPIXEL) - colours,
              kind = count ? kinds[0] : EXTRASAMPLE_UNSPECIFIED;
    *premultiplied = extra > 0 && kind == EXTRASAMPLE_ASSOCALPHA;
    return extra == 1 || (extra > 1 && kind != EXTRASAMPLE_UNSPECIFIED);
}

static void invert_grey(const rn_array *pixels) {
    const int64_t bytes = pixels->row_stride * pixels->height;
    for (int64_t at = 0; at < bytes; at += pixels->pixel_stride)
        for (int64_t i = 0; i < pixels->channel_stride; i++) ((uint8_t *)pixels->data)[at + i] ^= 0xff;
}

static rn_status decode(TIFF *tiff, rn_decoding *picture) {
    const int bits = rn_tiff_short(tiff, TIFFTAG_BITSPERSAMPLE),
              format = rn_tiff_short(tiff, TIFFTAG_SAMPLEFORMAT);
    uint16_t kind =
        rn_tiff_short(tiff, TIFFTAG_SAMPLESPERPIXEL) < 3 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB;
    TIFFGetField(tiff, TIFFTAG_PHOTOMETRIC, &kind); /* which has no default */
    const int colours = kind <= PHOTOMETRIC_MINISBLACK ? 1 : 3;
    const bool whole = format == SAMPLEFORMAT_UINT || format == SAMPLEFORMAT_VOID;
    const bool floats = picture->keep_all && format == SAMPLEFORMAT_IEEEFP && kind != PHOTOMETRIC_MINISWHITE;
    const bool plain =
        (whole ? bits == 8 || bits == 16 : floats && (bits == 16 || bits == 32 || bits == 64)) &&
        kind <= PHOTOMETRIC_RGB && rn_tiff_short(tiff, TIFFTAG_SAMPLESPERPIXEL) >= colours;
    char why[1024];
    if (!plain && !(whole && TIFFRGBAImageOK(tiff, why)))
        return rn_picture_fails(
            picture, RN_ERROR_UNSUPPORTED,
            picture->keep_all
                ? "a TIFF must hold grey or colour in floats, or unsigned numbers of up to 16 bits"
                : "a TIFF must hold grey or colour in whole numbers of up to 16 bits");
    const rn_type type = floats                ? (bits == 16   ? RN_F16
                                                  : bits == 32 ? RN_F32
                                                               : RN_F64)
                         : plain && bits == 16 ? RN_U16
                                               : RN_U8;
    const bool alpha = plain && picture->keep_all && has_alpha(tiff, colours, &picture->premultiplied);
    RN_TRY(rn_size_picture(picture, type, rn_tiff_long(tiff, TIFFTAG_IMAGEWIDTH),
                           rn_tiff_long(tiff, TIFFTAG_IMAGELENGTH), colours + alpha));
    uint32_t size;
    void *icc;
    if (TIFFGetField(tiff, TIFFTAG_ICCPROFILE, &size, &icc)) RN_TRY(rn_keep_icc(picture, icc, size));
    picture->orientation = rn_tiff_short(tiff, TIFFTAG_ORIENTATION);
    if (picture->depth == RN_HEADER_ONLY) return RN_OK;
    const rn_status status = (plain ? rn_read_samples : read_converted)(tiff, &picture->pixels);
    if (status == RN_OK && plain && kind == PHOTOMETRIC_MINISWHITE) invert_grey(&picture->pixels);
    return status == RN_ERROR_MEMORY ? rn_picture_fails(picture, status, "out of memory") : status;
}

rn_status rn_decode_tiff(FILE *file, rn_decoding *picture) {
    rn_picture_fails(picture, RN_OK, "truncated or damaged");
    TIFF *tiff = rn_open_tiff(file, picture);
    if (!tiff) return RN_ERROR_INPUT;
    const rn_status status = decode(tiff, picture);
    TIFFCleanup(tiff);
    return status;
}
