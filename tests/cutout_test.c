#include "regions.h"

typedef struct scene {
    rn_array image, truth;
    int box[4];
} scene;

/* A noisy ellipse of two colours on a ground of stripes. */
static scene make_scene(int width, int height) {
    static const double colours[4][3] = {{40, 120, 50}, {90, 100, 160}, {210, 60, 40}, {220, 200, 70}};
    const scene s = {host_array(RN_U8, width, height, 3),
                     host_array(RN_U8, width, height, 1),
                     {width / 6, height / 8, width * 7 / 8, height * 5 / 6}};
    EACH_PIXEL(x, y, &s.truth) {
        const bool object = hypot((double)x / width - 0.52, ((double)y / height - 0.47) * 1.1) < 0.3;
        const double *colour = colours[object ? 2 + (2 * x > width) : (x + y) * 12 / width % 2];
        set(&s.truth, x, y, 0, object * 255);
        for (int c = 0; c < 3; c++) set(&s.image, x, y, c, colour[c] + random_int(-20, 20));
    }
    return s;
}

static int wrong_pixels(const rn_array *mask, const rn_array *truth) {
    const rn_array found = to_host(mask);
    int wrong = 0;
    EACH_PIXEL(x, y, truth) wrong += get(&found, x, y, 0) != get(truth, x, y, 0);
    return wrong;
}

TEST(an_object_is_cut_out_of_its_box_in_any_type) {
    for (int attempt = 0; attempt < 8; attempt++) {
        release_arrays();
        const scene s = make_scene(random_int(40, 150), random_int(40, 110));
        const rn_type type = pixel_type();
        const rn_array image = awkward_array(type, s.image.width, s.image.height, ONE_OF(3, 4)),
                       rgb = rn_array_channels(&image, 0, 3),
                       mask = awkward_array(RN_U8, image.width, image.height, 1);
        OK(rn_convert(context, &s.image, &rgb, (rn_is_float(type) ? 1 : rn_greatest(type)) / 255, 0));
        OK(rn_cutout(context, &image, attempt % 4 ? s.box : NULL, NULL, &mask, NULL));
        BETWEEN(wrong_pixels(&mask, &s.truth), 0, 3);
    }
}

TEST(a_large_cutout_keeps_its_full_resolution_and_its_strokes) {
    const scene s = make_scene(1300, 900);
    const rn_array mask = packed_array(RN_U8, 1300, 900, 1, false), strokes = host_array(RN_U8, 1300, 900, 1);
    OK(rn_fill(context, &strokes, &(double){128}));
    set(&strokes, 650, 451, 0, 0), set(&s.truth, 650, 451, 0, 0);
    OK(rn_cutout(context, &s.image, s.box, &strokes, &mask, NULL));
    BETWEEN(wrong_pixels(&mask, &s.truth), 0, 10);
    const rn_array found = to_host(&mask);
    assert_true(get(&found, 650, 451, 0) == 0);
}

TEST(strokes_overrule_the_box_and_teach_the_colours) {
    const scene s = make_scene(120, 100);
    const rn_array strokes = host_array(RN_U8, 120, 100, 1), mask = packed_array(RN_U8, 120, 100, 1, false);
    EACH_PIXEL(x, y, &strokes) {
        const bool object = (x == 1 && y == 1) || (x == 45 && abs(y - 47) < 12),
                   ground = x > 63 && x < 94 && abs(y - 47) < 8;
        set(&strokes, x, y, 0, object ? 255 : ground ? 0 : random_int(1, 254));
        if (x > 60 || object) set(&s.truth, x, y, 0, object * 255);
    }
    OK(rn_cutout(context, &s.image, s.box, &strokes, &mask, NULL));
    BETWEEN(wrong_pixels(&mask, &s.truth), 0, 3);
    const rn_array found = to_host(&mask);
    assert_true(get(&found, 1, 1, 0) == 255);
}

TEST(strokes_alone_find_a_small_object) {
    const scene s = make_scene(200, 150);
    const rn_array strokes = host_array(RN_U8, 200, 150, 1), mask = packed_array(RN_U8, 200, 150, 1, false);
    EACH_PIXEL(x, y, &strokes) {
        const bool object = abs(x - 70) < 12 && abs(y - 70) < 12;
        set(&s.truth, x, y, 0, object * 255), set(&strokes, x, y, 0,
                                                  y == 70 && abs(x - 70) < 8 ? 255
                                                  : y == 9                   ? 0
                                                                             : 128);
        for (int c = 0; object && c < 3; c++) set(&s.image, x, y, c, 230 + random_int(-20, 20));
    }
    OK(rn_cutout(context, &s.image, NULL, &strokes, &mask, NULL));
    BETWEEN(wrong_pixels(&mask, &s.truth), 0, 3);
}

TEST(flat_and_tiny_images_can_be_cut) {
    for (int side = 1; side < 70; side += 1 + side) {
        const rn_array image = host_array(RN_U8, side, side, 1),
                       mask = packed_array(RN_U8, side, side, 1, false),
                       truth = host_array(RN_U8, side, side, 1);
        OK(rn_cutout(context, &image, (const int[]){-5, -5, INT32_MAX, 500}, NULL, &mask, NULL));
        if (side < 15) continue;
        assert_int_equal(wrong_pixels(&mask, &truth), 0);
        EACH_PIXEL(x, y, &image)
            if (rn_min(x, y) > 2 && rn_max(x, y) < side - 4)
                set(&image, x, y, 0, 200), set(&truth, x, y, 0, 255);
        OK(rn_cutout(context, &image, (const int[]){3, 3, side - 4, side - 4}, NULL, &mask, NULL));
        assert_int_equal(wrong_pixels(&mask, &truth), 0);
    }
}

static bool stop_soon(void *calls, double done) { return ++*(int *)calls < 3 && done < 1; }

TEST_ONCE(a_cutout_can_be_cancelled_and_refuses_wrong_calls) {
    const scene s = make_scene(60, 50);
    rn_cutout_options options = rn_cutout_defaults();
    int calls = 0;
    options.progress = stop_soon, options.user = &calls;
    REFUSED(rn_cutout(context, &s.image, s.box, NULL, &s.truth, &options), RN_ERROR_CANCELLED, "cancelled");
    assert_int_equal(calls, 3);
    options.smoothness = NAN;
    INVALID(rn_cutout(context, &s.image, s.box, NULL, &s.truth, &options), "smoothness");
    INVALID(rn_cutout(context, &s.image, (const int[]){60, 0, 70, 9}, NULL, &s.truth, NULL),
            "no pixel of a 60x50");
    INVALID(rn_cutout(context, &s.image, (const int[]){30, 30, 10, 10}, NULL, &s.truth, NULL), "reversed");
    INVALID(rn_cutout(context, &s.image, s.box, &s.image, &s.truth, NULL), "strokes");
}
