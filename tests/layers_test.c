/* The alignment of the standard and best qualities: tracking, two flows, and aligning to a draft. */
#include "bursts.h"
#include "net/model.h"

enum { SIDE = 96, LEFT = 130, TOP = 60 }; /* of the object, in the reference */

static rn_array merge_at(rn_context *context, burst *b, rn_quality quality, int count) {
    b->options.quality = quality;
    b->options.model = &rn_standard_model; /* these cases are about motion, and the large network is slow */
    return merge_burst(context, b, count);
}

static double psnr_in(const rn_array *a, const rn_array *b, int left, int top, int width, int height) {
    const rn_array one = rn_array_region(a, left, top, width, height),
                   other = rn_array_region(b, left, top, width, height);
    return psnr(&one, &other, 0);
}

/* A square crosses the ground at `pace` pixels a frame. Returns the scene at the reference's moment. */
static rn_array film_crossing(rn_context *context, burst *b, int pace) {
    const rn_array ground = textured_scene(b->width, b->height), object = textured_scene(SIDE, SIDE);
    rn_array truth = ground;
    for (int i = 0; i < b->count; i++) {
        const int time = i - b->options.reference;
        const rn_array now = to_host(&ground);
        EACH_ELEMENT(x, y, c, &object)
            set(&now, LEFT + pace * time + x, TOP + 3 * time + y, c, get(&object, x, y, c));
        take_frame(context, b, i, &now, (const double[]){1, 0, time * 0.7, 0, 1, time * -0.45, 0, 0, 1});
        if (!time) truth = now;
    }
    return truth;
}

TEST(an_object_is_tracked_beyond_the_search_both_ways) {
    burst b = plan_burst(13, 400, 224, 4e-3f);
    b.options.reference = 6;
    const rn_array truth = film_crossing(context, &b, 15);
    burst alone = b;
    alone.frames[0] = b.frames[6], alone.options.reference = 0;
    for (int quality = RN_QUALITY_STANDARD; quality <= RN_QUALITY_BEST; quality++) {
        const rn_array one = merge_at(context, &alone, (rn_quality)quality, 1),
                       all = merge_at(context, &b, (rn_quality)quality, b.count);
        AT_LEAST(psnr_in(&all, &truth, LEFT + 6, TOP + 6, SIDE - 12, SIDE - 12),
                 psnr_in(&one, &truth, LEFT + 6, TOP + 6, SIDE - 12, SIDE - 12) + 5);
        for (int edge = LEFT; edge <= LEFT + SIDE; edge += SIDE)
            AT_LEAST(psnr_in(&all, &truth, edge - 4, TOP - 4, 8, SIDE + 8),
                     psnr_in(&one, &truth, edge - 4, TOP - 4, 8, SIDE + 8) + 1);
        /* The object is a tenth of the frame, and hides as much again of the ground. */
        AT_LEAST(b.used[0].share, 0.83);
        AT_LEAST(b.used[12].share, 0.83);
    }
}

TEST(the_rim_of_a_bright_object_is_little_worse_than_in_one_frame) {
    burst b = plan_burst(4, 320, 224, 1e-3f);
    const rn_array ground = textured_scene(b.width, b.height), object = textured_scene(SIDE, SIDE);
    rn_array truth = ground;
    for (int i = 0; i < b.count; i++) {
        const rn_array now = to_host(&ground);
        EACH_ELEMENT(x, y, c, &now) set(&now, x, y, c, 0.1 * get(&ground, x, y, c));
        EACH_ELEMENT(x, y, c, &object)
            if (hypot(x - SIDE / 2.0, y - SIDE / 2.0) < SIDE / 2.0)
                set(&now, LEFT + 9 * i + x, TOP + 3 * i + y, c, 0.6 + 0.3 * get(&object, x, y, c));
        take_frame(context, &b, i, &now, (const double[]){1, 0, i * 0.7, 0, 1, i * -0.45, 0, 0, 1});
        if (!i) truth = now;
    }
    const rn_array one = merge_at(context, &b, RN_QUALITY_STANDARD, 1),
                   all = merge_at(context, &b, RN_QUALITY_STANDARD, b.count);
    AT_LEAST(psnr_in(&all, &truth, LEFT - 4, TOP - 4, SIDE + 8, SIDE + 8),
             psnr_in(&one, &truth, LEFT - 4, TOP - 4, SIDE + 8, SIDE + 8) - 0.3);
}

static rn_array wave(const rn_array *scene, double amount, double phase) {
    const rn_array bent = host_array(RN_F32, scene->width, scene->height, 3);
    EACH_PIXEL(x, y, &bent) {
        const double u = fmin(fmax(x + amount * sin((x + y) / 50.0 + phase), 0), scene->width - 1.001);
        const int i = (int)u;
        for (int c = 0; c < 3; c++)
            set(&bent, x, y, c, get(scene, i, y, c) * (i + 1 - u) + get(scene, i + 1, y, c) * (u - i));
    }
    return bent;
}

