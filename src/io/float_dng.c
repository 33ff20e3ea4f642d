/* Floating-point DNGs. Common builds of LibRaw refuse them or cannot inflate them, and the others round them
 * to 14 bits; libtiff lacks two of their three predictors. */
#include <stdlib.h>

#include "core/half.h"
#include "core/kernel.h"
#include "io/files.h"
#include "io/input.h"
#include "io/tiff_deflate.h"

enum { PREDICTOR_X2 = 34894, PREDICTOR_X4 = 34895 };

#define PEDESTAL 1024.0f /* the code of zero, which leaves room for noise below it */

typedef struct reading {
    size_t samples;  /* in a row of a tile or strip */
    size_t bytes;    /* of a sample */
    size_t distance; /* in bytes, of the predictor; 0 if there is none */
    bool big_endian;
    rn_chunk_room room;
    float gain, greatest;
} reading;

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
static void convert_row(reading *r, uint8_t *row, size_t count, uint16_t *codes) {
    for (size_t i = r->distance; r->distance && i < r->samples * r->bytes; i++)
        row[i] += row[i - r->distance];
    for (size_t i = 0; i < count; i++) {
        uint32_t bits = 0;
        for (size_t k = 0; k < r->bytes; k++)
            bits =
                bits << 8 |
                row[r->distance ? k * r->samples + i : i * r->bytes + (r->big_endian ? k : r->bytes - 1 - k)];
        const float value = to_float(bits, (int)r->bytes);
        if (value < 1e30f) r->greatest = rn_fmax(value, r->greatest);
        codes[i] = (uint16_t)rn_fclamp(value * r->gain + PEDESTAL + 0.5f, 0, 65535);
    }
}

static bool read_chunk(TIFF *tiff, uint32_t chunk, const rn_array *part, void *user) {
    reading *r = user;
    const size_t row_bytes = r->samples * r->bytes;
    if (rn_inflate_chunk(&r->room, tiff, chunk) < row_bytes * (size_t)part->height) return false;
    for (int y = 0; y < part->height; y++)
        convert_row(r, r->room.plain + (size_t)y * row_bytes, (size_t)part->width * (size_t)part->channels,
                    (uint16_t *)((char *)part->data + y * part->row_stride));
    return true;
}

