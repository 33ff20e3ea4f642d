#include "core/matrix.h"
#include "harness.h"

static const float neutral[] = {0.5f, 1, 0.625f};
static const rn_render_options plain = {.curve = RN_CURVE_NONE};

static double encode(double light) {
    return light <= 0.0031308 ? 12.92 * light : 1.055 * pow(light, 1 / 2.4) - 0.055;
}

static rn_vector render_one(rn_context *context, rn_vector camera, const rn_colour_profile *profile,
                            const rn_render_options *options) {
    const rn_array from = host_array(RN_F32, 1, 1, 3), to = host_array(RN_U16, 1, 1, 3);
    for (int c = 0; c < 3; c++) set(&from, 0, 0, c, camera.v[c]);
    OK(rn_render(context, &from, profile, options, &to));
    return (rn_vector){{get(&to, 0, 0, 0) / 65535, get(&to, 0, 0, 1) / 65535, get(&to, 0, 0, 2) / 65535}};
}

TEST(rendering_balances_exposes_and_encodes) {
    const rn_colour_profile profile = rn_colour_profile_srgb(neutral);
    for (int i = 0; i < 12; i++) {
        const rn_array camera = host_array(i % 2 ? RN_U16 : RN_F32, random_int(1, 300), random_int(1, 12), 3);
        const double full = i % 2 ? 65535 : 1, top = i % 3 ? 65535 : 255;
        fill_randomly(&camera, 0, full * (i % 4 < 2 ? 0.5 : 0.005));
        const rn_render_options options = {.exposure = random_real(-1, 1), .curve = RN_CURVE_NONE};
        const rn_array from = to_awkward(&camera),
                       to = awkward_array(i % 3 ? RN_U16 : RN_U8, camera.width, camera.height, 3);
        OK(rn_render(context, &from, &profile, &options, &to));
        const rn_array result = to_host(&to);
        EACH_ELEMENT(x, y, c, &result)
            NEAR(get(&result, x, y, c),
                 top *
                     encode(fmin(get(&camera, x, y, c) / full / neutral[c % 3] * exp2(options.exposure), 1)),
                 0.6);
    }
}

TEST(clipped_highlights_stay_neutral) {
    const rn_colour_profile profile = rn_colour_profile_srgb(neutral);
    for (int stops = -2; stops <= 2; stops++) {
        const rn_render_options options = {.exposure = stops, .curve = RN_CURVE_CAMERA};
        const rn_vector all = render_one(context, (rn_vector){{1, 1, 1}}, &profile, &options);
        const rn_vector green = render_one(context, (rn_vector){{0.7, 1, 0.9}}, &profile, &options);
        for (int c = 0; c < 3; c++) NEAR(all.v[c], green.v[1], 1e-4), NEAR(green.v[c], all.v[1], 1e-4);
        if (stops >= 0) NEAR(all.v[1], 1, 1e-4);
    }
}

TEST(the_camera_curve_rises_from_black_and_lifts_grey) {
    const rn_colour_profile profile = rn_colour_profile_srgb((const float[]){1, 1, 1});
    double last = -1;
    for (int i = 0; i <= 50; i++) {
        const double now =
            render_one(context, (rn_vector){{i / 50.0, i / 50.0, i / 50.0}}, &profile, NULL).v[1];
        assert_true(now > last);
        if (i == 0) NEAR(now, 0, 0);
        if (i == 9) BETWEEN(now, encode(0.2), encode(0.36));
        last = now;
    }
}

/* One camera has a true matrix under tungsten and a wrong one under daylight, and another the reverse. Under
 * each light, the one that is true there must agree with a profile that has only the true matrix. */
