/* Frames that do not belong, and pixels that do not. */
#include "bursts.h"

TEST(a_stray_frame_changes_nothing) {
    const rn_array scene = textured_scene(224, 160), other = textured_scene(224, 160);
    burst b = plan_burst(5, scene.width, scene.height, 5e-4f);
    b.options.quality = RN_QUALITY_FAST;
    take_frames(context, &b, &scene);
    const rn_array without = merge_burst(context, &b, b.count);
    assert_false(b.summary.still);
    for (int round = 0; round < 4; round++) {
        burst with = b;
        with.count++, with.options.reference = 1;
        memmove(with.frames + 1, b.frames, (size_t)b.count * sizeof *b.frames);
        with.camera.blur = round == 1 ? 9 : 0, with.camera.exposure = round == 2 ? -30 : round == 3 ? 10 : 0;
        take_frame(context, &with, 9, round ? &scene : &other, NULL);
        with.frames[0] = with.frames[9];
        const rn_array merged = merge_burst(context, &with, with.count);
        assert_int_equal(with.used[0].use, round == 1 ? RN_FRAME_BLURRED : RN_FRAME_UNLIKE);
        assert_int_equal(with.summary.reference, 1);
        NEAR(with.used[0].share, 0, 0);
        NEAR(with.used[3].share, b.used[2].share, 1e-5);
        NEAR(greatest_difference(&merged, &without), 0, 1e-5);
    }
}

TEST(a_tripod_burst_denoises_and_says_that_it_is_still) {
    const rn_array scene = textured_scene(200, 150);
    burst b = plan_burst(8, scene.width, scene.height, 4e-3f);
    b.camera.shift = b.camera.roll = 0;
    take_frames(context, &b, &scene);
    const rn_array one = merge_burst(context, &b, 1);
    assert_false(b.summary.still);
    const rn_array all = merge_burst(context, &b, b.count);
    assert_true(b.summary.still);
    AT_LEAST(psnr(&all, &scene, 8), psnr(&one, &scene, 8) + 2.5);
}

enum { PLANTED = 12 };

/* Hot and dead ones, some at the very edges. */
static void plant_defects(burst *b, double excess) {
    for (int i = 0; i < b->count; i++) {
        const rn_array *pixels = &b->frames[i].pixels;
        for (int k = 0; k < PLANTED; k++) {
            const int x = k == 11 ? b->width - 1 : k * 15, y = k == 11 ? b->height - 1 : k * 37 % 110;
            set(pixels, x, y, 0, k % 3 == 1 ? 1024 : fmin(get(pixels, x, y, 0) + excess * 15359, 16383));
        }
    }
}

static rn_array smooth_scene(int width, int height) {
    const rn_array scene = host_array(RN_F32, width, height, 3);
    EACH_ELEMENT(x, y, c, &scene)
        set(&scene, x, y, c, 0.2 + 0.05 * sin(x * 0.11) * sin(y * 0.09) + 0.04 * sin(x * y * 1e-3));
    return scene;
}

TEST(defects_are_repaired_in_one_frame_and_on_a_tripod) {
    const char *const patterns[] = {"RGGB", "X-Trans", "quad", "mono"};
    const rn_array scene = smooth_scene(181, 131);
    for (int round = 0; round < 8; round++) {
        burst b = plan_burst(round % 2 ? 4 : 1, scene.width, scene.height, 2e-4f);
        use_pattern(&b, patterns[round / 2]);
        b.camera.shift = b.camera.roll = 0, b.options.quality = RN_QUALITY_FAST;
        take_frames(context, &b, &scene);
        const rn_array sound = merge_burst(context, &b, b.count);
        assert_int_equal(b.summary.defects, 0);
        plant_defects(&b, 1);
        const rn_array before = to_host(&b.frames[0].pixels), repaired = merge_burst(context, &b, b.count);
        assert_int_equal(b.summary.defects, PLANTED);
        BETWEEN(greatest_difference(&sound, &repaired), 0, 0.04);
        NEAR(greatest_difference(&before, &b.frames[0].pixels), 0, 0);
        b.options.keep_defects = true;
        const rn_array kept = merge_burst(context, &b, b.count);
        AT_LEAST(greatest_difference(&sound, &kept), 0.3);
    }
}

