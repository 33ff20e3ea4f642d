#include <pthread.h>

#include "motions.h"

enum { ALL_PIXELS = -RN_MAX_FLOW_SIDE };

static const motion swirl = {{3.4, -2.2}, {{0.01, -0.02}, {0.02, 0.01}}};

/* Any valid options, with few iterations. */
static rn_flow_options random_options(rn_flow_method method) {
    rn_flow_options o = rn_flow_defaults(method);
    o.levels = ONE_OF(0, 0, 1, 3, 64), o.ratio = ONE_OF(10, 50, 50, 70, 90) / 100.0,
    o.finest = ONE_OF(0, 0, 1, 5);
    o.iterations = ONE_OF(1, 2, 9), o.warps = random_int(method != RN_FLOW_DIS, 2);
    o.illumination = ONE_OF(0, 0, 1) / 2.0, o.median = ONE_OF(1, 3, 5);
    o.window = ONE_OF(3, 7, 13, 15, 31), o.shape = (rn_window_shape)random_int(0, 1),
    o.polynomial = ONE_OF(5, 7);
    o.block = random_int(1, 20), o.step = random_int(3, 8), o.range = random_int(0, 5);
    return o;
}

TEST(flow_follows_an_affine_motion) {
    static const double limits[] = {0.06, 0.08, 0.08, 0.5, 0.1};
    const frames f = moving_frames(301, 223, swirl);
    EACH_METHOD(method) {
        note("method %d; ", method);
        const rn_flow_options options = rn_flow_defaults(method);
        const rn_array flow = flow_between(context, &f.first, &f.second, NULL, &options);
        BETWEEN(flow_error(&flow, &f.truth, 16), 0, limits[method]);
    }
}

TEST(flow_options_change_the_result_and_keep_it_right) {
    static const struct {
        rn_flow_method method;
        const char *name;
        double value;
    } changes[] = {{RN_FLOW_TVL1, "ratio", 0.75},
                   {RN_FLOW_TVL1, "finest", 1},
                   {RN_FLOW_TVL1, "iterations", 11},
                   {RN_FLOW_TVL1, "warps", 2},
                   {RN_FLOW_TVL1, "smoothness", 2},
                   {RN_FLOW_TVL1, "median", 3},
                   {RN_FLOW_TVL1, "median", 1},
                   {RN_FLOW_TVL1, "illumination", 0.3},
                   {RN_FLOW_FARNEBACK, "ratio", 0.3},
                   {RN_FLOW_FARNEBACK, "ratio", 0.9},
                   {RN_FLOW_FARNEBACK, "window", 31},
                   {RN_FLOW_FARNEBACK, "shape", RN_WINDOW_GAUSSIAN},
                   {RN_FLOW_FARNEBACK, "polynomial", 7},
                   {RN_FLOW_LK, "window", 11},
                   {RN_FLOW_LK, "finest", 1},
                   {RN_FLOW_LK, "iterations", 4},
                   {RN_FLOW_DIS, "warps", 0},
                   {RN_FLOW_DIS, "step", 3},
                   {RN_FLOW_DIS, "finest", 0},
                   {RN_FLOW_DIS, "illumination", 0.3}};
    const frames f = moving_frames(157, 121, swirl);
    for (int i = 0; i < COUNT(changes); i++) {
        note("%s of method %d; ", changes[i].name, changes[i].method);
        rn_flow_options options = rn_flow_defaults(changes[i].method);
        const rn_array usual = flow_between(context, &f.first, &f.second, NULL, &options);
        OK(rn_set_flow_option(context, &options, changes[i].name, changes[i].value));
        const rn_array flow = flow_between(context, &f.first, &f.second, NULL, &options);
        BETWEEN(flow_error(&flow, &f.truth, 16), 0, 0.15);
        AT_LEAST(flow_error(&flow, &usual, ALL_PIXELS), 1e-4);
    }
}

static void check_pan(rn_context *context) {
    const frames f = moving_frames(1920, 1080, (motion){.shift = {32, -24}});
    const rn_array first = frame_as(context, &f.first, RN_U8, 255, 1),
                   second = frame_as(context, &f.second, RN_U8, 255, 1);
    EACH_METHOD(method) {
        if (method == RN_FLOW_BLOCKS) continue;
        note("method %d; ", method);
        const rn_flow_options options = rn_flow_defaults(method);
        const rn_array flow = flow_between(context, &first, &second, NULL, &options);
        BETWEEN(flow_error(&flow, &f.truth, 0), 0, 0.05);
        BETWEEN(flow_error(&flow, &f.truth, ALL_PIXELS), 0, 0.15);
    }
}

