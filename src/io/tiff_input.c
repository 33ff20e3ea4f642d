#include "io/tiff_input.h"

#include <stdlib.h>
#include <string.h>

#include "core/try.h"

/* libtiff would print. */
static int __attribute__((format(printf, 4, 0)))
keep_message(TIFF *tiff, void *user, const char *module, const char *format, va_list arguments) {
    (void)tiff, (void)module;
    rn_picture *picture = user;
    if (picture) vsnprintf(picture->cause, sizeof picture->cause, format, arguments);
    return 1;
}

TIFF *rn_open_tiff(FILE *file, rn_picture *picture) {
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    if (!options) return NULL;
    TIFFOpenOptionsSetErrorHandlerExtR(options, keep_message, picture);
    TIFFOpenOptionsSetWarningHandlerExtR(options, keep_message, NULL);
    TIFFOpenOptionsSetMaxSingleMemAlloc(options, (tmsize_t)8 * RN_MAX_FRAME_PIXELS);
    rewind(file);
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

/* Copies `channels` of every `samples` from a strip or tile. */
static void copy_chunk(const char *chunk, size_t row_bytes, int samples, int channels, const rn_array *to) {
    const size_t size = (size_t)to->channel_stride;
    for (int y = 0; y < to->height; y++, chunk += row_bytes) {
        char *row = (char *)to->data + y * to->row_stride;
        if (samples == to->channels && channels == samples)
            memcpy(row, chunk, (size_t)to->width * (size_t)to->pixel_stride);
        else
            for (int x = 0; x < to->width; x++)
                memcpy(row + x * to->pixel_stride, chunk + (size_t)x * samples * size, channels * size);
    }
}

/* A strip is a tile as wide as the picture. */
static rn_status read_chunks(TIFF *tiff, rn_picture *picture, void *chunk) {
    const rn_array *pixels = &picture->pixels;
    const bool tiled = TIFFIsTiled(tiff),
               planar = rn_tiff_short(tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
    const int64_t width = tiled ? rn_tiff_long(tiff, TIFFTAG_TILEWIDTH) : (uint32_t)pixels->width,
                  height = rn_tiff_long(tiff, tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP);
    const tmsize_t row_bytes = tiled ? TIFFTileRowSize(tiff) : TIFFScanlineSize(tiff);
    for (uint16_t plane = 0; plane < (planar ? pixels->channels : 1); plane++) {
        for (int64_t y = 0; y < pixels->height; y += height) {
            for (int64_t x = 0; x < pixels->width; x += width) {
                rn_array to = rn_array_region(
                    pixels, (int)x, (int)y, (int)(x + width < pixels->width ? width : pixels->width - x),
                    (int)(y + height < pixels->height ? height : pixels->height - y));
                const tmsize_t read =
                    tiled ? TIFFReadTile(tiff, chunk, (uint32_t)x, (uint32_t)y, 0, plane)
                          : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, (uint32_t)y, plane), chunk, -1);
                if (!to.data || read < row_bytes * to.height) return RN_ERROR_INPUT;
                to.data = (char *)to.data + plane * to.channel_stride;
                copy_chunk(chunk, (size_t)row_bytes,
                           planar ? 1 : rn_tiff_short(tiff, TIFFTAG_SAMPLESPERPIXEL),
                           planar ? 1 : pixels->channels, &to);
            }
        }
    }
    return RN_OK;
}

/* Palettes, YCbCr, few bits and the like. */
static rn_status read_converted(TIFF *tiff, rn_picture *picture, uint32_t *packed) {
    const rn_array *pixels = &picture->pixels;
    if (!TIFFReadRGBAImageOriented(tiff, (uint32_t)pixels->width, (uint32_t)pixels->height, packed,
                                   rn_tiff_short(tiff, TIFFTAG_ORIENTATION), 1))
        return RN_ERROR_INPUT;
    for (size_t i = 0; i < (size_t)pixels->row_stride * (size_t)pixels->height; i++)
        ((uint8_t *)pixels->data)[i] = (uint8_t)(packed[i / pixels->channels] >> 8 * (i % pixels->channels));
    return RN_OK;
}

static rn_status decode(TIFF *tiff, rn_picture *picture) {
    const int bits = rn_tiff_short(tiff, TIFFTAG_BITSPERSAMPLE),
              kind = rn_tiff_short(tiff, TIFFTAG_PHOTOMETRIC);
    const int channels = kind <= PHOTOMETRIC_MINISBLACK ? 1 : 3;
    const bool plain = (bits == 8 || bits == 16) &&
                       (kind == PHOTOMETRIC_MINISBLACK || kind == PHOTOMETRIC_RGB) &&
                       rn_tiff_short(tiff, TIFFTAG_SAMPLESPERPIXEL) >= channels;
    char why[1024];
    if (rn_tiff_short(tiff, TIFFTAG_SAMPLEFORMAT) != SAMPLEFORMAT_UINT ||
        (!plain && !TIFFRGBAImageOK(tiff, why)))
        return rn_picture_fails(picture, RN_ERROR_UNSUPPORTED,
                                "a TIFF must hold grey or colour in whole numbers of up to 16 bits");
    const uint32_t width = rn_tiff_long(tiff, TIFFTAG_IMAGEWIDTH),
                   height = rn_tiff_long(tiff, TIFFTAG_IMAGELENGTH);
    RN_TRY(rn_size_picture(picture, plain && bits == 16 ? RN_U16 : RN_U8, width, height, channels));
    uint32_t size;
    void *icc;
    if (TIFFGetField(tiff, TIFFTAG_ICCPROFILE, &size, &icc)) rn_keep_icc(picture, icc, size);
    if (picture->depth == RN_HEADER_ONLY) return RN_OK;
    const size_t bytes = !plain ? (size_t)4 * width * height
                                : (size_t)(TIFFIsTiled(tiff) ? TIFFTileSize(tiff) : TIFFStripSize(tiff));
    void *buffer = malloc(bytes + 1);
    if (!buffer) return rn_picture_fails(picture, RN_ERROR_MEMORY, "out of memory");
    const rn_status status =
        plain ? read_chunks(tiff, picture, buffer) : read_converted(tiff, picture, buffer);
    free(buffer);
    return status;
}

rn_status rn_decode_tiff(FILE *file, rn_picture *picture) {
    rn_picture_fails(picture, RN_OK, "truncated or damaged");
    TIFF *tiff = rn_open_tiff(file, picture);
    if (!tiff) return RN_ERROR_INPUT;
    const rn_status status = decode(tiff, picture);
    TIFFCleanup(tiff);
    return status;
}
