#include "scenes.h"

static rn_list features_of(rn_context *context, const rn_array *image, const rn_array *mask,
                           const rn_sift_options *options) {
    rn_list list = host_list();
    OK(rn_sift(context, image, mask, options, &list));
    return list;
}

static double column(const rn_list *list, int row, int which) {
    return get(&list->arrays[RN_KEYPOINTS], which, row, 0);
}

static double descriptor_distance(const rn_array *a, int row, const rn_array *b, int other) {
    double sum = 0;
    for (int i = 0; i < RN_SIFT_LENGTH; i++) sum += pow(get(a, i, row, 0) - get(b, i, other, 0), 2);
    return sqrt(sum);
}

/* The row of a feature within `tolerance` of these, or -1. */
static int find(const rn_list *list, double x, double y, double scale, double angle, double tolerance) {
    for (int i = 0; i < list->count; i++)
        if (hypot(column(list, i, RN_KEYPOINT_X) - x, column(list, i, RN_KEYPOINT_Y) - y) <
                tolerance * scale &&
            fabs(column(list, i, RN_KEYPOINT_SCALE) / scale - 1) < tolerance &&
            fabs(remainder(column(list, i, RN_KEYPOINT_ANGLE) - angle, 2 * M_PI)) < tolerance)
            return i;
    return -1;
}

/* A blob of height h peaks between the levels s and k s at s = sigma / sqrt(k), with h (k - 1) / (k + 1). */
TEST(sift_finds_a_blob_and_its_half_turn_at_every_scale) {
    const double k = cbrt(2);
    for (int attempt = 0; attempt < 24; attempt++) {
        release_arrays();
        rn_sift_options options = rn_sift_defaults();
        options.doubled = attempt % 3, options.orientations = 0;
        const double sigma = (options.doubled ? 1.6 : 2.6) * pow(1.08, attempt),
                     height = attempt % 2 ? 0.4 : -0.4;
        const int width = (int)(16 * sigma) + random_int(20, 40),
                  rows = (int)(16 * sigma) + random_int(20, 40);
        const double steps = ONE_OF(1, 2, 1000); /* at a pixel, and between two, samples tie */
        const double x = round((width / 2.0 + random_real(-6, 6)) * steps) / steps,
                     y = round((rows / 2.0 + random_real(-6, 6)) * steps) / steps;
        note("sigma %g at %g, %g in %dx%d", sigma, x, y, width, rows);
        rn_list found[2];
        for (int turned = 0; turned < 2; turned++) {
            const rn_array image = flat_scene(width, rows, 0.5);
            add_blob(&image, turned ? width - 1 - x : x, turned ? rows - 1 - y : y, sigma, height);
            found[turned] = features_of(context, &image, NULL, &options);
            assert_int_equal(found[turned].count, 1);
        }
        NEAR(column(&found[0], 0, RN_KEYPOINT_X) + column(&found[1], 0, RN_KEYPOINT_X), width - 1, 0.01);
        NEAR(column(&found[0], 0, RN_KEYPOINT_Y) + column(&found[1], 0, RN_KEYPOINT_Y), rows - 1, 0.01);
        NEAR(column(&found[0], 0, RN_KEYPOINT_X), x, 0.015 * sigma);
        NEAR(column(&found[0], 0, RN_KEYPOINT_Y), y, 0.015 * sigma);
        NEAR(column(&found[0], 0, RN_KEYPOINT_SCALE) * sqrt(k) / sigma, 1, 0.04);
        NEAR(column(&found[0], 0, RN_KEYPOINT_RESPONSE) / height, (k - 1) / (k + 1), 0.004);
    }
}