static bool read_layout(TIFF *tiff, const rn_array *codes, reading *r) {
    const int compression = rn_tiff_short(tiff, TIFFTAG_COMPRESSION),
              bits = rn_tiff_short(tiff, TIFFTAG_BITSPERSAMPLE);
    const bool tiled = TIFFIsTiled(tiff), deflated = rn_is_deflated(tiff);
    const int predictor = deflated ? rn_tiff_short(tiff, TIFFTAG_PREDICTOR) : PREDICTOR_NONE;
    const size_t pixels = predictor == PREDICTOR_FLOATINGPOINT ? 1
                          : predictor == PREDICTOR_X2          ? 2
                          : predictor == PREDICTOR_X4          ? 4
                                                               : 0;
    *r = (reading){.samples = (size_t)rn_tiff_long(tiff, tiled ? TIFFTAG_TILEWIDTH : TIFFTAG_IMAGEWIDTH) *
                              (size_t)codes->channels,
                   .bytes = (size_t)bits / 8,
                   .distance = pixels * (size_t)codes->channels,
                   .big_endian = TIFFIsBigEndian(tiff)};
    return (deflated || compression == COMPRESSION_NONE) && (pixels || predictor <= PREDICTOR_NONE) &&
           (bits == 16 || bits == 24 || bits == 32) &&
           (codes->channels == 1 || rn_tiff_short(tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_CONTIG);
}

/* Values far below white would leave 16 bits few levels, and those above it none. Such a frame is read again
 * at another gain, which it then states as an ISO would. */
static rn_status decode(TIFF *tiff, reading *r, const rn_array *codes, rn_raw_info *info) {
    rn_sensor *sensor = &info->sensor;
    r->gain = (65535 - PEDESTAL) / sensor->white;
    if (!rn_each_chunk(tiff, codes, read_chunk, r)) return RN_ERROR_INPUT;
    const float peak = r->greatest / sensor->white;
    const float stops = peak > 1.1f                    ? -ceilf(log2f(peak))
                        : peak > 0 && peak < 1.0f / 64 ? floorf(-log2f(peak)) - 1
                                                       : 0;
    const float factor =
        sensor->black[0][0] * exp2f(stops) < sensor->white / 4 ? exp2f(rn_fclamp(stops, -16, 16)) : 1;
    r->gain *= factor;
    if (factor != 1 && !rn_each_chunk(tiff, codes, read_chunk, r)) return RN_ERROR_INPUT;
    info->camera.colour.baseline_exposure -= log2f(factor);
    sensor->exposure *= factor, sensor->iso *= factor, sensor->white = 65535;
    for (int c = 0; c < 3; c++) sensor->noise.a[c] *= factor, sensor->noise.b[c] *= factor * factor;
    for (int i = 0; i < RN_MAX_PERIOD * RN_MAX_PERIOD; i++) {
        float *black = &sensor->black[i / RN_MAX_PERIOD][i % RN_MAX_PERIOD];
        *black = *black * r->gain + PEDESTAL;
    }
    return RN_OK;
}

static void read_levels(const rn_tags *tags, rn_raw_info *info) {
    rn_sensor *sensor = &info->sensor;
    double side[] = {1, 1}, blacks[RN_MAX_PERIOD * RN_MAX_PERIOD] = {0}, neutral[] = {1, 1, 1};
    rn_get_numbers(tags, RN_MAIN, TIFFTAG_BLACKLEVELREPEATDIM, 2, side);
    const int rows = (int)fmin(fmax(side[0], 1), 4), columns = (int)fmin(fmax(side[1], 1), 4),
              channels = info->channels;
    rn_get_numbers(tags, RN_MAIN, TIFFTAG_BLACKLEVEL, (uint32_t)(rows * columns * channels), blacks);
    for (int y = 0; y < RN_MAX_PERIOD; y++)
        for (int x = 0; x < RN_MAX_PERIOD; x++)
            sensor->black[y][x] =
                (float)blacks[channels > 1 ? x % channels : y % rows * columns + x % columns];
    if (channels > 1 || rn_find_tag(tags, RN_MAIN, TIFFTAG_CFAPATTERN))
        rn_get_numbers(tags, RN_MAIN, TIFFTAG_ASSHOTNEUTRAL, 3, neutral);
    for (int c = 0; c < 3; c++) sensor->neutral[c] = (float)(neutral[c] / neutral[1]);
}

/* `area` is the active one: top, left, bottom, right. */
static bool describe(const rn_tags *tags, const rn_array *codes, double *area, rn_raw_info *info) {
    rn_get_numbers(tags, RN_MAIN, TIFFTAG_ACTIVEAREA, 4, area);
    if (!(area[0] >= 0 && area[1] >= 0 && area[2] <= codes->height && area[3] <= codes->width &&
          area[0] < area[2] && area[1] < area[3]))
        return false;
    *info = (rn_raw_info){
        .width = (int)(area[3] - area[1]),
        .height = (int)(area[2] - area[0]),
        .channels = codes->channels,
        .sensor = rn_sensor_mosaic("mono", 0, (float)rn_get_number(tags, RN_MAIN, TIFFTAG_WHITELEVEL, 1))};
    info->crop = (rn_box){0, 0, info->width, info->height};
    info->camera.orientation = rn_read_orientation(tags, 1);
    if (rn_find_tag(tags, RN_MAIN, TIFFTAG_CFAPATTERN) && !rn_read_pattern(tags, 0, 0, &info->sensor))
        return false;
    read_levels(tags, info);
    info->camera.colour = rn_colour_profile_srgb(info->sensor.neutral);
    rn_read_exif(tags, info);
    rn_read_dng_tags(tags, info);
    return info->sensor.white > 0;
}

static rn_status open_image(rn_input *input, TIFF *tiff, const rn_tags *tags, rn_depth depth) {
    const uint32_t width = rn_tiff_long(tiff, TIFFTAG_IMAGEWIDTH),
                   height = rn_tiff_long(tiff, TIFFTAG_IMAGELENGTH);
    const int channels = rn_tiff_short(tiff, TIFFTAG_SAMPLESPERPIXEL);
    if (width > RN_MAX_FRAME_SIDE || height > RN_MAX_FRAME_SIDE ||
        (uint64_t)width * height > RN_MAX_FRAME_PIXELS)
        return RN_ERROR_UNSUPPORTED;
    rn_array codes = rn_array_wrap(NULL, RN_U16, RN_CPU, (int)width, (int)height, channels);
    double area[] = {0, 0, height, width};
    reading r;
    if ((channels != 1 && channels != 3) || !read_layout(tiff, &codes, &r) ||
        !describe(tags, &codes, area, &input->info))
        return RN_ERROR_UNSUPPORTED;
    input->overhead = channels > 1 ? (size_t)codes.row_stride * height : 0;
    if (depth == RN_HEADER_ONLY) return RN_OK;
    codes.data = input->memory = rn_allocate((size_t)codes.row_stride * height);
    rn_status status = rn_chunk_room_open(&r.room, tiff);
    if (status == RN_OK) status = codes.data ? decode(tiff, &r, &codes, &input->info) : RN_ERROR_MEMORY;
    rn_chunk_room_close(&r.room);
    input->pixels =
        rn_array_region(&codes, (int)area[1], (int)area[0], input->info.width, input->info.height);
    return status;
}

rn_status rn_open_floats(rn_input *input, const char *path, FILE *file, const rn_tags *tags, rn_depth depth,
                         char *message) {
    TIFF *tiff = rn_open_raw_image(file);
    const rn_status status = tiff ? open_image(input, tiff, tags, depth) : RN_ERROR_INPUT;
    if (tiff) TIFFCleanup(tiff);
    if (status == RN_OK) return RN_OK;
    return rn_describe(message, status, path, "%s",
                       status == RN_ERROR_MEMORY ? "out of memory"
                       : status == RN_ERROR_INPUT
                           ? "truncated or damaged"
                           : "a floating-point DNG that is too large, or of an unknown layout");
}