TEST_ONCE(flow_finds_a_pan_of_40_pixels_at_1080p) { check_pan(context); }
TEST_GPU(flow_finds_a_pan_of_40_pixels_at_1080p_on_a_gpu) { check_pan(context); }

TEST(flow_keeps_a_true_initial_flow) {
    const frames f = moving_frames(211, 97, (motion){.shift = {40, 0}});
    EACH_METHOD(method)
        for (int levels = 1; levels >= 0; levels--) {
            note("method %d, %d levels; ", method, levels);
            rn_flow_options options = rn_flow_defaults(method);
            options.levels = levels;
            const rn_array both = to_awkward(&f.truth);
            OK(rn_flow(context, &f.first, &f.second, &both, &both, &options));
            const rn_array flow = to_host(&both);
            BETWEEN(flow_error(&flow, &f.truth, 8), 0, levels ? 0.01 : 0.1);
            BETWEEN(flow_error(&flow, &f.truth, ALL_PIXELS), 0,
                    method == RN_FLOW_BLOCKS ? 2
                    : levels                 ? 0.1
                                             : 0.5);
        }
}

TEST(flow_of_equal_or_blank_frames_is_zero) {
    for (int attempt = 0; attempt < 40; attempt++) {
        release_arrays();
        const rn_flow_options options =
            attempt < 10 ? rn_flow_defaults(attempt % 5) : random_options(attempt % 5);
        const rn_array first = random_image(pixel_type(), ONE_OF(1, 2, 17, 17, 66, 230),
                                            ONE_OF(1, 9, 9, 35, 70), random_int(1, 4));
        const int kind = attempt / 5 % 4;
        if (kind == 1 || kind == 3) fill_randomly(&first, kind == 1 ? 0 : 1, kind == 1 ? 0 : 1);
        if (kind == 2) spoil(&first);
        note("attempt %d, %dx%d; ", attempt, first.width, first.height);
        const rn_array second = to_awkward(&first),
                       unknown = host_array(RN_F32, first.width, first.height, 2);
        EACH_ELEMENT(x, y, c, &unknown) set(&unknown, x, y, c, c == (x + y) % 2 ? (x % 3 ? NAN : 1e10) : 5);
        const rn_array flow = flow_between(context, &first, &second, attempt % 3 ? NULL : &unknown, &options);
        EACH_ELEMENT(x, y, c, &flow) NEAR(get(&flow, x, y, c), 0, 0);
    }
}

TEST(flow_of_unrelated_frames_is_finite_and_repeats) {
    for (int attempt = 0; attempt < 30; attempt++) {
        release_arrays();
        const rn_flow_options options = random_options(attempt % 5);
        const rn_array first = random_image(pixel_type(), ONE_OF(1, 17, 65, 222), ONE_OF(1, 9, 33, 90), 1),
                       second = random_image(first.type, first.width, first.height, random_int(1, 4)),
                       initial = host_array(RN_F32, first.width, first.height, 2);
        const double longest = ONE_OF(1, 50, 32768);
        spoil(&first), spoil(&second), fill_randomly(&initial, -longest, longest);
        if (first.type == RN_F32 && attempt % 2) set(&first, 0, 0, 0, 3e38);
        note("attempt %d, %dx%d; ", attempt, first.width, first.height);
        const rn_array flow = flow_between(context, &first, &second, &initial, &options);
        EACH_ELEMENT(x, y, c, &flow) BETWEEN(get(&flow, x, y, c), -1e9, 1e9);

        /* Another call leaves other things in scratch. */
        const rn_flow_options other = random_options(random_int(0, 4));
        flow_between(context, &second, &first, NULL, &other);
        const rn_array again[] = {to_awkward(&first), to_awkward(&second), to_awkward(&initial),
                                  awkward_array(RN_F32, first.width, first.height, 2)};
        OK(rn_flow(context, again, again + 1, again + 2, again + 3, &options));
        check_same_bytes(&flow, again + 3);
    }
}

TEST(flow_works_on_17x9_frames) {
    const frames f = moving_frames(17, 9, (motion){.shift = {1, 0}});
    EACH_METHOD(method) {
        note("method %d; ", method);
        rn_flow_options options = rn_flow_defaults(method);
        options.block = 4, options.step = 4;
        const rn_array flow = flow_between(context, &f.first, &f.second, NULL, &options);
        BETWEEN(flow_error(&flow, &f.truth, 2), 0, 0.3);
    }
}

