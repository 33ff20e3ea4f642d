/* Between tags and rn_camera. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "core/matrix.h"
#include "io/metadata.h"

#define TIME_FORMAT "%Y:%m:%d %H:%M:%S"

static void read_text(const rn_tags *tags, rn_directory directory, int id, char *text, size_t size) {
    const char *found = rn_get_text(tags, directory, id);
    if (*found) snprintf(text, size, "%s", found);
}

static void read_amount(const rn_tags *tags, int id, float *amount) {
    const double found = rn_get_number(tags, RN_EXIF, id, 0);
    if (!(*amount > 0 && *amount < 1e9)) *amount = found > 0 && found < 1e9 ? (float)found : 0;
}

static void read_time(const rn_tags *tags, double *time) {
    struct tm parts = {0};
    if (strptime(rn_get_text(tags, RN_EXIF, EXIFTAG_DATETIMEORIGINAL), TIME_FORMAT, &parts))
        *time = (double)timegm(&parts);
    const char *digit = rn_get_text(tags, RN_EXIF, EXIFTAG_SUBSECTIMEORIGINAL);
    for (int place = 1; *time && *digit >= '0' && *digit <= '9'; place++)
        *time += (*digit++ - '0') * pow(10, -place);
}

void rn_read_exif(const rn_tags *tags, rn_raw_info *info) {
    rn_camera *camera = &info->camera;
    read_text(tags, RN_MAIN, TIFFTAG_MAKE, camera->make, sizeof camera->make);
    read_text(tags, RN_MAIN, TIFFTAG_MODEL, camera->model, sizeof camera->model);
    read_text(tags, RN_EXIF, EXIFTAG_LENSMODEL, camera->lens, sizeof camera->lens);
    read_amount(tags, EXIFTAG_EXPOSURETIME, &camera->exposure_time);
    read_amount(tags, EXIFTAG_FNUMBER, &camera->aperture);
    read_amount(tags, EXIFTAG_ISOSPEEDRATINGS, &camera->iso);
    read_amount(tags, EXIFTAG_FOCALLENGTH, &camera->focal_length);
    read_time(tags, &camera->time);
    info->is_result = strncmp(rn_get_text(tags, RN_MAIN, TIFFTAG_SOFTWARE), "Rensha ", 7) == 0;
    info->sensor.iso = camera->iso;
    info->sensor.exposure = camera->exposure_time * (camera->iso ? camera->iso : 1) /
                            (camera->aperture ? camera->aperture * camera->aperture : 1);
}

int rn_read_orientation(const rn_tags *tags, int absent) {
    const double stated = rn_get_number(tags, RN_MAIN, TIFFTAG_ORIENTATION, absent);
    return stated >= 1 && stated <= 8 ? (int)stated : 1;
}

bool rn_read_pattern(const rn_tags *tags, int top, int left, rn_sensor *sensor) {
    double side[2], colours[RN_MAX_PERIOD * RN_MAX_PERIOD];
    if (!rn_get_numbers(tags, RN_MAIN, TIFFTAG_CFAREPEATPATTERNDIM, 2, side) || side[0] != side[1] ||
        side[0] < 2 || side[0] > RN_MAX_PERIOD)
        return false;
    const int n = (int)side[0];
    if (!rn_get_numbers(tags, RN_MAIN, TIFFTAG_CFAPATTERN, (uint32_t)(n * n), colours)) return false;
    for (int i = 0; i < n * n; i++) {
        const double colour = colours[(i / n + top) % n * n + (i % n + left) % n];
        if (!(colour >= 0 && colour <= 2)) return false;
        sensor->colour[i / n][i % n] = (uint8_t)colour;
    }
    sensor->period = n;
    return true;
}

/* One pair of numbers for all colours, or a pair each. */
static void read_noise(const rn_tags *tags, rn_noise *noise) {
    double pairs[3][2];
    const bool each = rn_get_numbers(tags, RN_MAIN, RN_TAG_NOISE_PROFILE, 6, pairs);
    if (!each && !rn_get_numbers(tags, RN_MAIN, RN_TAG_NOISE_PROFILE, 2, pairs)) return;
    for (int c = 0; c < 3; c++)
        noise->a[c] = (float)pairs[each ? c : 0][0], noise->b[c] = (float)pairs[each ? c : 0][1];
}

static void read_crop(const rn_tags *tags, rn_raw_info *info) {
    double origin[2] = {0}, size[2];
    rn_get_numbers(tags, RN_MAIN, TIFFTAG_DEFAULTCROPORIGIN, 2, origin);
    if (!rn_get_numbers(tags, RN_MAIN, TIFFTAG_DEFAULTCROPSIZE, 2, size)) return;
    const double right = fmin(origin[0] + size[0], info->width),
                 bottom = fmin(origin[1] + size[1], info->height);
    if (origin[0] >= 0 && origin[1] >= 0 && right >= origin[0] + 2 && bottom >= origin[1] + 2)
        info->crop =
            (rn_box){(int)lround(origin[0]), (int)lround(origin[1]), (int)lround(right), (int)lround(bottom)};
}

