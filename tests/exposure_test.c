/* Brackets and flicker. */
#include "bursts.h"

enum { MOST_STOPS = 6 };

/* Texture whose light falls by seven stops from left to right. */
static rn_array wide_scene(void) {
    const rn_array scene = textured_scene(288, 160);
    EACH_ELEMENT(x, y, c, &scene)
        set(&scene, x, y, c, fmin(get(&scene, x, y, c) * 2 * exp2(-7.0 * x / scene.width), 0.9));
    return scene;
}

/* `stated` is what the frames say of their stops: 0 for nothing, 1 for the truth. */
static void take_bracket(rn_context *context, burst *b, const rn_array *scene, const double stops[MOST_STOPS],
                         double stated) {
    for (int i = 0; i < b->count && i < MOST_STOPS; i++) {
        b->camera.exposure = stops[i];
        b->camera.sensor.exposure = stated ? (float)exp2(stops[i] * stated) : 0;
        take_frame(context, b, i, scene, NULL);
    }
}

static double error_in(const rn_array *merged, const rn_array *scene, int left, int right) {
    double sum = 0;
    for (int y = 12; y < scene->height - 12; y++)
        for (int x = left; x < right; x++) sum += pow(get(merged, x, y, 1) / get(scene, x, y, 1) - 1, 2);
    return sqrt(sum / ((scene->height - 24) * (right - left)));
}

TEST(a_bracket_has_the_highlights_of_its_shortest_frame_and_the_shadows_of_its_longest) {
    const rn_array scene = wide_scene();
    const double stops[MOST_STOPS] = {2, 0, 4}, stated[] = {1, 0, 0.9, -1};
    for (int round = 0; round < 4; round++) {
        burst b = plan_burst(3, scene.width, scene.height, 1e-3f);
        use_pattern(&b, round == 2 ? "X-Trans" : "RGGB");
        b.options.reference = RN_AUTO_REFERENCE, b.options.quality = (rn_quality)(round % 2);
        take_bracket(context, &b, &scene, stops, stated[round]);
        const rn_array merged = merge_burst(context, &b, b.count);
        assert_int_equal(b.summary.reference, 0);
        for (int i = 0; i < 3; i++) NEAR(log2f(b.used[i].brightness), stops[i] - 2, 0.02);
        NEAR(b.summary.headroom, 4, 0.06);
        NEAR(b.summary.range, 16, 0.4);
        NEAR(mean_of(&merged, 10, 20, 40, 1) / mean_of(&scene, 10, 20, 40, 1), 1, 0.015);
        BETWEEN(error_in(&merged, &scene, 12, 60), 0, 0.075);

        take_bracket(context, &b, &scene, (const double[MOST_STOPS]){0, 0, 0}, 1);
        b.options.reference = 0;
        const rn_array short_only = merge_burst(context, &b, b.count);
        BETWEEN(error_in(&merged, &scene, 220, 276), 0, 0.7 * error_in(&short_only, &scene, 220, 276));
    }
}

/* The variances are 1, 1/4 and 1/16. Equal weights would leave a seventh of the first, and the best leave
 * 1/21. */
TEST(frames_count_by_the_inverse_of_their_variance) {
    burst b = plan_burst(3, 160, 120, 1e-3f);
    const rn_array scene = host_array(RN_F32, b.width, b.height, 3);
    fill_randomly(&scene, 0.02, 0.02);
    use_pattern(&b, "mono");
    for (int c = 0; c < 3; c++) b.camera.sensor.noise.b[c] = 1e-8f;
    b.camera.shift = b.camera.roll = b.options.denoise = 0, b.options.quality = RN_QUALITY_FAST;
    take_bracket(context, &b, &scene, (const double[MOST_STOPS]){0, 2, 4}, 1);
    const rn_array all = merge_burst(context, &b, 3), one = merge_burst(context, &b, 1);
    BETWEEN(pow(error_in(&one, &scene, 12, 148) / error_in(&all, &scene, 12, 148), 2), 17, 28);
}

TEST(flicker_is_evened_out) {
    const rn_array scene = textured_scene(200, 150);
    const double stops[MOST_STOPS] = {0, 0.25, -0.2, 0.03, -0.1, 0.12};
    burst b = plan_burst(6, scene.width, scene.height, 3e-4f);
    take_frames(context, &b, &scene);
    const rn_array steady = merge_burst(context, &b, b.count);
    for (int i = 0; i < b.count; i++) NEAR(b.used[i].brightness, 1, 0);
    take_bracket(context, &b, &scene, stops, 0);
    const rn_array flickering = merge_burst(context, &b, b.count);
    for (int i = 0; i < b.count; i++) NEAR(log2f(b.used[i].brightness), stops[i], 0.008);
    NEAR(b.summary.headroom * b.summary.range, 1, 0);
    AT_LEAST(psnr(&flickering, &scene, 8), psnr(&steady, &scene, 8) - 0.2);
}

TEST(a_shaken_long_frame_is_left_out_of_its_bracket) {
    const rn_array bright = textured_scene(288, 208), scene = scaled(&bright, 0.2);
    burst b = plan_burst(3, scene.width, scene.height, 1e-4f);
    b.options.quality = RN_QUALITY_FAST;
    take_bracket(context, &b, &scene, (const double[MOST_STOPS]){0, -2, 2}, 1);
    merge_burst(context, &b, b.count);
    assert_int_equal(b.used[2].use, RN_FRAME_USED);
    b.camera.blur = 11;
    take_frame(context, &b, 2, &scene, NULL);
    merge_burst(context, &b, b.count);
    assert_int_equal(b.used[1].use, RN_FRAME_USED);
    assert_int_equal(b.used[2].use, RN_FRAME_BLURRED);
}

/* It has nearly all the contrast, so correlation follows it. */
TEST(a_lamp_that_crosses_a_smooth_scene_costs_no_frame) {
    const double stops[][3] = {{0, 0, 0}, {0, -2, 2}};
    for (int round = 0; round < 2; round++) {
        burst b = plan_burst(3, 384, 288, 1e-4f);
        const rn_array scene = host_array(RN_F32, b.width, b.height, 3);
        b.options.quality = RN_QUALITY_FAST, b.camera.shift = 2, b.camera.roll = 0;
        for (int i = 0; i < b.count; i++) {
            EACH_ELEMENT(x, y, c, &scene)
                set(&scene, x, y, c,
                    abs(x - 120) < 25 && abs(y - 80 - 60 * i) < 25
                        ? 0.9
                        : 0.06 + 0.04 * sin(x / 23.0) * sin(y / 17.0));
            b.camera.exposure = stops[round][i];
            take_frame(context, &b, i, &scene, NULL);
        }
        merge_burst(context, &b, b.count);
        for (int i = 0; i < b.count; i++) {
            AT_LEAST(b.used[i].share, 0.4);
            NEAR(log2f(b.used[i].brightness), stops[round][i], 0.05);
        }
    }
}
