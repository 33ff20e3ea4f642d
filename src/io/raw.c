#include "io/raw.h"

#include <libraw.h>
#include <math.h>
#include <string.h>

#include "core/matrix.h"
#include "core/try.h"
#include "io/files.h"
#include "io/tags.h"

#if LIBRAW_COMPILE_CHECK_VERSION_NOTLESS(0, 22)
typedef INT64 damage_offset;
#else
typedef int damage_offset;
#endif

/* LibRaw's OpenMP runtime, if it has one. */
extern int omp_get_max_threads(void) __attribute__((weak));
extern void omp_set_num_threads(int) __attribute__((weak));

static void note_damage(void *user, const char *file, const damage_offset offset) {
    (void)file, (void)offset;
    ((rn_raw *)user)->damaged = true;
}

/* OpenMP's threads hang after a fork, and frames are decoded side by side already. */
static int unpack_on_one_thread(libraw_data_t *data) {
    const int threads = omp_get_max_threads ? omp_get_max_threads() : 0;
    if (threads) omp_set_num_threads(1);
    const int error = libraw_unpack(data);
    if (threads) omp_set_num_threads(threads);
    return error;
}

static const char *other_layout(libraw_data_t *data) {
    if (data->idata.filters == 9) return "X-Trans";
    if (data->idata.colors == 1) return "monochrome";
    if (data->idata.filters == 0) return "full colour";
    if (strcmp(data->idata.cdesc, "RGBG") != 0) return "four colours";
    if (data->idata.filters < 1000 || data->rawdata.ioparams.fuji_width) return "an unusual mosaic";
    for (int y = 2; y < 8; y++)
        for (int x = 0; x < 2; x++)
            if (libraw_COLOR(data, y, x) != libraw_COLOR(data, y % 2, x)) return "an unusual mosaic";
    return NULL;
}

/* The sum of LibRaw's three parts, with a larger pattern averaged down to this site. */
static float black_level(libraw_data_t *data, int y, int x) {
    const libraw_colordata_t *colour = &data->color;
    const int c = libraw_COLOR(data, y, x), rows = (int)colour->cblack[4], columns = (int)colour->cblack[5];
    double whole = colour->black + colour->cblack[c],
           exact = colour->dng_levels.dng_fblack + colour->dng_levels.dng_fcblack[c];
    for (int i = 0; i < rows * columns; i++) {
        const int at = 6 + (y + i / columns * 2) % rows * columns + (x + i % columns * 2) % columns;
        whole += (double)colour->cblack[at] / (rows * columns);
        exact += (double)colour->dng_levels.dng_fcblack[at] / (rows * columns);
    }
    return (float)(data->idata.dng_version && fabs(exact - whole) < 1
                       ? exact
                       : whole); /* a DNG's may be a fraction */
}

static void describe_sensor(libraw_data_t *data, rn_raw_info *info) {
    const char *other = other_layout(data);
    snprintf(info->layout, sizeof info->layout, "%s", other ? other : "");
    for (int i = 0; i < 4 && !other; i++)
        info->layout[i] = data->idata.cdesc[libraw_COLOR(data, i / 2, i % 2)];
    rn_sensor *sensor = &info->sensor;
    *sensor = rn_sensor_bayer(info->layout, 0, (float)data->color.maximum);
    for (int i = 0; i < 4 && !other; i++) sensor->black[i / 2][i % 2] = black_level(data, i / 2, i % 2);
    const float *shot = data->color.cam_mul,
                *gains = shot[0] > 0 && shot[1] > 0 && shot[2] > 0 ? shot : data->color.pre_mul;
    for (int c = 0; c < 3; c++) sensor->neutral[c] = gains[c] > 0 && gains[1] > 0 ? gains[1] / gains[c] : 1;
}

/* LibRaw's matrix for a file that has none of its own: from its balanced camera to sRGB, under D65. */
static void borrow_matrix(const libraw_colordata_t *colour, rn_calibration *calibration) {
    const float ones[] = {1, 1, 1}, *daylight = colour->pre_mul[0] > 0 ? colour->pre_mul : ones;
    rn_matrix to_srgb;
    for (int i = 0; i < 9; i++)
        to_srgb.m[i / 3][i % 3] = colour->rgb_cam[i / 3][i % 3] * daylight[i % 3] / daylight[1];
    const rn_matrix matrix =
        rn_product(rn_inverse(to_srgb), rn_matrix_from(rn_colour_profile_srgb(ones).calibration[0].colour));
    calibration->illuminant = RN_ILLUMINANT_D65;
    memcpy(calibration->colour, matrix.m, sizeof matrix.m);
}