TEST(flow_is_the_same_in_any_type_range_and_exposure) {
    static const struct {
        rn_type type;
        int channels;
        double white, exposure, apart;
    } kinds[] = {{RN_F32, 1, 255, 1, 2e-3},   {RN_F32, 3, 1e-12, 1, 2e-3}, {RN_F32, 2, 1e20, 1, 2e-3},
                 {RN_U16, 4, 65535, 1, 2e-3}, {RN_U16, 1, 4095, 1, 0.01},  {RN_F16, 1, 1, 1, 0.02},
                 {RN_U8, 3, 255, 1, 0.06},    {RN_F32, 1, 1, 0.85, 0.2}};
    const frames f = moving_frames(120, 90, swirl);
    EACH_METHOD(method) {
        const rn_flow_options options = rn_flow_defaults(method);
        const rn_array usual = flow_between(context, &f.first, &f.second, NULL, &options);
        for (int i = 0; method != RN_FLOW_BLOCKS && i < COUNT(kinds); i++) {
            note("method %d, kind %d; ", method, i);
            const rn_array first =
                               frame_as(context, &f.first, kinds[i].type, kinds[i].white, kinds[i].channels),
                           second = frame_as(context, &f.second, kinds[i].type,
                                             kinds[i].white * kinds[i].exposure, kinds[i].channels);
            const rn_array flow = flow_between(context, &first, &second, NULL, &options);
            BETWEEN(flow_error(&flow, &usual, 12), 0, kinds[i].apart);
        }
    }
}

TEST(flow_heeds_neither_an_offset_nor_a_caption) {
    const frames f = moving_frames(400, 400, swirl);
    const rn_array *const plain[] = {&f.first, &f.second};
    for (int captioned = 0; captioned < 2; captioned++) {
        rn_array deep[2];
        for (int i = 0; i < 2; i++) {
            deep[i] = host_array(RN_U16, 400, 400, 1);
            OK(rn_convert(context, plain[i], &deep[i], 1023, captioned ? 0 : 29000));
            for (int x = 0; captioned && x < 100; x++) set(&deep[i], x, x % 5, 0, 65535);
        }
        const rn_array flow = flow_between(context, deep, deep + 1, NULL, NULL);
        BETWEEN(flow_error(&flow, &f.truth, 60), 0, 0.06);
    }
}

TEST(flow_to_or_from_a_blank_frame_is_zero) {
    const frames f = moving_frames(150, 70, swirl);
    const rn_array blanks[] = {host_array(RN_F32, 150, 70, 1), host_array(RN_F32, 150, 70, 1)},
                   zeros = host_array(RN_F32, 150, 70, 2);
    fill_randomly(blanks, 0.3, 0.3), fill_randomly(blanks + 1, 0.7, 0.7);
    EACH_METHOD(method)
        for (int i = 0; i < (method == RN_FLOW_BLOCKS ? 1 : 3); i++) {
            const rn_flow_options options = rn_flow_defaults(method);
            const rn_array flow = flow_between(context, i == 1 ? &f.first : blanks,
                                               i == 2 ? &f.second : blanks + 1, NULL, &options);
            NEAR(flow_error(&flow, &zeros, ALL_PIXELS), 0, 0);
        }
}

TEST(flow_with_illumination_sees_through_a_glare) {
    const frames f = moving_frames(200, 150, swirl);
    EACH_PIXEL(x, y, &f.second)
        set(&f.second, x, y, 0,
            get(&f.second, x, y, 0) + 0.5 * exp(-(pow(x - 90, 2) + pow(y - 70, 2)) / 1500));
    rn_flow_options options = rn_flow_defaults(RN_FLOW_TVL1);
    const rn_array plain = flow_between(context, &f.first, &f.second, NULL, &options);
    options.illumination = 0.5;
    const rn_array lit = flow_between(context, &f.first, &f.second, NULL, &options);
    BETWEEN(flow_error(&lit, &f.truth, 16), 0, fmin(0.15, 0.8 * flow_error(&plain, &f.truth, 16)));
}

/* Whether the first round or a later one is the last, the result is in the field that the next launch reads.
 */
TEST(flow_stops_when_it_has_settled) {
    const frames f = moving_frames(90, 70, (motion){.shift = {0.3, 0.2}});
    rn_flow_options options = rn_flow_defaults(RN_FLOW_TVL1);
    options.levels = 1, options.warps = 1, options.tolerance = 0;
    rn_array after[12];
    for (int i = 0; i < COUNT(after); i++) {
        options.iterations = 8 * (i + 1);
        after[i] = flow_between(context, &f.first, &f.second, NULL, &options);
    }
    int last_round = -1, changes = 0;
    for (int halvings = 0; halvings < 9; halvings++) {
        options.tolerance = ldexp(1, -halvings);
        const rn_array flow = flow_between(context, &f.first, &f.second, NULL, &options);
        int round = 0;
        while (round < COUNT(after) && greatest_difference(&flow, &after[round]) > 0) round++;
        BETWEEN(round, halvings ? last_round : 0, halvings ? COUNT(after) - 1 : 0);
        changes += round > last_round, last_round = round;
    }
    AT_LEAST(changes, 3);
}

