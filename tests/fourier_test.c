#include <complex.h>

#include "harness.h"

typedef double complex number;

/* Of the greatest value in a result. */
#define TOLERANCE 2e-6

static number number_at(const rn_array *array, int x, int y) {
    return get(array, x, y, 0) + (array->channels == 2 ? get(array, x, y, 1) : 0) * I;
}

static void set_number(const rn_array *array, int x, int y, number value) {
    set(array, x, y, 0, creal(value));
    if (array->channels == 2) set(array, x, y, 1, cimag(value));
}

static rn_array noise(int width, int height, int channels) {
    const rn_array array = host_array(RN_F32, width, height, channels);
    fill_randomly(&array, -1, 1);
    return array;
}

/* The defining sums, along rows or columns. */
static void sum_lines(number *values, int length, int step, int lines, int line_step) {
    number *roots = malloc(2 * (size_t)length * sizeof *roots), *line = roots + length;
    for (int k = 0; k < length; k++) roots[k] = cexp(-2 * M_PI * I * k / length);
    for (int i = 0; i < lines; i++, values += line_step) {
        for (int j = 0; j < length; j++) line[j] = values[j * step];
        for (int k = 0; k < length; k++) {
            number sum = 0;
            for (int j = 0, turn = 0; j < length; j++, turn += turn + k < length ? k : k - length)
                sum += line[j] * roots[turn];
            values[k * step] = sum;
        }
    }
    free(roots);
}

/* The whole spectrum, in f64. */
static rn_array brute_force(const rn_array *source, bool rows) {
    const rn_array spectrum = host_array(RN_F64, source->width, source->height, 2);
    EACH_PIXEL(x, y, source) set_number(&spectrum, x, y, number_at(source, x, y));
    sum_lines(spectrum.data, source->width, 1, source->height, source->width);
    if (!rows) sum_lines(spectrum.data, source->height, source->width, source->width, 1);
    return spectrum;
}

/* Over the result's width, against the greatest value expected. */
static double relative_error(const rn_array *array, const rn_array *expected) {
    const rn_array result = to_host(array);
    double error = 0, greatest = 1e-30;
    EACH_ELEMENT(x, y, c, &result) {
        const double value = get(expected, x, y, c), difference = fabs(get(&result, x, y, c) - value);
        error = difference > error || isnan(difference) ? difference : error;
        greatest = fmax(greatest, fabs(value));
    }
    return error / greatest;
}

static void there_and_back(rn_context *context, int width, int height, int channels, bool rows, bool whole) {
    const rn_array signal = noise(width, height, channels), expected = brute_force(&signal, rows);
    const rn_array from = to_awkward(&signal), back = awkward_array(RN_F32, width, height, channels);
    const rn_array spectrum =
        awkward_array(RN_F32, whole || channels == 2 ? width : width / 2 + 1, height, 2);
    OK(rn_dft(context, &from, &spectrum, &(rn_dft_options){.rows = rows}));
    OK(rn_dft(context, &spectrum, &back, &(rn_dft_options){.inverse = true, .rows = rows}));
    NEAR(relative_error(&from, &signal), 0, 0);
    NEAR(relative_error(&spectrum, &expected), 0, TOLERANCE);
    NEAR(relative_error(&back, &signal), 0, TOLERANCE);
}

TEST(dft_equals_its_sums_at_every_short_length) {
    for (int length = 1; length <= 66; length++) {
        there_and_back(context, length, random_int(1, 20), 1, length % 3 == 0, random_int(0, 1));
        there_and_back(context, random_int(1, 20), length, 1 + length % 2, false, random_int(0, 1));
        there_and_back(context, length, random_int(1, 3), 2, true, true);
    }
}

TEST(dft_equals_its_sums_with_any_factors) {
    static const int lengths[] = {106, 128, 143, 224, 243, 256, 257, 343, 384, 470, 512, 625};
    for (size_t i = 0; i < sizeof lengths / sizeof *lengths; i++) {
        there_and_back(context, lengths[i], i % 4 ? 5 : 1, 1 + (int)i / 4 % 2, i % 3 == 0, i % 2);
        there_and_back(context, i % 3 ? 3 : 1, lengths[i], 1 + (int)i % 2, false, false);
    }
}

