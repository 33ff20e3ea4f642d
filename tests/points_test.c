#include "motions.h"

typedef struct tracked {
    rn_array moved, status, error; /* on the host */
} tracked;

static tracked track(rn_context *context, const rn_array *first, const rn_array *second,
                     const rn_array *points, const rn_array *guesses, const rn_track_options *options) {
    const int count = points->height;
    const rn_array given = to_awkward(points), moved = awkward_array(RN_F32, 2, count, 1),
                   status = awkward_array(RN_U8, 1, count, 1), error = awkward_array(RN_F32, 1, count, 1);
    OK(rn_track_points(context, first, second, &(rn_tracks){&given, guesses, &moved, &status, &error},
                       options));
    return (tracked){to_host(&moved), to_host(&status), to_host(&error)};
}

static rn_array random_points(int count, int columns, double left, double top, double right, double bottom) {
    const rn_array points = host_array(RN_F32, columns, count, 1);
    for (int i = 0; i < count; i++)
        set(&points, 0, i, 0, random_real(left, right)), set(&points, 1, i, 0, random_real(top, bottom));
    return points;
}

static double miss(const tracked *t, const rn_array *points, int i, const double *shift) {
    return hypot(get(&t->moved, 0, i, 0) - get(points, 0, i, 0) - shift[0],
                 get(&t->moved, 1, i, 0) - get(points, 1, i, 0) - shift[1]);
}

TEST(points_follow_a_shift_up_to_the_edges) {
    for (int attempt = 0; attempt < 6; attempt++) {
        release_arrays();
        const motion m = {.shift = {random_real(-9, 9), random_real(-9, 9)}};
        const frames f = moving_frames(250, 180, m);
        const rn_type type = (rn_type)(attempt % 3);
        const double white = rn_is_float(type) ? 1 : rn_greatest(type);
        const rn_array first = frame_as(context, &f.first, type, white, 1 + attempt % 4),
                       second = frame_as(context, &f.second, type, white * (attempt == 5 ? 0.8 : 1), 1),
                       points = random_points(200, 2 + attempt % 2, 0, 0, 249, 179);
        rn_track_options options = rn_track_defaults();
        options.window = ((const int[]){21, 15, 33, 71, 21, 21})[attempt], options.round_trip = attempt == 4;
        const tracked t = track(context, &first, &second, &points, NULL, &options);
        for (int i = 0; i < points.height; i++) {
            const double x = get(&points, 0, i, 0) + m.shift[0], y = get(&points, 1, i, 0) + m.shift[1],
                         inside = fmin(fmin(x, 249 - x), fmin(y, 179 - y)) + 0.5;
            if (fabs(inside) > 0.5) assert_int_equal(get(&t.status, 0, i, 0), inside > 0);
            if (inside > 0.5) BETWEEN(miss(&t, &points, i, m.shift), 0, attempt == 5 ? 0.5 : 0.2);
            if (inside < -0.5) assert_true(isinf(get(&t.error, 0, i, 0)));
        }
    }
}

static void check_pan(rn_context *context) {
    const motion m = {.shift = {-40, 0}};
    const frames f = moving_frames(1920, 1080, m);
    const rn_array points = random_points(500, 2, 42, 0, 1919, 1079);
    const tracked t = track(context, &f.first, &f.second, &points, NULL, NULL);
    for (int i = 0; i < points.height; i++) {
        assert_int_equal(get(&t.status, 0, i, 0), 1);
        BETWEEN(miss(&t, &points, i, m.shift), 0, 0.02);
    }
}

TEST_ONCE(points_follow_a_pan_of_40_pixels_at_1080p) { check_pan(context); }
TEST_GPU(points_follow_a_pan_of_40_pixels_at_1080p_on_a_gpu) { check_pan(context); }

/* The windows then differ by the offset alone, which is the error. */
TEST(points_keep_a_true_guess_and_give_the_error_over_white) {
    const motion m = {.shift = {40, 0}};
    const frames f = moving_frames(160, 60, m);
    const rn_array points = random_points(30, 2, 0, 0, 115, 59), guesses = to_host(&points);
    for (int i = 0; i < points.height; i++) set(&guesses, 0, i, 0, get(&points, 0, i, 0) + 40);
    rn_track_options options = rn_track_defaults();
    options.levels = 1, options.round_trip = 0.1;
    for (rn_type type = RN_U8; type <= RN_F32; type++) {
        const double white = rn_is_float(type) ? 1 : rn_greatest(type);
        const rn_array first = frame_as(context, &f.first, type, 0.8 * white, 1),
                       second = frame_as(context, &f.second, type, 0.8 * white, 1);
        EACH_PIXEL(x, y, &second) set(&second, x, y, 0, get(&second, x, y, 0) + white / 15);
        const tracked t = track(context, &first, &second, &points, &guesses, &options);
        for (int i = 0; i < points.height; i++) {
            assert_int_equal(get(&t.status, 0, i, 0), 1);
            BETWEEN(miss(&t, &points, i, m.shift), 0, 1e-3);
            NEAR(get(&t.error, 0, i, 0), 1 / 15.0, 1e-4);
        }
    }
}