TEST(flow_agrees_with_the_plainest_target_on_one_thread) {
    const rn_context_options plainest = {.device = RN_CPU, .threads = 1, .max_isa = RN_ISA_BASELINE};
    rn_context *other;
    OK(rn_context_create(&plainest, &other));
    const frames f = moving_frames(530, 410, swirl);
    for (int i = 0; i < 6; i++) {
        note("method %d; ", i);
        rn_flow_options options = rn_flow_defaults(i % 5);
        options.illumination = i == 5 ? 0.3 : 0, options.range = 8, options.warps = 2;
        const rn_array flow = flow_between(context, &f.first, &f.second, NULL, &options),
                       expected = host_array(RN_F32, flow.width, flow.height, 2);
        OK(rn_flow(other, &f.first, &f.second, NULL, &expected, &options));
        BETWEEN(flow_error(&flow, &expected, ALL_PIXELS), 0, 2e-3);
    }
    rn_context_destroy(other);
}

typedef struct job {
    rn_context_options target;
    rn_flow_options options;
    const frames *f;
    rn_array flow;
    rn_status status;
} job;

static void *run_job(void *user) {
    job *j = user;
    rn_context *context;
    j->status = rn_context_create(&j->target, &context);
    for (int i = 0; i < 3 && j->status == RN_OK; i++)
        j->status = rn_flow(context, &j->f->first, &j->f->second, NULL, &j->flow, &j->options);
    rn_context_destroy(context);
    return NULL;
}

TEST(flow_in_eight_threads_gives_the_serial_results) {
    const frames f = moving_frames(250, 130, swirl);
    job jobs[8];
    pthread_t threads[COUNT(jobs)];
    for (int i = 0; i < COUNT(jobs); i++) {
        jobs[i] = (job){target_options(), random_options(i % 5), &f, host_array(RN_F32, 250, 130, 2), RN_OK};
        jobs[i].target.threads = 1 + i;
    }
    for (int i = 0; i < COUNT(jobs); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, run_job, &jobs[i]), 0);
    for (int i = 0; i < COUNT(jobs); i++) pthread_join(threads[i], NULL);
    for (const job *j = jobs; j < jobs + COUNT(jobs); j++) {
        assert_int_equal(j->status, RN_OK);
        const rn_array serial = flow_between(context, &f.first, &f.second, NULL, &j->options);
        check_same_bytes(&serial, &j->flow);
    }
}

TEST(flow_of_a_sequence_is_that_of_its_pairs) {
    const frames f = moving_frames(99, 71, swirl), g = moving_frames(99, 71, swirl);
    const rn_array *const video[] = {&f.first, &f.second, &g.first, &g.second, &f.first};
    const rn_array flow = awkward_array(RN_F32, 99, 71, 2), small = rn_array_region(&f.first, 0, 0, 50, 71);
    EACH_METHOD(method) {
        rn_sequence sequence = {.options = random_options(method)};
        for (int i = 0; i < 5; i++) {
            const rn_array frame = to_awkward(video[i]);
            OK(rn_sequence_add(context, &sequence, &frame));
            INVALID(rn_sequence_add(context, &sequence, &small), "50x71");
            if (!i) {
                INVALID(rn_sequence_flow(context, &sequence, NULL, &flow), "second frame");
                continue;
            }
            const rn_array *initial = i % 2 ? NULL : &f.truth;
            OK(rn_sequence_flow(context, &sequence, initial, &flow));
            const rn_array expected =
                flow_between(context, video[i - 1], video[i], initial, &sequence.options);
            check_same_bytes(&flow, &expected);
        }
        rn_sequence_destroy(context, &sequence);
        OK(rn_sequence_add(context, &sequence, &small));
        rn_sequence_destroy(context, &sequence);
    }
}

