/* RAW files through LibRaw. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/try.h"
#include "io/aide.h"
#include "io/files.h"
#include "io/input.h"
#include "io/raw_info.h"
#include "io/tiff_deflate.h"

#if LIBRAW_COMPILE_CHECK_VERSION_NOTLESS(0, 22)
typedef INT64 damage_offset;
#else
typedef int damage_offset;
#endif

enum { LEFT_TO_LIBRAW = -1000, NEEDS_NEWER_LIBRAW = -1001, DEFLATED = -1002 }; /* beside its own errors */

/* LibRaw's OpenMP runtime, if it has one. */
extern int omp_get_max_threads(void) __attribute__((weak));
extern void omp_set_num_threads(int) __attribute__((weak));

static void note_damage(void *user, const char *file, const damage_offset offset) {
    (void)file, (void)offset;
    ((rn_input *)user)->damaged = true;
}

/* OpenMP's threads hang after a fork, and frames are decoded side by side already. */
static int on_one_thread(int (*step)(libraw_data_t *), libraw_data_t *data) {
    const int threads = omp_get_max_threads ? omp_get_max_threads() : 0;
    if (threads) omp_set_num_threads(1);
    const int error = step(data);
    if (threads) omp_set_num_threads(threads);
    return error;
}

/* An error above 0 is the system's. */
static rn_status explain(int error, const char *path, char *message) {
    if (error > 0) return rn_describe(message, RN_ERROR_INPUT, path, "%s", strerror(error));
    switch (error) {
    case LIBRAW_FILE_UNSUPPORTED:
        return rn_describe(message, RN_ERROR_INPUT, path,
                           "not a JPEG, PNG, TIFF or RAW file that LibRaw knows, or cut short");
    case LIBRAW_UNSUFFICIENT_MEMORY: return rn_describe(message, RN_ERROR_MEMORY, path, "out of memory");
    case NEEDS_NEWER_LIBRAW:
        return rn_describe(message, RN_ERROR_UNSUPPORTED, path, "its uncompressed tiles need LibRaw 0.21");
    case DEFLATED:
        return rn_describe(
            message, RN_ERROR_UNSUPPORTED, path,
            "only 16-bit or float samples of a usual sensor can be deflated; save it with lossless JPEG");
    case LIBRAW_NOT_IMPLEMENTED:
        return rn_describe(message, RN_ERROR_UNSUPPORTED, path, "this LibRaw cannot decode its compression");
    case LIBRAW_TOO_BIG: return rn_describe(message, RN_ERROR_UNSUPPORTED, path, "too large to decode");
    default: return rn_describe(message, RN_ERROR_INPUT, path, "truncated or damaged");
    }
}

/* Demosaicing would smear a defect past finding. Any pattern of 2x2 can stand for Bayer's here. */
static rn_status repair(rn_input *input) {
    const libraw_data_t *data = input->libraw;
    const unsigned filters = data->idata.filters;
    if (!data->rawdata.raw_image || filters != (filters & 0xff) * 0x01010101U || !filters ||
        data->rawdata.ioparams.fuji_width)
        return RN_OK;
    rn_array stored = rn_array_wrap(data->rawdata.raw_image, RN_U16, RN_CPU, data->sizes.raw_width,
                                    data->sizes.raw_height, 1);
    stored.row_stride = data->sizes.raw_pitch;
    const rn_frame frame = {rn_array_region(&stored, data->sizes.left_margin, data->sizes.top_margin,
                                            data->sizes.width, data->sizes.height),
                            rn_sensor_bayer("RGGB", (float)(data->color.black + data->color.cblack[0]),
                                            (float)data->color.maximum),
                            NULL};
    rn_context *context;
    rn_status status = rn_make_aide(NULL, &context);
    if (status == RN_OK) status = rn_repair_frame(context, &frame, &input->defects);
    rn_context_destroy(context);
    return status;
}

/* Four colours, diagonal grids, oblong pixels and the like come demosaiced from LibRaw, in linear ProPhoto
 * RGB. */
