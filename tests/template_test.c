#include "harness.h"

enum { METHODS = 3 };

/* The definitions, for all methods. */
static void brute_force(const rn_array *image, const rn_array *pattern, int left, int top,
                        double scores[METHODS]) {
    double difference = 0, cross[2] = {0}, own[2] = {0}, energy[2] = {0};
    for (int c = 0; c < image->channels; c++) {
        double t_mean = 0, i_mean = 0;
        EACH_PIXEL(x, y, pattern) t_mean += get(pattern, x, y, c), i_mean += get(image, left + x, top + y, c);
        t_mean /= pattern->width * pattern->height, i_mean /= pattern->width * pattern->height;
        EACH_PIXEL(x, y, pattern) {
            double t = get(pattern, x, y, c), i = get(image, left + x, top + y, c);
            difference += (t - i) * (t - i);
            for (int k = 0; k < 2; k++, t -= t_mean, i -= i_mean)
                cross[k] += t * i, own[k] += t * t, energy[k] += i * i;
        }
    }
    scores[RN_MATCH_SQUARED_DIFFERENCE] = difference;
    for (int k = 0; k < 2; k++)
        scores[k + 1] = own[k] * energy[k] > 0 ? cross[k] / sqrt(own[k] * energy[k]) : 0;
}

static rn_array match(rn_context *context, const rn_array *image, const rn_array *pattern, int method) {
    const rn_array scores =
        awkward_array(RN_F32, image->width - pattern->width + 1, image->height - pattern->height + 1, 1);
    OK(rn_match_template(context, image, pattern, &scores, (rn_match_method)method));
    const rn_array result = to_host(&scores);
    EACH_PIXEL(x, y, &result) BETWEEN(get(&result, x, y, 0), method ? -1 : 0, method ? 1 : INFINITY);
    return result;
}

/* At the corners and at `samples` other places. */
static void compare(rn_context *context, const rn_array *image, const rn_array *pattern, int samples) {
    const rn_array placed_image = to_awkward(image), placed_pattern = to_awkward(pattern);
    rn_array found[METHODS];
    for (int method = 0; method < METHODS; method++)
        found[method] = match(context, &placed_image, &placed_pattern, method);
    for (int i = 0; i < 4 + samples; i++) {
        const int right = found->width - 1, bottom = found->height - 1;
        const int x = i < 4 ? i % 2 * right : random_int(0, right),
                  y = i < 4 ? i / 2 * bottom : random_int(0, bottom);
        double expected[METHODS];
        brute_force(image, pattern, x, y, expected);
        for (int method = 0; method < METHODS; method++)
            NEAR(get(&found[method], x, y, 0), expected[method], 2e-5 * (method ? 1 : expected[0]));
    }
}

static rn_array noise(rn_type type, int width, int height, int channels, double low, double high) {
    const rn_array array = host_array(type, width, height, channels);
    fill_randomly(&array, low, high);
    return array;
}

TEST(template_scores_equal_their_definitions) {
    static const rn_type types[] = {RN_U8, RN_U16, RN_S16, RN_F16, RN_F32};
    for (int i = 0; i < 40; i++) {
        const int channels = 1 + i % 4, width = random_int(1, i < 20 ? 9 : 24),
                  height = random_int(1, i < 20 ? 9 : 24);
        const double low = i % 5 < 2 ? 0 : -200;
        const rn_array pattern = noise(types[i % 5], width, height, channels, low, 255),
                       image = noise(types[i % 5], width + (i % 7 ? random_int(0, 160) : 0),
                                     height + (i % 6 ? random_int(0, 70) : 0), channels, low, 255);
        compare(context, &image, &pattern, 20);
    }
}

TEST(template_scores_have_no_seams) {
    static const int sizes[][4] = {{1100, 60, 3, 4},  {700, 400, 11, 10}, {150, 420, 120, 130},
                                   {3000, 1, 130, 1}, {1, 900, 1, 110},   {1200, 2, 100, 1}};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        const rn_array image = noise(RN_U8, sizes[i][0], sizes[i][1], 1, 0, 255),
                       pattern = noise(RN_U8, sizes[i][2], sizes[i][3], 1, 0, 255);
        compare(context, &image, &pattern, 100000 / (pattern.width * pattern.height));
    }
}

