/* Two kinds of DNG whose pixels do not pass through LibRaw. Common builds of it cannot inflate floats, and
 * the others round them to 14 bits; libtiff lacks two of their three predictors. And plain 16-bit strips, as
 * phones write them, need no decoding, nor reading beyond the rows that are wanted. */
#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>

#include "core/half.h"
#include "core/kernel.h"
#include "io/tiff_input.h"

enum { PREDICTOR_X2 = 34894, PREDICTOR_X4 = 34895, MOST_SUBDIRECTORIES = 8 };

typedef struct layout {
    int width, rows; /* of a tile or strip */
    int bytes;       /* of a sample */
    int distance;    /* in bytes, of the predictor; 0 if there is none */
    bool deflated, big_endian;
} layout;

static bool is_raw_image(TIFF *tiff) { return rn_tiff_long(tiff, TIFFTAG_SUBFILETYPE) == 0; }

/* NULL if there is none. */
static TIFF *open_raw_image(FILE *file) {
    TIFF *tiff = rn_open_tiff(file, NULL);
    if (!tiff || is_raw_image(tiff)) return tiff;
    uint16_t count = 0;
    uint64_t *listed, offsets[MOST_SUBDIRECTORIES];
    if (TIFFGetField(tiff, TIFFTAG_SUBIFD, &count, &listed))
        memcpy(offsets, listed, (size_t)rn_min(count, MOST_SUBDIRECTORIES) * sizeof *offsets);
    for (int i = 0; i < rn_min(count, MOST_SUBDIRECTORIES); i++)
        if (TIFFSetSubDirectory(tiff, offsets[i]) && is_raw_image(tiff)) return tiff;
    TIFFCleanup(tiff);
    return NULL;
}

