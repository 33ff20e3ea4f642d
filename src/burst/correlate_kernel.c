/* Shift and roll by band-passed phase correlation of thumbnails. One tile turns, transforms, multiplies,
 * transforms back and finds the peak, all in its scratch. */
#include "burst/correlate_kernel.h"

enum { THREADS = 256 };

#include "image/fft_lanes.h"
#include "image/peak_lanes.h"

enum { N = RN_THUMBNAIL, RADIX = 8, PITCH = N + PER_DEVICE(0, 1) /* spreads a column over the banks */ };

#define PI 3.14159265f
#define COARSE_STEP (3.0f * PI / 180)
#define FINE_STEP (COARSE_STEP / 4)
#define LEAST_PEAK 0.22f /* unrelated noise peaks at about 0.17 */

typedef float plane[N][PITCH];

/* Down every column at once. Forwards leaves the rows with their two digits exchanged and backwards starts
 * from that, so they are never sorted. */
INLINE void transform_columns(plane re, plane im, const float *twiddles, bool forwards) {
    // NOLINTNEXTLINE(clang-analyzer-security.PointerSub): both planes are in one array
    const fft_lines lines = {re[0], (int)(im[0] - re[0]), PITCH, N, FFT_NO_SKEW};
    const fft_pass far = {RADIX, RADIX, 0, 1, twiddles}, near = {RADIX, 1, 0, RADIX, twiddles};
    fft_run_pass(forwards ? lines : fft_exchanged(lines), forwards ? far : near, !forwards, NULL);
    fft_run_pass(forwards ? lines : fft_exchanged(lines), forwards ? near : far, !forwards, NULL);
}

INLINE void swap(float *a, float *b) {
    const float was = *a;
    *a = *b;
    *b = was;
}

INLINE void transform(plane re, plane im, const float *w, bool forwards) {
    transform_columns(re, im, w, forwards);
    FOR_EACH(i, N * N) {
        const int x = i % N, y = i / N;
        if (x < y) swap(&re[y][x], &re[x][y]), swap(&im[y][x], &im[x][y]);
    }
    SYNC();
    transform_columns(re, im, w, forwards);
}

/* 0 at the image's edge, rising smoothly to 1. */
INLINE vf taper(vf position, int side) {
    const vf t = vclamp(vmin(position, (float)(side - 1) - position) * (6.0f / (float)side), 0.0f, 1.0f);
    return t * t * (3.0f - 2.0f * t);
}

/* The turned image, in the square root of light, with no mean and no edges. */
INLINE void make_thumbnail(plane re, plane im, const rn_level *level, const uint16_t *luma, float angle) {
    const float c = cosf(angle) * 2 / N, s = sinf(angle) * 2 / N;
    vf sum = splat(0.0f), area = splat(0.0f);
    FOR_TILE(x, y, N, N) {
        const vf u = lane_position(x) - (N - 1) / 2.0f;
        const float v = (float)y - (N - 1) / 2.0f;
        const vf px = (u * c - v * s - level->origin_x) / level->step,
                 py = (u * s + v * c - level->origin_y) / level->step;
        const vf code = interpolate_u16(luma, level->pitch, level->height, locate(px, level->width),
                                        locate(py, level->height));
        const vf value = vsqrt(vmax(code - RN_LUMA_ZERO, 0.0f) + RN_LUMA_RANGE / 1024);
        const vf window = taper(px, level->width) * taper(py, level->height);
        store(&re[y][x], value);
        store(&im[y][x], window);
        sum += value * window;
        area += window;
    }
    const float mean = team_sum(sum) / fmaxf(team_sum(area), 1e-6f);
    FOR_TILE(x, y, N, N) {
        store(&re[y][x], (load(&re[y][x]) - mean) * load(&im[y][x]));
        store(&im[y][x], splat(0.0f));
    }
    SYNC();
}

/* The squared frequency, in cycles a pixel, at an index whose digits are exchanged. */
INLINE vf frequency_squared(vi index) {
    const vi k = (index & (RADIX - 1)) * (int)RADIX + (index >> 3);
    return square(to_float(imin(k, (int)N - k)) * (1.0f / N));
}