TEST(sift_follows_a_quarter_turn) {
    const rn_array image = blob_scene(231, 164), turned = host_array(RN_F32, 164, 231, 1);
    EACH_PIXEL(x, y, &image) set(&turned, image.height - 1 - y, x, 0, get(&image, x, y, 0));
    const rn_list a = features_of(context, &image, NULL, NULL), b = features_of(context, &turned, NULL, NULL);
    int same = 0;
    for (int i = 0; i < a.count; i++) {
        const int other =
            find(&b, image.height - 1 - column(&a, i, RN_KEYPOINT_Y), column(&a, i, RN_KEYPOINT_X),
                 column(&a, i, RN_KEYPOINT_SCALE), column(&a, i, RN_KEYPOINT_ANGLE) + M_PI / 2, 0.01);
        same += other >= 0 && descriptor_distance(&a.arrays[1], i, &b.arrays[1], other) < 10;
    }
    AT_LEAST(a.count, 150);
    AT_LEAST(same, 0.98 * rn_max(a.count, b.count));
}

TEST(sift_agrees_with_the_baseline_cpu) {
    const rn_array image = blob_scene(400, 300);
    rn_context_options plain = rn_context_defaults();
    plain.max_isa = RN_ISA_BASELINE;
    rn_context *cpu;
    OK(rn_context_create(&plain, &cpu));
    const rn_list a = features_of(cpu, &image, NULL, NULL), b = features_of(context, &image, NULL, NULL);
    rn_context_destroy(cpu);
    int same = 0;
    for (int i = 0; i < a.count; i++) {
        const int other =
            find(&b, column(&a, i, 0), column(&a, i, 1), column(&a, i, 2), column(&a, i, 3), 0.003);
        same += other >= 0 && descriptor_distance(&a.arrays[1], i, &b.arrays[1], other) < 6;
    }
    AT_LEAST(same, 0.99 * rn_max(a.count, b.count));
}

TEST(sift_repeats_whatever_the_cap_memory_threads_and_layout) {
    const rn_array image = blob_scene(333, 620), awkward = to_awkward(&image);
    rn_sift_options options = rn_sift_defaults();
    options.contrast = 0.01, options.orientations = 4;
    const rn_list all = features_of(context, &image, NULL, &options);
    AT_LEAST(all.count, 1100);
    for (int i = 1; i < all.count; i++)
        BETWEEN(fabs(column(&all, i, RN_KEYPOINT_RESPONSE)), 0.0099 / 3,
                fabs(column(&all, i - 1, RN_KEYPOINT_RESPONSE)));
    rn_context_options three = target_options();
    three.threads = 3;
    rn_context *other;
    OK(rn_context_create(&three, &other));
    for (int attempt = 0; attempt < 4; attempt++) {
        options.max_features = attempt % 2 ? random_int(1, all.count) : 0;
        options.memory = attempt == 3 ? 1 : attempt ? (size_t)random_int(2000000, 12000000) : 0;
        rn_list list = awkward_list();
        OK(rn_sift(other, &awkward, NULL, &options, &list));
        OK(rn_synchronize(other));
        assert_int_equal(list.count, options.max_features ? options.max_features : all.count);
        check_same_rows(&all, &list, list.count);
    }
    rn_context_destroy(other);
}

TEST(sift_fills_the_callers_arrays) {
    const rn_array image = blob_scene(120, 90), count = packed_array(RN_S32, 1, 1, 1, false);
    rn_list all = {0};
    OK(rn_sift(context, &image, NULL, NULL, &all));
    for (int attempt = 0; attempt < 4; attempt++) {
        const int rows = all.count + (attempt % 2 ? 7 : -7), kept = rn_min(rows, all.count);
        rn_list list = {{awkward_array(RN_F32, RN_KEYPOINT_COLUMNS, rows, 1),
                         awkward_array(RN_U8, RN_SIFT_LENGTH, rows, 1)},
                        .device_count = attempt / 2 ? count.data : NULL};
        for (int i = 0; i < 2; i++) OK(rn_fill(context, &list.arrays[i], (double[]){9}));
        OK(rn_sift(context, &image, NULL, NULL, &list));
        const rn_array counted = to_host(&count);
        assert_int_equal(list.device_count ? (int)get(&counted, 0, 0, 0) : list.count, kept);
        check_same_rows(&all, &list, kept);
        for (int i = 0; i < 2; i++) {
            const rn_array own = to_host(&list.arrays[i]);
            EACH_PIXEL(x, y, &own)
                if (y >= kept) NEAR(get(&own, x, y, 0), list.device_count ? 0 : 9, 0);
        }
    }
    rn_list_destroy(&all);
}

