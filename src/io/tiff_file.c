/* TIFF and DNG output: the pixels, a DNG's preview, and then the directories. Pixels are in
 * uncompressed strips, but a DNG's floats are halves in deflated tiles, the form that most editors read. */
#include <errno.h>
#include <libdeflate.h>
#include <stdlib.h>

#include "core/half.h"
#include "core/kernel.h"
#include "io/codec.h"

enum { STRIP_BYTES = 1 << 19, TILE_ROWS = 64, TILE_STEP = 16 };

#define MOST_PIXELS 700000000 /* classic TIFF ends at 4 GB */

typedef struct encoding {
    FILE *file;
    const rn_header *header;
    size_t samples; /* in a row of a chunk: a strip or a tile */
    int rows, chunks;
    uint32_t *offsets, *sizes;
    uint8_t *tile, *packed;
    size_t room; /* in `packed` */
    struct libdeflate_compressor *compressor;
} encoding;

static size_t row_bytes(const encoding *e) { return rn_type_size(e->header->type) * e->samples; }

static bool begin(void **state, FILE *file, const rn_header *header) {
    encoding *e = *state = calloc(1, sizeof *e);
    if (!e) return false;
    const int width =
        header->floating ? (header->width + TILE_STEP - 1) / TILE_STEP * TILE_STEP : header->width;
    *e = (encoding){.file = file, .header = header, .samples = (size_t)width * (size_t)header->channels};
    e->rows = header->floating ? TILE_ROWS : rn_min(1 + (int)(STRIP_BYTES / row_bytes(e)), header->height);
    if (header->floating && rn_ceil_div(header->height, e->rows) == 4)
        e->rows /= 2; /* LibRaw takes four tiles for four shots */
    e->chunks = rn_ceil_div(header->height, e->rows);
    e->offsets = calloc(2 * (size_t)e->chunks, sizeof *e->offsets);
    if (!e->offsets) return false;
    e->sizes = e->offsets + e->chunks;
    if (header->floating) {
        e->room = libdeflate_zlib_compress_bound(NULL, 2 * e->samples * TILE_ROWS);
        e->tile = calloc(TILE_ROWS, 2 * e->samples), e->packed = malloc(e->room);
        e->compressor = libdeflate_alloc_compressor(1);
        if (!e->tile || !e->packed || !e->compressor) return false;
    }
    return rn_write_tiff_header(file, 0);
}

static bool append(encoding *e, int chunk, const void *bytes, size_t size) {
    if (!e->sizes[chunk]) e->offsets[chunk] = (uint32_t)ftell(e->file);
    e->sizes[chunk] += (uint32_t)size;
    return fwrite(bytes, 1, size, e->file) == size;
}

/* The floating-point predictor: all high bytes, then all low ones, each less the one a pixel before. */
static bool write_halves(encoding *e, const float *row, int y) {
    const size_t channels = (size_t)e->header->channels, bytes = 2 * e->samples;
    uint8_t *to = e->tile + (size_t)(y % e->rows) * bytes;
    for (size_t i = 0; i < e->samples; i++) {
        const uint16_t half = i < channels * (size_t)e->header->width ? rn_to_half(fminf(row[i], 1)) : 0;
        to[i] = (uint8_t)(half >> 8), to[e->samples + i] = (uint8_t)half;
    }
    for (size_t i = bytes - 1; i >= channels; i--) to[i] -= to[i - channels];
    if ((y + 1) % e->rows && y + 1 < e->header->height) return true;
    const size_t size =
        libdeflate_zlib_compress(e->compressor, e->tile, bytes * (size_t)e->rows, e->packed, e->room);
    return size && append(e, y / e->rows, e->packed, size);
}

static bool write_row(void *state, void *row, int y) {
    encoding *e = state;
    return e->header->floating ? write_halves(e, row, y) : append(e, y / e->rows, row, row_bytes(e));
}

static void put_shape(rn_tags *tags, rn_directory d, int width, int height, int channels, double bits) {
    RN_PUT(tags, d, TIFFTAG_SUBFILETYPE, TIFF_LONG, d == RN_PREVIEW);
    RN_PUT(tags, d, TIFFTAG_IMAGEWIDTH, TIFF_LONG, width);
    RN_PUT(tags, d, TIFFTAG_IMAGELENGTH, TIFF_LONG, height);
    RN_PUT(tags, d, TIFFTAG_SAMPLESPERPIXEL, TIFF_SHORT, channels);
    RN_PUT(tags, d, TIFFTAG_PLANARCONFIG, TIFF_SHORT, PLANARCONFIG_CONTIG);
    rn_put_numbers(tags, d, TIFFTAG_BITSPERSAMPLE, TIFF_SHORT, (uint32_t)channels,
                   (double[]){bits, bits, bits, bits});
}

