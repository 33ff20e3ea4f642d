#include "regions.h"

#define EACH_STEREO_METHOD(method) \
    for (rn_stereo_method method = RN_STEREO_SGM; method <= RN_STEREO_CSBP; method++)

typedef struct scene {
    rn_array left, right, truth;
} scene;

/* A bright board before a dark wall, each with its own texture. */
static scene make_scene(int width, int height, int far, int near) {
    const scene s = {host_array(RN_U8, width, height, 3), host_array(RN_U8, width, height, 3),
                     host_array(RN_F32, width, height, 1)};
    fill_randomly(&s.right, 0, 110);
    EACH_PIXEL(x, y, &s.truth)
        set(&s.truth, x, y, 0, 2 * x > width && 5 * x < 4 * width && 4 * y > height ? near : far);
    for (int board = 0; board < 2; board++)
        EACH_ELEMENT(x, y, c, &s.left) {
            const int d = (int)get(&s.truth, x, y, 0), value = random_int(0, 110) + 140 * board;
            if ((d != far) != board) continue;
            set(&s.left, x, y, c, value);
            if (is_inside(&s.right, x - d, y)) set(&s.right, x - d, y, c, value);
        }
    return s;
}

static double percent_bad(const rn_array *map, const rn_array *truth) {
    const rn_array found = to_host(map);
    int bad = 0;
    EACH_PIXEL(x, y, truth) bad += !(fabs(get(&found, x, y, 0) - get(truth, x, y, 0)) <= 1);
    return 100.0 * bad / (truth->width * truth->height);
}

static double mean_of(const rn_array *image, int x, int y, int width, int height) {
    const rn_array part = rn_array_region(image, x, y, width, height), host = to_host(&part);
    double sum = 0;
    EACH_PIXEL(u, v, &host) sum += get(&host, u, v, 0);
    return sum / (width * height);
}

TEST(what_one_camera_cannot_see_is_filled_and_not_valid) {
    EACH_STEREO_METHOD(method) {
        const scene s = make_scene(240, 96, 14, 34);
        const rn_array map = awkward_array(RN_F32, 240, 96, 1), valid = awkward_array(RN_U8, 240, 96, 1);
        rn_stereo_options o = rn_stereo_defaults(method);
        o.disparities = 48;
        OK(rn_stereo(context, &s.left, &s.right, &map, &valid, &o));
        BETWEEN(percent_bad(&map, &s.truth), 0, 2);
        NEAR(mean_of(&map, 0, 0, 12, 96), 14, 0.5), NEAR(mean_of(&map, 104, 34, 12, 60), 14, 1);
        BETWEEN(mean_of(&valid, 0, 0, 12, 96), 0, 10), BETWEEN(mean_of(&valid, 104, 34, 12, 60), 0, 40);
        AT_LEAST(mean_of(&valid, 20, 0, 70, 96), 254), AT_LEAST(mean_of(&valid, 126, 30, 60, 66), 250);
    }
}

TEST(stereo_takes_any_type_a_darker_image_and_negative_disparities) {
    for (int attempt = 0; attempt < 10; attempt++) {
        release_arrays();
        const scene s = make_scene(160, 80, -9, 3);
        const rn_type type = pixel_type();
        const int channels = random_int(1, 4);
        const double scale = (rn_is_float(type) ? 1 : rn_greatest(type)) / 255;
        rn_array pair[2];
        for (int i = 0; i < 2; i++) {
            pair[i] = awkward_array(type, 160, 80, channels);
            const rn_array from = rn_array_channels(i ? &s.right : &s.left, 0, channels < 3 ? 1 : 3),
                           to = rn_array_channels(&pair[i], 0, from.channels);
            OK(rn_convert(context, &from, &to, i && attempt > 5 ? 0.6 * scale : scale, 0));
        }
        rn_stereo_options o = rn_stereo_defaults((rn_stereo_method)(attempt % 2));
        o.least = -20, o.disparities = 30;
        const rn_array map = awkward_array(RN_F32, 160, 80, 1);
        OK(rn_stereo(context, &pair[0], &pair[1], &map, NULL, &o));
        BETWEEN(percent_bad(&map, &s.truth), 0, 5);
    }
}

TEST(beliefs_match_colours_of_one_brightness) {
    const scene s = make_scene(120, 60, 5, 12);
    for (int i = 0; i < 2; i++) {
        const rn_array *image = i ? &s.right : &s.left;
        EACH_PIXEL(x, y, image) {
            const int k = (int)get(image, x, y, 0) % 4;
            set(image, x, y, 0, 20 + 58 * k), set(image, x, y, 1, 200 - 29 * k),
                set(image, x, y, 2, 100 - 4 * k);
        }
    }
    rn_stereo_options o = rn_stereo_defaults(RN_STEREO_CSBP);
    o.disparities = 16;
    const rn_array map = packed_array(RN_F32, 120, 60, 1, false);
    OK(rn_stereo(context, &s.left, &s.right, &map, NULL, &o));
    BETWEEN(percent_bad(&map, &s.truth), 0, 5);
}

static void compare_with(rn_context *context, rn_context *other, const scene *s, rn_stereo_options o) {
    const int width = s->left.width, height = s->left.height;
    const rn_array maps[] = {awkward_array(RN_F32, width, height, 1), host_array(RN_F32, width, height, 1)},
                   masks[] = {awkward_array(RN_U8, width, height, 1), host_array(RN_U8, width, height, 1)};
    o.filter = 0;
    for (int i = 0; i < 2; i++)
        OK(rn_stereo(i ? other : context, &s->left, &s->right, &maps[i], &masks[i], &o));
    check_same_bytes(&maps[0], &maps[1]), check_same_bytes(&masks[0], &masks[1]);
    EACH_PIXEL(x, y, &maps[1]) BETWEEN(get(&maps[1], x, y, 0), o.least, o.least + o.disparities - 1);
}