TEST(sift_mask_comes_before_the_cap) {
    const rn_array image = blob_scene(200, 150), mask = host_array(RN_U8, 200, 150, 1);
    EACH_PIXEL(x, y, &mask) set(&mask, x, y, 0, (x / 7 + y / 5) % 3 == 0);
    const rn_array awkward = to_awkward(&mask);
    rn_sift_options options = rn_sift_defaults();
    const rn_list all = features_of(context, &image, NULL, &options);
    options.max_features = 20;
    const rn_list masked = features_of(context, &image, &awkward, &options);
    assert_int_equal(masked.count, 20);
    for (int i = 0, kept = 0; kept < masked.count; i++) {
        if (!get(&mask, (int)(column(&all, i, 0) + 0.5), (int)(column(&all, i, 1) + 0.5), 0)) continue;
        NEAR(column(&masked, kept, RN_KEYPOINT_X), column(&all, i, RN_KEYPOINT_X), 0);
        NEAR(descriptor_distance(&masked.arrays[1], kept, &all.arrays[1], i), 0, 0);
        kept++;
    }
}

TEST(sift_describes_given_keypoints_alone_as_it_does_its_own) {
    const rn_array image = blob_scene(150, 420);
    rn_sift_options options = rn_sift_defaults();
    options.orientations = 1, options.type = RN_F32;
    const rn_list all = features_of(context, &image, NULL, &options);
    for (int attempt = 0; attempt < 4; attempt++) {
        const int count = attempt ? random_int(1, 9) : all.count, first = random_int(0, all.count - count);
        const bool orients = attempt % 2 == 0;
        options.memory = attempt / 2 ? 0 : 1;
        const rn_array some = rn_array_region(&all.arrays[0], 0, first, orients ? 3 : 4, count),
                       keypoints = to_awkward(&some);
        const rn_array angles = awkward_array(RN_F32, 2, count, 1),
                       descriptors = awkward_array(RN_F32, RN_SIFT_LENGTH, count, 1);
        OK(rn_sift_describe(context, &image, &keypoints, orients ? &angles : NULL, &descriptors, &options));
        const rn_array got = to_host(&descriptors), got_angles = to_host(&angles),
                       zeros = host_array(RN_F32, RN_SIFT_LENGTH, 1, 1);
        for (int i = 0; i < count; i++) {
            NEAR(descriptor_distance(&got, i, &all.arrays[1], first + i), 0, 0);
            NEAR(descriptor_distance(&got, i, &zeros, 0), 1, 1e-4);
            if (orients) NEAR(get(&got_angles, 0, i, 0), column(&all, first + i, RN_KEYPOINT_ANGLE), 0);
        }
    }
}

/* On a ramp every slope is alike: it sets the angle, and upright it falls in one direction of each cell. */
TEST(sift_conventions_on_a_ramp) {
    for (int eighth = 0; eighth < 8; eighth++) {
        const double angle = eighth * M_PI / 4;
        const rn_array image = flat_scene(128, 128, 0), angles = host_array(RN_F32, 2, 1, 1),
                       descriptor = host_array(RN_F32, RN_SIFT_LENGTH, 1, 1);
        EACH_PIXEL(x, y, &image) set(&image, x, y, 0, (x * cos(angle) + y * sin(angle)) / 256);
        const rn_array keypoint = rn_array_wrap((float[]){63, 64, 3}, RN_F32, RN_CPU, 3, 1, 1);
        OK(rn_sift_describe(context, &image, &keypoint, &angles, NULL, NULL));
        NEAR(remainder(get(&angles, 0, 0, 0) - angle, 2 * M_PI), 0, 0.005);
        assert_true(isnan(get(&angles, 1, 0, 0)));
        OK(rn_sift_describe(context, &image, &keypoint, NULL, &descriptor, NULL));
        for (int i = 0; i < RN_SIFT_LENGTH; i++)
            NEAR(get(&descriptor, i, 0, 0), (i + eighth) % 8 ? 0 : 0.25, 0.02);
    }
}

