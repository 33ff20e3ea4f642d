#include "io/glimpse.h"

#include <math.h>

#include "core/kernel.h"

enum { N = RN_GLIMPSE_SIDE, REACH = N / 5, MOST_ROWS = 12 /* read in a cell */ };

#define FAINT 0.03f /* contrast that noise and shading reach */
#define ALIKE 0.42f /* correlation; unrelated photos reach about 0.35 at their best shift */

/* The mean of some whole repeats of the pattern, in linear light from 0 to 1. */
static float cell_light(const rn_input *input, int column, int row) {
    const rn_array *pixels = &input->pixels;
    const rn_sensor *sensor = &input->info.sensor;
    const int n = pixels->type == RN_U8 ? 1 : sensor->period;
    const int width = rn_max(pixels->width / N / n, 1) * n, height = rn_max(pixels->height / N / n, 1) * n;
    const int left = (pixels->width - width) * column / (N - 1),
              top = (pixels->height - height) * row / (N - 1);
    const int step = rn_ceil_div(height, MOST_ROWS * n) * n;
    double sum = 0, count = 0;
    for (int y = 0; y < height; y += (y + 1) % n ? 1 : step - n + 1, count += width) {
        const char *p = (const char *)pixels->data + (top + y) * pixels->row_stride +
                        left * pixels->pixel_stride + pixels->channels / 2 * pixels->channel_stride;
        for (int x = 0; x < width; x++, p += pixels->pixel_stride)
            sum += pixels->type == RN_U8 ? *(const uint8_t *)p : *(const uint16_t *)p;
    }
    if (pixels->type == RN_U8) return powf((float)(sum / count / 255), 2.2f);
    return ((float)(sum / count) - sensor->black[0][0]) / (sensor->white - sensor->black[0][0]);
}

/* The logarithm of light less its local mean, limited so that one lamp does not decide. */
static void find_contrast(float light[N][N], rn_glimpse *glimpse) {
    for (int i = 0; i < N * N; i++) {
        float round = 0;
        for (int k = 0; k < 25; k++)
            round += light[rn_clamp(i / N + k / 5 - 2, 0, N - 1)][rn_clamp(i % N + k % 5 - 2, 0, N - 1)] / 25;
        const float contrast = light[i / N][i % N] - round;
        glimpse->contrast[i / N][i % N] = contrast / (fabsf(contrast) + 0.2f);
        glimpse->blank += fabsf(contrast) < FAINT ? 1.0f / (N * N) : 0;
    }
}

rn_status rn_take_glimpse(const char *path, rn_glimpse *glimpse) {
    char message[RN_MESSAGE_SIZE];
    rn_input input = {0};
    float light[N][N], mean = 0;
    const rn_status status = rn_input_open(&input, path, NULL, RN_GLIMPSE, message);
    *glimpse = (rn_glimpse){.known = status == RN_OK &&
                                     rn_min(input.pixels.width, input.pixels.height) >= RN_MAX_PERIOD};
    for (int i = 0; glimpse->known && i < N * N; i++)
        mean += (light[i / N][i % N] = fmaxf(cell_light(&input, i % N, i / N), 0)) / (N * N);
    for (int i = 0; glimpse->known && i < N * N; i++)
        light[i / N][i % N] = logf(light[i / N][i % N] + 0.05f * mean + 0.0005f);
    if (glimpse->known) find_contrast(light, glimpse);
    rn_input_close(&input);
    return status;
}

static float correlation(const rn_glimpse *one, const rn_glimpse *other, int right, int down) {
    float product = 0, squares = 1e-3f, other_squares = 1e-3f;
    for (int y = rn_max(-down, 0); y < rn_min(N - down, N); y++) {
#pragma omp simd reduction(+ : product, squares, other_squares)
        for (int x = rn_max(-right, 0); x < rn_min(N - right, N); x++) {
            const float a = one->contrast[y][x], b = other->contrast[y + down][x + right];
            product += a * b, squares += a * a, other_squares += b * b;
        }
    }
    return product / sqrtf(squares * other_squares);
}

bool rn_same_scene(const rn_glimpse *one, const rn_glimpse *other) {
    if (fminf(one->blank, other->blank) > 0.9f) return true;
    for (int down = -REACH; down <= REACH; down++)
        for (int right = -REACH; right <= REACH; right++)
            if (correlation(one, other, right, down) > ALIKE) return true;
    return false;
}