TEST(motion_shows_faint_defects_in_texture_whatever_the_memory) {
    const rn_array scene = textured_scene(181, 131);
    burst b = plan_burst(12, scene.width, scene.height, 1e-4f);
    b.options.quality = RN_QUALITY_FAST, b.options.reference = 5;
    take_frames(context, &b, &scene);
    merge_burst(context, &b, b.count);
    assert_int_equal(b.summary.defects, 0);
    plant_defects(&b, 0.15);
    const rn_array ample = merge_burst(context, &b, b.count);
    BETWEEN(b.summary.defects, PLANTED - 1, PLANTED);
    for (b.options.memory = 3000000; b.summary.frames_read < 4 * b.count;
         b.options.memory -= b.options.memory / 8) {
        const rn_array tight = merge_burst(context, &b, b.count);
        BETWEEN(greatest_difference(&ample, &tight), 0, 1e-5);
    }
}

/* Gaussians of half a pixel and more: as sharp as lenses get. */
TEST(stars_are_not_defects) {
    const rn_array sky = host_array(RN_F32, 384, 256, 3);
    fill_randomly(&sky, 0.004, 0.004);
    for (int star = 0; star < 40; star++) {
        const int left = star % 8 * 46 + random_int(8, 24), top = star / 8 * 48 + random_int(8, 24);
        const double sigma = random_real(1, 2), peak = random_real(0.03, 1.5);
        for (int i = 0; i < 15 * 15 * 3; i++) {
            const int x = i % 15, y = i / 15 % 15;
            set(&sky, left + x, top + y, i / 225,
                0.004 + peak * exp(-(pow(x - 7.5, 2) + pow(y - 7.5, 2)) / (2 * sigma * sigma)));
        }
    }
    for (int round = 0; round < 3; round++) {
        burst b = plan_burst(round ? 6 : 1, 192, 128, 2e-4f);
        b.camera.shift = round == 2 ? 3 : 0, b.camera.roll = 0, b.options.quality = RN_QUALITY_FAST;
        take_frames(context, &b, &sky);
        merge_burst(context, &b, b.count);
        assert_int_equal(b.summary.defects, 0);
    }
}

TEST(a_frame_can_be_repaired_in_place) {
    const rn_array scene = smooth_scene(181, 131);
    burst b = plan_burst(1, scene.width, scene.height, 2e-4f);
    take_frames(context, &b, &scene);
    const rn_array sound = to_host(&b.frames[0].pixels);
    plant_defects(&b, 1);
    rn_frame frame = {.sensor = b.camera.sensor};
    int defects;
    OK(rn_array_create(context, RN_U16, target_options().device, b.width, b.height, 1, &frame.pixels));
    OK(rn_copy(context, &b.frames[0].pixels, &frame.pixels));
    OK(rn_repair_frame(context, &frame, &defects));
    const rn_array repaired = to_host(&frame.pixels);
    rn_array_destroy(context, &frame.pixels);
    assert_int_equal(defects, PLANTED);
    BETWEEN(greatest_difference(&sound, &repaired), 0, 400);
}

TEST(the_details_show_where_frames_were_refused) {
    const rn_array scene = textured_scene(256, 192), changed = to_host(&scene);
    EACH_ELEMENT(x, y, c, &changed)
        if (x >= 160 && x < 208 && y >= 48 && y < 96) set(&changed, x, y, c, c == 1 ? 0.02 : 0.8);
    static rn_merge_details details;
    burst b = plan_burst(3, scene.width, scene.height, 5e-4f);
    b.options.details = &details, b.options.quality = RN_QUALITY_FAST;
    for (int i = 0; i < b.count; i++) take_frame(context, &b, i, i == 2 ? &changed : &scene, NULL);
    merge_burst(context, &b, b.count);
    assert_int_equal(details.map_width, 128);
    NEAR(details.rejected[36 * 128 + 92], 0.5, 0.02);
    NEAR(details.rejected[60 * 128 + 30], 0, 0.02);
    AT_LEAST(details.noise_points, 20);
}
