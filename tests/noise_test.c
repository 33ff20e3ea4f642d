#include "bursts.h"

static void check_noise(const rn_noise *found, const rn_noise *truth, double tolerance) {
    const double signals[] = {0.04, 0.15};
    for (int i = 0; i < 6; i++) {
        const int c = i / 2;
        const double ratio =
            (found->a[c] * signals[i % 2] + found->b[c]) / (truth->a[c] * signals[i % 2] + truth->b[c]);
        BETWEEN(ratio, 1 / tolerance, tolerance);
    }
}

static burst noisy_burst(rn_context *context, int count, float shot) {
    burst b = plan_burst(count, 640, 480, shot);
    b.camera.sensor.noise.a[2] *= 1.6f;
    const rn_array scene = drawn_scene(context, b.width, b.height);
    take_frames(context, &b, &scene);
    return b;
}

static void claim_noise(burst *b, float factor) {
    for (int i = 0; i < b->count * 3; i++) {
        b->frames[i / 3].sensor.noise.a[i % 3] = b->camera.sensor.noise.a[i % 3] * factor;
        b->frames[i / 3].sensor.noise.b[i % 3] = b->camera.sensor.noise.b[i % 3] * factor;
    }
}

TEST(noise_is_measured_from_a_burst_or_one_frame) {
    burst b = noisy_burst(context, 6, 3e-3f);
    claim_noise(&b, 0);
    merge_burst(context, &b, b.count);
    assert_int_equal(b.summary.noise_origin, RN_NOISE_MEASURED);
    check_noise(&b.summary.noise, &b.camera.sensor.noise, 1.2);
    const rn_array scene = textured_scene(b.width, b.height);
    const rn_array sky = rn_array_region(&scene, 0, 0, b.width, b.height / 3);
    EACH_ELEMENT(x, y, c, &sky) set(&sky, x, y, c, 0.02 + 0.4 * x / b.width);
    take_frame(context, &b, 0, &scene, NULL);
    claim_noise(&b, 0);
    merge_burst(context, &b, 1);
    check_noise(&b.summary.noise, &b.camera.sensor.noise, 1.3);
}

TEST(a_profile_stands_unless_the_pixels_contradict_it) {
    burst b = noisy_burst(context, 5, 2e-3f);
    b.options.quality = RN_QUALITY_FAST;
    const rn_array right = merge_burst(context, &b, b.count);
    assert_int_equal(b.summary.noise_origin, RN_NOISE_PROFILE);
    assert_memory_equal(&b.summary.noise, &b.camera.sensor.noise, sizeof(rn_noise));
    const float factors[] = {0.01f, 10};
    for (int i = 0; i < 2; i++) {
        claim_noise(&b, factors[i]);
        const rn_array merged = merge_burst(context, &b, b.count);
        assert_int_equal(b.summary.noise_origin, RN_NOISE_OVERRULED);
        check_noise(&b.summary.noise, &b.camera.sensor.noise, 1.2);
        AT_LEAST(psnr(&merged, &right, 0), 50);
    }
}

TEST(a_profile_that_is_a_little_low_gives_way_to_plain_noise) {
    for (int count = 1; count <= 4; count += 3) {
        burst b = plan_burst(count, 320, 256, 2e-3f);
        b.options.quality = RN_QUALITY_FAST;
        const rn_array scene = host_array(RN_F32, b.width, b.height, 3);
        EACH_ELEMENT(x, y, c, &scene) set(&scene, x, y, c, 0.02 + 0.3 * x / b.width);
        take_frames(context, &b, &scene);
        merge_burst(context, &b, count);
        assert_int_equal(b.summary.noise_origin, RN_NOISE_PROFILE);
        claim_noise(&b, 0.6f);
        merge_burst(context, &b, count);
        assert_int_equal(b.summary.noise_origin, RN_NOISE_OVERRULED);
        check_noise(&b.summary.noise, &b.camera.sensor.noise, 1.2);
    }
}

/* Grain as from sand, softened a little by the lens, and no flat part. */
TEST(texture_that_fills_a_lone_frame_is_not_taken_for_noise) {
    const char *const patterns[] = {"RGGB", "GBRG", "GRBG", "BGGR"};
    const rn_array scene = host_array(RN_F32, 192, 128, 3), grain = host_array(RN_F32, 193, 129, 1);
    fill_randomly(&grain, 0.02, 0.08);
    EACH_ELEMENT(x, y, c, &scene)
        set(&scene, x, y, c,
            get(&grain, x, y, 0) + get(&grain, x + 1, y, 0) + get(&grain, x, y + 1, 0) +
                get(&grain, x + 1, y + 1, 0));
    for (int i = 0; i < 4; i++) {
        burst b = plan_burst(1, scene.width, scene.height, 1e-4f);
        const rn_noise noise = b.camera.sensor.noise;
        b.camera.sensor = rn_sensor_bayer(patterns[i], 512, 16383), b.camera.sensor.noise = noise;
        take_frames(context, &b, &scene);
        const rn_array told = merge_burst(context, &b, 1);
        claim_noise(&b, 0);
        const rn_array measured = merge_burst(context, &b, 1);
        AT_LEAST(psnr(&measured, &scene, 4), psnr(&told, &scene, 4) - 1.5);
    }
}

