#include "images.h"

typedef struct taps {
    int count;
    double weights[RN_MAX_TAPS];
} taps;

static double gain(const taps *t) {
    double sum = 0;
    for (int i = 0; i < t->count; i++) sum += fabs(t->weights[i]);
    return sum;
}

static taps scaled(taps t, double factor) {
    for (int i = 0; i < t.count; i++) t.weights[i] *= factor;
    return t;
}

static taps box(int side) {
    taps t = {.count = side};
    for (int i = 0; i < side; i++) t.weights[i] = 1.0 / side;
    return t;
}

static taps gaussian(int side, double sigma, rn_type type) {
    static const double fixed[][9] = {
        {1}, {1, 2, 1}, {1, 4, 6, 4, 1}, {2, 7, 14, 18, 14, 7, 2}, {4, 13, 30, 51, 60, 51, 30, 13, 4}};
    taps t = {.count = side ? side : (int)lround((type == RN_U8 ? 6 : 8) * sigma + 1) | 1};
    const int centre = t.count / 2;
    for (int i = 0; i < t.count; i++)
        t.weights[i] = !sigma && side <= 9
                           ? fixed[centre][i]
                           : exp(-0.5 * pow((i - centre) / (sigma ? sigma : 0.15 * side + 0.35), 2));
    return scaled(t, 1 / gain(&t));
}

static taps sobel(int size, int order) {
    if (size == RN_SCHARR) return order ? (taps){3, {-1, 0, 1}} : (taps){3, {3, 10, 3}};
    taps t = {size == 1 && order ? 3 : size, {1}};
    for (int step = 1; step < t.count; step++)
        for (int i = step; i >= 0; i--)
            t.weights[i] = (i ? t.weights[i - 1] : 0) + (step <= order ? -1 : 1) * t.weights[i];
    return t;
}

/* Smoothing, symmetric, antisymmetric or none of those. */
static taps random_taps(int count) {
    const int kind = random_int(0, 3);
    taps t = {.count = count};
    for (int i = 0; i < count; i++) t.weights[i] = random_real(kind ? -1 : 0.1, 1);
    for (int i = 0; i < count / 2 && kind < 3; i++)
        t.weights[i] = (kind == 2 ? -1 : 1) * t.weights[count - 1 - i];
    if (kind == 2 && count > 1) t.weights[count / 2] *= count % 2 == 0;
    t = scaled(t, (kind ? 1.5 : 1) / gain(&t));
    for (int i = 0; i < count; i++) t.weights[i] = (float)t.weights[i];
    note(", %d taps of kind %d", count, kind);
    return t;
}

/* Odd. Long ones are left to smaller images, where brute force is quick. */
static int random_side(const rn_array *image) {
    const int elements = image->width * image->height * image->channels;
    if (random_int(0, 2)) return ONE_OF(3, 5, 7);
    return elements > 50000 ? ONE_OF(1, 9, 11, 15, 31) : ONE_OF(1, 9, 13, 17, 31, 33, 63, 101, 301);
}

static rn_array filtered(const rn_array *source, const taps *across, const taps *down,
                         const rn_border *border) {
    const rn_array x = filter_table(source->width, 1, across->weights, across->count),
                   y = filter_table(source->height, 1, down->weights, down->count);
    return apply_tables(source, &x, &y, border);
}

static void check_separable(trial *t, rn_type into, int width, int height) {
    rn_border border;
    const rn_border *given = random_border(&border, t->source.type, RN_BORDER_REFLECT_101);
    const taps across = random_taps(width), down = random_taps(height);
    float x[RN_MAX_TAPS], y[RN_MAX_TAPS];
    for (int i = 0; i < RN_MAX_TAPS; i++) x[i] = (float)across.weights[i], y[i] = (float)down.weights[i];
    prepare_as(t, into);
    OK(rn_separable_filter(t->context, &t->from, &t->to, x, width, y, height, given));
    const rn_array expected = filtered(&t->source, &across, &down, &border);
    CLOSE(&t->to, &expected, range_of(t->source.type));
}

/* Spoils some sources whose result can show it, and picks the result's type. */
static rn_type result_type(const trial *t) {
    const rn_type into = random_int(0, 2) ? t->source.type : pixel_type();
    if (rn_is_float(into) && random_int(0, 1)) spoil(&t->source);
    return into;
}

