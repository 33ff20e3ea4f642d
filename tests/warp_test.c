#include "images.h"

TEST(warp_pads_to_any_distance) {
    for (int i = 0; i < 120; i++) {
        trial t = random_trial(context, i, any_type(), 0);
        const rn_array *s = &t.source;
        int sides[4];
        for (int j = 0; j < 4; j++)
            sides[j] = i % 3 == 0 ? 32 : random_int(0, 3) ? random_int(1, i % 10 < 2 ? 150 : 20) : 0;
        rn_border border;
        const rn_border *given = random_border(&border, s->type, RN_BORDER_CONSTANT);
        note(", at %d %d", sides[0], sides[1]);
        spoil(s);
        prepare(&t, s->type, s->width + sides[0] + sides[2], s->height + sides[1] + sides[3], s->channels);
        OK(rn_pad(context, &t.from, &t.to, sides[0], sides[1], given));
        const rn_array expected = padded(s, t.to.width, t.to.height, sides[0], sides[1], &border);
        EXACT(&t.to, &expected);
    }
}

TEST(warp_pads_round_a_region_of_the_result) {
    const trial t = trial_of(context, PACKED, RN_U8, 150, 70, 3);
    const rn_array whole = output(&t, RN_U8, 176, 80, 3), inner = rn_array_region(&whole, 16, 4, 150, 70);
    const rn_border border = {.mode = RN_BORDER_REFLECT};
    OK(rn_copy(context, &t.source, &inner));
    OK(rn_pad(context, &inner, &whole, 16, 4, &border));
    const rn_array expected = padded(&t.source, 176, 80, 16, 4, &border);
    EXACT(&whole, &expected);
}

static double pixel(const rn_array *source, int x, int y, int c, const rn_border *border) {
    return x < 0 || y < 0 ? stored(source->type, border->value[c]) : get(source, x, y, c);
}

static void interpolate(const rn_array *source, const double *position, rn_interpolation interpolation,
                        const rn_border *border, double *sums) {
    double across[MOST_POINT_TAPS], down[MOST_POINT_TAPS];
    int64_t left, top;
    const int width = point_taps(position[0], interpolation, &left, across),
              height = point_taps(position[1], interpolation, &top, down);
    for (int i = 0; i < width; i++) {
        const int x = fold(left + i, source->width, border->mode);
        for (int j = 0; j < height; j++) {
            const int y = fold(top + j, source->height, border->mode);
            for (int c = 0; c < source->channels; c++)
                sums[c] += term(across[i] * down[j], pixel(source, x, y, c, border));
        }
    }
}

/* Within `doubt` of halfway either neighbour is right: `got` says which was taken. */
static double nearest(const rn_array *source, const double *position, int c, const rn_border *border,
                      double doubt, double got) {
    double value = 0;
    for (int i = 0; i < 4; i++) {
        const int x = fold((int64_t)floor(position[0] + 0.5 + (i % 2 ? doubt : -doubt)), source->width,
                           border->mode),
                  y = fold((int64_t)floor(position[1] + 0.5 + (i / 2 ? doubt : -doubt)), source->height,
                           border->mode);
        value = pixel(source, x, y, c, border);
        if (value == got || (isnan(value) && isnan(got))) break;
    }
    return value;
}