static void describe(libraw_data_t *data, FILE *file, rn_raw_info *info) {
    static const int orientation_of_flip[] = {1, 2, 4, 3, 5, 8, 6, 7};
    *info = (rn_raw_info){.width = data->sizes.width, .height = data->sizes.height};
    describe_sensor(data, info);
    rn_camera *camera = &info->camera;
    snprintf(camera->make, sizeof camera->make, "%s", data->idata.make);
    snprintf(camera->model, sizeof camera->model, "%s", data->idata.model);
    snprintf(camera->unique_model, sizeof camera->unique_model, "%s %s", data->idata.make, data->idata.model);
    camera->orientation = orientation_of_flip[data->sizes.flip & 7];
    camera->iso = data->other.iso_speed, camera->exposure_time = data->other.shutter;
    camera->aperture = data->other.aperture, camera->focal_length = data->other.focal_len;
    for (int c = 0; c < 3; c++)
        camera->colour.neutral[c] = info->sensor.neutral[c], camera->colour.analog_balance[c] = 1;
    rn_read_tags(file, info);
    if (rn_matrix_is_zero(rn_matrix_from(camera->colour.calibration[0].colour)))
        borrow_matrix(&data->color, &camera->colour.calibration[0]);
}

static rn_status explain(int error, const char *path, char *message) {
    switch (error) {
    case LIBRAW_FILE_UNSUPPORTED:
        return rn_describe(message, RN_ERROR_INPUT, path, "not a RAW file that LibRaw knows, or cut short");
    case LIBRAW_UNSUFFICIENT_MEMORY: return rn_describe(message, RN_ERROR_MEMORY, path, "out of memory");
    case LIBRAW_TOO_BIG: return rn_describe(message, RN_ERROR_UNSUPPORTED, path, "too large to decode");
    default: return rn_describe(message, RN_ERROR_INPUT, path, "truncated or damaged");
    }
}

static rn_status read_file(rn_raw *raw, const char *path, FILE *file, bool decode, char *message) {
    libraw_data_t *data = raw->handle = libraw_init(0);
    if (!data) return explain(LIBRAW_UNSUFFICIENT_MEMORY, path, message);
    libraw_set_dataerror_handler(data, note_damage, raw);
    int error = libraw_open_file(data, path);
    if (!error && (int64_t)data->sizes.raw_width * data->sizes.raw_height > RN_MAX_FRAME_PIXELS)
        error = LIBRAW_TOO_BIG;
    if (!error && decode) error = unpack_on_one_thread(data);
    libraw_recycle_datastream(data);
    if (error || raw->damaged) return explain(error, path, message);
    describe(data, file, &raw->info);

    const libraw_image_sizes_t *sizes = &data->sizes;
    if (!decode || !raw->info.sensor.period) return RN_OK;
    rn_array stored =
        rn_array_wrap(data->rawdata.raw_image, RN_U16, RN_CPU, sizes->raw_width, sizes->raw_height, 1);
    stored.row_stride = sizes->raw_pitch;
    raw->pixels =
        rn_array_region(&stored, sizes->left_margin, sizes->top_margin, sizes->width, sizes->height);
    return raw->pixels.data ? RN_OK : explain(LIBRAW_DATA_ERROR, path, message);
}

rn_status rn_raw_open(rn_raw *raw, const char *path, bool decode, char *message) {
    *raw = (rn_raw){0};
    FILE *file;
    RN_TRY(rn_open_input(path, &file, message));
    const rn_status status = read_file(raw, path, file, decode, message);
    fclose(file);
    return status;
}

void rn_raw_close(rn_raw *raw) {
    if (raw->handle) libraw_close(raw->handle);
    raw->handle = NULL;
}

/* The decoder object is about twice its public part, and the rest is for buffers and margins. */
size_t rn_raw_overhead(void) { return 3 * sizeof(libraw_data_t); }

rn_status rn_raw_require_bayer(const rn_raw_info *info, const char *path, char *message) {
    if (info->sensor.period) return RN_OK;
    return rn_describe(message, RN_ERROR_UNSUPPORTED, path, "only Bayer mosaics can be used, and this is %s",
                       info->layout);
}

static rn_status read_raw(rn_context *context, const char *path, bool decode, rn_raw_info *info,
                          rn_array *pixels) {
    char message[RN_MESSAGE_SIZE];
    rn_raw raw;
    rn_status status = rn_raw_open(&raw, path, decode, message);
    if (status == RN_OK && pixels) status = rn_raw_require_bayer(&raw.info, path, message);
    if (status != RN_OK) rn_fail(context, status, "%s", message);
    if (status == RN_OK && pixels)
        status = rn_array_create(context, RN_U16, RN_CPU, raw.info.width, raw.info.height, 1, pixels);
    if (status == RN_OK && pixels) status = rn_copy(context, &raw.pixels, pixels);
    if (info) *info = raw.info;
    rn_raw_close(&raw);
    return status;
}

rn_status rn_probe_raw(rn_context *context, const char *path, rn_raw_info *info) {
    return read_raw(context, path, false, info, NULL);
}

rn_status rn_read_raw(rn_context *context, const char *path, rn_raw_info *info, rn_array *pixels) {
    return read_raw(context, path, true, info, pixels);
}