TEST(filter_separable) {
    for (int i = 0; i < 160; i++) {
        trial t = random_trial(context, i, pixel_type(), 0);
        const int width = random_side(&t.source) + (i % 7 == 0),
                  height = random_int(0, 1) ? width : random_side(&t.source) + (i % 3 == 0);
        check_separable(&t, result_type(&t), width, height);
    }
    for (int i = 0; i < 4; i++) {
        trial t =
            trial_of(context, PACKED, i % 2 ? RN_U8 : RN_F32, i < 2 ? 1100 : 5, i < 2 ? 5 : 1100, 1 + i);
        check_separable(&t, t.source.type, RN_MAX_TAPS, RN_MAX_TAPS);
    }
}

static void check_gaussian(trial *t, rn_type into, int width, int height, double sigma_x, double sigma_y) {
    rn_border border;
    const rn_border *given = random_border(&border, t->source.type, RN_BORDER_REFLECT_101);
    const taps across = gaussian(width, sigma_x, t->source.type),
               down = gaussian(height, sigma_y, t->source.type);
    note(", %dx%d, sigmas %g %g", width, height, sigma_x, sigma_y);
    prepare_as(t, into);
    OK(rn_gaussian_blur(t->context, &t->from, &t->to, width, height, sigma_x, sigma_y, given));
    const rn_array expected = filtered(&t->source, &across, &down, &border);
    CLOSE(&t->to, &expected, range_of(t->source.type));
}

TEST(filter_gaussian) {
    for (int i = 0; i < 118; i++) {
        trial t = random_trial(context, i, pixel_type(), 0);
        const int width = random_side(&t.source), height = i % 4 ? width : random_side(&t.source),
                  told = i % 3;
        const double sigma_x = told ? random_real(0.1, 0.2) * width : 0,
                     sigma_y = i % 4 || !told ? sigma_x : random_real(0.3, 3);
        check_gaussian(&t, result_type(&t), told == 2 ? 0 : width, told == 2 ? 0 : height, sigma_x, sigma_y);
    }
}

TEST(filter_gaussian_has_no_seams_in_usual_images) {
    const int sides[] = {3, 5, 7, 31, 101};
    for (int i = 0; i < 18; i++) {
        const int channels = i < 10 ? 1 : ONE_OF(3, 3, 4), side = sides[i % 5];
        trial t = trial_of(context, PACKED, i % 2 ? RN_U8 : RN_F32, (side > 31 ? 1200 : 4224) / channels,
                           136 + side, channels);
        check_gaussian(&t, t.source.type, side, side, 0, 0);
    }
}

TEST(filter_box) {
    for (int i = 0; i < 100; i++) {
        trial t = random_trial(context, i, pixel_type(), 0);
        rn_border border;
        const rn_border *given = random_border(&border, t.source.type, RN_BORDER_REFLECT_101);
        const taps across = box(random_side(&t.source) + (i % 7 == 0)),
                   down = i % 3 ? across : box(random_side(&t.source) + i % 2);
        note(", %dx%d", across.count, down.count);
        prepare_as(&t, result_type(&t));
        OK(rn_box_blur(context, &t.from, &t.to, across.count, down.count, given));
        const rn_array expected = filtered(&t.source, &across, &down, &border);
        CLOSE(&t.to, &expected, range_of(t.source.type));
    }
}

TEST(filter_large_boxes_of_integers) {
    for (int i = 0; i < 24; i++) {
        trial t = trial_of(context, AWKWARD, (rn_type)ONE_OF(RN_U8, RN_U16, RN_S16), random_int(1, 150),
                           random_int(1, 210), random_int(1, 4));
        const rn_border border = {.mode = (rn_border_mode)(1 + i % 4)};
        const taps across = box(random_int(1, 70)), down = box(random_int(28, 50));
        note(", %dx%d, border %d", across.count, down.count, border.mode);
        prepare_as(&t, result_type(&t));
        OK(rn_box_blur(context, &t.from, &t.to, across.count, down.count, &border));
        const rn_array expected = filtered(&t.source, &across, &down, &border);
        CLOSE(&t.to, &expected, range_of(t.source.type));
    }
}