TEST_ONCE(two_illuminants_are_blended_by_the_white) {
    const rn_matrix right = {{{0.9, -0.3, -0.1}, {-0.4, 1.2, 0.2}, {-0.1, 0.2, 0.6}}};
    const rn_matrix wrong = {{{1.0, -0.45, -0.05}, {-0.3, 1.1, 0.2}, {-0.02, 0.12, 0.62}}};
    const rn_vector whites[] = {{{1.0985, 1, 0.3558}}, {{0.9505, 1, 1.0891}}, {{1.0, 1, 0.66}}};
    const int illuminants[] = {17, RN_ILLUMINANT_D65};
    for (int light = 0; light < 3; light++) {
        rn_colour_profile single = {.analog_balance = {1, 1, 1}};
        const rn_vector response = rn_apply(right, whites[light]);
        memcpy(single.neutral, response.v, sizeof response.v);
        rn_colour_profile dual = single;
        memcpy(single.calibration[0].colour, right.m, sizeof right.m);
        for (int i = 0; i < 2; i++) {
            dual.calibration[i].illuminant = illuminants[i];
            memcpy(dual.calibration[i].colour, i == light % 2 ? right.m : wrong.m, sizeof right.m);
        }
        const rn_vector orange = {{0.4 * response.v[0], 0.25 * response.v[1], 0.15 * response.v[2]}};
        const rn_vector one = render_one(context, orange, &single, &plain),
                        two = render_one(context, orange, &dual, &plain);
        const double apart =
            fabs(one.v[0] - two.v[0]) + fabs(one.v[1] - two.v[1]) + fabs(one.v[2] - two.v[2]);
        if (light < 2)
            NEAR(apart, 0, 0.002);
        else
            AT_LEAST(apart, 0.01);
    }
}

TEST_ONCE(a_forward_matrix_is_preferred) {
    const rn_matrix srgb_to_d50 = {
        {{0.4361, 0.3851, 0.1431}, {0.2225, 0.7169, 0.0606}, {0.0139, 0.0971, 0.7141}}};
    const rn_matrix swap_red_and_blue = {{{0, 0, 1}, {0, 1, 0}, {1, 0, 0}}};
    rn_colour_profile profile = rn_colour_profile_srgb(neutral);
    memcpy(profile.calibration[0].forward, rn_product(srgb_to_d50, swap_red_and_blue).m,
           sizeof srgb_to_d50.m);
    const rn_vector result =
        render_one(context, (rn_vector){{0.6 * 0.5, 0.3, 0.1 * 0.625}}, &profile, &plain);
    NEAR(result.v[0], encode(0.1), 0.002);
    NEAR(result.v[1], encode(0.3), 0.002);
    NEAR(result.v[2], encode(0.6), 0.002);
}

TEST_ONCE(rendering_refuses_a_useless_profile) {
    const rn_array from = host_array(RN_U16, 2, 2, 3), to = host_array(RN_U8, 2, 2, 3);
    const rn_colour_profile empty = {0};
    REFUSED(rn_render(context, &from, &empty, NULL, &to), RN_ERROR_INPUT, "not usable");
}

static rn_array render_colour(rn_context *context, const rn_colour_profile *profile,
                              rn_render_options options, const float *rgb) {
    const rn_array from = host_array(RN_F32, 1, 1, 3), to = host_array(RN_U16, 1, 1, 3);
    for (int c = 0; c < 3; c++) set(&from, 0, 0, c, rgb[c]);
    OK(rn_render(context, &from, profile, &options, &to));
    return to;
}