/* A few impulses have a spectrum in closed form at any size, and noise must come back from its own. */
static void check_large(rn_context *context, int width, int height, int channels, bool rows, bool awkward) {
    enum { IMPULSES = 6, SAMPLES = 500 };
    const int columns = channels == 2 ? width : width / 2 + 1;
    const rn_array signal = host_array(RN_F32, width, height, channels);
    int xs[IMPULSES], ys[IMPULSES];
    for (int i = 0; i < IMPULSES; i++) {
        xs[i] = random_int(0, width - 1), ys[i] = random_int(0, height - 1);
        set(&signal, xs[i], ys[i], i % channels, get(&signal, xs[i], ys[i], i % channels) + 1);
    }
    const rn_array from = awkward ? to_awkward(&signal) : signal;
    const rn_array spectrum = (awkward ? awkward_array : host_array)(RN_F32, columns, height, 2);
    OK(rn_dft(context, &from, &spectrum, &(rn_dft_options){.rows = rows}));
    const rn_array found = to_host(&spectrum);
    for (int sample = 0; sample < SAMPLES; sample++) {
        const int u = random_int(0, columns - 1),
                  v = rows ? ys[sample % IMPULSES] : random_int(0, height - 1);
        number sum = 0;
        for (int i = 0; i < IMPULSES; i++) {
            const double turns = (double)u * xs[i] / width + (rows ? 0 : (double)v * ys[i] / height);
            if (!rows || ys[i] == v) sum += (i % channels ? I : 1) * cexp(-2 * M_PI * I * turns);
        }
        NEAR(cabs(number_at(&found, u, v) - sum), 0, IMPULSES * TOLERANCE);
    }
    const rn_array dense = noise(width, height, channels);
    OK(rn_dft(context, &dense, &spectrum, &(rn_dft_options){.rows = rows}));
    const rn_array before = to_host(&spectrum);
    OK(rn_dft(context, &spectrum, &from, &(rn_dft_options){.inverse = true, .rows = rows}));
    NEAR(relative_error(&from, &dense), 0, 2 * TOLERANCE);
    NEAR(relative_error(&spectrum, &before), 0, 0);
}

TEST(dft_takes_lines_beyond_a_tile) {
    check_large(context, 1920, 9, 1, false, true);
    check_large(context, 5, 4096, 2, false, false);
    check_large(context, 3, 2053, 1, false, true);
    check_large(context, 4099, 5, 2, true, false);
    check_large(context, 36000, 5, 1, true, false);
    check_large(context, 2 * 4099, 2, 1, true, true);
    check_large(context, 1, 20000, 2, false, true);
    check_large(context, 10007, 1, 1, false, false);
}

/* A GPU changes to cuFFT at 2^18 points. */
TEST(dft_is_right_on_each_side_of_the_large_size) {
    check_large(context, 512, 511, 1, false, false);
    check_large(context, 512, 512, 1, false, false);
    check_large(context, 513, 514, 1, false, true);
    check_large(context, 640, 410, 2, false, true);
    check_large(context, 1001, 263, 1, true, false);
}

TEST(dft_takes_the_longest_row) { check_large(context, RN_MAX_SIDE, 1, 1, false, false); }

TEST(dft_gives_the_same_bytes_on_any_number_of_threads) {
    rn_context_options options = target_options();
    const rn_array signal = noise(300, 200, 1), pattern = noise(20, 15, 1);
    rn_array spectra[2], scores[2];
    for (int i = 0; i < 2; i++) {
        rn_context *other;
        options.threads = 1 + 4 * i;
        spectra[i] = host_array(RN_F32, 151, 200, 2), scores[i] = host_array(RN_F32, 281, 186, 1);
        OK(rn_context_create(&options, &other));
        const rn_status status = rn_dft(other, &signal, &spectra[i], NULL),
                        matched =
                            rn_match_template(other, &signal, &pattern, &scores[i], RN_MATCH_CORRELATION);
        rn_context_destroy(other);
        assert_true(status == RN_OK && matched == RN_OK);
    }
    NEAR(greatest_difference(&spectra[0], &spectra[1]) + greatest_difference(&scores[0], &scores[1]), 0, 0);
}

TEST(dft_of_rows_comes_back_scaled_rightly) {
    const rn_array rows = host_array(RN_F32, 12, 5, 1), spectra = host_array(RN_F32, 7, 5, 2),
                   back = host_array(RN_F32, 12, 5, 1);
    EACH_PIXEL(x, y, &rows) set(&rows, x, y, 0, y == 0 ? NAN : y == 1 ? 1e30 : y);
    OK(rn_dft(context, &rows, &spectra, &(rn_dft_options){.rows = true}));
    OK(rn_dft(context, &spectra, &back, &(rn_dft_options){.inverse = true, .rows = true}));
    for (int y = 2; y < 5; y++) {
        NEAR(get(&spectra, 0, y, 0), 12 * y, 1e-5);
        for (int x = 0; x < 12; x++) NEAR(get(&back, x, y, 0), y, 1e-6);
    }
}

