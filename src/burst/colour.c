/* "Mapping Camera Color Space to CIE XYZ Space", chapter 6 of the DNG specification. */
#include "burst/colour.h"

#include <math.h>

static const rn_matrix xyz_to_srgb = {
    {{3.2406, -1.5372, -0.4986}, {-0.9689, 1.8758, 0.0415}, {0.0557, -0.2040, 1.0570}}};
static const rn_matrix bradford = {
    {{0.8951, 0.2664, -0.1614}, {-0.7502, 1.7135, 0.0367}, {0.0389, -0.0685, 1.0296}}};
static const rn_vector d50 = {{0.9642, 1, 0.8249}}, ones = {{1, 1, 1}};

rn_colour_profile rn_colour_profile_srgb(const float neutral[3]) {
    rn_colour_profile profile = {.analog_balance = {1, 1, 1},
                                 .neutral = {neutral[0], neutral[1], neutral[2]}};
    const rn_matrix colour = rn_product(rn_diagonal(neutral[0], neutral[1], neutral[2]), xyz_to_srgb);
    profile.calibration[0].illuminant = RN_ILLUMINANT_D65;
    memcpy(profile.calibration[0].colour, colour.m, sizeof colour.m);
    return profile;
}

/* Of an EXIF LightSource; 0 if it has none. */
static double illuminant_kelvin(int code) {
    static const double kelvin[] = {
        [1] = 5500,  [2] = 4200,  [3] = 2856,  [4] = 5500,  [9] = 5500,  [10] = 6504, [11] = 7504,
        [12] = 6400, [13] = 5000, [14] = 4200, [15] = 3500, [16] = 2925, [17] = 2856, [18] = 4874,
        [19] = 6774, [20] = 5503, [21] = 6504, [22] = 7504, [23] = 5003, [24] = 3200};
    return code >= 0 && code < (int)(sizeof kelvin / sizeof *kelvin) ? kelvin[code] : 0;
}

/* McCamy's cubic, which is close between the usual calibration lights; outside them only the side matters. */
static double kelvin_of(rn_vector xyz) {
    const double sum = xyz.v[0] + xyz.v[1] + xyz.v[2];
    const double n = fmin(fmax((xyz.v[0] / sum - 0.3320) / fmax(xyz.v[1] / sum - 0.1858, 1e-3), -1), 1.2);
    return ((-449 * n + 3525) * n - 6823.3) * n + 5520.33;
}

/* The first calibration's part, by inverse temperature. */
static double first_share(const rn_colour_profile *profile, rn_vector white) {
    const double one = illuminant_kelvin(profile->calibration[0].illuminant);
    const double two = illuminant_kelvin(profile->calibration[1].illuminant);
    if (rn_matrix_is_zero(rn_matrix_from(profile->calibration[1].colour)) || one == 0 || two == 0 ||
        one == two)
        return 1;
    return fmin(fmax((1 / kelvin_of(white) - 1 / two) / (1 / one - 1 / two), 0), 1);
}

/* An absent matrix takes the other's place; with neither, `absent` stands. */
static rn_matrix blend(const void *first, const void *second, double share, rn_matrix absent) {
    rn_matrix a = rn_matrix_from(first);
    const rn_matrix b = rn_matrix_from(second);
    if (rn_matrix_is_zero(a)) return rn_matrix_is_zero(b) ? absent : b;
    for (int i = 0; i < 9 && !rn_matrix_is_zero(b); i++)
        a.m[i / 3][i % 3] += (1 - share) * (b.m[i / 3][i % 3] - a.m[i / 3][i % 3]);
    return a;
}

static rn_matrix scale_to(rn_vector to, rn_vector from) {
    return rn_diagonal(to.v[0] / from.v[0], to.v[1] / from.v[1], to.v[2] / from.v[2]);
}

static rn_matrix adapt(rn_vector from, rn_vector to) {
    return rn_product(rn_inverse(bradford),
                      rn_product(scale_to(rn_apply(bradford, to), rn_apply(bradford, from)), bradford));
}

rn_matrix rn_camera_to_srgb(const rn_colour_profile *profile) {
    const rn_calibration *one = &profile->calibration[0], *two = &profile->calibration[1];
    const rn_vector neutral = {{profile->neutral[0], profile->neutral[1], profile->neutral[2]}};
    const rn_matrix analog =
        rn_diagonal(profile->analog_balance[0], profile->analog_balance[1], profile->analog_balance[2]);
    const rn_matrix none = {0};

    /* The white depends on the blend, and the blend on the white. */
    rn_vector white = d50;
    rn_matrix to_reference, to_xyz;
    double share = 1;
    for (int round = 0; round < 12; round++) {
        share = first_share(profile, white);
        to_reference = rn_inverse(
            rn_product(analog, blend(one->individual, two->individual, share, rn_diagonal(1, 1, 1))));
        to_xyz = rn_product(rn_inverse(blend(one->colour, two->colour, share, none)), to_reference);
        white = rn_apply(to_xyz, neutral);
    }
    const rn_matrix forward = blend(one->forward, two->forward, share, none);
    const rn_matrix to_d50 =
        rn_matrix_is_zero(forward)
            ? rn_product(adapt(white, d50), to_xyz)
            : rn_product(forward, rn_product(scale_to(ones, rn_apply(to_reference, neutral)), to_reference));
    const rn_vector d65 = rn_apply(rn_inverse(xyz_to_srgb), ones);
    const rn_matrix to_srgb = rn_product(xyz_to_srgb, rn_product(adapt(d50, d65), to_d50));
    return rn_product(scale_to(ones, rn_apply(to_srgb, neutral)), to_srgb);
}
