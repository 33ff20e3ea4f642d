#include "images.h"

typedef struct figures {
    long double count, sum, sizes, squares;
    double deviation, extremes[RN_EXTREME_FIGURES], largest;
} figures;

static figures brute_force(const rn_array *image, const rn_array *mask, int c) {
    figures f = {.extremes = {NAN, NAN, -1, -1, -1, -1}};
    double *e = f.extremes;
    EACH_PIXEL(x, y, image) {
        if (mask && !get(mask, x, y, 0)) continue;
        const double v = get(image, x, y, c);
        f.count++, f.sum += v, f.sizes += fabs(v), f.squares += v * v;
        if (isnan(v) || fabs(v) > f.largest) f.largest = fabs(v);
        if (isnan(v)) continue;
        if (!(v >= e[RN_LEAST])) e[RN_LEAST] = v, e[RN_LEAST_X] = x, e[RN_LEAST_Y] = y;
        if (!(v <= e[RN_GREATEST])) e[RN_GREATEST] = v, e[RN_GREATEST_X] = x, e[RN_GREATEST_Y] = y;
    }
    const double mean = (double)(f.sum / f.count);
    EACH_PIXEL(x, y, image) {
        const double off = get(image, x, y, c) - mean;
        if (!mask || get(mask, x, y, 0)) f.deviation += off * off;
    }
    f.deviation = sqrt(f.deviation / (double)f.count);
    return f;
}

static void check_figure(const rn_array *result, int figure, int c, long double expected,
                         long double tolerance, const char *name) {
    const rn_array host = to_host(result);
    const double got = get(&host, figure, 0, c), wanted = (double)expected;
    if (isfinite(wanted) ? fabs(got - wanted) <= tolerance : isnan(wanted) ? isnan(got) : got == wanted)
        return;
    fail_msg("%s %d of channel %d is %.17g, not %.17g", name, figure, c, got, wanted);
}

/* On the host it is read with no wait. */
static rn_array result_for(const trial *t, int count, int channels) {
    return random_int(0, 1) ? host_array(RN_F64, count, 1, channels) : output(t, RN_F64, count, 1, channels);
}

static void check_reductions(trial *t, const rn_array *mask) {
    const rn_array *s = &t->source, placed = mask ? input(t, mask) : *s, *given = mask ? &placed : NULL,
                   sum = result_for(t, 1, s->channels), moments = result_for(t, 2, s->channels),
                   extremes = result_for(t, RN_EXTREME_FIGURES, s->channels);
    const double precision = rn_is_float(s->type) ? 1e-6 : 0;
    prepare(t, RN_F64, 1, 1, 1);
    OK(rn_sum(t->context, &t->from, given, &sum));
    OK(rn_mean_deviation(t->context, &t->from, given, &moments));
    OK(rn_min_max(t->context, &t->from, given, &extremes));
    figures all = {0};
    for (int c = 0; c < s->channels; c++) {
        const figures f = brute_force(s, mask, c);
        check_figure(&sum, 0, c, f.sum, precision * f.sizes, "sum");
        check_figure(&moments, 0, c, f.sum / f.count, (precision + 1e-14) * f.sizes / f.count, "moment");
        check_figure(&moments, 1, c, f.deviation, 1e-4 * f.deviation + 1e-6 * f.largest, "moment");
        for (int i = 0; i < RN_EXTREME_FIGURES; i++)
            check_figure(&extremes, i, c, f.extremes[i], 0, "extreme");
        all.sizes += f.sizes, all.squares += f.squares;
        if (isnan(f.largest) || f.largest > all.largest) all.largest = f.largest;
    }
    const long double norms[] = {all.sizes, sqrtl(all.squares), all.largest},
                      precisions[] = {precision, all.squares < 0x1p53 ? precision + 1e-15 : 1e-6, 0};
    const char *const names[] = {"L1 norm", "L2 norm", "infinity norm"};
    for (int kind = 0; kind < 3; kind++) {
        /* The last may write over the source. */
        const rn_array norm = kind == 2 ? t->to : result_for(t, 1, 1);
        OK(rn_norm(t->context, &t->from, given, &norm, (rn_norm_kind)kind));
        check_figure(&norm, 0, 0, norms[kind], precisions[kind] * norms[kind], names[kind]);
    }
}

