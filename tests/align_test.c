/* Motion, and the weight that follows from it. */
#include "burst/pairs_kernel.h"
#include "bursts.h"
#include "core/context.h"

static void turn_about_centre(const burst *b, double degrees, double dx, double dy, double h[9]) {
    const double c = cos(degrees * M_PI / 180), s = sin(degrees * M_PI / 180), x = (b->width - 1) / 2.0,
                 y = (b->height - 1) / 2.0;
    memcpy(h, (double[]){c, -s, x - c * x + s * y + dx, s, c, y - s * x - c * y + dy, 0, 0, 1},
           9 * sizeof *h);
}

TEST(large_roll_shift_and_tilt_are_found) {
    const double moves[][3] = {{0, 0, 0},     {8, 0, 0},         {-8, 21.3, -14.6},
                               {11.5, -9, 5}, {0.4, 70.2, 41.7}, {-4.4, -3, 30}};
    burst b = plan_burst(6, 481, 353, 1e-3f);
    const rn_array scene = textured_scene(b.width, b.height);
    double truth[6][9];
    for (int i = 0; i < b.count; i++) {
        turn_about_centre(&b, moves[i][0], moves[i][1], moves[i][2], truth[i]);
        if (i == 5) truth[i][6] = 3e-5, truth[i][7] = -2e-5;
        take_frame(context, &b, i, &scene, truth[i]);
    }
    merge_burst(context, &b, b.count);
    for (int i = 0; i < b.count; i++) {
        BETWEEN(corner_error(&b, truth[i], &b.used[i].homography[0][0]), 0, 0.25);
        AT_LEAST(b.used[i].share, 0.7);
    }
}

/* What the frames see beyond the scene's edge differs, so the middle is judged. */
TEST(features_place_frames_that_are_turned_far_or_zoomed) {
    const double moves[][2] = {{0, 1},    {25, 1},   {91, 1},     {178, 1},
                               {-130, 1}, {2, 1.25}, {-40, 0.83}, {-176, 1.05}};
    burst b = plan_burst(8, 353, 321, 2e-3f), steady = b;
    const rn_array scene = textured_scene(b.width, b.height);
    double truth[8][9];
    for (int i = 0; i < b.count; i++) {
        turn_about_centre(&b, moves[i][0], i * 0.37, i * -0.61, truth[i]);
        for (int k = 0; k < 6; k++)
            truth[i][k] = truth[i][k] * moves[i][1] +
                          (k % 3 == 2) * (1 - moves[i][1]) * ((k == 2 ? b.width : b.height) - 1) / 2;
        take_frame(context, &b, i, &scene, truth[i]);
    }
    take_frames(context, &steady, &scene);
    const bool is_quick = target_options().device == RN_CUDA || target_options().max_isa >= RN_ISA_AVX512;
    for (int quality = RN_QUALITY_STANDARD; quality <= (is_quick ? RN_QUALITY_BEST : RN_QUALITY_STANDARD);
         quality++) {
        b.options.quality = steady.options.quality = (rn_quality)quality;
        const rn_array merged = merge_burst(context, &b, b.count),
                       usual = merge_burst(context, &steady, b.count);
        for (int i = 0; i < b.count; i++) {
            assert_int_equal(b.used[i].use, RN_FRAME_USED);
            BETWEEN(corner_error(&b, truth[i], &b.used[i].homography[0][0]), 0, 0.4);
            AT_LEAST(b.used[i].share, 0.5);
        }
        AT_LEAST(psnr(&merged, &scene, 80), psnr(&usual, &scene, 80) - 0.5);
    }
}

TEST(features_place_a_far_shift_and_a_turned_frame_that_mostly_clips) {
    burst b = plan_burst(3, 481, 353, 1e-3f);
    b.options.quality = RN_QUALITY_FAST;
    const rn_array scene = textured_scene(b.width, b.height);
    double truth[3][9];
    for (int i = 0; i < b.count; i++) {
        turn_about_centre(&b, i == 2 ? 40 : 0, i == 1 ? 260 : 0, 0, truth[i]);
        b.camera.exposure = i == 2 ? 2.3 : 0;
        take_frame(context, &b, i, &scene, truth[i]);
    }
    merge_burst(context, &b, b.count);
    for (int i = 0; i < b.count; i++) {
        assert_int_equal(b.used[i].use, RN_FRAME_USED);
        BETWEEN(corner_error(&b, truth[i], &b.used[i].homography[0][0]), 0, 1.5);
    }
}