/* sRGB's red in each space, from the published conversion matrices. */
TEST(colour_spaces_have_their_primaries_and_curves) {
    const double red[][3] = {{1, 0, 0}, {0.8225, 0.0332, 0.0171}, {0.7152, 0, 0}, {0.5293, 0.0984, 0.0169},
                             {1, 0, 0}, {0.6274, 0.0691, 0.0164}};
    const rn_colour_profile profile = rn_colour_profile_srgb((const float[]){1, 1, 1});
    for (rn_colour_space space = RN_SPACE_SRGB; space <= RN_SPACE_LINEAR_REC2020; space++) {
        const rn_array got =
            render_colour(context, &profile, (rn_render_options){.curve = RN_CURVE_NONE, .space = space},
                          (const float[]){0.5f, 0, 0});
        const double gamma = rn_describe_space(space).gamma;
        for (int c = 0; c < 3; c++) {
            const double code = get(&got, 0, 0, c) / 65535;
            NEAR(gamma            ? pow(code, gamma)
                 : code < 0.04045 ? code / 12.92
                                  : pow((code + 0.055) / 1.055, 2.4),
                 red[space][c] / 2, 5e-4);
        }
    }
}

/* In linear sRGB, D65 is white and illuminant A is (1.845, 0.826, 0.233). */
TEST_ONCE(white_balance_takes_a_temperature_or_gains) {
    const rn_white_balance balances[] = {{6504, 9.6, {0}}, {2856, 0, {0}}, {0, 0, {4, 2, 8}}};
    const double neutrals[][3] = {{1, 1, 1}, {1.845 / 0.826, 1, 0.233 / 0.826}, {0.5, 1, 0.25}};
    rn_colour_profile profile = rn_colour_profile_srgb((const float[]){1, 1, 1});
    for (int i = 0; i < 3; i++) {
        OK(rn_set_white_balance(context, &balances[i], &profile));
        for (int c = 0; c < 3; c++) NEAR(profile.neutral[c], neutrals[i][c], 0.01 * neutrals[i][c]);
    }
    REFUSED(rn_set_white_balance(context, &(rn_white_balance){.kelvin = 300}, &profile), RN_ERROR_ARGUMENT,
            "1500");
    REFUSED(rn_set_white_balance(context, &(rn_white_balance){.gains = {1, 0, 1}}, &profile),
            RN_ERROR_ARGUMENT, "gain");
}

TEST(a_wide_range_is_compressed_and_not_clipped) {
    rn_colour_profile profile = rn_colour_profile_srgb((const float[]){1, 1, 1});
    for (int round = 0; round < 6; round++) {
        profile.baseline_exposure = 1 + 4 * (round >> 1), profile.finished = round % 2;
        double before = 0;
        for (int stops = (int)profile.baseline_exposure + 5; stops >= 0; stops--) {
            const float light = exp2f((float)-stops);
            const rn_array got =
                render_colour(context, &profile, rn_render_defaults(), (const float[]){light, light, light});
            AT_LEAST(get(&got, 0, 0, 1), before + 500);
            before = get(&got, 0, 0, 1);
        }
        NEAR(before, 65535, 200);
    }
}

TEST(shading_is_bilinear_and_keeps_what_has_clipped) {
    for (int round = 0; round < 4; round++) {
        const rn_array gains = host_array(RN_F32, 5, 4, 3),
                       image =
                           host_array(round % 2 ? RN_U16 : RN_F32, random_int(1, 200), random_int(1, 70), 3);
        const double white = round % 2 ? 65535 : 1;
        EACH_ELEMENT(x, y, c, &gains) set(&gains, x, y, c, 0.5 + 0.2 * x + 0.1 * y * c);
        fill_randomly(&image, 0, 0.4 * white);
        set(&image, 0, 0, 1, white);
        const rn_shading shading = {to_awkward(&gains), {-0.5, 0.25}, {0.03, 0.05}};
        const rn_array shaded = to_awkward(&image);
        OK(rn_shade(context, &shading, &shaded));
        const rn_array got = to_host(&shaded);
        EACH_ELEMENT(x, y, c, &got) {
            const double gain =
                0.5 + 0.2 * fmin(fmax(0.03 * x - 0.5, 0), 4) + 0.1 * fmin(0.05 * y + 0.25, 3) * c;
            NEAR(get(&got, x, y, c), x || y || c != 1 ? get(&image, x, y, c) * gain : white, 2e-5 * white);
        }
    }
}