TEST(reduce_random_images) {
    for (int i = 0; i < 160; i++) {
        trial t = random_trial(context, i, any_type(), 0);
        const rn_array mask = host_array(RN_U8, t.source.width, t.source.height, 1);
        const int masked = random_int(-3, 3);
        fill_randomly(&mask, 0, masked == 1 ? 0.501 : masked == 2 ? 2 : 255);
        if (i % 7 == 0) fill_randomly(&t.source, 0, 3); /* many ties */
        if (i % 7 == 1)
            fill_randomly(&t.source, fmax(rn_least(t.source.type), -100), 0); /* nothing above zero */
        if (i % 3 == 0) spoil(&t.source);
        note(", mask %d", masked);
        check_reductions(&t, masked > 0 ? &mask : NULL);
    }
}

TEST(reduce_flat_and_nearly_flat_images) {
    const struct {
        rn_type type;
        int width, height;
        double low, high;
    } images[] = {{RN_U8, 4208, 300, 255, 255},
                  {RN_U8, 64, 9, 0, 0},
                  {RN_S8, 500, 300, -128, -128},
                  {RN_U16, 1100, 300, 65533, 65535},
                  {RN_S16, 500, 300, -32768, -32768},
                  {RN_S32, 500, 70, INT32_MIN, INT32_MIN},
                  {RN_S32, 500, 70, INT32_MAX - 9, INT32_MAX},
                  {RN_F16, 500, 70, 65504, 65504},
                  {RN_F32, 1100, 300, 0.1, 0.1},
                  {RN_F32, 1100, 300, 999, 1001},
                  {RN_F32, 300, 70, NAN, NAN},
                  {RN_F64, 300, 70, 1e9, 1e9 + 1}};
    for (int i = 0; i < COUNT(images); i++) {
        trial t = trial_of(context, PACKED, images[i].type, images[i].width, images[i].height, 1);
        fill_randomly(&t.source, images[i].low, images[i].high);
        check_reductions(&t, NULL);
    }
}

TEST(reduce_skips_nan_and_gives_the_first_place) {
    const int places[][2] = {{4000, 3}, {4001, 3}, {7, 4}, {2500, 139}};
    for (int i = 0; i < 2; i++) {
        trial t = trial_of(context, PACKED, RN_F32, 4208, 140, 1);
        const double value = i ? INFINITY : -2;
        fill_randomly(&t.source, NAN, NAN);
        for (int j = 0; j < COUNT(places); j++) set(&t.source, places[j][0], places[j][1], 0, value);
        prepare(&t, RN_F64, RN_EXTREME_FIGURES, 1, 1);
        OK(rn_min_max(context, &t.from, NULL, &t.to));
        const rn_array expected = rn_array_wrap((double[]){value, value, 4000, 3, 4000, 3}, RN_F64, RN_CPU,
                                                RN_EXTREME_FIGURES, 1, 1);
        EXACT(&t.to, &expected);
    }
}

TEST(reduce_gives_the_same_bytes_with_any_threads) {
    const trial t = trial_of(context, PACKED, RN_F32, 2100, 300, 1);
    const rn_array results[] = {host_array(RN_F64, 2, 1, 1), host_array(RN_F64, 2, 1, 1)};
    for (int i = 0; i < 2; i++) {
        rn_context_options options = target_options();
        options.threads = 1 + 4 * i;
        rn_context *other;
        OK(rn_context_create(&options, &other));
        const rn_status status = rn_mean_deviation(other, &t.source, NULL, &results[i]);
        rn_context_destroy(other);
        OK(status);
    }
    assert_true(get(&results[0], 1, 0, 0) > 0);
    EXACT(&results[0], &results[1]);
}

TEST_ONCE(reduce_refuses_what_does_not_fit) {
    const rn_array image = host_array(RN_U8, 8, 6, 3), small = host_array(RN_U8, 8, 5, 1),
                   floats = host_array(RN_F32, 8, 6, 1), sums = host_array(RN_F64, 1, 1, 3),
                   narrow = host_array(RN_F32, 1, 1, 3), norm = host_array(RN_F64, 1, 1, 1);
    INVALID(rn_sum(context, &image, &small, &sums), "mask");
    INVALID(rn_sum(context, &image, &floats, &sums), "mask");
    INVALID(rn_sum(context, &image, NULL, &narrow), "result");
    INVALID(rn_sum(context, &image, NULL, NULL), "result");
    INVALID(rn_mean_deviation(context, &image, NULL, &sums), "2x1x3");
    INVALID(rn_min_max(context, &image, NULL, &sums), "6x1x3");
    INVALID(rn_norm(context, &image, NULL, &sums, RN_NORM_L1), "1x1x1");
    INVALID(rn_norm(context, &image, NULL, &norm, (rn_norm_kind)3), "");
}
