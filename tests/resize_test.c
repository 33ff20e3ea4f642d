#include "images.h"

static void check_resize(trial *t, int width, int height, rn_interpolation interpolation, bool antialias,
                         bool bordered) {
    const rn_array *s = &t->source;
    rn_border border = {.mode = RN_BORDER_REPLICATE};
    const rn_resize_options options = {
        interpolation, antialias, bordered ? random_border(&border, s->type, RN_BORDER_REPLICATE) : NULL};
    note(", interpolation %d, antialias %d", interpolation, antialias);
    prepare(t, s->type, width, height, s->channels);
    OK(rn_resize(t->context, &t->from, &t->to, &options));
    const rn_array x = resize_table(width, 0, s->width, interpolation, antialias, !options.border),
                   y = resize_table(height, 0, s->height, interpolation, antialias, !options.border),
                   expected = apply_tables(s, &x, &y, &border);
    check_image(&t->to, &expected, interpolation == RN_INTERPOLATE_NEAREST, range_of(s->type), __FILE__,
                __LINE__);
}

/* From 1/100 of the side to 20 times, as far as `most`. */
static int random_side(int side, int most) {
    const double ratio = random_int(0, 2) ? exp(random_real(-1.5, 1)) : exp(random_real(log(0.01), log(20)));
    return random_int(0, 9) ? (int)fmax(1, fmin(side * ratio, most)) : side;
}

TEST(resize_at_any_ratio) {
    for (int i = 0; i < 360; i++) {
        const rn_interpolation interpolation = (rn_interpolation)random_int(0, RN_INTERPOLATE_LANCZOS);
        trial t =
            random_trial(context, i, interpolation == RN_INTERPOLATE_NEAREST ? any_type() : pixel_type(), 0);
        const int width = random_side(t.source.width, 4400 / t.source.channels),
                  height = random_side(t.source.height, 140);
        if (i % 3 == 0) spoil(&t.source);
        check_resize(&t, width, height, interpolation, random_int(0, 2) == 0, random_int(0, 2) == 0);
    }
}

TEST(resize_at_whole_ratios) {
    const int ratios[][2] = {{2, 1}, {2, 1}, {3, 1}, {4, 1}, {1, 2}, {1, 1}, {3, 2}};
    for (int i = 0; i < 140; i++) {
        const int *ratio = ratios[i % 7], channels = ONE_OF(1, 1, 2, 3, 3, 4), large = i < 35 && i % 7 == 0,
                  width = large              ? 2208 / channels
                          : random_int(0, 1) ? 16 * random_int(1, 12)
                                             : random_int(1, 150),
                  height = large ? 70 : random_int(1, 24);
        trial t = trial_of(context, large ? PACKED : ONE_OF(PACKED, PACKED, PLANAR, AWKWARD),
                           large ? RN_U8 : pixel_type(), width * ratio[0], height * ratio[0], channels);
        check_resize(&t, width * ratio[1], height * ratio[1], (rn_interpolation)(i % 5),
                     !large && random_int(0, 3) == 0, !large && random_int(0, 3) == 0);
    }
}

TEST(resize_linearly_to_a_third_or_less) {
    for (int i = 0; i < 40; i++) {
        const int width = random_int(5, i % 8 ? 40 : 600), height = random_int(1, 20), spare = i % 3 * 31;
        trial t = trial_of(context, i % 2 ? AWKWARD : PACKED, pixel_type(), 3 * width + random_int(0, spare),
                           3 * height + random_int(0, spare), 1 + i / 2 % 4);
        check_resize(&t, width, height, RN_INTERPOLATE_LINEAR, false, i % 5 == 0);
    }
}

TEST(resize_reduces_a_hundredfold_and_keeps_far_places_exact) {
    for (int i = 0; i < 20; i++) {
        const rn_interpolation interpolation = (rn_interpolation)(i % 5);
        const bool turned = i % 2;
        const int side = i < 10 ? 5000 : 70001, new_side = i < 10 ? 47 : 60013;
        trial t =
            trial_of(context, PACKED, i % 4 < 2 ? RN_F32 : RN_U16, turned ? 2 : side, turned ? side : 2, 1);
        check_resize(&t, turned ? 1 : new_side, turned ? new_side : 1, interpolation, i < 10, false);
    }
}

TEST(resize_of_0_10_20_30_to_two_is_5_25) {
    const rn_type types[] = {RN_U8, RN_U16, RN_S16, RN_F16, RN_F32};
    const rn_array expected = rn_array_wrap((double[]){5, 25}, RN_F64, RN_CPU, 2, 1, 1);
    for (int i = 0; i < COUNT(types); i++) {
        trial t = trial_of(context, PACKED, types[i], 4, 1, 1);
        EACH_PIXEL(x, y, &t.source) set(&t.source, x, y, 0, 10 * x);
        prepare(&t, types[i], 2, 1, 1);
        OK(rn_resize(context, &t.from, &t.to, NULL));
        EXACT(&t.to, &expected);
    }
}

TEST(resize_of_941x941_ones_to_10x10_is_ones) {
    for (int floats = 0; floats < 2; floats++) {
        trial t = trial_of(context, PACKED, floats ? RN_F32 : RN_U8, 941, 941, 1);
        fill_randomly(&t.source, 1, 1);
        prepare(&t, t.source.type, 10, 10, 1);
        const rn_array ones = rn_array_region(&t.source, 0, 0, 10, 10);
        for (int i = 0; i < 10; i++) {
            OK(rn_resize(context, &t.from, &t.to,
                         &(rn_resize_options){(rn_interpolation)(i % 5), i >= 5, NULL}));
            if (i < 2 || i % 5 == RN_INTERPOLATE_AREA) EXACT(&t.to, &ones);
            CLOSE(&t.to, &ones, 0.05);
        }
    }
}

TEST(resize_with_very_many_taps_neither_drifts_nor_overflows) {
    for (int floats = 0; floats < 2; floats++) {
        const double value = floats ? -1e38 : 40000;
        trial t =
            trial_of(context, PACKED, floats ? RN_F32 : RN_U16, floats ? 500 : 200000, floats ? 500 : 1, 1);
        fill_randomly(&t.source, value, value);
        prepare(&t, t.source.type, 3, 1, 1);
        OK(rn_resize(context, &t.from, &t.to, &(rn_resize_options){RN_INTERPOLATE_CUBIC, true, NULL}));
        const rn_array same = rn_array_region(&t.source, 0, 0, 3, 1);
        CLOSE(&t.to, &same, fabs(value));
    }
}

TEST_ONCE(resize_refuses_what_does_not_fit) {
    const rn_array grey = host_array(RN_U8, 8, 6, 1), colour = host_array(RN_U8, 4, 3, 3),
                   floats = host_array(RN_F32, 4, 3, 1), wide = host_array(RN_S32, 4, 3, 1),
                   empty = rn_array_wrap(grey.data, RN_U8, RN_CPU, 0, 3, 1);
    INVALID(rn_resize(context, &grey, &colour, NULL), "destination");
    INVALID(rn_resize(context, &grey, &floats, NULL), "destination");
    INVALID(rn_resize(context, &grey, &empty, NULL), "destination");
    INVALID(rn_resize(context, &grey, &grey, &(rn_resize_options){.interpolation = (rn_interpolation)5}),
            "interpolation");
    UNSUPPORTED(rn_resize(context, &wide, &wide, NULL), "s32");
}