TEST(filter_keeps_white_white) {
    for (int i = 0; i < 24; i++) {
        trial t = trial_of(context, PACKED, i % 2 ? RN_U8 : RN_U16, 160, 70, 1);
        const int side = (const int[]){3, 5, 7, 15, 31, 301}[i / 4];
        fill_randomly(&t.source, rn_greatest(t.source.type), rn_greatest(t.source.type));
        prepare_as(&t, t.source.type);
        OK(i % 4 < 2 ? rn_box_blur(context, &t.from, &t.to, side, side, NULL)
                     : rn_gaussian_blur(context, &t.from, &t.to, side, side, side / 5.0, side / 7.0, NULL));
        EXACT(&t.to, &t.source);
    }
}

TEST(filter_2d) {
    for (int i = 0; i < 100; i++) {
        trial t = random_trial(context, i, pixel_type(), 0);
        const rn_array *s = &t.source, expected = host_array(RN_F64, s->width, s->height, s->channels);
        const int elements = s->width * s->height * s->channels,
                  most = elements > 50000  ? 5
                         : elements > 2000 ? 16
                                           : 101,
                  width = i % 3 ? ONE_OF(3, 5, 7) : random_int(1, most),
                  height = i % 3 ? width : random_int(1, most);
        const rn_array weights = host_array(RN_F32, width, height, 1);
        fill_randomly(&weights, -1.0 / (width * height), 3.0 / (width * height));
        rn_border border;
        const rn_border *given = random_border(&border, s->type, RN_BORDER_REFLECT_101);
        const rn_array placed = i % 2 ? weights : to_awkward(&weights);
        note(", %dx%d", width, height);
        prepare_as(&t, result_type(&t));
        OK(rn_filter_2d(context, &t.from, &t.to, &placed, given));
        const rn_array framed =
            padded(s, s->width + width, s->height + height, width / 2, height / 2, &border);
        EACH_PIXEL(u, v, &weights) {
            const double weight = get(&weights, u, v, 0);
            for (int y = 0; y < s->height; y++)
                for (int j = 0; j < s->width * s->channels; j++)
                    *at(&expected, 0, y, j) += term(weight, *at(&framed, u, y + v, j));
        }
        CLOSE(&t.to, &expected, range_of(s->type));
    }
}

TEST(filter_derivative) {
    for (int i = 0; i < 120; i++) {
        trial t = random_trial(context, i, pixel_type(), 0);
        const rn_type type = t.source.type, into = (rn_type)ONE_OF(RN_S16, RN_F32, type);
        const int size = ONE_OF(RN_SCHARR, 1, 3, 3, 3, 5, 7, 9, 31),
                  orders = size == RN_SCHARR ? ONE_OF(1, 3) : random_int(1, 8);
        const taps across = sobel(size, orders % 3), unscaled = sobel(size, orders / 3);
        const double total = gain(&across) * gain(&unscaled),
                     scale = size <= 5 && i % 3 ? 1 : random_real(-2, 2) / total;
        const taps down = scaled(unscaled, scale);
        rn_border border;
        const rn_border *given = random_border(&border, type, RN_BORDER_REFLECT_101);
        note(", size %d, orders %d %d, scale %g", size, orders % 3, orders / 3, scale);
        prepare_as(&t, into);
        OK(rn_derivative(context, &t.from, &t.to, orders % 3, orders / 3, size, scale, given));
        const rn_array expected = filtered(&t.source, &across, &down, &border);
        check_image(&t.to, &expected, type == RN_U8 && scale == 1, range_of(type) * total * fabs(scale),
                    __FILE__, __LINE__);
    }
}

TEST(filter_gradient) {
    for (int i = 0; i < 40; i++) {
        trial t = random_trial(context, i, pixel_type(), 0);
        const rn_array *s = &t.source, second = output(&t, RN_F32, s->width, s->height, s->channels),
                       *magnitude = i % 3 == 1 ? NULL : &t.to,
                       *angle = i % 3 == 2  ? NULL
                                : magnitude ? &second
                                            : &t.to;
        const int size = ONE_OF(RN_SCHARR, 1, 3, 3, 5, 7, 15);
        const taps slope = sobel(size, 1), smooth = sobel(size, 0);
        rn_border border;
        const rn_border *given = random_border(&border, s->type, RN_BORDER_REFLECT_101);
        note(", size %d", size);
        prepare_as(&t, RN_F32);
        OK(rn_gradient(context, &t.from, magnitude, angle, size, given));
        const rn_array x = filtered(s, &slope, &smooth, &border), y = filtered(s, &smooth, &slope, &border);
        check_polar(magnitude, angle, &x, &y, range_of(s->type) * gain(&slope) * gain(&smooth) / 4);
    }
}

