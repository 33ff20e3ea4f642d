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
    static const double kelvin[] = {[1] = 5500,  [2] = 4200,  [3] = 2856,  [4] = 5500,  [9] = 5500,
                                    [10] = 6504, [11] = 7504, [12] = 6400, [13] = 5000, [14] = 4200,
                                    [15] = 3500, [16] = 2925, [17] = 2856, [18] = 4874, [19] = 6774,
                                    [20] = 5503, [21] = 6504, [22] = 7504, [23] = 5003, [24] = 3200};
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

static rn_matrix to_own_camera(const rn_colour_profile *profile, double share) {
    const double *analog = profile->analog_balance;
    return rn_product(rn_diagonal(analog[0], analog[1], analog[2]),
                      blend(profile->calibration[0].individual, profile->calibration[1].individual, share,
                            rn_diagonal(1, 1, 1)));
}

/* Krystek's rational fit of the Planckian locus, in CIE 1960 uv. */
static rn_vector planckian(double t) {
    return (rn_vector){{(0.860117757 + 1.54118254e-4 * t + 1.28641212e-7 * t * t) /
                            (1 + 8.42420235e-4 * t + 7.08145163e-7 * t * t),
                        (0.317398726 + 4.22806245e-5 * t + 4.20481691e-8 * t * t) /
                            (1 - 2.89741816e-5 * t + 1.61456053e-7 * t * t)}};
}

rn_vector rn_camera_neutral(const rn_colour_profile *profile, double kelvin, double tint) {
    const rn_vector on = planckian(kelvin), next = planckian(kelvin * 1.001);
    const double du = next.v[0] - on.v[0], dv = next.v[1] - on.v[1], away = tint / 3000 / hypot(du, dv);
    const double u = on.v[0] + dv * away, v = on.v[1] - du * away;
    const rn_vector white = {{1.5 * u / v, 1, (4 - u - 10 * v) / (2 * v)}};
    const double share = first_share(profile, white);
    const rn_matrix colour =
        blend(profile->calibration[0].colour, profile->calibration[1].colour, share, (rn_matrix){0});
    return rn_apply(rn_product(to_own_camera(profile, share), colour), white);
}

rn_space_info rn_describe_space(rn_colour_space space) {
    static const rn_space_info spaces[] = {
        {"sRGB", {{0.64, 0.33}, {0.30, 0.60}, {0.15, 0.06}}, {0.3127, 0.3290}, 0},
        {"Display P3", {{0.68, 0.32}, {0.265, 0.69}, {0.15, 0.06}}, {0.3127, 0.3290}, 0},
        {"Compatible with Adobe RGB (1998)",
         {{0.64, 0.33}, {0.21, 0.71}, {0.15, 0.06}},
         {0.3127, 0.3290},
         563.0 / 256},
        {"ProPhoto RGB", {{0.7347, 0.2653}, {0.1596, 0.8404}, {0.0366, 0.0001}}, {0.3457, 0.3585}, 1.8},
        {"Linear sRGB", {{0.64, 0.33}, {0.30, 0.60}, {0.15, 0.06}}, {0.3127, 0.3290}, 1},
        {"Linear Rec. 2020", {{0.708, 0.292}, {0.170, 0.797}, {0.131, 0.046}}, {0.3127, 0.3290}, 1}};
    return (unsigned)space < sizeof spaces / sizeof *spaces ? spaces[space] : (rn_space_info){0};
}

static rn_matrix space_to_d50(rn_colour_space space) {
    const rn_space_info info = rn_describe_space(space);
    const rn_vector white = {
        {info.white[0] / info.white[1], 1, (1 - info.white[0] - info.white[1]) / info.white[1]}};
    rn_matrix primaries;
    for (int c = 0; c < 3; c++) {
        const double *xy = info.primaries[c];
        primaries.m[0][c] = xy[0], primaries.m[1][c] = xy[1], primaries.m[2][c] = 1 - xy[0] - xy[1];
    }
    return rn_product(adapt(white, d50),
                      rn_product(primaries, scale_to(rn_apply(rn_inverse(primaries), white), ones)));
}

rn_matrix rn_srgb_to_space(rn_colour_space space) {
    return rn_product(rn_inverse(space_to_d50(space)), space_to_d50(RN_SPACE_SRGB));
}

rn_matrix rn_camera_to_srgb(const rn_colour_profile *profile) {
    const rn_calibration *one = &profile->calibration[0], *two = &profile->calibration[1];
    const rn_vector neutral = {{profile->neutral[0], profile->neutral[1], profile->neutral[2]}};
    const rn_matrix none = {0};

    /* The white depends on the blend, and the blend on the white. */
    rn_vector white = d50;
    rn_matrix to_reference, to_xyz;
    double share = 1;
    for (int round = 0; round < 12; round++) {
        share = first_share(profile, white);
        to_reference = rn_inverse(to_own_camera(profile, share));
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
