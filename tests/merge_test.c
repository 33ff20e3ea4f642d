/* The merge as a whole: its picture, its geometry, and what must not change it. */
#include "bursts.h"

TEST(more_frames_give_a_cleaner_picture) {
    burst b = plan_burst(20, 256, 192, 4e-3f);
    const rn_array scene = drawn_scene(context, b.width, b.height);
    take_frames(context, &b, &scene);
    const rn_array one = merge_burst(context, &b, 1), five = merge_burst(context, &b, 5),
                   all = merge_burst(context, &b, 20);
    AT_LEAST(psnr(&one, &scene, 8), 27);
    AT_LEAST(psnr(&five, &scene, 8), psnr(&one, &scene, 8) + 1.5);
    AT_LEAST(psnr(&all, &scene, 8), psnr(&five, &scene, 8) + 1.5);
}

TEST(four_whole_pixel_shifts_give_every_colour_exactly) {
    burst b = plan_burst(4, 256, 192, 1e-7f);
    const rn_array scene = textured_scene(b.width, b.height);
    for (int i = 0; i < 4; i++)
        take_frame(context, &b, i, &scene, (const double[]){1, 0, i & 1, 0, 1, i >> 1, 0, 0, 1});
    const rn_array merged = merge_burst(context, &b, 4);
    AT_LEAST(psnr(&merged, &scene, 4), 60);
}

TEST(a_saturated_edge_has_no_zipper) {
    for (int round = 0; round < 4; round++) {
        const int colour = round % 2 * 2;
        burst b = plan_burst(15, 160, 120, 2e-4f);
        b.options.quality = (rn_quality)(round / 2);
        const rn_array scene = host_array(RN_F32, b.width, b.height, 3);
        EACH_ELEMENT(x, y, c, &scene)
            set(&scene, x, y, c, c == colour && x > 40 && x < 110 && y > 20 && y < 100 ? 0.8 : 0.01);
        take_frames(context, &b, &scene);
        const rn_array merged = merge_burst(context, &b, b.count);
        for (int x = 30; x < 120; x++) {
            double alternation = 0;
            for (int y = 30; y < 90; y++) alternation += get(&merged, x, y, 1) * (y % 2 ? 1 : -1) / 30;
            NEAR(alternation, 0, b.options.quality == RN_QUALITY_FAST ? 0.001 : 0.0035);
        }
    }
}

TEST(enlarging_recovers_detail_but_invents_none_on_a_tripod) {
    burst b = plan_burst(15, 200, 150, 1e-4f);
    const rn_array scene = drawn_scene(context, 2 * b.width, 2 * b.height);
    b.options.scale = 2;
    take_frames(context, &b, &scene);
    const rn_array one = merge_burst(context, &b, 1), handheld = merge_burst(context, &b, b.count);
    AT_LEAST(psnr(&one, &scene, 16), 24.3);
    AT_LEAST(psnr(&handheld, &scene, 16), 26.9);
    b.camera.shift = b.camera.roll = 0;
    take_frames(context, &b, &scene);
    const rn_array tripod = merge_burst(context, &b, b.count);
    NEAR(psnr(&tripod, &scene, 16), psnr(&one, &scene, 16), 0.5);
}

/* A ramp is unchanged by any symmetric filter, so it shows a wrong phase, level, size or half-pixel shift. */
TEST(any_size_phase_black_and_scale_reproduce_a_ramp) {
    const char *const patterns[] = {"RGGB", "BGGR", "GRBG", "GBRG"};
    for (int round = 0; round < 32; round++) {
        const int width = round % 16 ? random_int(16, 150) : 16,
                  height = round % 16 ? random_int(16, round % 2 ? 40 : 150) : 16, count = 1 + round % 3;
        const double slope = 0.3 / (width + height), colour[] = {0.8, 1, 0.6};
        rn_frame frames[3];
        for (int i = 0; i < count; i++) {
            rn_sensor sensor = rn_sensor_bayer(patterns[round % 4], 0, 60000);
            for (int site = 0; site < 4; site++)
                sensor.black[site / 2][site % 2] = (float)random_int(0, 4000);
            const rn_array pixels = host_array(RN_U16, width, height, 1);
            EACH_PIXEL(x, y, &pixels) {
                const double black = sensor.black[y % 2][x % 2],
                             signal = (0.3 + slope * (x + y)) * colour[sensor.colour[y % 2][x % 2]];
                set(&pixels, x, y, 0, black + signal * (60000 - black));
            }
            frames[i] = (rn_frame){round % 4 == 1 ? pixels : to_awkward(&pixels), sensor, NULL};
        }
        rn_merge_options options = rn_merge_defaults();
        options.quality = (rn_quality)(round / 16);
        options.scale = round % 4 == 3 ? 1 : round % 16 == 2 ? 3 : random_real(1, 3);
        const double full = round % 2 ? 65535 : 1;
        const rn_array to = awkward_array(round % 2 ? RN_U16 : RN_F32, rn_merge_side(width, options.scale),
                                          rn_merge_side(height, options.scale), 3);
        OK(rn_merge(context, frames, count, &options, &to, NULL));
        const rn_array result = to_host(&to);
        EACH_ELEMENT(x, y, c, &result) {
            const double u = (x + 0.5) * width / result.width - 0.5,
                         v = (y + 0.5) * height / result.height - 0.5;
            const bool inner = fmin(fmin(u, width - 1 - u), fmin(v, height - 1 - v)) > 6;
            NEAR(get(&result, x, y, c) / full, (0.3 + slope * (u + v)) * colour[c],
                 (options.quality == RN_QUALITY_FAST ? slope : (inner ? 5 : 2) * slope + 0.002) *
                     (inner ? 0.25 : 2));
        }
    }
}