TEST(filter_structure_tensor) {
    for (int i = 0; i < 39; i++) {
        trial t = random_trial(context, i, pixel_type(), 1);
        const rn_array *s = &t.source, products = host_array(RN_F64, s->width, s->height, 3);
        const int size = ONE_OF(RN_SCHARR, 1, 3, 3, 5, 7), side = random_side(s);
        const rn_window_shape shape = (rn_window_shape)random_int(0, 1);
        const taps window = shape == RN_WINDOW_BOX ? box(side) : gaussian(side, 0, s->type),
                   smooth = sobel(size, 0);
        taps slope = sobel(size, 1);
        double response = 0;
        for (int j = 0; j < slope.count; j++) response += j * slope.weights[j];
        slope = scaled(slope, 1 / (response * gain(&smooth)));
        rn_border border;
        const rn_border *given = random_border(&border, s->type, RN_BORDER_REFLECT_101);
        note(", size %d, shape %d, window %d", size, shape, side);
        prepare(&t, RN_F32, s->width, s->height, 3);
        OK(rn_structure_tensor(context, &t.from, &t.to, size, shape, side, given));
        const rn_array dx = filtered(s, &slope, &smooth, &border), dy = filtered(s, &smooth, &slope, &border);
        EACH_ELEMENT(x, y, c, &products)
            *at(&products, x, y, c) = *at(c < 2 ? &dx : &dy, x, y, 0) * *at(c < 1 ? &dx : &dy, x, y, 0);
        const rn_array expected = filtered(&products, &window, &window, &(rn_border){.mode = border.mode});
        CLOSE(&t.to, &expected, pow(range_of(s->type) / 10, 2));
    }
}

TEST(filter_adaptive_threshold) {
    for (int i = 0; i < 60; i++) {
        trial t = random_trial(context, i, pixel_type(), 0);
        const rn_array *s = &t.source;
        const bool flat = i % 6 == 5, inverted = random_int(0, 1);
        const int side = random_side(s);
        const rn_window_shape shape = (rn_window_shape)random_int(0, 1);
        const taps window = shape == RN_WINDOW_BOX ? box(side) : gaussian(side, 0, s->type);
        const double offset = flat ? 0 : random_real(-0.1, 0.1) * range_of(s->type),
                     level = random_real(1, 255);
        rn_border border = {.mode = RN_BORDER_REPLICATE};
        const rn_border *given = flat ? NULL : random_border(&border, s->type, RN_BORDER_REPLICATE);
        if (flat) fill_randomly(s, level, level);
        note(", shape %d, window %d, offset %g", shape, side, offset);
        prepare_as(&t, s->type);
        OK(rn_adaptive_threshold(context, &t.from, &t.to, (rn_threshold_op)inverted, shape, side, offset, 200,
                                 given));
        const rn_array expected = filtered(s, &window, &window, &border);
        EACH_ELEMENT(x, y, c, s) {
            const double excess = get(s, x, y, c) - (*at(&expected, x, y, c) - offset);
            const bool near = fabs(excess) < 2e-5 * range_of(s->type);
            *at(&expected, x, y, c) = near && !flat ? UNDECIDED : 200 * ((excess > 0 && !flat) != inverted);
        }
        EXACT(&t.to, &expected);
    }
}

static rn_array reduced(const rn_array *source, const rn_border *border) {
    const double weights[] = {1 / 16.0, 4 / 16.0, 6 / 16.0, 4 / 16.0, 1 / 16.0};
    const rn_array x = filter_table((source->width + 1) / 2, 2, weights, 5),
                   y = filter_table((source->height + 1) / 2, 2, weights, 5);
    return apply_tables(source, &x, &y, border);
}

static rn_array enlarging_table(int size) {
    const double weights[2][3] = {{0.125, 0.75, 0.125}, {0, 0.5, 0.5}};
    const rn_array table = host_array(RN_F64, 3, size, 2);
    EACH_PIXEL(i, place, &table) {
        const int from = place / 2 + i - 1;
        *at(&table, i, place, 0) = from;
        *at(&table, i, place, 1) = weights[place % 2][i];
    }
    return table;
}