/* Every feature is of the subject, and correlation fails. */
TEST(features_of_a_subject_do_not_move_a_still_camera) {
    burst b = plan_burst(3, 480, 320, 2e-4f);
    b.options.quality = RN_QUALITY_FAST;
    const rn_array subject = textured_scene(130, 130), scene = host_array(RN_F32, b.width, b.height, 3);
    for (int i = 0; i < b.count; i++) {
        EACH_ELEMENT(x, y, c, &scene) {
            const int u = x - 20 - (i ? 200 + 50 * i : 0), v = y - 120;
            set(&scene, x, y, c,
                u >= 0 && u < 130 && v >= 0 && v < 130 ? get(&subject, u, v, c)
                                                       : 0.3 + 0.15 * sin(x / 70.0) * cos(y / 50.0));
        }
        take_frame(context, &b, i, &scene, (const double[]){1, 0, 0, 0, 1, 0, 0, 0, 1});
    }
    merge_burst(context, &b, b.count);
    for (int i = 1; i < b.count; i++) {
        assert_int_equal(b.used[i].use, RN_FRAME_USED);
        AT_LEAST(b.used[i].share, 0.6);
    }
}

/* The scene with each part moved its own way, by up to `amount` pixels. */
static rn_array bend(const rn_array *scene, double amount) {
    const rn_array bent = host_array(RN_F32, scene->width, scene->height, 3);
    EACH_PIXEL(x, y, &bent) {
        const double u = fmin(fmax(x + amount * sin(y / 70.0), 0), scene->width - 1.001);
        const int i = (int)u;
        for (int c = 0; c < 3; c++)
            set(&bent, x, y, c, get(scene, i, y, c) * (i + 1 - u) + get(scene, i + 1, y, c) * (u - i));
    }
    return bent;
}

TEST(local_motion_is_followed_with_every_choice_of_pairs) {
    burst b = plan_burst(7, 320, 320, 2e-3f);
    const rn_array scene = textured_scene(b.width, b.height);
    b.options.reference = 4;
    for (int i = 0; i < b.count; i++) {
        const rn_array bent = bend(&scene, i - 4.0);
        take_frame(context, &b, i, &bent,
                   (const double[]){1, 0, (i - 4) * 0.7, 0, 1, (i - 4) * -1.3, 0, 0, 1});
    }
    for (int pairs = RN_PAIRS_REFERENCE; pairs <= RN_PAIRS_ALL; pairs++) {
        b.options.pairs = (rn_pairs)pairs;
        const rn_array merged = merge_burst(context, &b, b.count);
        AT_LEAST(psnr(&merged, &scene, 12), 37);
        for (int i = 0; i < b.count; i++) AT_LEAST(b.used[i].share, 0.93);
    }
}

TEST(the_solver_drops_a_wrong_measurement) {
    enum { FRAMES = 5, PAIRS = 10, TILES = 19, PITCH = 32, FIELD = RN_FIELD_PLANES * PITCH, REFERENCE = 2 };
    typedef struct memory {
        float measured[PAIRS][FIELD], solved[FRAMES][FIELD], weights[PAIRS][PITCH],
            vectors[RN_SOLVER_VECTORS][FRAMES][2][PITCH];
        rn_pair pair[PAIRS];
    } memory;
    static memory host;
    float truth[FRAMES][2 * PITCH] = {0};
    for (int i = 0; i < FRAMES * 2 * PITCH; i++)
        truth[i % FRAMES][i / FRAMES] = i % FRAMES == REFERENCE ? 0 : (float)random_real(-9, 9);
    for (int to = 1, p = 0; to < FRAMES; to++) {
        for (int from = 0; from < to; from++, p++) {
            host.pair[p] = (rn_pair){from, to};
            for (int i = 0; i < FIELD; i++)
                host.measured[p][i] = i < 2 * PITCH ? truth[to][i] - truth[from][i] : 40;
            host.measured[p][p] += 7; /* tile p is wrong in pair p */
        }
    }
    memory *device;
    OK(rn_scratch_take(context, sizeof host, (void **)&device));
    OK(rn_upload(context, device, &host, sizeof host));
    const solve_pairs_args args = {PITCH,
                                   TILES,
                                   FRAMES,
                                   PAIRS,
                                   REFERENCE,
                                   device->pair,
                                   (float *)device->measured,
                                   (float *)device->weights,
                                   (float *)device->vectors,
                                   (float *)device->solved};
    OK(RN_LAUNCH(context, solve_pairs, &args, TILES, 1, 1));
    OK(rn_scratch_rewind(context, 0, rn_download(context, &host, device, sizeof host)));
    for (int frame = 0; frame < FRAMES; frame++)
        for (int i = 0; i < FIELD; i++)
            if (i % PITCH < TILES) NEAR(host.solved[frame][i], i < 2 * PITCH ? truth[frame][i] : 40, 0.01);
}

