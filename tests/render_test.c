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