TEST(blank_saturated_and_random_frames_give_finite_pictures) {
    for (int round = 0; round < 12; round++) {
        const int kind = round % 6;
        burst b = plan_burst(3, kind % 2 ? 700 : 90, kind % 2 ? 18 : 70, 0);
        b.options.scale = 1 + kind % 2;
        b.options.pairs = (rn_pairs)(kind % 4);
        b.options.quality = (rn_quality)(round / 6);
        const double flat = b.options.quality == RN_QUALITY_FAST ? 1e-5 : kind < 2 ? 2e-4 : 5e-3;
        for (int i = 0; i < b.count; i++) {
            b.frames[i] = (rn_frame){host_array(RN_U16, b.width, b.height, 1), b.camera.sensor, NULL};
            fill_randomly(&b.frames[i].pixels,
                          kind < 2   ? 1024
                          : kind < 4 ? 16383
                                     : 0,
                          kind < 2   ? 1024
                          : kind < 4 ? 16383
                                     : 65535);
        }
        const rn_array merged = merge_burst(context, &b, b.count);
        EACH_ELEMENT(x, y, c, &merged)
            NEAR(get(&merged, x, y, c) * b.camera.sensor.neutral[c], kind < 2 ? 0 : 1, kind < 4 ? flat : 50);
    }
}

static rn_array merge_in(const rn_context_options *options, burst *b) {
    rn_context *other;
    OK(rn_context_create(options, &other));
    const rn_array merged = merge_burst(other, b, b->count);
    rn_context_destroy(other);
    return merged;
}

TEST(threads_change_nothing_and_targets_agree) {
    burst b = plan_burst(6, 333, 251, 2e-3f);
    const rn_array scene = drawn_scene(context, b.width, b.height);
    take_frames(context, &b, &scene);
    b.options.scale = 1.5;
    b.options.pairs = RN_PAIRS_NEIGHBOURS;
    rn_context_options options = target_options(), plain = rn_context_defaults();
    options.threads = 1;
    const rn_array serial = merge_in(&options, &b);
    options.threads = 7;
    const rn_array parallel = merge_in(&options, &b);
    NEAR(greatest_difference(&serial, &parallel), 0, 0);
    plain.max_isa = RN_ISA_BASELINE;
    const rn_array baseline = merge_in(&plain, &b);
    AT_LEAST(psnr(&serial, &baseline, 0), 55);
}

TEST(the_memory_budget_changes_only_rounding) {
    for (int round = 0; round < 2; round++) {
        burst b = plan_burst(round ? 7 : 19, 320, 240, 2e-3f);
        const rn_array scene = drawn_scene(context, b.width, b.height);
        take_frames(context, &b, &scene);
        b.options.reference = round ? 5 : RN_AUTO_REFERENCE;
        b.options.scale = round ? 1.7 : 1;
        b.options.quality = RN_QUALITY_FAST;
        b.options.pairs = round ? RN_PAIRS_BLOCK : RN_PAIRS_REFERENCE;
        const rn_array ample = merge_burst(context, &b, b.count);
        const float share = b.used[1].share;
        assert_int_equal(b.summary.frames_read, b.count);
        const size_t budgets[] = {round ? 5000000 : 7000000, round ? 3000000 : 2600000};
        for (int i = 0; i < 2; i++) {
            b.options.memory = budgets[i];
            const rn_array tight = merge_burst(context, &b, b.count);
            BETWEEN(greatest_difference(&ample, &tight), 0, 1e-5);
            NEAR(b.used[1].share, share, 1e-4);
        }
        AT_LEAST(b.summary.frames_read, 3 * b.count);
        b.options.memory = 500000;
        REFUSED(rn_merge(context, b.frames, b.count, &b.options, &ample, NULL), RN_ERROR_MEMORY,
                "needs at least");
    }
}