/* A matrix's positions are rounded, and one far outside the image may be anywhere in a repeating border. */
static void check_samples(const trial *t, const rn_array *positions, bool rounded,
                          rn_interpolation interpolation, const rn_border *border) {
    const rn_array *s = &t->source, got = to_host(&t->to),
                   expected = host_array(RN_F64, got.width, got.height, got.channels);
    EACH_PIXEL(x, y, &got) {
        const double *p = at(positions, x, y, 0), far = fmax(fabs(p[0]) - s->width, fabs(p[1]) - s->height);
        const bool lost = !(fabs(p[0]) <= 0x1p30 && fabs(p[1]) <= 0x1p30),
                   undecided = rounded && far > 1000 && border->mode != RN_BORDER_CONSTANT;
        double *wanted = at(&expected, x, y, 0);
        if (!lost && interpolation != RN_INTERPOLATE_NEAREST)
            interpolate(s, p, interpolation, border, wanted);
        for (int c = 0; c < s->channels; c++) {
            if (lost)
                wanted[c] = pixel(s, -1, -1, c, border);
            else if (undecided)
                wanted[c] = UNDECIDED;
            else if (interpolation == RN_INTERPOLATE_NEAREST)
                wanted[c] = nearest(s, p, c, border, rounded ? 1e-4 : 0, get(&got, x, y, c));
        }
    }
    check_image(&got, &expected, interpolation == RN_INTERPOLATE_NEAREST, range_of(s->type), __FILE__,
                __LINE__);
}

static void invert(const double *m, double *inverse) {
    for (int i = 0; i < 9; i++) {
        const int a = (i % 3 + 1) % 3 * 3, b = (i % 3 + 2) % 3 * 3, u = (i / 3 + 1) % 3, v = (i / 3 + 2) % 3;
        inverse[i] = m[a + u] * m[b + v] - m[a + v] * m[b + u];
    }
    const double determinant = m[0] * inverse[0] + m[1] * inverse[3] + m[2] * inverse[6];
    for (int i = 0; i < 9; i++) inverse[i] /= determinant;
}

/* `m` maps the result to the source. */
static void check_matrix(trial *t, int width, int height, const double *m, rn_interpolation interpolation,
                         bool forward) {
    rn_border border;
    const rn_warp_options options = {interpolation, !forward,
                                     random_border(&border, t->source.type, RN_BORDER_CONSTANT)};
    const bool affine = m[6] == 0 && m[7] == 0 && m[8] == 1;
    double inverse[9];
    if (forward) invert(m, inverse);
    note(", interpolation %d, forward %d, matrix", interpolation, forward);
    for (int i = 0; i < 9; i++) note(" %.9g", m[i]);
    prepare(t, t->source.type, width, height, t->source.channels);
    OK((affine ? rn_warp_affine : rn_warp_perspective)(t->context, &t->from, &t->to, forward ? inverse : m,
                                                       &options));
    const rn_array positions = host_array(RN_F64, width, height, 2);
    EACH_ELEMENT(x, y, c, &positions)
        *at(&positions, x, y, c) =
            (m[3 * c] * x + m[3 * c + 1] * y + m[3 * c + 2]) / (m[6] * x + m[7] * y + m[8]);
    check_samples(t, &positions, true, interpolation, &border);
}

static rn_interpolation random_interpolation(void) {
    return (rn_interpolation)ONE_OF(RN_INTERPOLATE_NEAREST, RN_INTERPOLATE_LINEAR, RN_INTERPOLATE_LINEAR,
                                    RN_INTERPOLATE_CUBIC, RN_INTERPOLATE_CUBIC, RN_INTERPOLATE_LANCZOS);
}

static trial trial_for(rn_context *context, int number, rn_interpolation interpolation) {
    const trial t =
        random_trial(context, number, interpolation == RN_INTERPOLATE_NEAREST ? any_type() : pixel_type(), 0);
    if (number % 3 == 0) spoil(&t.source);
    return t;
}

TEST(warp_by_random_matrices) {
    for (int i = 0; i < 240; i++) {
        const rn_interpolation interpolation = random_interpolation();
        trial t = trial_for(context, i, interpolation);
        const int width = random_int(1, i % 4 == 3 ? 200 : 70),
                  height = t.layout == FAR_RESULT ? 3 : random_int(1, i % 4 == 3 ? 70 : 20);
        const double turn = random_int(0, 1) ? random_real(-0.1, 0.1) : random_real(-M_PI, M_PI),
                     step = random_int(0, 2) ? random_real(0.7, 1.4) : exp(random_real(-3, 3)),
                     mirror = ONE_OF(1, 1, 1, -1);
        double m[9] = {mirror * step * cos(turn),
                       -step * sin(turn),
                       0,
                       mirror * step * sin(turn),
                       step * cos(turn),
                       0,
                       0,
                       0,
                       1};
        if (random_int(0, 1)) m[6] = random_real(-0.3, 0.3) / width, m[7] = random_real(-0.3, 0.3) / height;
        m[2] = random_real(0, t.source.width) - (m[0] * width + m[1] * height) / 2;
        m[5] = random_real(0, t.source.height) - (m[3] * width + m[4] * height) / 2;
        check_matrix(&t, width, height, m, interpolation, random_int(0, 1));
    }
}