static void put_layout(const encoding *e) {
    const rn_header *header = e->header;
    const bool tiled = header->floating;
    rn_tags *tags = header->tags;
    put_shape(tags, RN_MAIN, header->width, header->height, header->channels,
              8 * (double)rn_type_size(header->type));
    RN_PUT(tags, RN_MAIN, TIFFTAG_COMPRESSION, TIFF_SHORT,
           tiled ? COMPRESSION_ADOBE_DEFLATE : COMPRESSION_NONE);
    RN_PUT(tags, RN_MAIN, tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, TIFF_LONG, e->rows);
    rn_put_tag(tags, RN_MAIN, tiled ? TIFFTAG_TILEOFFSETS : TIFFTAG_STRIPOFFSETS, TIFF_LONG,
               (uint32_t)e->chunks, e->offsets);
    rn_put_tag(tags, RN_MAIN, tiled ? TIFFTAG_TILEBYTECOUNTS : TIFFTAG_STRIPBYTECOUNTS, TIFF_LONG,
               (uint32_t)e->chunks, e->sizes);
    if (header->icc_bytes)
        rn_put_tag(tags, RN_MAIN, TIFFTAG_ICCPROFILE, TIFF_UNDEFINED, (uint32_t)header->icc_bytes,
                   header->icc);
    if (!rn_find_tag(tags, RN_MAIN, TIFFTAG_PHOTOMETRIC))
        RN_PUT(tags, RN_MAIN, TIFFTAG_PHOTOMETRIC, TIFF_SHORT,
               header->channels > 2 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
    if (header->channels % 2 == 0)
        RN_PUT(tags, RN_MAIN, TIFFTAG_EXTRASAMPLES, TIFF_SHORT, EXTRASAMPLE_UNASSALPHA);
    const double formats[] = {SAMPLEFORMAT_IEEEFP, SAMPLEFORMAT_IEEEFP, SAMPLEFORMAT_IEEEFP,
                              SAMPLEFORMAT_IEEEFP};
    if (tiled || header->type == RN_F32)
        rn_put_numbers(tags, RN_MAIN, TIFFTAG_SAMPLEFORMAT, TIFF_SHORT, (uint32_t)header->channels, formats);
    if (!tiled) return;
    RN_PUT(tags, RN_MAIN, TIFFTAG_TILEWIDTH, TIFF_LONG, (double)e->samples / header->channels);
    RN_PUT(tags, RN_MAIN, TIFFTAG_PREDICTOR, TIFF_SHORT, PREDICTOR_FLOATINGPOINT);
}

static bool write_preview(FILE *file, const rn_array *preview, rn_tags *tags) {
    enum { SRGB = 2 };
    char *jpeg;
    size_t size;
    const bool encoded = rn_encode_jpeg(preview, &jpeg, &size);
    put_shape(tags, RN_PREVIEW, preview->width, preview->height, 3, 8);
    RN_PUT(tags, RN_PREVIEW, TIFFTAG_COMPRESSION, TIFF_SHORT, COMPRESSION_JPEG);
    RN_PUT(tags, RN_PREVIEW, TIFFTAG_PHOTOMETRIC, TIFF_SHORT, PHOTOMETRIC_YCBCR);
    RN_PUT(tags, RN_PREVIEW, TIFFTAG_YCBCRSUBSAMPLING, TIFF_SHORT, 1, 1);
    RN_PUT(tags, RN_PREVIEW, TIFFTAG_REFERENCEBLACKWHITE, TIFF_RATIONAL, 0, 255, 128, 255, 128, 255);
    RN_PUT(tags, RN_PREVIEW, RN_TAG_PREVIEW_COLOUR_SPACE, TIFF_LONG, SRGB);
    RN_PUT(tags, RN_PREVIEW, TIFFTAG_ROWSPERSTRIP, TIFF_LONG, preview->height);
    RN_PUT(tags, RN_PREVIEW, TIFFTAG_STRIPOFFSETS, TIFF_LONG, (double)ftell(file));
    RN_PUT(tags, RN_PREVIEW, TIFFTAG_STRIPBYTECOUNTS, TIFF_LONG, (double)size);
    const bool written = encoded && fwrite(jpeg, 1, size, file) == size;
    free(jpeg);
    return written;
}

static bool align(FILE *file) { return ftell(file) % 2 == 0 || putc(0, file) != EOF; }

static bool write_end(const encoding *e) {
    const rn_header *header = e->header;
    put_layout(e);
    if (header->preview && !(align(e->file) && write_preview(e->file, header->preview, header->tags)))
        return false;
    if (!align(e->file)) return false;
    const long directories = ftell(e->file);
    if (!rn_write_directories(e->file, header->tags)) return false;
    if (ftell(e->file) > UINT32_MAX) return errno = EFBIG, false;
    return fseek(e->file, 0, SEEK_SET) == 0 && rn_write_tiff_header(e->file, (uint32_t)directories);
}

static bool end(void *state, bool whole) {
    encoding *e = state;
    if (!e) return false;
    const bool written = whole && write_end(e);
    free(e->offsets);
    free(e->tile);
    free(e->packed);
    libdeflate_free_compressor(e->compressor);
    free(e);
    return written;
}

const rn_encoder rn_tiff_encoder = {RN_U16, true, RN_MAX_SIDE, MOST_PIXELS, begin, write_row, end},
                 rn_dng_encoder = {RN_U16, false, RN_MAX_SIDE, MOST_PIXELS, begin, write_row, end};

bool rn_encode_exif(rn_tags *tags, char **bytes, size_t *size) {
    *bytes = NULL;
    FILE *stream = open_memstream(bytes, size);
    const bool written = stream && rn_write_tiff_header(stream, sizeof(TIFFHeaderClassic)) &&
                         rn_write_directories(stream, tags);
    return stream && fclose(stream) == 0 && written;
}