TEST(any_size_and_range_gives_a_whole_map_and_the_same_on_every_target) {
    rn_context *plain = plainest_context();
    for (int attempt = 0; attempt < 40; attempt++) {
        release_arrays();
        const int width = attempt < 2 ? 33 : ONE_OF(1, 2, 31, 64, 97, 200),
                  height = attempt < 2 ? 17 : ONE_OF(1, 3, 32, 45);
        const scene s = make_scene(width, height, 2, 6);
        rn_stereo_options o = rn_stereo_defaults((rn_stereo_method)(attempt % 2));
        o.levels = 5;
        if (attempt > 1) {
            o.disparities = ONE_OF(1, 7, 64, 100000), o.least = -random_int(0, o.disparities - 1) % 40,
            o.paths = ONE_OF(4, 8);
            o.levels = ONE_OF(1, 2, 4, 12), o.planes = ONE_OF(1, 3, 4, 32), o.iterations = ONE_OF(1, 4),
            o.speckle = ONE_OF(0, 150);
        }
        note("%dx%d by method %d: %d from %d", width, height, o.method, o.disparities, o.least);
        compare_with(context, plain, &s, o);
    }
    rn_context_destroy(plain);
}

TEST_GPU(a_volume_too_large_for_one_band_gives_what_a_cpu_does) {
    rn_context *cpu;
    OK(rn_context_create(NULL, &cpu));
    const scene s = make_scene(1500, 420, 100, 400);
    rn_stereo_options o = rn_stereo_defaults(RN_STEREO_SGM);
    o.disparities = 500, o.paths = 8;
    compare_with(context, cpu, &s, o);
    rn_context_destroy(cpu);
}

TEST_GPU(beliefs_in_large_groups_give_what_a_cpu_does) {
    rn_context *cpu;
    OK(rn_context_create(NULL, &cpu));
    const scene s = make_scene(901, 603, 10, 40);
    rn_stereo_options o = rn_stereo_defaults(RN_STEREO_CSBP);
    o.planes = 5;
    compare_with(context, cpu, &s, o);
    rn_context_destroy(cpu);
}

TEST(the_filter_moves_an_edge_to_the_guides_and_repeats) {
    const rn_array guide = host_array(RN_U8, 60, 20, 1), map = host_array(RN_F32, 60, 20, 1),
                   truth = host_array(RN_F32, 60, 20, 1), result = host_array(RN_F32, 60, 20, 1);
    EACH_PIXEL(x, y, &map)
        set(&guide, x, y, 0, x < 30 ? 50 : 200), set(&truth, x, y, 0, x < 30 ? 5 : 9),
            set(&map, x, y, 0, x < 27 ? 5 : 9);
    rn_disparity_filter_options o = rn_disparity_filter_defaults();
    for (o.iterations = 1; o.iterations < 4; o.iterations++) {
        OK(rn_filter_disparity(context, &map, &guide, &result, &o));
        check_same_bytes(&result, &truth);
    }
}

TEST(disparities_are_painted_from_blue_to_red) {
    const rn_array map = rn_array_wrap((float[]){-7, 10, 20, 30, 99, NAN}, RN_F32, RN_CPU, 6, 1, 1),
                   picture = awkward_array(RN_U8, 6, 1, 3),
                   expected = rn_array_wrap(
                       (uint8_t[]){0, 0, 128, 0, 0, 128, 128, 255, 128, 128, 0, 0, 128, 0, 0, 0, 0, 0}, RN_U8,
                       RN_CPU, 6, 1, 3);
    OK(rn_draw_disparity(context, &map, &picture, 10, 30));
    const rn_array found = to_host(&picture);
    BETWEEN(greatest_difference(&found, &expected), 0, 1);
}

TEST_ONCE(wrong_calls_for_stereo_are_refused) {
    const rn_array image = host_array(RN_U8, 3000, 2, 1), colour = host_array(RN_U8, 3000, 2, 3),
                   map = host_array(RN_F32, 3000, 2, 1);
    rn_stereo_options o = rn_stereo_defaults(RN_STEREO_SGM);
    INVALID(rn_stereo(context, &image, &colour, &map, NULL, NULL), "right image");
    INVALID(rn_stereo(context, &image, &image, &image, NULL, NULL), "disparity");
    INVALID(rn_set_stereo_option(context, &o, "planes", 4), "sgm has no option 'planes'");
    INVALID(rn_set_stereo_option(context, &o, "paths", 5), "use 4 or 8");
    INVALID(rn_set_stereo_option(context, &o, "disparities", 0), "disparities is 0");
    o.least = 3000;
    INVALID(rn_stereo(context, &image, &image, &map, NULL, &o), "all leave");
    o.least = 0, o.disparities = 2049;
    UNSUPPORTED(rn_stereo(context, &image, &image, &map, NULL, &o), "csbp takes any");
    o.method = RN_STEREO_CSBP;
    OK(rn_stereo(context, &image, &image, &map, NULL, &o));
    INVALID(rn_filter_disparity(context, &map, &image, &map, &(rn_disparity_filter_options){0}), "radius");
}