TEST(dft_may_overlap_its_source) {
    for (int i = 0; i < 24; i++) {
        const int width = random_int(2, 40), height = random_int(1, 40), channels = 1 + i % 2,
                  shift = i / 2 % 3;
        const rn_array signal = noise(width, height, channels), expected = brute_force(&signal, false);
        const rn_array both = awkward_array(RN_F32, width + 2, height + 2, 2);
        const rn_array to = rn_array_region(&both, shift, shift, width, height);
        rn_array from = rn_array_region(&both, 1, 1, width, height);
        from.channels = channels;
        OK(rn_copy(context, &signal, &from));
        OK(rn_dft(context, &from, &to, NULL));
        NEAR(relative_error(&to, &expected), 0, TOLERANCE);
    }
}

TEST(spectra_multiply_and_have_magnitudes) {
    for (int i = 0; i < 24; i++) {
        const int width = random_int(1, i % 8 ? 50 : 4200), height = random_int(1, i % 8 ? 20 : 2);
        const rn_array a = noise(width, height, 2), b = noise(width, height, 2);
        const rn_array product = host_array(RN_F64, width, height, 2),
                       size = host_array(RN_F64, width, height, 1);
        EACH_PIXEL(x, y, &a) {
            const number left = number_at(&a, x, y), right = number_at(&b, x, y);
            set_number(&product, x, y, -2.5 * left * (i % 2 ? conj(right) : right));
            set_number(&size, x, y, pow(cabs(right), 1 + i % 2));
        }
        const rn_array left = to_awkward(&a), right = to_awkward(&b);
        const rn_array to = i % 3 ? awkward_array(RN_F32, width, height, 2) : left;
        const rn_array real =
            i % 3 ? awkward_array(RN_F32, width, height, 1) : rn_array_channels(&right, 1, 1);
        OK(rn_multiply_spectra(context, &left, &right, &to, i % 2, -2.5));
        OK(rn_magnitude(context, &right, &real, i % 2));
        NEAR(relative_error(&to, &product), 0, TOLERANCE);
        NEAR(relative_error(&real, &size), 0, TOLERANCE);
    }
}

TEST(spectra_have_magnitudes_whose_squares_no_float_holds) {
    const rn_array from = host_array(RN_F32, 2, 1, 2), to = host_array(RN_F32, 2, 1, 1);
    set_number(&from, 0, 0, 3e30 - 4e30 * I);
    set_number(&from, 1, 0, -3e-30 + 4e-30 * I);
    OK(rn_magnitude(context, &from, &to, false));
    NEAR(get(&to, 0, 0, 0), 5e30, 5e24);
    NEAR(get(&to, 1, 0, 0), 5e-30, 5e-36);
}

TEST(dft_refuses_what_it_cannot_do) {
    const rn_array real = noise(8, 6, 1), half = noise(5, 6, 2), other = noise(4, 6, 2),
                   colour = noise(8, 6, 3), bytes = host_array(RN_U8, 8, 6, 1);
    const rn_dft_options inverse = {.inverse = true};
    REFUSED(rn_dft(context, &bytes, &half, NULL), RN_ERROR_UNSUPPORTED, "must be f32");
    REFUSED(rn_dft(context, &colour, &colour, NULL), RN_ERROR_ARGUMENT, "3 channels");
    REFUSED(rn_dft(context, &real, &other, NULL), RN_ERROR_ARGUMENT, "5x6x2 or 8x6x2");
    REFUSED(rn_dft(context, &real, &real, NULL), RN_ERROR_ARGUMENT, "destination");
    REFUSED(rn_dft(context, &real, &half, &inverse), RN_ERROR_ARGUMENT, "inverse");
    REFUSED(rn_dft(context, &other, &real, &inverse), RN_ERROR_ARGUMENT, "source: 4x6x2");
    REFUSED(rn_dft(context, &half, &real, NULL), RN_ERROR_ARGUMENT, "must be 5x6x2");
    REFUSED(rn_dft(context, &real, NULL, NULL), RN_ERROR_ARGUMENT, "no data");
    REFUSED(rn_multiply_spectra(context, &half, &other, &half, false, 1), RN_ERROR_ARGUMENT, "b: 4x6x2");
    REFUSED(rn_multiply_spectra(context, &half, &half, &half, false, NAN), RN_ERROR_ARGUMENT, "scale");
    REFUSED(rn_magnitude(context, &real, &real, false), RN_ERROR_ARGUMENT, "must be 8x6x2");
}