TEST(filter_pyramid_steps) {
    for (int i = 0; i < 140; i++) {
        trial t = random_trial(context, i, pixel_type(), 0);
        const rn_array *s = &t.source;
        rn_border border;
        const rn_border *given = random_border(&border, s->type, RN_BORDER_REFLECT_101);
        if (i % 3 == 0) spoil(s);
        const bool up = i >= 101;
        const rn_array x = enlarging_table(2 * s->width - (i % 3 == 1)),
                       y = enlarging_table(2 * s->height - random_int(0, 1)),
                       expected = up ? apply_tables(s, &x, &y, &border) : reduced(s, &border);
        prepare(&t, s->type, expected.width, expected.height, s->channels);
        OK((up ? rn_pyramid_up : rn_pyramid_down)(context, &t.from, &t.to, given));
        CLOSE(&t.to, &expected, range_of(s->type));
    }
}

TEST(filter_pyramid_and_mean_halve_bytes_exactly) {
    for (int i = 0; i < 24; i++) {
        const int width = i < 8 ? 2 * random_int(1025, 1100) : random_int(1, 140),
                  height = i < 8 ? 130 : random_int(1, 20);
        trial t = trial_of(context, i % 3 ? PACKED : AWKWARD, RN_U8, width, height, 1 + i % 4);
        const rn_border border = {.mode = (rn_border_mode)random_int(RN_BORDER_REPLICATE, RN_BORDER_WRAP)};
        rn_array expected = reduced(&t.source, &border);
        prepare(&t, RN_U8, expected.width, expected.height, expected.channels);
        if (i < 4) {
            EACH_ELEMENT(x, y, c, &expected) {
                *at(&expected, x, y, c) = 0;
                for (int k = 0; k < 4; k++)
                    *at(&expected, x, y, c) += get(&t.source, 2 * x + k % 2, 2 * y + k / 2, c) / 4;
            }
            OK(rn_resize(context, &t.from, &t.to,
                         &(rn_resize_options){.interpolation = RN_INTERPOLATE_AREA}));
        } else {
            OK(rn_pyramid_down(context, &t.from, &t.to, &border));
        }
        EXACT(&t.to, &expected);
    }
}

TEST(filter_pyramid_steps_down_across_tiles) {
    const rn_type types[] = {RN_U16, RN_S16, RN_F16, RN_F32};
    for (int i = 0; i < 16; i++) {
        trial t = trial_of(context, i % 3 ? PACKED : AWKWARD, types[i / 4], ONE_OF(513, 514, 517, 1030),
                           ONE_OF(1, 6, 131), 1 + i % 4);
        const rn_border border = {.mode = (rn_border_mode)random_int(RN_BORDER_REPLICATE, RN_BORDER_WRAP)};
        const rn_array expected = reduced(&t.source, &border);
        prepare(&t, t.source.type, expected.width, expected.height, expected.channels);
        OK(rn_pyramid_down(context, &t.from, &t.to, &border));
        CLOSE(&t.to, &expected, range_of(t.source.type));
    }
}

TEST(filter_pyramid_doubles_bytes_exactly) {
    for (int i = 0; i < 24; i++) {
        const int width = i < 4 ? random_int(1025, 1100) : random_int(1, 70), height = random_int(1, 40);
        trial t = trial_of(context, i % 3 ? PACKED : AWKWARD, RN_U8, width, height, 1 + i % 4);
        const rn_border border = {.mode = (rn_border_mode)random_int(RN_BORDER_REPLICATE, RN_BORDER_WRAP)};
        const rn_array x = enlarging_table(2 * width - random_int(0, 1)),
                       y = enlarging_table(2 * height - random_int(0, 1)),
                       expected = apply_tables(&t.source, &x, &y, &border);
        prepare(&t, RN_U8, expected.width, expected.height, expected.channels);
        OK(rn_pyramid_up(context, &t.from, &t.to, &border));
        EXACT(&t.to, &expected);
    }
}