TEST(sift_gives_zeros_for_keypoints_it_cannot_describe) {
    const rn_array image = blob_scene(70, 300);
    float rows[][4] = {{NAN, 9, 2, 0},  {9, NAN, 2, 0},        {9, 9, NAN, 0},       {30, 30, 0, 0},
                       {30, 30, -2, 0}, {30, 30, INFINITY, 0}, {1e30f, 9, 2, 0},     {9, -1e30f, 2, 0},
                       {30, 900, 2, 0}, {30, 30, 1e9f, 0},     {30, 30, 2, INFINITY}};
    const rn_array keypoints = rn_array_wrap(rows, RN_F32, RN_CPU, 4, COUNT(rows), 1);
    const rn_array descriptors = awkward_array(RN_U8, RN_SIFT_LENGTH, COUNT(rows), 1),
                   zeros = host_array(RN_U8, RN_SIFT_LENGTH, COUNT(rows), 1);
    rn_sift_options options = rn_sift_defaults();
    for (options.memory = 0; options.memory < 2; options.memory++) {
        OK(rn_fill(context, &descriptors, (double[]){9}));
        OK(rn_sift_describe(context, &image, &keypoints, NULL, &descriptors, &options));
        EXACT(&descriptors, &zeros);
    }
}

TEST(sift_takes_every_type_and_colour_alike) {
    const rn_array image = blob_scene(160, 120), bytes = host_array(RN_U8, 160, 120, 1);
    OK(rn_convert(context, &image, &bytes, 255, 0));
    const rn_list expected = features_of(context, &bytes, NULL, NULL);
    for (int attempt = 0; attempt < 8; attempt++) {
        const rn_type type =
            attempt < 5 ? (const rn_type[]){RN_U8, RN_U16, RN_S16, RN_F16, RN_F32}[attempt] : pixel_type();
        const rn_array other = host_array(type, 160, 120, 1 + attempt % 4);
        EACH_ELEMENT(x, y, c, &other) {
            const bool is_alpha = other.channels % 2 == 0 && c == other.channels - 1;
            set(&other, x, y, c,
                is_alpha
                    ? x % 2
                    : stored(type, get(&bytes, x, y, 0) / 255 * (rn_is_float(type) ? 1 : rn_greatest(type))));
        }
        const rn_array awkward = to_awkward(&other);
        const rn_list got = features_of(context, &awkward, NULL, NULL);
        NEAR(got.count, expected.count, 0.04 * expected.count);
        AT_LEAST(find(&got, column(&expected, 0, 0), column(&expected, 0, 1), column(&expected, 0, 2),
                      column(&expected, 0, 3), 0.02),
                 0);
    }
}

TEST(sift_finds_nothing_in_blank_sloping_or_tiny_images) {
    rn_sift_options options = rn_sift_defaults();
    options.contrast = 0;
    for (int attempt = 0; attempt < 16; attempt++) {
        options.doubled = attempt % 2;
        const rn_array image =
            flat_scene(ONE_OF(1, 2, 5, 17, 300), ONE_OF(1, 3, 9, 100), attempt % 3 * 1000.3);
        if (attempt % 4 == 3)
            EACH_PIXEL(x, y, &image) set(&image, x, y, 0, 100 + 0.37 * x + 0.11 * y);
        rn_list list = {0};
        OK(rn_sift(context, &image, NULL, &options, &list));
        assert_int_equal(list.count, 0);
        assert_null(list.arrays[0].data);
    }
}

TEST(sift_works_round_values_that_are_not_finite) {
    const rn_array image = blob_scene(300, 200);
    rn_sift_options options = rn_sift_defaults();
    options.type = RN_F32;
    const int clean = features_of(context, &image, NULL, &options).count;
    set(&image, 40, 50, 0, NAN), set(&image, 250, 150, 0, INFINITY);
    const rn_list list = features_of(context, &image, NULL, &options);
    BETWEEN(list.count, 0.6 * clean, clean);
    for (int i = 0; i < 2; i++)
        EACH_PIXEL(x, y, &list.arrays[i]) assert_true(isfinite(get(&list.arrays[i], x, y, 0)));
}