TEST(motion_that_bends_costs_little) {
    burst b = plan_burst(6, 256, 224, 1e-4f), rigid = b;
    const rn_array scene = textured_scene(b.width, b.height);
    take_frames(context, &rigid, &scene);
    for (int i = 0; i < b.count; i++) {
        const rn_array bent = wave(&scene, i ? 3 : 0, i);
        take_frame(context, &b, i, &bent, NULL);
    }
    for (int quality = RN_QUALITY_STANDARD; quality <= RN_QUALITY_BEST; quality++) {
        const rn_array merged = merge_at(context, &b, (rn_quality)quality, b.count),
                       ideal = merge_at(context, &rigid, (rn_quality)quality, b.count);
        AT_LEAST(psnr(&merged, &scene, 20), psnr(&ideal, &scene, 20) - 1.8);
    }
}

TEST(a_fence_in_motion_that_bends_is_little_worse_than_in_one_frame) {
    burst b = plan_burst(2, 256, 224, 1e-3f);
    const rn_array scene = textured_scene(b.width, b.height),
                   fence = rn_array_region(&scene, 64, 64, 128, 96);
    EACH_ELEMENT(x, y, c, &fence) set(&fence, x, y, c, 0.35 + 0.3 * cos(2 * M_PI * x / 2.3));
    for (int i = 0; i < b.count; i++) {
        const rn_array bent = wave(&scene, 3 * i, i);
        take_frame(context, &b, i, &bent, NULL);
    }
    const rn_array one = merge_at(context, &b, RN_QUALITY_STANDARD, 1),
                   both = merge_at(context, &b, RN_QUALITY_STANDARD, b.count);
    AT_LEAST(psnr(&both, &scene, 20), psnr(&one, &scene, 20) - 0.5);
}

TEST(aligning_to_the_draft_makes_whole_shifts_exact) {
    burst b = plan_burst(8, 256, 192, 1e-6f);
    const rn_array scene = drawn_scene(context, b.width, b.height);
    double truth[8][9];
    for (int i = 0; i < b.count; i++) {
        memcpy(truth[i], (double[]){1, 0, i % 4, 0, 1, i >> 1, 0, 0, 1}, sizeof truth[i]);
        take_frame(context, &b, i, &scene, truth[i]);
    }
    merge_at(context, &b, RN_QUALITY_BEST, b.count);
    for (int i = 0; i < b.count; i++) /* the guides alone leave 0.05 */
        BETWEEN(corner_error(&b, truth[i], &b.used[i].homography[0][0]), 0, 0.015);
}

TEST(budget_and_threads_do_not_change_the_best_quality) {
    burst b = plan_burst(18, 321, 225, 2e-3f);
    b.options.reference = 7;
    b.options.scale = 1.3;
    film_crossing(context, &b, 7);
    const rn_array ample = merge_at(context, &b, RN_QUALITY_BEST, b.count);
    assert_int_equal(b.summary.frames_read, b.count);

    rn_context_options options = target_options();
    options.threads = 5;
    rn_context *other;
    OK(rn_context_create(&options, &other));
    /* The least budget that will do, to within a fifth. */
    const rn_array trial = to_host(&ample);
    b.options.memory = 1000000;
    while (rn_merge(other, b.frames, b.count, &b.options, &trial, NULL) == RN_ERROR_MEMORY)
        b.options.memory += b.options.memory / 5;
    const rn_array tight = merge_burst(other, &b, b.count);
    rn_context_destroy(other);
    AT_LEAST(b.summary.frames_read, 3 * b.count);
    AT_LEAST(psnr(&ample, &tight, 0), 80);
}

typedef struct watcher {
    double last, longest_step, stop_at;
} watcher;

static bool watch(void *user, double done) {
    watcher *w = user;
    BETWEEN(done, w->last, 1);
    w->longest_step = fmax(w->longest_step, done - w->last);
    w->last = done;
    return done < w->stop_at;
}

TEST(drafts_report_progress_and_can_be_cancelled) {
    burst b = plan_burst(3, 96, 96, 1e-3f);
    const rn_array scene = drawn_scene(context, b.width, b.height),
                   result = host_array(RN_F32, b.width, b.height, 3);
    take_frames(context, &b, &scene);
    watcher w = {.stop_at = 0.5};
    b.options.quality = RN_QUALITY_BEST;
    b.options.model = &rn_standard_model;
    b.options.progress = watch;
    b.options.progress_user = &w;
    REFUSED(rn_merge(context, b.frames, b.count, &b.options, &result, NULL), RN_ERROR_CANCELLED, "cancelled");
    w = (watcher){.stop_at = 2};
    OK(rn_merge(context, b.frames, b.count, &b.options, &result, NULL));
    NEAR(w.last, 1, 0);
    BETWEEN(w.longest_step, 0, 0.4);
}

TEST(blank_random_and_tiny_frames_align_to_finite_pictures) {
    for (int round = 0; round < 12; round++) {
        burst b = plan_burst(1 + round % 4, round ? random_int(16, 140) : 16,
                             round % 3 ? random_int(16, 140) : 16, 0);
        b.options.pairs = (rn_pairs)(round / 3);
        b.options.reference = b.count / 2;
        for (int i = 0; i < b.count; i++) {
            b.frames[i] = (rn_frame){host_array(RN_U16, b.width, b.height, 1), b.camera.sensor, NULL};
            fill_randomly(&b.frames[i].pixels, round % 3 ? 0 : 1024, round % 3 ? 65535 : 1024);
        }
        const rn_array merged = merge_at(context, &b, RN_QUALITY_BEST, b.count);
        EACH_ELEMENT(x, y, c, &merged) NEAR(get(&merged, x, y, c), 0, round % 3 ? 100 : 0.01);
    }
}