/* Multiplies by the reference's conjugate, whitens and band-passes. Returns the height of a perfect peak. */
INLINE float cross_spectrum(plane re, plane im, const float *reference) {
    vf total = splat(0.0f);
    FOR_TILE(x, y, N, N) {
        const vf ar = load(&re[y][x]), ai = load(&im[y][x]);
        const vf br = load(reference + y * N + x), bi = load(reference + (N + y) * N + x);
        const vf cr = ar * br + ai * bi, ci = ai * br - ar * bi;
        const vf f2 = frequency_squared(lane_index(x)) + frequency_squared(isplat(y));
        const vf pass = f2 / (f2 + 0.002f) * square(vmax(1.0f - f2 * 5.0f, 0.0f));
        const vf gain = pass / (vsqrt(cr * cr + ci * ci) + 0.1f); /* rounding noise is not raised */
        store(&re[y][x], cr * gain);
        store(&im[y][x], ci * gain);
        total += pass;
    }
    SYNC();
    return team_sum(total);
}

INLINE rn_peak find_peak(plane re, float full_height, float angle) {
    vf highest = splat(-INFINITY), place = splat(0.0f);
    FOR_TILE(x, y, N, N) {
        const vf value = load(&re[y][x]);
        place = pick(value > highest, lane_position(y * N + x), place);
        highest = vmax(value, highest);
    }
    float top = team_max(highest);
    const int index = (int)team_max(pick(highest == top, place, 0.0f)), x = index % N, y = index / N;
    float shift_x = (float)((x + N / 2) % N) - N / 2.0f, shift_y = (float)((y + N / 2) % N) - N / 2.0f;
    top += climb(re[y][(x + N - 1) % N], top, re[y][(x + 1) % N], &shift_x) +
           climb(re[(y + N - 1) % N][x], top, re[(y + 1) % N][x], &shift_y);
    /* In a repeating or round scene many angles do as well: take the smallest. */
    const rn_peak peak = {top / full_height * (1 - 0.2f * fabsf(angle)), angle, shift_x * 2 / N,
                          shift_y * 2 / N};
    return peak;
}

INLINE rn_peak highest_peak(const rn_peak *peaks, int count) {
    int best = 0;
    for (int i = 1; i < count; i++)
        if (peaks[i].height > peaks[best].height) best = i;
    return peaks[best];
}

KERNEL(correlate, 1, 1) {
    SCRATCH plane parts[2];
    SCRATCH float w[2 * N];
    float (*re)[PITCH] = parts[0], (*im)[PITCH] = parts[1];
    fft_make_twiddles(w, RADIX, RADIX);

    rn_peak *peaks = a->peaks + (ptrdiff_t)tile.z * RN_ANGLES;
    const int fine = tile.x - RN_FINE_ANGLES / 2;
    float angle = 0;
    if (a->step == RN_TRY_COARSE_ANGLES)
        angle = ((float)tile.x - (RN_COARSE_ANGLES - 1) / 2.0f) * COARSE_STEP;
    if (a->step == RN_TRY_FINE_ANGLES)
        angle = highest_peak(peaks, RN_COARSE_ANGLES).angle + (float)(fine < 0 ? fine : fine + 1) * FINE_STEP;

    make_thumbnail(re, im, &a->level, a->luma[tile.z], angle);
    transform(re, im, w, true);
    if (a->step == RN_TRANSFORM_REFERENCE) {
        FOR_TILE(x, y, N, N) {
            store(a->spectrum + y * N + x, load(&re[y][x]));
            store(a->spectrum + (N + y) * N + x, load(&im[y][x]));
        }
        return;
    }
    const float full_height = cross_spectrum(re, im, a->spectrum);
    transform(re, im, w, false);
    const rn_peak peak = find_peak(re, full_height, angle);
    if (LEADER) peaks[(a->step == RN_TRY_FINE_ANGLES ? RN_COARSE_ANGLES : 0) + tile.x] = peak;
}

KERNEL(choose_peak, 1, 1) {
    const rn_peak peak = highest_peak(a->peaks + (ptrdiff_t)tile.z * RN_ANGLES, RN_ANGLES);
    const float c = cosf(peak.angle), s = sinf(peak.angle);
    const rn_motion found = {{c - 1, -s, c * peak.x - s * peak.y, s, c - 1, s * peak.x + c * peak.y, 0, 0}};
    const rn_motion still = {{0}};
    if (LEADER) *a->motion[tile.z] = peak.height > LEAST_PEAK ? found : still;
}