TEST_ONCE(flow_refuses_what_does_not_fit) {
    const rn_array frame = host_array(RN_U8, 20, 10, 1), wider = host_array(RN_U8, 21, 10, 1),
                   deeper = host_array(RN_U16, 20, 10, 1), flow = host_array(RN_F32, 20, 10, 2),
                   ints = host_array(RN_S32, 20, 10, 1);
    INVALID(rn_flow(context, &frame, &wider, NULL, &flow, NULL), "second frame");
    INVALID(rn_flow(context, &frame, &deeper, NULL, &flow, NULL), "u16");
    INVALID(rn_flow(context, &wider, &wider, NULL, &flow, NULL), "flow");
    INVALID(rn_flow(context, &frame, &frame, &frame, &flow, NULL), "initial flow");
    INVALID(rn_flow(context, &frame, NULL, NULL, &flow, NULL), "second frame");
    UNSUPPORTED(rn_flow(context, &ints, &ints, NULL, &flow, NULL), "s32");
    rn_array huge = frame;
    huge.width = huge.height = 20000, huge.row_stride = huge.pixel_stride = 0;
    UNSUPPORTED(rn_flow(context, &huge, &huge, NULL, &flow, NULL), "100 megapixels");

    rn_flow_options options = rn_flow_defaults(RN_FLOW_LK);
    INVALID(rn_set_flow_option(context, &options, "warps", 3), "lk has no option 'warps'");
    INVALID(rn_set_flow_option(context, &options, "window", 8), "odd");
    INVALID(rn_set_flow_option(context, &options, "levels", 2.5), "whole");
    INVALID(rn_set_flow_option(context, &options, "ratio", NAN), "ratio");
    options.ratio = 1;
    INVALID(rn_flow(context, &frame, &frame, NULL, &flow, &options), "ratio");
    options = rn_flow_defaults((rn_flow_method)5);
    INVALID(rn_flow(context, &frame, &frame, NULL, &flow, &options), "method");

    rn_sequence sequences[] = {{.for_points = true},
                               {.options = rn_flow_defaults(RN_FLOW_DIS)},
                               {.options = rn_flow_defaults(RN_FLOW_BLOCKS)}};
    for (int i = 0; i < 2 * COUNT(sequences); i++) OK(rn_sequence_add(context, &sequences[i / 2], &frame));
    INVALID(rn_sequence_flow(context, &sequences[0], NULL, &flow), "only for points");
    sequences[1].options.warps = 1;
    OK(rn_sequence_flow(context, &sequences[1], NULL, &flow));
    sequences[1].options = rn_flow_defaults(RN_FLOW_TVL1);
    INVALID(rn_sequence_flow(context, &sequences[1], NULL, &flow), "changed");
    const rn_array point = host_array(RN_F32, 2, 1, 1);
    INVALID(rn_sequence_track(context, &sequences[2], &(rn_tracks){.points = &point, .moved = &point}, NULL),
            "blocks");
    for (int i = 0; i < COUNT(sequences); i++) rn_sequence_destroy(context, &sequences[i]);
}

/* The wheel as its table: runs of 15, 6, 4, 11, 13 and 6 colours, from red round to red. */
static double wheel_colour(int index, int channel) {
    static const int runs[] = {15, 6, 4, 11, 13, 6};
    static const int corners[][3] = {{1, 0, 0}, {1, 1, 0}, {0, 1, 0}, {0, 1, 1},
                                     {0, 0, 1}, {1, 0, 1}, {1, 0, 0}};
    int run = 0;
    for (index %= 55; run < 5 && index >= runs[run]; run++) index -= runs[run];
    return corners[run][channel] +
           (corners[run + 1][channel] - corners[run][channel]) * (double)index / runs[run];
}

TEST(flow_is_drawn_by_the_colour_wheel) {
    const rn_array flow = host_array(RN_F32, 150, 21, 2), expected = host_array(RN_F64, 150, 21, 3);
    fill_randomly(&flow, -7, 7);
    set(&flow, 0, 0, 0, 6), set(&flow, 0, 0, 1, -8), set(&flow, 1, 0, 1, NAN), set(&flow, 2, 0, 0, 1e10);
    for (int longest = 0; longest <= 5; longest += 5) {
        EACH_ELEMENT(x, y, c, &expected) {
            const double u = get(&flow, x, y, 0), v = get(&flow, x, y, 1),
                         part = hypot(u, v) / (longest ? 5 : 10);
            if (!(part < 1e6)) continue;
            const double hue = (atan2(-v, -u) / M_PI + 1) * 27, rest = hue - floor(hue);
            const double full = wheel_colour((int)hue, c) * (1 - rest) + wheel_colour((int)hue + 1, c) * rest;
            set(&expected, x, y, c,
                fabs(part - 1.0001) < 1e-5 ? UNDECIDED
                                           : 255 * (part > 1.0001 ? 0.75 * full : 1 - part * (1 - full)));
        }
        const rn_array given = to_awkward(&flow), picture = awkward_array(RN_U8, 150, 21, 3);
        OK(rn_draw_flow(context, &given, &picture, longest));
        CLOSE(&picture, &expected, 255);
    }
}