/* A GPU's frames are large enough for guides to be made while later ones cross the bus. */
TEST(frames_on_the_host_and_on_the_device_give_the_same_bytes) {
    enum { COUNT = 5 };
    const rn_device device = target_options().device;
    const int side = device == RN_CUDA ? 3200 : 96;
    const rn_array noise = host_array(RN_U16, side + COUNT, side, 1);
    fill_randomly(&noise, 100, 1000);
    rn_array results[2];
    for (int i = 0; i < 2; i++) {
        rn_frame frames[COUNT];
        for (int k = 0; k < COUNT; k++) {
            const rn_array view = rn_array_region(&noise, k, 0, side, side);
            frames[k] = (rn_frame){.sensor = rn_sensor_bayer("RGGB", 64, 1023)};
            OK(rn_array_create(context, RN_U16, i ? device : RN_CPU, side, side, 1, &frames[k].pixels));
            OK(rn_copy(context, &view, &frames[k].pixels));
        }
        results[i] = host_array(RN_U16, side, side, 3);
        OK(rn_merge(context, frames, COUNT, NULL, &results[i], NULL));
        frames[COUNT - 1].sensor.white = 0;
        REFUSED(rn_merge(context, frames, COUNT, NULL, &results[i], NULL), RN_ERROR_INPUT, "frame 4");
        for (int k = 0; k < COUNT; k++) rn_array_destroy(context, &frames[k].pixels);
    }
    assert_memory_equal(results[0].data, results[1].data, (size_t)results[0].row_stride * side);
}

typedef struct watcher {
    double last, stop_at;
} watcher;

static bool watch(void *user, double done) {
    watcher *w = user;
    BETWEEN(done, w->last, 1);
    w->last = done;
    return done < w->stop_at;
}

TEST(progress_rises_to_one_and_can_cancel) {
    burst b = plan_burst(3, 96, 96, 1e-3f);
    const rn_array scene = drawn_scene(context, b.width, b.height);
    take_frames(context, &b, &scene);
    watcher w = {0, 0.5};
    b.options.progress = watch;
    b.options.progress_user = &w;
    const rn_array result = host_array(RN_F32, b.width, b.height, 3);
    REFUSED(rn_merge(context, b.frames, b.count, &b.options, &result, NULL), RN_ERROR_CANCELLED, "cancelled");
    w = (watcher){0, 2};
    OK(rn_merge(context, b.frames, b.count, &b.options, &result, NULL));
    NEAR(w.last, 1, 0);
}

TEST(frames_that_do_not_fit_are_named) {
    const rn_array result = host_array(RN_U16, 32, 32, 3);
    const rn_frame good = {host_array(RN_U16, 32, 32, 1), rn_sensor_bayer("RGGB", 64, 1023), NULL};
    rn_frame frames[] = {good, good};
    frames[1].pixels = host_array(RN_U16, 34, 32, 1);
    REFUSED(rn_merge(context, frames, 2, NULL, &result, NULL), RN_ERROR_INPUT, "frame 1: 34x32");
    frames[1] = (rn_frame){good.pixels, rn_sensor_bayer("GRBG", 64, 1023), "odd.dng"};
    REFUSED(rn_merge(context, frames, 2, NULL, &result, NULL), RN_ERROR_INPUT, "odd.dng: its colour pattern");
    frames[1].sensor = rn_sensor_bayer("RGGG", 64, 1023);
    REFUSED(rn_merge(context, frames, 2, NULL, &result, NULL), RN_ERROR_UNSUPPORTED, "red, green and blue");
    frames[1].sensor = rn_sensor_bayer("RGGB", 1023, 1023);
    REFUSED(rn_merge(context, frames, 2, NULL, &result, NULL), RN_ERROR_INPUT, "no range");

    rn_merge_options options = rn_merge_defaults();
    options.scale = NAN;
    REFUSED(rn_merge(context, &good, 1, &options, &result, NULL), RN_ERROR_ARGUMENT, "scale");
    options.scale = 2;
    REFUSED(rn_merge(context, &good, 1, &options, &result, NULL), RN_ERROR_ARGUMENT, "must be 64x64x3");
    options.reference = 1;
    REFUSED(rn_merge(context, &good, 1, &options, &result, NULL), RN_ERROR_ARGUMENT, "reference");
    REFUSED(rn_check_frame_size(context, 60000, 60000), RN_ERROR_UNSUPPORTED, "megapixels");
}