TEST(template_keeps_its_digits_on_a_large_offset) {
    for (int i = 0; i < 4; i++) {
        const rn_type type = i % 2 ? RN_U16 : RN_F32;
        const int side = i < 2 ? 7 : 20;
        const rn_array image = noise(type, 90, 70, 2, 60000, 60003),
                       pattern = noise(type, side, side, 2, 60000, 60003);
        compare(context, &image, &pattern, 40);
    }
}

TEST(template_finds_exact_matches_and_flat_windows) {
    for (int i = 0; i < 6; i++) {
        const rn_type type = i % 3 == 0 ? RN_U8 : i % 3 == 1 ? RN_U16 : RN_F32;
        const double top = type == RN_U8 ? 255 : type == RN_U16 ? 65535 : 0.7;
        const int side = i < 3 ? 6 : 19;
        const rn_array image = noise(type, 140, 90, 1, 0, top),
                       pattern = rn_array_region(&image, 11, 7, side, side);
        EACH_PIXEL(x, y, &image)
            if (x >= 60 && y >= 40) set(&image, x, y, 0, x < 100 ? top : 0);
        const rn_array flat = rn_array_region(&image, 60, 40, side, side),
                       black = rn_array_region(&image, 100, 40, side, side);
        const rn_array differences = match(context, &image, &pattern, RN_MATCH_SQUARED_DIFFERENCE),
                       correlations = match(context, &image, &pattern, RN_MATCH_CORRELATION),
                       coefficients = match(context, &image, &pattern, RN_MATCH_CORRELATION_COEFFICIENT),
                       of_flat = match(context, &image, &flat, RN_MATCH_SQUARED_DIFFERENCE);
        NEAR(get(&differences, 11, 7, 0), 0, 0);
        NEAR(get(&correlations, 11, 7, 0), 1, 1e-6);
        NEAR(get(&coefficients, 11, 7, 0), 1, 1e-6);
        for (int y = 40; y < coefficients.height; y++) {
            for (int x = 60; x <= 100 - side; x++) {
                NEAR(get(&coefficients, x, y, 0), 0, 0);
                NEAR(get(&of_flat, x, y, 0), 0, 0);
                NEAR(get(&correlations, x + 40, y, 0), 0, 0);
            }
        }
        const rn_array zeros = host_array(RN_F32, differences.width, differences.height, 1),
                       flat_scores = match(context, &image, &flat, RN_MATCH_CORRELATION_COEFFICIENT),
                       black_scores = match(context, &image, &black, RN_MATCH_CORRELATION);
        NEAR(greatest_difference(&flat_scores, &zeros) + greatest_difference(&black_scores, &zeros), 0, 0);
    }
}

TEST(template_scores_may_overwrite_the_image) {
    for (int side = 3; side <= 12; side += 9) {
        const rn_array original = noise(RN_F32, 600, 150, 1, 0, 1),
                       own = rn_array_region(&original, 0, 0, side, side);
        const rn_array expected = match(context, &original, &own, RN_MATCH_CORRELATION_COEFFICIENT);
        const rn_array pattern = own,
                       scores = rn_array_region(&original, 1, 1, expected.width, expected.height);
        OK(rn_match_template(context, &original, &pattern, &scores, RN_MATCH_CORRELATION_COEFFICIENT));
        NEAR(greatest_difference(&scores, &expected), 0, 0);
    }
}

TEST(template_refuses_what_it_cannot_do) {
    const rn_array image = host_array(RN_U8, 9, 8, 1), pattern = host_array(RN_U8, 3, 3, 1),
                   scores = host_array(RN_F32, 7, 6, 1), deep = host_array(RN_U16, 3, 3, 1),
                   colour = host_array(RN_U8, 3, 3, 3), wide = host_array(RN_S32, 3, 3, 1);
    const rn_match_method method = RN_MATCH_CORRELATION;
    REFUSED(rn_match_template(context, &pattern, &image, &scores, method), RN_ERROR_ARGUMENT, "does not fit");
    REFUSED(rn_match_template(context, &image, &deep, &scores, method), RN_ERROR_ARGUMENT, "template: u16");
    REFUSED(rn_match_template(context, &image, &colour, &scores, method), RN_ERROR_ARGUMENT, "must be 3x3x1");
    REFUSED(rn_match_template(context, &image, &image, &scores, method), RN_ERROR_ARGUMENT, "must be 1x1x1");
    REFUSED(rn_match_template(context, &wide, &wide, &scores, method), RN_ERROR_UNSUPPORTED, "image: s32");
    REFUSED(rn_match_template(context, &image, &pattern, &scores, 3), RN_ERROR_ARGUMENT, "method");
}
