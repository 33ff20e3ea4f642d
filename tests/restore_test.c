/* Merges that a network finishes. */
#include "burst/restore.h"
#include "bursts.h"

static rn_array merge_at(rn_context *context, burst *b, rn_quality quality, int count) {
    b->options.quality = quality;
    return merge_burst(context, b, count);
}

TEST(each_quality_beats_the_one_below) {
    for (int round = 0; round < 3; round++) {
        burst b = plan_burst(round ? 8 : 1, round == 2 ? 64 : 144, round == 2 ? 48 : 104,
                             round == 2 ? 2e-4f : 2e-3f);
        b.options.scale = round == 2 ? 2 : 1;
        const rn_array scene = drawn_scene(context, rn_merge_side(b.width, b.options.scale),
                                           rn_merge_side(b.height, b.options.scale));
        take_frames(context, &b, &scene);
        double below = 0;
        for (int quality = RN_QUALITY_FAST; quality <= RN_QUALITY_BEST; quality++) {
            const rn_array merged = merge_at(context, &b, (rn_quality)quality, b.count);
            AT_LEAST(psnr(&merged, &scene, 0), below + 0.3);
            below = psnr(&merged, &scene, 0);
        }
    }
}

TEST(more_frames_never_score_lower) {
    burst b = plan_burst(MOST_TEST_FRAMES, 128, 96, 2e-3f);
    const rn_array scene = drawn_scene(context, b.width, b.height);
    take_frames(context, &b, &scene);
    const int counts[] = {1, 2, 4, 8, 15, MOST_TEST_FRAMES};
    double before = 0;
    for (int i = 0; i < 6; i++) {
        const rn_array merged = merge_burst(context, &b, counts[i]);
        AT_LEAST(psnr(&merged, &scene, 4), before - 0.05);
        before = psnr(&merged, &scene, 4);
    }
}

/* The first picture is wider than a CPU's tile. The least budget then cuts both into the thinnest bands. */
TEST(tiles_and_bands_leave_no_seams) {
    const char *const patterns[] = {"BGGR", "GRBG"};
    for (int round = 0; round < 2; round++) {
        burst b = plan_burst(2, round ? 75 : 1301, round ? 90 : 71, 2e-3f);
        const rn_noise noise = b.camera.sensor.noise;
        b.camera.sensor = rn_sensor_bayer(patterns[round], 512, 16383), b.camera.sensor.noise = noise;
        b.options.scale = round ? 2.3 : 1;
        b.options.denoise = 0.7;
        const rn_array scene = drawn_scene(context, b.width, b.height);
        take_frames(context, &b, &scene);
        const rn_array ample = merge_burst(context, &b, b.count), trial = to_host(&ample);
        b.options.memory = 500000;
        while (rn_merge(context, b.frames, b.count, &b.options, &trial, NULL) == RN_ERROR_MEMORY)
            b.options.memory += b.options.memory / 20;
        const rn_array tight = merge_burst(context, &b, b.count);
        BETWEEN(greatest_difference(&ample, &tight), 0, 2e-5);
    }
}

/* Away from the ends, a picture that repeats gives a result that repeats, wherever the tiles are cut. */
TEST(the_result_does_not_depend_on_the_place) {
    enum { PERIOD = 46, REPEATS = 30, HEIGHT = 20 };
    burst b = plan_burst(1, PERIOD * REPEATS, HEIGHT, 1e-4f);
    b.frames[0] = (rn_frame){host_array(RN_U16, b.width, HEIGHT, 1), b.camera.sensor, NULL};
    const rn_array *pixels = &b.frames[0].pixels;
    EACH_PIXEL(x, y, pixels)
        set(pixels, x, y, 0, x < PERIOD ? random_int(2000, 4000) : get(pixels, x - PERIOD, y, 0));
    const rn_array merged = merge_burst(context, &b, 1),
                   second = rn_array_region(&merged, PERIOD, 0, PERIOD, HEIGHT);
    for (int i = 2; i < REPEATS - 1; i++) {
        const rn_array later = rn_array_region(&merged, i * PERIOD, 0, PERIOD, HEIGHT);
        BETWEEN(greatest_difference(&second, &later), 0, 2e-5);
    }
}