/* 24 bits are a sign, seven of exponent and sixteen of fraction. */
static float to_float(uint32_t bits, int bytes) {
    if (bytes == 2) return rn_from_half((uint16_t)bits);
    if (bytes == 3)
        bits = (bits & 0x800000) << 8 | (bits & 0x7f0000 ? ((bits & 0x7fffff) << 7) + (64U << 23) : 0);
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* With a predictor, a row is its samples' highest bytes, then the next, and so on. */
static void convert_row(uint8_t *row, const layout *l, int channels, int count, float gain, float offset,
                        uint16_t *codes) {
    const size_t samples = (size_t)l->width * (size_t)channels, bytes = (size_t)l->bytes;
    for (size_t i = (size_t)l->distance; l->distance && i < samples * bytes; i++)
        row[i] += row[i - (size_t)l->distance];
    for (size_t i = 0; i < (size_t)count * (size_t)channels; i++) {
        uint32_t bits = 0;
        for (size_t k = 0; k < bytes; k++)
            bits = bits << 8 |
                   row[l->distance ? k * samples + i : i * bytes + (l->big_endian ? k : bytes - 1 - k)];
        codes[i] = (uint16_t)rn_fclamp(to_float(bits, l->bytes) * gain + offset + 0.5f, 0, 65535);
    }
}

static bool has_shape(TIFF *tiff, const rn_array *codes) {
    return rn_tiff_long(tiff, TIFFTAG_IMAGEWIDTH) == (uint32_t)codes->width &&
           rn_tiff_long(tiff, TIFFTAG_IMAGELENGTH) == (uint32_t)codes->height &&
           rn_tiff_short(tiff, TIFFTAG_SAMPLESPERPIXEL) == codes->channels;
}

static bool read_layout(TIFF *tiff, const rn_array *codes, layout *l) {
    const bool tiled = TIFFIsTiled(tiff);
    const int compression = rn_tiff_short(tiff, TIFFTAG_COMPRESSION),
              bits = rn_tiff_short(tiff, TIFFTAG_BITSPERSAMPLE);
    const bool deflated = compression == COMPRESSION_ADOBE_DEFLATE || compression == COMPRESSION_DEFLATE;
    const int predictor = deflated ? rn_tiff_short(tiff, TIFFTAG_PREDICTOR) : PREDICTOR_NONE;
    const int pixels = predictor == PREDICTOR_FLOATINGPOINT ? 1
                       : predictor == PREDICTOR_X2          ? 2
                       : predictor == PREDICTOR_X4          ? 4
                                                            : 0;
    const uint32_t width = rn_tiff_long(tiff, tiled ? TIFFTAG_TILEWIDTH : TIFFTAG_IMAGEWIDTH),
                   rows = rn_tiff_long(tiff, tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP);
    *l = (layout){(int)width, tiled || rows < (uint32_t)codes->height ? (int)rows : codes->height,
                  bits / 8,   pixels * codes->channels,
                  deflated,   TIFFIsBigEndian(tiff)};
    return (deflated || compression == COMPRESSION_NONE) && (pixels || predictor <= PREDICTOR_NONE) &&
           (bits == 16 || bits == 24 || bits == 32) && l->width > 0 && l->rows > 0 &&
           (int64_t)l->width * l->rows <= (int64_t)codes->width * codes->height * 2 + (1 << 20) &&
           has_shape(tiff, codes) &&
           (codes->channels == 1 || rn_tiff_short(tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_CONTIG);
}

static rn_status read_chunks(TIFF *tiff, const layout *l, float gain, float offset, const rn_array *codes) {
    const size_t row_bytes = (size_t)l->width * (size_t)codes->channels * (size_t)l->bytes,
                 size = row_bytes * (size_t)l->rows;
    const size_t room = size + size / 4 + 1024;
    uint8_t *plain = malloc(size + room), *packed = plain ? plain + size : NULL;
    rn_status status = plain ? RN_OK : RN_ERROR_MEMORY;
    const int across = rn_ceil_div(codes->width, l->width);
    for (int i = 0; i < across * rn_ceil_div(codes->height, l->rows) && status == RN_OK; i++) {
        const int x = i % across * l->width, y = i / across * l->rows,
                  rows = rn_min(l->rows, codes->height - y);
        const tmsize_t read = (TIFFIsTiled(tiff) ? TIFFReadRawTile : TIFFReadRawStrip)(
            tiff, (uint32_t)i, packed, (tmsize_t)room);
        uLongf filled = l->deflated ? size : (uLongf)read;
        if (read <= 0 || (l->deflated && uncompress(plain, &filled, packed, (uLong)read) != Z_OK) ||
            filled < row_bytes * (size_t)rows)
            status = RN_ERROR_INPUT;
        for (int k = 0; k < rows && status == RN_OK; k++)
            convert_row((l->deflated ? plain : packed) + (size_t)k * row_bytes, l, codes->channels,
                        rn_min(l->width, codes->width - x), gain, offset,
                        rn_array_region(codes, x, y + k, 1, 1).data);
    }
    free(plain);
    return status;
}

rn_status rn_read_floats(FILE *file, float gain, float offset, const rn_array *codes) {
    TIFF *tiff = open_raw_image(file);
    layout l;
    const rn_status status =
        tiff && read_layout(tiff, codes, &l) ? read_chunks(tiff, &l, gain, offset, codes) : RN_ERROR_INPUT;
    if (tiff) TIFFCleanup(tiff);
    return status;
}

static rn_status read_strips(TIFF *tiff, int top, int bottom, const rn_array *codes) {
    const int64_t rows = rn_tiff_long(tiff, TIFFTAG_ROWSPERSTRIP), row_bytes = codes->row_stride;
    const int64_t size = lseek(TIFFFileno(tiff), 0, SEEK_END);
    for (int64_t y = 0; y < codes->height; y += rows) {
        const int64_t offset = (int64_t)TIFFGetStrileOffset(tiff, (uint32_t)(y / rows));
        const int64_t after = y + rows < codes->height ? y + rows : codes->height;
        if (offset <= 0 || offset > size - (after - y) * row_bytes) return RN_ERROR_INPUT;
        const int64_t first = y > top ? y : top,
                      bytes = ((after < bottom ? after : bottom) - first) * row_bytes;
        if (bytes > 0 && pread(TIFFFileno(tiff), (char *)codes->data + first * row_bytes, (size_t)bytes,
                               offset + (first - y) * row_bytes) != bytes)
            return RN_ERROR_INPUT;
    }
    return RN_OK;
}

rn_status rn_read_plain_rows(FILE *file, int top, int bottom, const rn_array *codes) {
    TIFF *tiff = open_raw_image(file);
    const bool plain = tiff && !TIFFIsTiled(tiff) && !TIFFIsByteSwapped(tiff) && has_shape(tiff, codes) &&
                       rn_tiff_short(tiff, TIFFTAG_COMPRESSION) == COMPRESSION_NONE &&
                       rn_tiff_short(tiff, TIFFTAG_BITSPERSAMPLE) == 16 &&
                       rn_tiff_short(tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_CONTIG &&
                       rn_tiff_long(tiff, TIFFTAG_ROWSPERSTRIP) > 0;
    const rn_status status = plain ? read_strips(tiff, top, bottom, codes) : RN_ERROR_UNSUPPORTED;
    if (tiff) TIFFCleanup(tiff);
    return status;
}