TEST(points_stay_put_in_equal_or_blank_frames) {
    for (int attempt = 0; attempt < 12; attempt++) {
        release_arrays();
        const rn_array frame = random_image(pixel_type(), ONE_OF(1, 17, 17, 90), ONE_OF(1, 9, 9, 50), 1);
        const bool blank = attempt % 2;
        if (blank) fill_randomly(&frame, attempt % 4 == 1, attempt % 4 == 1);
        const rn_array points = random_points(20, 2, -0.5, -0.5, frame.width - 0.5, frame.height - 0.5);
        const tracked t = track(context, &frame, &frame, &points, NULL, NULL);
        check_same_bytes(&t.moved, &points);
        for (int i = 0; i < points.height; i++) {
            assert_int_equal(get(&t.status, 0, i, 0), !blank && frame.width > 1 && frame.height > 1);
            NEAR(get(&t.error, 0, i, 0), 0, 0);
        }
    }
}

TEST(points_that_are_nowhere_are_lost) {
    const frames f = moving_frames(60, 40, (motion){.shift = {1, 1}});
    const float places[][2] = {{NAN, 5},        {5, INFINITY}, {-1, 5},  {5, 40},
                               {3e38f, -3e38f}, {30, 20},      {30, 20}, {30, 20}},
                wild[COUNT(places)][2] = {[5] = {NAN, 1}, {1e30f, 1}, {20000, 20}};
    const rn_array points = rn_array_wrap((void *)places, RN_F32, RN_CPU, 2, COUNT(places), 1),
                   guesses = rn_array_wrap((void *)wild, RN_F32, RN_CPU, 2, COUNT(places), 1);
    const tracked t = track(context, &f.first, &f.second, &points, &guesses, NULL);
    for (int i = 0; i < points.height; i++) {
        const bool guess_is_ignored = i == 5 || i == 6;
        assert_int_equal(get(&t.status, 0, i, 0), guess_is_ignored);
        assert_true(isinf(get(&t.error, 0, i, 0)) != guess_is_ignored);
    }
}

static int count_found(const tracked *t) {
    int found = 0;
    for (int i = 0; i < t->status.height; i++) found += (int)get(&t->status, 0, i, 0);
    return found;
}

TEST(points_in_unrelated_frames_fail_the_tests) {
    const frames f = moving_frames(200, 150, (motion){0}), g = moving_frames(200, 150, (motion){0});
    const rn_array points = random_points(300, 2, 30, 30, 170, 120);
    int found[3];
    for (int i = 0; i < 3; i++) {
        rn_track_options options = rn_track_defaults();
        options.likeness = i == 1 ? 0.9 : -1, options.round_trip = i == 2 ? 0.1 : 0, options.levels = 2;
        const tracked t = track(context, &f.first, &g.first, &points, NULL, &options);
        found[i] = count_found(&t);
    }
    AT_LEAST(found[0], 270);
    BETWEEN(found[1], 0, 15);
    BETWEEN(found[2], 0, 30);
}

TEST(points_of_a_sequence_are_those_of_its_pairs) {
    const frames f = moving_frames(130, 100, (motion){.shift = {2.5, -4.25}});
    const rn_array points = random_points(50, 2, 0, 0, 129, 99),
                   none = rn_array_wrap(NULL, RN_F32, RN_CPU, 2, 0, 1);
    const tracked expected = track(context, &f.first, &f.second, &points, NULL, NULL);
    for (int for_points = 0; for_points < 2; for_points++) {
        rn_sequence sequence = {rn_flow_defaults(RN_FLOW_DIS), .for_points = for_points};
        for (int i = 0; i < 3; i++) OK(rn_sequence_add(context, &sequence, i % 2 ? &f.first : &f.second));
        const rn_array both = to_awkward(&points);
        OK(rn_sequence_track(context, &sequence, &(rn_tracks){.points = &both, .moved = &both}, NULL));
        check_same_bytes(&both, &expected.moved);
        OK(rn_sequence_track(context, &sequence, &(rn_tracks){.points = &none, .moved = &none}, NULL));
        rn_sequence_destroy(context, &sequence);
    }
}

TEST_ONCE(points_refuse_what_does_not_fit) {
    const rn_array frame = host_array(RN_U8, 20, 10, 1), points = host_array(RN_F32, 2, 5, 1),
                   fewer = host_array(RN_F32, 2, 4, 1), narrow = host_array(RN_F32, 1, 5, 1);
#define TRACK(options, ...) rn_track_points(context, &frame, &frame, &(rn_tracks){__VA_ARGS__}, options)
    INVALID(TRACK(NULL, .points = &points), "needed");
    INVALID(TRACK(NULL, .points = &narrow, .moved = &points), "points");
    INVALID(TRACK(NULL, &points, &fewer, .moved = &points), "guesses");
    INVALID(TRACK(NULL, .points = &points, .moved = &fewer), "moved");
    INVALID(TRACK(NULL, .points = &points, .moved = &points, .status = &narrow), "status");
    INVALID(TRACK(&(rn_track_options){.window = 20}, .points = &points, .moved = &points), "odd");
}