TEST(warp_in_hard_places) {
    const struct {
        int source[2], result[2];
        double m[9];
    } places[] = {
        {{4100, 40}, {4096, 12}, {0.9991, 0.05, 3.3, 0.004, 0.97, 2.1, -1e-6, 4e-6, 1}}, /* near x = 4000 */
        {{40, 4100}, {12, 4096}, {0.97, 0.004, 2.1, 0.05, 0.9991, 3.3, 0, 0, 1}},        /* near y = 4000 */
        {{420, 260}, {400, 150}, {0.95, 0.05, 4, -0.04, 0.97, 28, -5e-5, 4e-5, 1}}, /* whole tiles inside */
        {{200, 200}, {150, 70}, {0, 1, 20, -1, 0, 180, 0, 0, 1}},                   /* a quarter turn */
        {{4000, 60}, {40, 20}, {99.7, 0.3, 1.2, 0.1, 2.7, 0.4, 0, 0, 1}},        /* a hundredfold reduction */
        {{100, 100}, {130, 70}, {1, 0.2, -30, 0.1, 1, -20, 0.0013, -0.0301, 1}}, /* a horizon */
        {{100, 100}, {70, 70}, {1, 0, -30, 0, 1, -20, 0, -1 / 32.0, 1}},         /* a row on the horizon */
        {{50, 50},
         {40, 40},
         {-3e-9, 0, -1e-9, 0, -3e-9, -2e-9, 1e-12, 0, -2e-9}}, /* any multiple is the same */
        {{9, 9}, {40, 9}, {1, 0, 3e9, 0, 1, 0, 0, 0, 1}},      /* beyond 2^30 */
        {{9, 9}, {40, 9}, {0, 0, 4.25, 0, 0, 2.75, 0, 0, 1}},  /* no inverse is needed */
    };
    for (int i = 0; i < 6 * COUNT(places); i++) {
        const int *from = places[i / 6].source, *to = places[i / 6].result;
        trial t = trial_of(context, PACKED, i % 2 ? RN_U8 : RN_F32, from[0], from[1],
                           i % 2 ? ONE_OF(1, 3, 3, 4) : 1);
        check_matrix(&t, to[0], to[1], places[i / 6].m, (rn_interpolation)(i % 3), false);
    }
}

TEST(warp_of_widths_128_to_136_moves_every_pixel) {
    for (int i = 0; i < 36; i++) {
        trial t = trial_of(context, PACKED, i % 2 ? RN_U8 : RN_F32, 128 + i / 4, 20, i % 4 < 2 ? 1 : 3);
        prepare_as(&t, t.source.type);
        const rn_array expected = padded(&t.source, t.to.width, t.to.height, 3, 2, &(rn_border){0});
        OK(rn_warp_affine(context, &t.from, &t.to, (double[]){1, 0, 3, 0, 1, 2}, NULL));
        EXACT(&t.to, &expected);
        /* Halfway between two pixels, the nearest is the later. */
        OK(rn_warp_perspective(context, &t.from, &t.to, (double[]){1, 0, 3.5, 0, 1, 2.5, 0, 0, 1},
                               &(rn_warp_options){.interpolation = RN_INTERPOLATE_NEAREST}));
        EXACT(&t.to, &expected);
    }
}