void rn_read_dng_tags(const rn_tags *tags, rn_raw_info *info) {
    rn_colour_profile *colour = &info->camera.colour;
    read_text(tags, RN_MAIN, TIFFTAG_UNIQUECAMERAMODEL, info->camera.unique_model,
              sizeof info->camera.unique_model);
    read_noise(tags, &info->sensor.noise);
    read_crop(tags, info);
    rn_get_numbers(tags, RN_MAIN, TIFFTAG_ANALOGBALANCE, 3, colour->analog_balance);
    const double baseline = rn_get_number(tags, RN_MAIN, TIFFTAG_BASELINEEXPOSURE, 0);
    colour->baseline_exposure = fabs(baseline) <= 32 ? baseline : 0;
    colour->finished = rn_get_number(tags, RN_MAIN, RN_TAG_COLORIMETRIC_REFERENCE, 0) == 1;
    for (int i = 0; i < 2; i++) {
        rn_calibration *calibration = &colour->calibration[i];
        const double illuminant =
            rn_get_number(tags, RN_MAIN, TIFFTAG_CALIBRATIONILLUMINANT1 + i, calibration->illuminant);
        calibration->illuminant = illuminant >= 0 && illuminant <= UINT16_MAX ? (int)illuminant : 0;
        rn_get_numbers(tags, RN_MAIN, TIFFTAG_COLORMATRIX1 + i, 9, calibration->colour);
        rn_get_numbers(tags, RN_MAIN, TIFFTAG_CAMERACALIBRATION1 + i, 9, calibration->individual);
        rn_get_numbers(tags, RN_MAIN, RN_TAG_FORWARD_MATRIX_1 + i, 9, calibration->forward);
    }
}

static void offer_text(rn_tags *tags, rn_directory directory, int id, const char *text) {
    if (!*rn_get_text(tags, directory, id)) rn_put_text(tags, directory, id, text);
}

static void offer_amount(rn_tags *tags, int id, int type, double amount) {
    if (amount > 0 && !rn_find_tag(tags, RN_EXIF, id)) RN_PUT(tags, RN_EXIF, id, type, amount);
}

void rn_put_exif(const rn_camera *camera, rn_tags *tags) {
    offer_text(tags, RN_MAIN, TIFFTAG_MAKE, camera->make);
    offer_text(tags, RN_MAIN, TIFFTAG_MODEL, camera->model);
    offer_text(tags, RN_EXIF, EXIFTAG_LENSMODEL, camera->lens);
    offer_amount(tags, EXIFTAG_EXPOSURETIME, TIFF_RATIONAL, camera->exposure_time);
    offer_amount(tags, EXIFTAG_FNUMBER, TIFF_RATIONAL, camera->aperture);
    offer_amount(tags, EXIFTAG_ISOSPEEDRATINGS, TIFF_SHORT, camera->iso);
    offer_amount(tags, EXIFTAG_FOCALLENGTH, TIFF_RATIONAL, camera->focal_length);
    if (!rn_find_tag(tags, RN_EXIF, EXIFTAG_EXIFVERSION))
        rn_put_tag(tags, RN_EXIF, EXIFTAG_EXIFVERSION, TIFF_UNDEFINED, 4, "0232");
    struct tm parts;
    char text[32];
    if (!(camera->time > 0 && camera->time < 1e11) || rn_find_tag(tags, RN_EXIF, EXIFTAG_DATETIMEORIGINAL))
        return;
    const long long hundredths = llround(camera->time * 100);
    strftime(text, sizeof text, TIME_FORMAT, gmtime_r(&(time_t){hundredths / 100}, &parts));
    rn_put_text(tags, RN_EXIF, EXIFTAG_DATETIMEORIGINAL, text);
    snprintf(text, sizeof text, "%02d", (int)(hundredths % 100));
    if (hundredths % 100) rn_put_text(tags, RN_EXIF, EXIFTAG_SUBSECTIMEORIGINAL, text);
}

static void put_matrix(rn_tags *tags, int id, const void *matrix) {
    if (!rn_matrix_is_zero(rn_matrix_from(matrix)))
        rn_put_numbers(tags, RN_MAIN, id, TIFF_SRATIONAL, 9, matrix);
}

void rn_put_colour(const rn_colour_profile *colour, rn_tags *tags) {
    rn_put_numbers(tags, RN_MAIN, TIFFTAG_ASSHOTNEUTRAL, TIFF_RATIONAL, 3, colour->neutral);
    rn_put_numbers(tags, RN_MAIN, TIFFTAG_ANALOGBALANCE, TIFF_RATIONAL, 3, colour->analog_balance);
    RN_PUT(tags, RN_MAIN, TIFFTAG_BASELINEEXPOSURE, TIFF_SRATIONAL, colour->baseline_exposure);
    if (colour->finished) RN_PUT(tags, RN_MAIN, RN_TAG_COLORIMETRIC_REFERENCE, TIFF_SHORT, 1);
    for (int i = 0; i < 2; i++) {
        const rn_calibration *calibration = &colour->calibration[i];
        if (rn_matrix_is_zero(rn_matrix_from(calibration->colour))) continue;
        RN_PUT(tags, RN_MAIN, TIFFTAG_CALIBRATIONILLUMINANT1 + i, TIFF_SHORT, calibration->illuminant);
        put_matrix(tags, TIFFTAG_COLORMATRIX1 + i, calibration->colour);
        put_matrix(tags, TIFFTAG_CAMERACALIBRATION1 + i, calibration->individual);
        put_matrix(tags, RN_TAG_FORWARD_MATRIX_1 + i, calibration->forward);
    }
}