/* Each crest and trough is a feature, with four orientations; a list without room would lose some. */
TEST(sift_has_room_for_the_densest_lattice) {
    rn_sift_options options = rn_sift_defaults();
    options.orientations = 4, options.describe = false, options.doubled = false;
    int most = 0;
    for (int period = 8; period < 16; period++) {
        const rn_array image = flat_scene(200, 200, 0);
        EACH_PIXEL(x, y, &image)
            set(&image, x, y, 0, sin(2 * M_PI * (x + 0.2) / period) * sin(2 * M_PI * (y + 0.3) / period));
        const rn_list list = features_of(context, &image, NULL, &options);
        if (list.count > 500) AT_LEAST(list.count, 4 * pow(floor(170.0 / period * 2), 2));
        most = rn_max(most, list.count);
    }
    BETWEEN(most, 3000, 4 * 200 * 200 / 26.0);
}

TEST_ONCE(sift_refuses_bad_calls) {
    const rn_array image = flat_scene(20, 20, 0), small = host_array(RN_U8, 20, 19, 1),
                   doubles = host_array(RN_F64, 20, 20, 1);
    rn_array vast = image;
    vast.width = 20000, vast.height = 10001;
    rn_list list = {0},
            wrong = {.arrays = {host_array(RN_F32, 5, 9, 1), host_array(RN_F32, RN_SIFT_LENGTH, 9, 1)}};
    INVALID(rn_sift(context, &image, &small, NULL, &list), "mask");
    UNSUPPORTED(rn_sift(context, &doubles, NULL, NULL, &list), "f64");
    UNSUPPORTED(rn_sift(context, &vast, NULL, NULL, &list), "200 megapixels");
    INVALID(rn_sift(context, &image, NULL, NULL, NULL), "list");
    INVALID(rn_sift(context, &image, NULL, NULL, &wrong), "descriptors: f32");
    INVALID(rn_sift(context, &image, NULL, &(rn_sift_options){.contrast = NAN}, &list), "contrast");
    INVALID(rn_sift(context, &image, NULL, &(rn_sift_options){.edge = 10, .orientations = 5}, &list),
            "orientations");
    const rn_array places = host_array(RN_F32, 2, 9, 1);
    INVALID(rn_sift_describe(context, &image, &places, NULL, &wrong.arrays[1], NULL), "scale");
}

TEST(sift_replaces_the_arrays_that_it_made_and_frees_no_others) {
    const rn_array small = blob_scene(60, 50), large = blob_scene(160, 120);
    rn_list list = {0}, own = {.arrays = {host_array(RN_F32, RN_KEYPOINT_COLUMNS, 3, 1),
                                          host_array(RN_U8, RN_SIFT_LENGTH, 3, 1)}};
    OK(rn_sift(context, &small, NULL, NULL, &list));
    OK(rn_sift(context, &large, NULL, NULL, &list));
    assert_int_equal(list.count, features_of(context, &large, NULL, NULL).count);
    OK(rn_sift(context, &large, NULL, NULL, &own));
    rn_list_destroy(&list), rn_list_destroy(&own);
}

TEST(sift_describes_vast_keypoints_alike_in_any_memory) {
    const rn_array image = blob_scene(30, 1500), keypoints = host_array(RN_F32, 3, 40, 1);
    const rn_array whole = host_array(RN_U8, RN_SIFT_LENGTH, 40, 1),
                   banded = host_array(RN_U8, RN_SIFT_LENGTH, 40, 1);
    EACH_PIXEL(x, y, &keypoints) set(&keypoints, x, y, 0, x == 0 ? 15 : x == 1 ? 37 * y : 1 + y / 2.0);
    rn_sift_options options = rn_sift_defaults();
    OK(rn_sift_describe(context, &image, &keypoints, NULL, &whole, &options));
    options.memory = 1;
    OK(rn_sift_describe(context, &image, &keypoints, NULL, &banded, &options));
    EXACT(&banded, &whole);
}
