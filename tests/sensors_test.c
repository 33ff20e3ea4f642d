/* Sensors other than Bayer's, and what a sensor gets wrong about white. */
#include "bursts.h"

static const char *const patterns[] = {"RGGB", "X-Trans", "quad", "mono", "RGB"};

static rn_array grey(const rn_array *scene) {
    const rn_array copy = to_host(scene);
    EACH_ELEMENT(x, y, c, &copy) set(&copy, x, y, c, get(scene, x, y, 1));
    return copy;
}

TEST(other_sensors_merge_about_as_well_as_bayer) {
    const double most_loss[] = {0, 1, 2.5, 0, 0};
    const rn_array colour = textured_scene(150, 113), plain = grey(&colour);
    double bayer[2] = {0};
    for (int i = 0; i < 5; i++) {
        burst b = plan_burst(8, colour.width, colour.height, 2e-3f);
        use_pattern(&b, patterns[i]);
        const rn_array *scene = i == 3 ? &plain : &colour;
        take_frames(context, &b, scene);
        for (int k = 0; k < b.count; k++) b.frames[k].sensor.noise = (rn_noise){0};
        for (int many = 0; many < 2; many++) {
            const rn_array merged = merge_burst(context, &b, many ? b.count : 1);
            if (i == 0) bayer[many] = psnr(&merged, scene, 8);
            AT_LEAST(psnr(&merged, scene, 8), bayer[many] - most_loss[i]);
        }
        NEAR(b.summary.noise.a[1] * 0.15 + b.summary.noise.b[1], 3.2e-4, 1.3e-4);
        for (int k = 0; k < b.count; k++) {
            double truth[3][3];
            rn_simulate_motion(&b.camera, k, b.width, b.height, truth);
            BETWEEN(corner_error(&b, truth[0], b.used[k].homography[0]), 0, 0.4);
            AT_LEAST(b.used[k].share, 0.85);
        }
    }
    AT_LEAST(bayer[1], bayer[0] + 2);
}

TEST(any_pattern_size_layout_and_quality_reproduce_a_colour) {
    for (int round = 0; round < 12; round++) {
        burst b = plan_burst(3, random_int(16, round < 8 ? 140 : 40), random_int(16, 50), 1e-6f);
        use_pattern(&b, patterns[1 + round % 4]);
        b.options.quality = (rn_quality)(round / 4), b.options.scale = round % 3 ? 1 : 1.5;
        const rn_array scene = host_array(RN_F32, b.width, b.height, 3);
        EACH_ELEMENT(x, y, c, &scene) set(&scene, x, y, c, round % 4 == 2 ? 0.3 : 0.2 + 0.1 * c);
        for (int c = 0; c < 3 && b.channels == 3; c++) b.camera.sensor.black[0][c] = 500.0f * (float)c;
        take_frames(context, &b, &scene);
        for (int i = 0; i < b.count; i++) b.frames[i].pixels = to_awkward(&b.frames[i].pixels);
        const rn_array merged = merge_burst(context, &b, b.count);
        EACH_ELEMENT(x, y, c, &merged) {
            NEAR(get(&merged, x, y, c), get(&scene, 0, 0, c), 0.012);
            if (round % 4 == 2) NEAR(get(&merged, x, y, c), get(&merged, x, y, 1), 0);
        }
    }
}

/* A cloud on the right, in which green clips and, further on, red and blue too. */
static rn_array cloudy_scene(void) {
    const rn_array scene = textured_scene(192, 128);
    EACH_ELEMENT(x, y, c, &scene)
        if (x >= 96) set(&scene, x, y, c, x >= 144 ? 3 : 1.25 + 0.2 * sin(x) * sin(y));
    return scene;
}

TEST(clipped_channels_stay_at_white) {
    const rn_array scene = cloudy_scene();
    for (int round = 0; round < 4; round++) {
        burst b = plan_burst(round % 2 ? 4 : 1, scene.width, scene.height, 1e-4f);
        b.options.quality = (rn_quality)(round / 2), b.options.scale = 1 + round % 2;
        take_frames(context, &b, &scene);
        const rn_array result =
            host_array(RN_U16, (int)(b.width * b.options.scale), (int)(b.height * b.options.scale), 3);
        OK(rn_merge(context, b.frames, b.count, &b.options, &result, NULL));
        EACH_ELEMENT(x, y, c, &result)
            if (x > 150 * b.options.scale || (c == 1 && fabs(x / b.options.scale - 120) < 18))
                NEAR(get(&result, x, y, c), 65535, 0);
        BETWEEN(mean_of(&result, (int)(110 * b.options.scale), 20, 20, 0), 0.6 * 65535, 0.65 * 65535);
    }
}

TEST(a_gap_between_two_clipped_points_is_not_filled) {
    burst b = plan_burst(1, 64, 64, 1e-6f);
    const rn_array scene = host_array(RN_F32, b.width, b.height, 3);
    use_pattern(&b, "RGGB");
    EACH_ELEMENT(x, y, c, &scene)
        set(&scene, x, y, c, (y == 32 && abs(x - 33) == 1 ? 1.02 : 0.55) / b.camera.sensor.neutral[c]);
    b.options.quality = RN_QUALITY_FAST, b.options.keep_defects = true;
    take_frames(context, &b, &scene);
    const rn_array merged = merge_burst(context, &b, 1);
    BETWEEN(get(&merged, 33, 32, 0) * b.camera.sensor.neutral[0], 0.5, 0.99);
}

TEST(a_white_level_that_is_too_high_is_found) {
    const rn_array scene = cloudy_scene(), dull = textured_scene(192, 128);
    for (int round = 0; round < 4; round++) {
        burst b = plan_burst(round % 2 ? 3 : 1, scene.width, scene.height, 5e-4f);
        use_pattern(&b, patterns[round == 3]);
        b.options.quality = RN_QUALITY_FAST;
        const double clip = round == 2 ? 0.25 : 0.85;
        b.camera.early_clip = 1 - clip, b.camera.exposure = log2(clip);
        take_frames(context, &b, &scene);
        const rn_array merged = merge_burst(context, &b, b.count);
        NEAR(b.summary.saturation, clip, 1e-3);
        assert_int_equal(b.summary.noise_origin, RN_NOISE_PROFILE);
        NEAR(mean_of(&merged, 110, 20, 20, 1), 1, 1e-3);
        NEAR(mean_of(&merged, 20, 20, 50, 1) / mean_of(&scene, 20, 20, 50, 1), 1, 0.02);
        b.camera.early_clip = 0;
        take_frames(context, &b, round % 2 ? &dull : &scene);
        merge_burst(context, &b, b.count);
        NEAR(b.summary.saturation, 1, 0);
    }
}