TEST(warp_by_maps_and_flows) {
    const double oddities[] = {NAN, INFINITY, -INFINITY, 2e9, -3e38, 1e6 + 0.25, -1e9, -0.5, 0.5, -1, 0};
    for (int i = 0; i < 139; i++) {
        const rn_interpolation interpolation = random_interpolation();
        trial t = trial_for(context, i, interpolation);
        const rn_array *s = &t.source;
        const bool flow = random_int(0, 1), scattered = random_int(0, 2) == 0;
        const int width = i % 10 == 2 ? s->width : random_int(1, 150),
                  height = random_int(1, i % 10 == 2 ? 3 : 36);
        const rn_array map = host_array(RN_F32, width, height, 2), positions = doubles(&map);
        EACH_ELEMENT(x, y, c, &map) {
            const int here = c ? y : x;
            const double p =
                scattered ? random_real(-1, 2) * (c ? s->height : s->width) : here + random_real(-2, 2);
            set(&map, x, y, c,
                i % 2 && !random_int(0, 50) ? oddities[random_int(0, COUNT(oddities) - 1)] : p - flow * here);
            *at(&positions, x, y, c) = get(&map, x, y, c) + flow * here;
        }
        rn_border border;
        const rn_warp_options options = {interpolation, i % 2,
                                         random_border(&border, s->type, RN_BORDER_CONSTANT)};
        note(", interpolation %d, flow %d", interpolation, flow);
        prepare(&t, s->type, width, height, s->channels);
        const rn_array given = input(&t, &map);
        OK((flow ? rn_warp_flow : rn_remap)(context, &t.from, &given, &t.to, &options));
        check_samples(&t, &positions, false, interpolation, &border);
    }
}

TEST(warp_may_write_over_its_map) {
    trial t = trial_of(context, PACKED, RN_F32, 100, 70, 2);
    const rn_array map = host_array(RN_F32, 100, 70, 2);
    fill_randomly(&map, -5, 100);
    const rn_array positions = doubles(&map), source = input(&t, &t.source);
    t.to = input(&t, &map);
    OK(rn_remap(context, &source, &t.to, &t.to, NULL));
    check_samples(&t, &positions, false, RN_INTERPOLATE_LINEAR, &(rn_border){0});
}

TEST_ONCE(warp_refuses_what_does_not_fit) {
    const rn_array a = host_array(RN_U8, 8, 6, 1), wider = host_array(RN_U8, 9, 6, 1),
                   wide = host_array(RN_F64, 8, 6, 1), map = host_array(RN_F32, 8, 6, 2),
                   bytes = host_array(RN_U8, 8, 6, 2);
    const double identity[] = {1, 0, 0, 0, 1, 0, 0, 0, 1};
    INVALID(rn_pad(context, &a, &wider, 2, 0, NULL), "");
    INVALID(rn_pad(context, &a, &wider, -1, 0, NULL), "");
    INVALID(rn_pad(context, &a, &wider, 0, INT32_MAX, NULL), "");
    INVALID(rn_pad(context, &a, &wider, 0, 0, &(rn_border){.mode = (rn_border_mode)5}), "border");
    INVALID(rn_warp_affine(context, &a, &a, NULL, NULL), "matrix");
    INVALID(rn_warp_affine(context, &a, &a, (double[]){1, 2, 0, 2, 4, 0}, NULL), "inverse");
    INVALID(rn_warp_affine(context, &a, &a, (double[]){1, 0, NAN, 0, 1, 0}, NULL), "finite");
    INVALID(rn_warp_perspective(context, &a, &a, (double[9]){0}, NULL), "inverse");
    INVALID(rn_warp_perspective(context, &a, &bytes, identity, NULL), "destination");
    INVALID(
        rn_warp_affine(context, &a, &a, identity, &(rn_warp_options){.interpolation = RN_INTERPOLATE_AREA}),
        "");
    UNSUPPORTED(rn_warp_affine(context, &wide, &wide, identity, NULL), "f64");
    INVALID(rn_remap(context, &a, &map, &wider, NULL), "9x6x2");
    INVALID(rn_warp_flow(context, &a, &bytes, &a, NULL), "flow");
}