TEST(filter_pyramid_makes_each_level_from_the_last) {
    for (int i = 0; i < 10; i++) {
        const trial t = random_trial(context, i, pixel_type(), 0);
        rn_border border;
        const rn_border *given = random_border(&border, t.source.type, RN_BORDER_REFLECT_101);
        rn_array levels[8] = {input(&t, &t.source)};
        const int count = 1 + i % 8;
        for (int l = 1; l < count; l++)
            levels[l] = output(&t, t.source.type, (levels[l - 1].width + 1) / 2,
                               (levels[l - 1].height + 1) / 2, t.source.channels);
        OK(rn_pyramid(context, levels, count, given));
        EXACT(&levels[0], &t.source);
        for (int l = 1; l < count; l++) {
            const rn_array above = to_host(&levels[l - 1]), expected = reduced(&above, &border);
            CLOSE(&levels[l], &expected, range_of(t.source.type));
        }
    }
}

TEST_ONCE(filter_refuses_what_does_not_fit) {
    const rn_array a = host_array(RN_U8, 8, 6, 1), wider = host_array(RN_U8, 9, 6, 1),
                   wide = host_array(RN_S32, 8, 6, 1), floats = host_array(RN_F32, 8, 6, 1),
                   tensor = host_array(RN_F32, 8, 6, 3),
                   long_taps = host_array(RN_F32, RN_MAX_TAPS + 1, 1, 1);
    const float one = 1, endless = INFINITY;
    INVALID(rn_separable_filter(context, &a, &a, &one, 0, &one, 1, NULL), "");
    INVALID(rn_separable_filter(context, &a, &a, &one, 1, NULL, 1, NULL), "");
    INVALID(rn_separable_filter(context, &a, &a, &endless, 1, &one, 1, NULL), "finite");
    INVALID(rn_separable_filter(context, &a, &a, long_taps.data, long_taps.width, &one, 1, NULL), "1023");
    INVALID(rn_filter_2d(context, &a, &a, &long_taps, NULL), "1023");
    INVALID(rn_filter_2d(context, &a, &a, &tensor, NULL), "taps");
    INVALID(rn_gaussian_blur(context, &a, &a, 4, 3, 0, 0, NULL), "odd");
    INVALID(rn_gaussian_blur(context, &a, &a, 0, 0, 0, 0, NULL), "");
    INVALID(rn_gaussian_blur(context, &a, &a, 3, 3, -1, 1, NULL), "sigma");
    INVALID(rn_gaussian_blur(context, &a, &a, 3, 3, 1, NAN, NULL), "sigma");
    INVALID(rn_gaussian_blur(context, &a, &a, 0, 0, 1e30, 1, NULL), "");
    INVALID(rn_box_blur(context, &a, &wider, 3, 3, NULL), "8x6x1");
    INVALID(rn_box_blur(context, &a, &a, 3, -3, NULL), "");
    INVALID(rn_box_blur(context, &a, &a, 3, 3, &(rn_border){.mode = (rn_border_mode)5}), "border");
    UNSUPPORTED(rn_box_blur(context, &wide, &wide, 3, 3, NULL), "s32");
    INVALID(rn_derivative(context, &a, &floats, 0, 0, 3, 1, NULL), "order");
    INVALID(rn_derivative(context, &a, &floats, 3, 0, 5, 1, NULL), "order");
    INVALID(rn_derivative(context, &a, &floats, 1, 1, RN_SCHARR, 1, NULL), "");
    INVALID(rn_derivative(context, &a, &floats, 1, 0, 33, 1, NULL), "31");
    INVALID(rn_gradient(context, &a, &a, NULL, 3, NULL), "magnitude");
    INVALID(rn_structure_tensor(context, &a, &floats, 3, RN_WINDOW_BOX, 3, NULL), "8x6x3");
    INVALID(rn_structure_tensor(context, &a, &tensor, 3, RN_WINDOW_BOX, 4, NULL), "odd");
    INVALID(rn_adaptive_threshold(context, &a, &a, RN_THRESHOLD_TRUNCATE, RN_WINDOW_BOX, 3, 0, 1, NULL), "");
    INVALID(rn_pyramid_down(context, &a, &a, NULL), "4x3x1");
    INVALID(rn_pyramid_up(context, &a, &wider, NULL), "");
    INVALID(rn_pyramid(context, (rn_array[]){a, a}, 2, NULL), "4x3x1");
}
