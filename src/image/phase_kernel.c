/* Phase correlation. The whitened product is weighed by a Gaussian, so the peak is one too, and a parabola
 * through its logarithms finds the top without the pull towards whole pixels that a sinc's has. */
#include "image/phase_kernel.h"

#include "core/lanes_math.h"
#include "image/complex_lanes.h"
#include "image/peak_lanes.h"
#include "rensha/reduce.h"

enum { THREADS = 256, TILE_W = PER_DEVICE(512, 128), TILE_H = PER_DEVICE(32, 8) };

#define FALL (-28.4776f) /* -2 pi^2 / ln 2: the spectrum of a peak whose sigma is one pixel */
#define FLOOR 1e-5f      /* of the images' mean power: what is weaker is mostly rounding, and is not raised */

/* Over the part of a side that the other image shows too, if it is moved so. */
INLINE vf hann(int place, int side, float shift) {
    const float length = fmaxf((float)side - fabsf(shift), 1);
    const vf turns = (lane_position(place) + (0.5f - fmaxf(shift, 0))) * (1 / length);
    return pick((turns > 0.0f) & (turns < 1.0f), 0.5f - 0.5f * vcos_turns(turns), 0.0f);
}

KERNEL(taper, TILE_W, TILE_H) {
    SCRATCH float across[TILE_W], down[PADDED(TILE_H)];
    const double mean = a->moments[2 * tile.z], deviation = a->moments[2 * tile.z + 1];
    const float level = (float)mean, rest = (float)(mean - level),
                gain = deviation == 0 ? 0 : (float)(1 / deviation);
    const float sign = tile.z ? 1.0f : -1.0f, right = a->refines ? sign * (float)a->result[0] : 0,
                lower = a->refines ? sign * (float)a->result[1] : 0;
    FOR_LANES(x, TILE_W) store(across + x, hann(tile.x + x, a->image_width, right));
    FOR_LANES(y, TILE_H) store(down + y, hann(tile.y + y, a->image_height, lower) * gain);
    SYNC();
    FOR_TILE(i, j, TILE_W, TILE_H) {
        const int x = tile.x + i, y = tile.y + j, count = y < a->image_height ? a->image_width - x : 0;
        if (x >= a->width || y >= a->height) continue;
        float *p = a->planes + ((int64_t)tile.z * a->height + y) * a->width + x;
        const vf value = (load_floats(p, count) - level - rest) * down[j] * load(across + i);
        store_floats(p, a->width - x, pick(lane_index(0) < count, value, 0.0f));
    }
}

KERNEL(whiten, 1, 1) {
    const int columns = a->width / 2 + 1;
    float *row = a->spectra + 2 * (int64_t)tile.y * columns;
    const float *other = row + 2 * (int64_t)a->height * columns;
    const float share = 1 / ((float)a->image_width * (float)a->image_height);
    vf total = splat(0.0f);
    FOR_LANES(x, columns) {
        const vc product = scaled(times(load_complex(other + 2 * x, columns - x),
                                        conjugate(load_complex(row + 2 * x, columns - x))),
                                  splat(share));
        const vf size = vsqrt(power_of(product));
        const vf gain =
            vexp2(half_spectrum_frequency_squared(x, tile.y, a->width, a->height) * FALL) / (size + FLOOR);
        const vm alone =
            (lane_index(x) == 0) | (lane_index(x) * 2 == a->width); /* others have a mirror image */
        store_complex(row + 2 * x, columns - x, scaled(product, gain));
        total += size * gain * pick(alone, 1.0f, 2.0f);
    }
    const float sum = team_sum(total);
    if (LEADER) a->weights[tile.y] = sum;
}

INLINE float log_height(const rn_phase_work *a, int x, int y, float top) {
    const float value =
        a->planes[(int64_t)((y + a->height) % a->height) * a->width + (x + a->width) % a->width];
    return logf(fmaxf(value / top, 1e-2f));
}

INLINE double signed_place(int place, int side) { return place > side / 2 ? place - side : place; }

KERNEL(fit_peak, 1, 1) {
    (void)tile;
    vf weights = splat(0.0f);
    FOR_LANES(y, a->height) weights += load_floats(a->weights + y, a->height - y);
    const float perfect = team_sum(weights) / ((float)a->width * (float)a->height);
    const float top = (float)a->extremes[RN_GREATEST];
    if (!LEADER) return;
    if (!(top > 0)) {
        a->result[0] = a->result[1] = a->result[2] = top <= 0 ? 0 : top;
        return;
    }
    const int x = (int)a->extremes[RN_GREATEST_X], y = (int)a->extremes[RN_GREATEST_Y];
    float right = 0, down = 0;
    const float gained = climb(log_height(a, x - 1, y, top), 0, log_height(a, x + 1, y, top), &right) +
                         climb(log_height(a, x, y - 1, top), 0, log_height(a, x, y + 1, top), &down);
    a->result[0] = signed_place(x, a->width) + right;
    a->result[1] = signed_place(y, a->height) + down;
    a->result[2] = fminf(top * expf(gained) / perfect, 1);
}