static void paint_box(const rn_array *scene, int left, int top, int side, const double colour[3]) {
    const rn_array box = rn_array_region(scene, left, top, side, side);
    EACH_ELEMENT(x, y, c, &box) set(&box, x, y, c, colour[c % 3]);
}

TEST(a_moving_object_leaves_no_ghost) {
    /* The second has the ground's luma, and differs only in colour. */
    const double ground[] = {0.2, 0.2, 0.2}, objects[][3] = {{0.6, 0.6, 0.6}, {0.3, 0.2, 0.1}};
    for (int round = 0; round < 6; round++) {
        const int object = round % 2;
        burst b = plan_burst(8, 320, 192, 1e-3f);
        b.options.quality = (rn_quality)(round / 2);
        const rn_array still = textured_scene(b.width, b.height);
        for (int left = 16; left < 260; left += 48) paint_box(&still, left, 72, 48, ground);
        rn_array truth = still;
        for (int i = 0; i < b.count; i++) {
            const rn_array now = to_host(&still);
            paint_box(&now, 24 + 30 * i, 88, 14, objects[object]);
            take_frame(context, &b, i, &now, NULL);
            if (i == 0) truth = now;
        }
        const rn_array merged = merge_burst(context, &b, b.count);
        /* Each of the other frames would leave an eighth of the object's contrast: 0.012 at the least. */
        for (int i = 0; i < b.count; i++) {
            const rn_array part = rn_array_region(&merged, 27 + 30 * i, 91, 8, 8);
            double red = 0;
            EACH_PIXEL(x, y, &part) red += get(&part, x, y, 0) / 64;
            NEAR(red, get(&truth, 30 + 30 * i, 94, 0), i ? 0.007 : 0.02);
        }
    }
}

TEST(aliasing_is_not_rejected) {
    burst b = plan_burst(8, 320, 256, 2e-4f);
    const rn_array scene = textured_scene(b.width, b.height),
                   fence = rn_array_region(&scene, 64, 64, 192, 128);
    EACH_ELEMENT(x, y, c, &fence)
        set(&fence, x, y, c, 0.35 + 0.3 * cos(2 * M_PI * x * (0.15 + 0.0008 * x))); /* 0.15 to 0.46 a pixel */
    b.camera.shift = 1.5;
    take_frames(context, &b, &scene);
    for (int quality = RN_QUALITY_FAST; quality <= RN_QUALITY_BEST; quality++) {
        b.options.quality = (rn_quality)quality;
        merge_burst(context, &b, b.count);
        for (int i = 0; i < b.count; i++) AT_LEAST(b.used[i].share, 0.95); /* the fence is 30% of the frame */
    }
}

TEST(a_frame_of_another_scene_does_no_harm) {
    burst b = plan_burst(5, 256, 192, 1e-3f);
    const rn_array scene = drawn_scene(context, b.width, b.height), other = textured_scene(b.width, b.height);
    take_frames(context, &b, &scene);
    take_frame(context, &b, 4, &other, NULL);
    const rn_array without = merge_burst(context, &b, 4), with = merge_burst(context, &b, 5);
    BETWEEN(b.used[4].share, 0, 0.05);
    AT_LEAST(psnr(&with, &scene, 8), psnr(&without, &scene, 8) - 0.1);
}

TEST(the_sharpest_frame_is_the_reference) {
    burst b = plan_burst(4, 200, 160, 1e-3f);
    const rn_array sharp = textured_scene(b.width, b.height), smeared = to_host(&sharp);
    EACH_ELEMENT(x, y, c, &smeared)
        if (x >= 3) set(&smeared, x, y, c, (get(&sharp, x, y, c) + get(&sharp, x - 3, y, c)) / 2);
    take_frames(context, &b, &smeared);
    take_frame(context, &b, 2, &sharp, NULL);
    b.options.reference = RN_AUTO_REFERENCE;
    merge_burst(context, &b, b.count);
    assert_int_equal(b.summary.reference, 2);
}

TEST(a_stray_or_brighter_frame_is_not_the_reference) {
    burst b = plan_burst(5, 200, 160, 1e-3f);
    const rn_array scene = textured_scene(b.width, b.height), brighter = to_host(&scene);
    const rn_array stray = drawn_scene(context, b.width, b.height);
    EACH_ELEMENT(x, y, c, &brighter) set(&brighter, x, y, c, 1.3 * get(&scene, x, y, c));
    b.options.reference = RN_AUTO_REFERENCE;
    take_frames(context, &b, &scene);
    take_frame(context, &b, 0, &stray, NULL);
    take_frame(context, &b, 4, &brighter, NULL);
    merge_burst(context, &b, b.count);
    BETWEEN(b.summary.reference, 1, 3);
}