TEST(copies_of_one_frame_do_not_pass_for_no_noise) {
    burst b = noisy_burst(context, 1, 3e-3f);
    b.frames[1] = b.frames[2] = b.frames[0];
    merge_burst(context, &b, 3);
    assert_int_equal(b.summary.noise_origin, RN_NOISE_PROFILE);
}

TEST(true_black_and_deep_shadow_keep_their_mean) {
    for (int i = 0; i < 4; i++) {
        const double level = i % 2 ? 0.004 : 0;
        burst b = plan_burst(i < 2 ? 1 : 6, 256, 256, 4e-3f);
        const rn_array scene = host_array(RN_F32, b.width, b.height, 3);
        fill_randomly(&scene, level, level);
        take_frames(context, &b, &scene);
        const rn_array merged = merge_burst(context, &b, b.count);
        double mean[3] = {0};
        EACH_ELEMENT(x, y, c, &merged) mean[c] += get(&merged, x, y, c) / (256 * 256);
        for (int c = 0; c < 3; c++) NEAR(mean[c], level, 5e-4); /* one red sample has noise of 0.013 */
    }
}

TEST(black_stays_neutral_in_integers) {
    burst b = plan_burst(8, 256, 256, 1e-2f);
    const rn_array scene = host_array(RN_F32, b.width, b.height, 3),
                   merged = host_array(RN_U16, b.width, b.height, 3);
    take_frames(context, &b, &scene);
    OK(rn_merge(context, b.frames, b.count, NULL, &merged, NULL));
    double mean[3] = {0};
    EACH_ELEMENT(x, y, c, &merged)
        mean[c] += get(&merged, x, y, c) / b.camera.sensor.neutral[c] / 65535 / (256 * 256);
    BETWEEN(mean[1], 0, 5e-4);
    NEAR(mean[0], mean[1], 1e-4);
    NEAR(mean[2], mean[1], 1e-4);
}

TEST(fine_detail_everywhere_does_not_overrule_a_true_profile) {
    burst b = plan_burst(4, 320, 256, 2e-4f);
    const rn_array scene = textured_scene(b.width, b.height);
    EACH_PIXEL(x, y, &scene) {
        const double grain = random_real(0.8, 1.2);
        for (int c = 0; c < 3; c++) set(&scene, x, y, c, get(&scene, x, y, c) * grain);
    }
    for (int i = 0; i < b.count; i++)
        take_frame(context, &b, i, &scene,
                   (const double[]){1, 0, i ? 2.0 * i + 0.35 : 0, 0, 1, i ? 0.3 : 0, 0, 0, 1});
    merge_burst(context, &b, b.count);
    assert_int_equal(b.summary.noise_origin, RN_NOISE_PROFILE);
}

TEST(a_few_false_twins_do_not_overrule_a_true_profile) {
    burst b = plan_burst(2, 512, 384, 1e-6f);
    const rn_array smooth = textured_scene(b.width, b.height), scene = to_host(&smooth);
    const rn_array patch = rn_array_region(&scene, 200, 150, 80, 80);
    EACH_PIXEL(x, y, &scene) {
        const double grain = random_real(0.95, 1.05);
        for (int c = 0; c < 3; c++) set(&scene, x, y, c, get(&scene, x, y, c) * grain);
    }
    /* The frames are out of phase, but for a patch whose coarse detail moves and whose grain stays. */
    take_frame(context, &b, 0, &scene, (const double[]){1, 0, 0, 0, 1, 0, 0, 0, 1});
    EACH_ELEMENT(x, y, c, &patch)
        set(&patch, x, y, c,
            get(&patch, x, y, c) / get(&smooth, 200 + x, 150 + y, c) * get(&smooth, 201 + x, 150 + y, c));
    take_frame(context, &b, 1, &scene, (const double[]){1, 0, 3, 0, 1, 0, 0, 0, 1});
    merge_burst(context, &b, b.count);
    assert_int_equal(b.summary.noise_origin, RN_NOISE_PROFILE);
}
