/* What is built on the transform: the Fourier filter and phase correlation. */
#include "harness.h"

enum { WAVES = 6 };

/* Whole cycles across an image of 40 x 30. The second is at 0.1 cycles a pixel exactly, and the third at 0.2.
 */
static const int cycles[WAVES][2] = {{0, 0}, {0, 3}, {8, 0}, {2, -1}, {-9, 7}, {20, 15}};

static rn_array waves(rn_type type, int channels, unsigned chosen) {
    const rn_array image = host_array(type, 40, 30, channels);
    EACH_ELEMENT(x, y, c, &image) {
        double sum = 0;
        for (int i = 0; i < WAVES; i++)
            if (chosen >> i & 1)
                sum += i ? 20 * cos(2 * M_PI * (cycles[i][0] * x / 40.0 + cycles[i][1] * y / 30.0) + c)
                         : 120 + c;
        set(&image, x, y, c, type == RN_F32 ? sum : rint(sum));
    }
    return image;
}

TEST(fourier_filter_keeps_its_band) {
    static const struct {
        rn_fourier_band band;
        unsigned kept;
    } trials[] = {{{0, INFINITY, false}, 077},    {{0, 0.1, false}, 013}, {{0.1, 0.2, false}, 006},
                  {{0.21, INFINITY, false}, 060}, {{0, 0.5, true}, 030},  {{0, 0, false}, 001}};
    for (size_t i = 0; i < sizeof trials / sizeof *trials; i++) {
        const int channels = 1 + (int)i % 4;
        const rn_array all = waves(RN_F32, channels, 077), expected = waves(RN_F32, channels, trials[i].kept);
        const rn_array from = to_awkward(&all), to = i % 2 ? from : awkward_array(RN_F32, 40, 30, channels);
        OK(rn_fourier_filter(context, &from, &to, &trials[i].band));
        const rn_array result = to_host(&to);
        NEAR(greatest_difference(&result, &expected), 0, 2e-4);
    }
}

TEST(fourier_filter_converts_between_types) {
    const rn_array bytes = waves(RN_U8, 3, 077), from = to_awkward(&bytes),
                   to = awkward_array(RN_S16, 40, 30, 3);
    OK(rn_fourier_filter(context, &from, &to, &(rn_fourier_band){0.21, INFINITY, false}));
    const rn_array result = to_host(&to), expected = waves(RN_S16, 3, 060);
    NEAR(greatest_difference(&result, &expected), 0, 1);
    const rn_array noise = host_array(RN_U8, random_int(1, 70), random_int(1, 70), 2);
    fill_randomly(&noise, 0, 255);
    const rn_array same = host_array(RN_U8, noise.width, noise.height, 2);
    OK(rn_fourier_filter(context, &noise, &same, NULL));
    NEAR(greatest_difference(&same, &noise), 0, 0);
}

/* Gaussian spots, which can be moved by any fraction exactly, and pass in and out at the edges. */
static void draw_spots(const rn_array images[2], double right, double down, double sigma) {
    const int width = images->width, height = images->height, reach = (int)(5 * sigma);
    for (int i = 0; i < 2; i++)
        EACH_PIXEL(x, y, images) set(&images[i], x, y, 0, 1000);
    for (int spot = 0; spot < (width + 40) * (height + 40) / 40; spot++) {
        double u = random_real(-20, width + 20), v = random_real(-20, height + 20);
        const double value = random_real(-50, 50);
        for (const rn_array *image = images; image < images + 2; image++, u += right, v += down)
            for (int y = (int)fmax(v - reach, 0); y < fmin(v + reach + 1, height); y++)
                for (int x = (int)fmax(u - reach, 0); x < fmin(u + reach + 1, width); x++)
                    set(image, x, y, 0,
                        get(image, x, y, 0) +
                            value * exp(-((x - u) * (x - u) + (y - v) * (y - v)) / (2 * sigma * sigma)));
    }
}

static rn_array correlate(rn_context *context, const rn_array *a, const rn_array *b) {
    const rn_array first = to_awkward(a), second = to_awkward(b), result = awkward_array(RN_F64, 3, 1, 1);
    OK(rn_phase_correlate(context, &first, &second, &result));
    return to_host(&result);
}

TEST(phase_correlation_finds_fractions_of_a_pixel) {
    for (int i = 0; i < 10; i++) {
        const int width = random_int(100, 131), height = random_int(90, 110);
        const double right = random_int(-9, 9) + i / 10.0, down = random_real(-9, 9);
        const rn_array images[] = {host_array(RN_F32, width, height, 1),
                                   host_array(RN_F32, width, height, 1)};
        draw_spots(images, right, down, i % 2 ? 1 : 1.6);
        const rn_array found = correlate(context, &images[0], &images[1]);
        NEAR(get(&found, 0, 0, 0), right, 0.01);
        NEAR(get(&found, 1, 0, 0), down, 0.01);
        BETWEEN(get(&found, 2, 0, 0), 0.98, 1);
    }
}

TEST(phase_correlation_tells_equal_unrelated_and_flat_images) {
    const rn_array a = host_array(RN_U8, 97, 64, 1), b = host_array(RN_U16, 97, 64, 1),
                   flat = host_array(RN_U8, 97, 64, 1);
    fill_randomly(&a, 0, 255), fill_randomly(&b, 60000, 60100);
    const rn_array row = rn_array_region(&a, 0, 0, 90, 1), moved = rn_array_region(&a, 3, 0, 90, 1);
    const rn_array equal = correlate(context, &b, &b), unrelated = correlate(context, &a, &b),
                   blank = correlate(context, &a, &flat), along = correlate(context, &row, &moved);
    for (int i = 0; i < 3; i++) {
        NEAR(get(&equal, i, 0, 0), i == 2, 1e-5);
        NEAR(get(&blank, i, 0, 0), 0, 0);
    }
    BETWEEN(get(&unrelated, 2, 0, 0), 0, 0.25);
    NEAR(get(&along, 0, 0, 0), -3, 0.1);
    NEAR(get(&along, 1, 0, 0), 0, 0);
}

TEST(fourier_filter_and_phase_correlation_refuse_what_they_cannot_do) {
    const rn_array grey = host_array(RN_U8, 8, 6, 1), other = host_array(RN_U8, 6, 8, 1),
                   colour = host_array(RN_U8, 8, 6, 3), wide = host_array(RN_F64, 8, 6, 1),
                   result = host_array(RN_F64, 3, 1, 1);
    REFUSED(rn_fourier_filter(context, &grey, &other, NULL), RN_ERROR_ARGUMENT, "must be 8x6x1");
    REFUSED(rn_fourier_filter(context, &wide, &grey, NULL), RN_ERROR_UNSUPPORTED, "source: f64");
    REFUSED(rn_fourier_filter(context, &grey, &grey, &(rn_fourier_band){0.3, 0.2, false}), RN_ERROR_ARGUMENT,
            "band");
    REFUSED(rn_fourier_filter(context, &grey, &grey, &(rn_fourier_band){NAN, 1, false}), RN_ERROR_ARGUMENT,
            "band");
    REFUSED(rn_phase_correlate(context, &colour, &colour, &result), RN_ERROR_ARGUMENT, "a: 8x6x3");
    REFUSED(rn_phase_correlate(context, &grey, &other, &result), RN_ERROR_ARGUMENT, "b: 6x8x1");
    REFUSED(rn_phase_correlate(context, &grey, &grey, &wide), RN_ERROR_ARGUMENT, "must be 3x1x1");
}