static int develop(rn_input *input, bool decode) {
    enum { PROPHOTO = 4 };
    libraw_data_t *data = input->libraw;
    libraw_output_params_t *params = &data->params;
    params->use_camera_wb = params->no_auto_bright = 1;
    params->user_flip = 0, params->output_color = PROPHOTO;
    const int error =
        decode ? on_one_thread(libraw_dcraw_process, data) : libraw_adjust_sizes_info_only(data);
    rn_raw_info *info = &input->info;
    info->width = decode ? data->sizes.width : data->sizes.iwidth;
    info->height = decode ? data->sizes.height : data->sizes.iheight;
    info->crop = (rn_box){0, 0, info->width, info->height};
    info->channels = data->idata.colors == 1 ? 1 : 3;
    const rn_sensor stated = info->sensor;
    info->sensor = rn_sensor_mosaic("RGB", 0, 65535);
    info->sensor.exposure = stated.exposure, info->sensor.iso = stated.iso;
    /* Without a matrix for the camera, LibRaw leaves its colours as they are, which stands for sRGB. */
    const bool converted = !data->rawdata.ioparams.raw_color;
    const rn_space_info space = rn_describe_space(converted ? RN_SPACE_PROPHOTO_RGB : RN_SPACE_SRGB);
    rn_icc icc;
    if (!rn_make_icc(&space, &icc) || !rn_read_icc(icc.bytes, icc.size, &info->camera.colour, 0, NULL))
        return LIBRAW_UNSUFFICIENT_MEMORY;
    input->pixels = rn_array_wrap(decode ? data->image : NULL, RN_U16, RN_CPU, info->width, info->height, 4);
    input->pixels.channels = info->channels;
    return error;
}

static int take_visible(rn_input *input, rn_array stored) {
    const libraw_image_sizes_t *sizes = &((const libraw_data_t *)input->libraw)->sizes;
    if (!stored.data || stored.channels < input->info.channels) return LIBRAW_DATA_ERROR;
    stored.channels = input->info.channels;
    input->pixels =
        rn_array_region(&stored, sizes->left_margin, sizes->top_margin, sizes->width, sizes->height);
    return input->pixels.data ? 0 : LIBRAW_DATA_ERROR;
}

static int read_plain(rn_input *input, TIFF *tiff, const rn_tags *tags) {
    const libraw_data_t *data = input->libraw;
    rn_array codes = rn_array_wrap(NULL, RN_U16, RN_CPU, data->sizes.raw_width, data->sizes.raw_height,
                                   input->info.channels);
    const size_t count = (size_t)codes.row_stride / 2 * (size_t)codes.height;
    uint16_t *values = codes.data = input->memory = rn_allocate(count * sizeof *values);
    const bool has_table = rn_find_tag(tags, RN_MAIN, TIFFTAG_LINEARIZATIONTABLE),
               all = has_table || !input->bottom;
    const int top = data->sizes.top_margin;
    const rn_status status = values ? rn_read_plain_rows(tiff, all ? 0 : top + input->top,
                                                         all ? codes.height : top + input->bottom, &codes)
                                    : RN_ERROR_MEMORY;
    for (size_t i = 0; status == RN_OK && has_table && i < count; i++)
        values[i] = data->color.curve[values[i]];
    if (status == RN_OK) return take_visible(input, codes);
    free(input->memory);
    input->memory = NULL;
    return status == RN_ERROR_MEMORY  ? LIBRAW_UNSUFFICIENT_MEMORY
           : status == RN_ERROR_INPUT ? LIBRAW_DATA_ERROR
                                      : LEFT_TO_LIBRAW;
}

/* LibRaw takes a DNG whose lossy tiles are cut short for whole. Only it measures black in masked areas. */
static int read_dng(rn_input *input, FILE *file, const rn_tags *tags) {
    TIFF *tiff = rn_open_raw_image(file);
    if (!tiff) return LEFT_TO_LIBRAW;
    const int compression = rn_tiff_short(tiff, TIFFTAG_COMPRESSION);
    const bool misread = !LIBRAW_COMPILE_CHECK_VERSION_NOTLESS(0, 21) && TIFFIsTiled(tiff) &&
                         TIFFNumberOfTiles(tiff) > 1 && compression == COMPRESSION_NONE;
    const bool deflated = rn_is_deflated(tiff);
    const bool needs_libraw =
        input->developed || (rn_find_tag(tags, RN_MAIN, TIFFTAG_MASKEDAREAS) && !misread && !deflated);
    const int error = rn_is_cut_short(tiff) ? LIBRAW_DATA_ERROR
                      : needs_libraw        ? LEFT_TO_LIBRAW
                                            : read_plain(input, tiff, tags);
    TIFFCleanup(tiff);
    if (error != LEFT_TO_LIBRAW) return error;
    return misread ? NEEDS_NEWER_LIBRAW : deflated ? DEFLATED : error;
}