/* The deviation of green, and of red less green. */
static void measure_grain(const rn_array *picture, double level, double deviation[2]) {
    double sum[2] = {0};
    EACH_PIXEL(x, y, picture) {
        sum[0] += pow(get(picture, x, y, 1) - level, 2);
        sum[1] += pow(get(picture, x, y, 0) - get(picture, x, y, 1), 2);
    }
    for (int i = 0; i < 2; i++) deviation[i] = sqrt(sum[i] / (picture->width * picture->height));
}

TEST(less_denoising_keeps_grey_grain) {
    const double level = 0.2, shot = 2e-3, sample = sqrt(shot * (level + 0.01));
    burst b = plan_burst(1, 96, 96, (float)shot);
    const rn_array scene = host_array(RN_F32, b.width, b.height, 3);
    fill_randomly(&scene, level, level);
    take_frames(context, &b, &scene);
    for (int quality = RN_QUALITY_FAST; quality <= RN_QUALITY_STANDARD; quality++) {
        double grain[3][2];
        for (int i = 0; i < 3; i++) {
            b.options.denoise = 1 - 0.5 * i;
            const rn_array merged = merge_at(context, &b, (rn_quality)quality, 1);
            measure_grain(&merged, level, grain[i]);
        }
        BETWEEN(grain[0][0], 0, 0.45 * sample);
        BETWEEN(grain[1][0], 1.2 * grain[0][0], 0.8 * grain[2][0]);
        BETWEEN(grain[2][0], 0.75 * sample, 1.1 * sample);
        const rn_array grainy = merge_burst(context, &b, 1);
        double squares[4] = {0};
        EACH_PIXEL(x, y, &grainy) squares[y % 2 * 2 + x % 2] += pow(get(&grainy, x, y, 1) - level, 2);
        for (int site = 1; site < 4 && quality != RN_QUALITY_FAST; site++)
            NEAR(sqrt(squares[site] / squares[0]), 1, 0.08);
        BETWEEN(grain[2][1], 0, 1.1 * grain[0][1]);
    }
}

TEST(a_network_keeps_the_level_and_colour_of_shadows) {
    burst b = plan_burst(1, 128, 128, 4e-3f);
    const rn_array scene = host_array(RN_F32, b.width, b.height, 3);
    const double level = 0.004; /* half of one sample's noise */
    fill_randomly(&scene, level, level);
    take_frames(context, &b, &scene);
    const rn_array merged = merge_burst(context, &b, 1);
    double mean[3] = {0};
    EACH_ELEMENT(x, y, c, &merged) mean[c] += get(&merged, x, y, c) / (b.width * b.height);
    for (int c = 0; c < 3; c++) NEAR(mean[c], level, 0.12 * level);
}

TEST_ONCE(the_built_in_networks_fit_in_3_megabytes) {
    BETWEEN(2.0 * (rn_parameter_count(&rn_standard_model.shape) +
                   rn_parameter_count(&rn_standard_other_model.shape) +
                   rn_parameter_count(&rn_best_model.shape)),
            1e5, 3e6);
}

TEST_ONCE(a_gpu_is_favoured_only_for_much_work) {
    assert_false(rn_merge_favours_gpu(context, 64, 64, 2, NULL));
    assert_true(rn_merge_favours_gpu(context, 20000, 20000, RN_MAX_FRAMES, NULL));
}

TEST_ONCE(wrong_choices_of_finishing_are_refused) {
    const rn_array result = host_array(RN_U16, 32, 32, 3);
    const rn_frame frame = {host_array(RN_U16, 32, 32, 1), rn_sensor_bayer("RGGB", 64, 1023), NULL};
    rn_merge_options options = rn_merge_defaults();
    options.denoise = NAN;
    REFUSED(rn_merge(context, &frame, 1, &options, &result, NULL), RN_ERROR_ARGUMENT, "denoise");
    options.denoise = 1, options.quality = RN_QUALITY_FAST, options.model = &rn_best_model;
    REFUSED(rn_merge(context, &frame, 1, &options, &result, NULL), RN_ERROR_ARGUMENT, "uses no model");
}
