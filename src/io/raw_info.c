#include "io/raw_info.h"

#include <math.h>
#include <string.h>
#include <time.h>

#include "core/matrix.h"

/* LibRaw knows only Bayer's pattern and X-Trans. It starts on an even pixel, and a DNG's pattern at the
 * corner of its active area. */
static bool read_dng_pattern(const libraw_data_t *data, const rn_tags *tags, rn_sensor *sensor) {
    double area[4] = {0};
    rn_get_numbers(tags, RN_MAIN, TIFFTAG_ACTIVEAREA, 4, area);
    return data->idata.dng_version && rn_get_number(tags, RN_MAIN, TIFFTAG_CFAREPEATPATTERNDIM, 0) > 2 &&
           rn_read_pattern(tags, (int)fmin(fabs(data->sizes.top_margin - area[0]), RN_MAX_FRAME_SIDE),
                           (int)fmin(fabs(data->sizes.left_margin - area[1]), RN_MAX_FRAME_SIDE), sensor);
}

static bool read_pattern(libraw_data_t *data, const rn_tags *tags, rn_raw_info *info) {
    const libraw_iparams_t *id = &data->idata;
    rn_sensor *sensor = &info->sensor;
    const char *decoder = libraw_unpack_function_name(data);
    /* Phase One's black levels and corrections are applied only in developing. */
    if (data->rawdata.ioparams.fuji_width || fabs(data->sizes.pixel_aspect - 1) > 0.02 ||
        (decoder && strstr(decoder, "phase_one")))
        return false;
    info->channels = id->filters || id->colors == 1 ? 1 : 3;
    if (read_dng_pattern(data, tags, sensor)) return info->channels = 1, true;
    if (id->colors == 1 || !id->filters) return id->colors == 1 || id->colors == 3;
    if (strncmp(id->cdesc, "RGB", 3) != 0 || (id->colors == 4 && id->cdesc[3] != 'G')) return false;
    const int n = sensor->period = id->filters == 9 ? 6 : 2;
    for (int y = 0; y < 48; y++) {
        for (int x = 0; x < 16; x++) {
            const int found = libraw_COLOR(data, y, x), colour = found == 3 ? 1 : found;
            if (y < n && x < n) sensor->colour[y][x] = (uint8_t)colour;
            if (sensor->colour[y % n][x % n] != colour) return false;
        }
    }
    return true;
}

/* The sum of LibRaw's three parts, with a pattern of another size averaged down to this site. */
static float black_level(libraw_data_t *data, int period, int c, int y, int x) {
    const libraw_colordata_t *colour = &data->color;
    const int rows = (int)colour->cblack[4], columns = (int)colour->cblack[5];
    double whole = colour->black + colour->cblack[c],
           exact = colour->dng_levels.dng_fblack + colour->dng_levels.dng_fcblack[c];
    for (int i = 0; i < rows * columns; i++) {
        const int at = 6 + (y + i / columns * period) % rows * columns + (x + i % columns * period) % columns;
        whole += (double)colour->cblack[at] / (rows * columns);
        exact += (double)colour->dng_levels.dng_fcblack[at] / (rows * columns);
    }
    return (float)(data->idata.dng_version && fabs(exact - whole) < 1
                       ? exact
                       : whole); /* a DNG's may be a fraction */
}

static void read_levels(libraw_data_t *data, rn_raw_info *info) {
    rn_sensor *sensor = &info->sensor;
    const int n = sensor->period;
    for (int i = 0; i < n * n && n > 1; i++)
        sensor->black[i / n][i % n] = black_level(
            data, n, n == 2 ? libraw_COLOR(data, i / n, i % n) : sensor->colour[i / n][i % n], i / n, i % n);
    for (int c = 0; c < info->channels && n == 1; c++) sensor->black[0][c] = black_level(data, 1, c, 0, 0);
    const float *shot = data->color.cam_mul,
                *gains = shot[0] > 0 && shot[1] > 0 && shot[2] > 0 ? shot : data->color.pre_mul;
    const bool has_colour = n > 1 || info->channels == 3;
    for (int c = 0; c < 3; c++)
        sensor->neutral[c] = has_colour && gains[c] > 0 && gains[1] > 0 ? gains[1] / gains[c] : 1;
}

/* LibRaw's matrix for a file that has none of its own: from its balanced camera to sRGB, under D65. */
static void borrow_matrix(const libraw_colordata_t *colour, rn_calibration *calibration) {
    const float ones[] = {1, 1, 1}, *gains = colour->pre_mul[0] > 0 ? colour->pre_mul : ones;
    rn_matrix to_srgb;
    for (int i = 0; i < 9; i++)
        to_srgb.m[i / 3][i % 3] = colour->rgb_cam[i / 3][i % 3] * gains[i % 3] / gains[1];
    const rn_matrix matrix =
        rn_product(rn_inverse(to_srgb), rn_matrix_from(rn_colour_profile_srgb(ones).calibration[0].colour));
    calibration->illuminant = RN_ILLUMINANT_D65;
    memcpy(calibration->colour, matrix.m, sizeof matrix.m);
}

static void read_camera(const libraw_data_t *data, rn_camera *camera) {
    static const int orientation_of_flip[] = {1, 2, 4, 3, 5, 8, 6, 7};
    snprintf(camera->make, sizeof camera->make, "%s", data->idata.make);
    snprintf(camera->model, sizeof camera->model, "%s", data->idata.model);
    snprintf(camera->unique_model, sizeof camera->unique_model, "%s %s", data->idata.make, data->idata.model);
    snprintf(camera->lens, sizeof camera->lens, "%s",
             *data->lens.Lens ? data->lens.Lens : data->lens.makernotes.Lens);
    camera->orientation = orientation_of_flip[data->sizes.flip & 7];
    camera->iso = data->other.iso_speed, camera->exposure_time = data->other.shutter;
    camera->aperture = data->other.aperture, camera->focal_length = data->other.focal_len;
    struct tm parts; /* LibRaw takes the camera's clock for local time */
    if (data->other.timestamp > 0 && localtime_r(&data->other.timestamp, &parts))
        camera->time = (double)timegm(&parts);
}

bool rn_describe_raw(libraw_data_t *data, const rn_tags *tags, rn_raw_info *info) {
    *info = (rn_raw_info){.width = data->sizes.width,
                          .height = data->sizes.height,
                          .crop = {0, 0, data->sizes.width, data->sizes.height},
                          .sensor = rn_sensor_mosaic("mono", 0, (float)data->color.maximum)};
    read_camera(data, &info->camera);
    rn_read_exif(tags, info);
    if (!read_pattern(data, tags, info)) return false;
    read_levels(data, info);
    rn_colour_profile *colour = &info->camera.colour;
    for (int c = 0; c < 3; c++) colour->neutral[c] = info->sensor.neutral[c], colour->analog_balance[c] = 1;
    rn_read_dng_tags(tags, info);
    if (info->sensor.period == 1 && info->channels == 1) {
        const double baseline = colour->baseline_exposure;
        *colour = rn_colour_profile_srgb(info->sensor.neutral);
        colour->baseline_exposure = baseline;
    }
    if (rn_matrix_is_zero(rn_matrix_from(colour->calibration[0].colour)))
        borrow_matrix(&data->color, &colour->calibration[0]);
    return true;
}
