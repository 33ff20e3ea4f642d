/* DNG 1.4 with one raw directory: a linear image of camera RGB, or a Bayer mosaic. */
#include <math.h>

#include "core/matrix.h"
#include "io/tags.h"
#include "io/tiff_file.h"

enum { PHOTOMETRIC_LINEAR_RAW = 34892 };

/* Only newer versions of libtiff know these, and it keeps a definition that it has. */
static bool register_tags(TIFF *tiff) {
    static const TIFFFieldInfo fields[] = {{RN_TAG_FORWARD_MATRIX_1, TIFF_VARIABLE, TIFF_VARIABLE,
                                            TIFF_SRATIONAL, FIELD_CUSTOM, 1, 1, "ForwardMatrix1"},
                                           {RN_TAG_FORWARD_MATRIX_1 + 1, TIFF_VARIABLE, TIFF_VARIABLE,
                                            TIFF_SRATIONAL, FIELD_CUSTOM, 1, 1, "ForwardMatrix2"},
                                           {RN_TAG_NOISE_PROFILE, TIFF_VARIABLE, TIFF_VARIABLE, TIFF_DOUBLE,
                                            FIELD_CUSTOM, 1, 1, "NoiseProfile"}};
    return TIFFMergeFieldInfo(tiff, fields, sizeof fields / sizeof *fields) == 0;
}

static bool set_rationals(TIFF *tiff, uint32_t tag, const void *doubles, int count) {
    float floats[9];
    for (int i = 0; i < count; i++) floats[i] = (float)((const double *)doubles)[i];
    return TIFFSetField(tiff, tag, count, floats);
}

static bool set_matrix(TIFF *tiff, uint32_t tag, const void *matrix) {
    return rn_matrix_is_zero(rn_matrix_from(matrix)) || set_rationals(tiff, tag, matrix, 9);
}

static bool set_colour(TIFF *tiff, const rn_colour_profile *colour) {
    bool ok = set_rationals(tiff, TIFFTAG_ASSHOTNEUTRAL, colour->neutral, 3) &&
              set_rationals(tiff, TIFFTAG_ANALOGBALANCE, colour->analog_balance, 3) &&
              TIFFSetField(tiff, TIFFTAG_BASELINEEXPOSURE, colour->baseline_exposure);
    for (uint32_t i = 0; i < 2; i++) {
        const rn_calibration *calibration = &colour->calibration[i];
        if (rn_matrix_is_zero(rn_matrix_from(calibration->colour))) continue;
        ok = ok && TIFFSetField(tiff, TIFFTAG_CALIBRATIONILLUMINANT1 + i, calibration->illuminant) &&
             set_matrix(tiff, TIFFTAG_COLORMATRIX1 + i, calibration->colour) &&
             set_matrix(tiff, TIFFTAG_CAMERACALIBRATION1 + i, calibration->individual) &&
             set_matrix(tiff, RN_TAG_FORWARD_MATRIX_1 + i, calibration->forward);
    }
    return ok;
}

static bool set_mosaic(TIFF *tiff, const rn_sensor *sensor, bool noise_profile) {
    const uint16_t period[] = {2, 2};
    const uint8_t pattern[] = {sensor->colour[0][0], sensor->colour[0][1], sensor->colour[1][0],
                               sensor->colour[1][1]};
    const double black[] = {sensor->black[0][0], sensor->black[0][1], sensor->black[1][0],
                            sensor->black[1][1]};
    const uint32_t white = (uint32_t)sensor->white;
    double noise[3][2];
    for (int c = 0; c < 3; c++) /* the tag may not hold a slope of zero */
        noise[c][0] = fmax(sensor->noise.a[c], 1e-9), noise[c][1] = sensor->noise.b[c];
    return TIFFSetField(tiff, TIFFTAG_CFAREPEATPATTERNDIM, period) &&
           TIFFSetField(tiff, TIFFTAG_CFAPATTERN, 4, pattern) &&
           TIFFSetField(tiff, TIFFTAG_BLACKLEVELREPEATDIM, period) &&
           set_rationals(tiff, TIFFTAG_BLACKLEVEL, black, 4) &&
           TIFFSetField(tiff, TIFFTAG_WHITELEVEL, 1, &white) &&
           (!noise_profile || TIFFSetField(tiff, RN_TAG_NOISE_PROFILE, 6, noise));
}

static bool begin(void **state, FILE *file, const rn_header *header) {
    const uint8_t version[] = {1, 4, 0, 0}, oldest_reader[] = {1, 1, 0, 0};
    const uint32_t white[] = {65535, 65535,
                              65535}; /* with black at 0: some readers ignore it in a linear DNG */
    const rn_camera *camera = header->camera;
    TIFF *tiff = *state =
        rn_tiff_begin(file, header, header->sensor ? PHOTOMETRIC_CFA : PHOTOMETRIC_LINEAR_RAW);
    return tiff && register_tags(tiff) && TIFFSetField(tiff, TIFFTAG_DNGVERSION, version) &&
           TIFFSetField(tiff, TIFFTAG_DNGBACKWARDVERSION, oldest_reader) &&
           TIFFSetField(tiff, TIFFTAG_UNIQUECAMERAMODEL,
                        *camera->unique_model ? camera->unique_model : "Unknown") &&
           TIFFSetField(tiff, TIFFTAG_ORIENTATION, camera->orientation) &&
           set_colour(tiff, &camera->colour) &&
           (header->sensor ? set_mosaic(tiff, header->sensor, header->noise_profile)
                           : TIFFSetField(tiff, TIFFTAG_WHITELEVEL, 3, white));
}

const rn_encoder rn_dng_encoder = {
    RN_U16, false, RN_MAX_SIDE, RN_TIFF_MAX_PIXELS, begin, rn_tiff_write_row, rn_tiff_end};