static int find_pixels(rn_input *input) {
    const libraw_data_t *data = input->libraw;
    const libraw_rawdata_t *raw = &data->rawdata;
    const int samples = raw->raw_image ? 1 : raw->color3_image ? 3 : 4;
    void *codes = samples == 1   ? (void *)raw->raw_image
                  : samples == 3 ? (void *)raw->color3_image
                                 : raw->color4_image;
    rn_array stored =
        rn_array_wrap(codes, RN_U16, RN_CPU, data->sizes.raw_width, data->sizes.raw_height, samples);
    if (data->sizes.raw_pitch >= stored.row_stride) stored.row_stride = data->sizes.raw_pitch;
    return take_visible(input, stored);
}

static bool read_thumbnail(rn_input *input) {
    libraw_data_t *data = input->libraw;
    if (libraw_unpack_thumb(data) != 0 || data->thumbnail.tformat != LIBRAW_THUMBNAIL_JPEG) return false;
    FILE *stream = fmemopen(data->thumbnail.thumb, data->thumbnail.tlength, "rb");
    rn_decoding picture = {.depth = RN_GLIMPSE};
    if (stream && rn_decode_jpeg(stream, &picture) == RN_OK) {
        input->pixels = picture.pixels;
        input->memory = picture.pixels.data, picture.pixels.data = NULL;
    }
    if (stream) fclose(stream);
    rn_decoding_destroy(&picture);
    return input->memory;
}

static int read_file(rn_input *input, const char *path, FILE *file, const rn_tags *tags, rn_depth depth) {
    libraw_data_t *data = input->libraw = libraw_init(0);
    if (!data) return LIBRAW_UNSUFFICIENT_MEMORY;
    libraw_set_dataerror_handler(data, note_damage, input);
    int error = libraw_open_file(data, path);
    if (error) return error;
    const size_t pixels = (size_t)data->sizes.raw_width * data->sizes.raw_height;
    if (pixels > RN_MAX_FRAME_PIXELS) return LIBRAW_TOO_BIG;
    input->developed = !rn_describe_raw(data, tags, &input->info);
    /* The decoder object is about twice its public part, and the rest is for buffers and margins. */
    input->overhead = 3 * sizeof *data + pixels * (input->developed ? 10 : input->info.channels == 3 ? 8 : 0);
    if (depth == RN_GLIMPSE && read_thumbnail(input)) return 0;
    if (depth == RN_HEADER_ONLY) return input->developed ? develop(input, false) : 0;
    if (data->idata.dng_version && (error = read_dng(input, file, tags)) != LEFT_TO_LIBRAW) return error;
    error = on_one_thread(libraw_unpack, data);
    if (error || input->damaged) return error;
    if (input->developed && depth == RN_REPAIRED && repair(input) == RN_ERROR_MEMORY)
        return LIBRAW_UNSUFFICIENT_MEMORY;
    if (input->developed) return develop(input, true);
    libraw_recycle_datastream(data);
    rn_describe_raw(data, tags, &input->info); /* decoding settles the levels */
    return find_pixels(input);
}

rn_status rn_open_raw(rn_input *input, const char *path, FILE *file, const rn_tags *tags, rn_depth depth,
                      char *message) {
    const int error = read_file(input, path, file, tags, depth);
    if (input->libraw) libraw_recycle_datastream(input->libraw);
    return error || input->damaged ? explain(error, path, message) : RN_OK;
}

void rn_close_raw(rn_input *input) {
    if (input->libraw) libraw_close(input->libraw);
    input->libraw = NULL;
}
