/* The first level of an octave. Sums run so that a mirrored image gives mirrored bits. */
#include "features/octave_kernel.h"

#include "features/grey_lanes.h"

enum { THREADS = 256 };

/* A GPU does whole tiles, whose sizes are constants. */
INLINE int within(int side, int left) { return PER_DEVICE(rn_min(side, left), side); }

/* Tiles may pass the window's right edge by a vector, but not its bottom. */
INLINE float *place_in(const keep_octave_args *a, rn_tile tile, int x, int y) {
    const bool inside = tile.x + x < a->window.width && tile.y + y < a->window.height;
    return inside ? a->to + (ptrdiff_t)(tile.y + y) * a->pitch + tile.x + x : NULL;
}

INLINE vf sum_pairs(const float *p, int distance, const float *taps, int pairs, int last, bool evens) {
    const float *end = p + last * distance;
    vf sum = splat(0.0f);
    TIMES(k, pairs) {
        const float *one = p + k * distance, *other = end - k * distance;
        sum += (evens ? load_evens(one) + load_evens(other) : load(one) + load(other)) * taps[k];
    }
    return sum;
}

/* The pixels that `n` results read along a row, and the floats of scratch for a tile. */
#define STRETCH(n, step, pairs) ((step) * ((n) - 1) + 2 * (pairs))
#define BLUR_SCRATCH(width, height, step, pairs) \
    (PADDED(STRETCH(width, step, pairs)) * (STRETCH(height, step, pairs) + (height)))

INLINE void blur_by_pairs(const keep_octave_args *a, rn_tile tile, float *staged, int width, int height,
                          int step, int pairs) {
    const int pitch = PADDED(STRETCH(width, step, pairs));
    width = within(width, a->window.width - tile.x), height = within(height, a->window.height - tile.y);
    const int columns = STRETCH(PADDED(width), step, pairs), rows = STRETCH(height, step, pairs);
    const int left = (a->window.left + tile.x) * step - (pairs - 1),
              top = (a->window.top + tile.y) * step - (pairs - 1);
    float *blurred = staged + rows * pitch;
    STAGE_GREY(staged, pitch, &a->from, left, top, columns, rows, true)
    SYNC();
    FOR_TILE(x, y, columns, height)
        store(blurred + y * pitch + x,
              sum_pairs(staged + step * y * pitch + x, pitch, a->taps[1], pairs, a->last[1], false));
    SYNC();
    FOR_TILE(x, y, width, height) {
        float *to = place_in(a, tile, x, y);
        if (to)
            store(to, sum_pairs(blurred + y * pitch + step * x, 1, a->taps[0], pairs, a->last[0], step == 2));
    }
}

enum {
    KEPT_W = PER_DEVICE(128, 64),
    KEPT_H = 32,
    HALVED_W = PER_DEVICE(64, 32),
    HALVED_H = PER_DEVICE(32, 8)
};

KERNEL(keep_octave, KEPT_W, KEPT_H) {
    SCRATCH float scratch[BLUR_SCRATCH(KEPT_W, KEPT_H, 1, RN_KEPT_PAIRS)];
    blur_by_pairs(a, tile, scratch, KEPT_W, KEPT_H, 1, RN_KEPT_PAIRS);
}

KERNEL(halve_octave, HALVED_W, HALVED_H) {
    SCRATCH float scratch[BLUR_SCRATCH(HALVED_W, HALVED_H, 2, RN_HALVING_PAIRS)];
    blur_by_pairs(a, tile, scratch, HALVED_W, HALVED_H, 2, RN_HALVING_PAIRS);
}

/* The two pixels that the one at p becomes. */
INLINE void sum_both_ways(const float *p, int distance, const float *taps, vf *sums) {
    enum { MIDDLE = RN_DOUBLING_TAPS / 2 };
    sums[0] = sums[1] = splat(0.0f);
    TIMES(k, RN_DOUBLING_TAPS) {
        sums[0] += load(p + (k - MIDDLE) * distance) * taps[k];
        sums[1] += load(p - (k - MIDDLE) * distance) * taps[k];
    }
}

enum { DOUBLED_W = PER_DEVICE(256, 128), DOUBLED_H = 32 };

KERNEL(double_octave, DOUBLED_W, DOUBLED_H) {
    enum { REACH = RN_DOUBLING_TAPS / 2, COLUMNS = DOUBLED_W / 2 + 2 * REACH, PITCH = PADDED(COLUMNS) };
    SCRATCH float staged[DOUBLED_H / 2 + 2 * REACH][PITCH], blurred[DOUBLED_H][PITCH];
    const int left = (a->window.left + tile.x) / 2 - REACH, top = (a->window.top + tile.y) / 2 - REACH;
    const int width = PADDED(within(DOUBLED_W / 2, (a->window.width - tile.x + 1) / 2)),
              columns = width + 2 * REACH,
              height = within(DOUBLED_H / 2, (a->window.height - tile.y + 1) / 2);
    STAGE_GREY(&staged[0][0], PITCH, &a->from, left, top, columns, height + 2 * REACH, true)
    SYNC();
    FOR_TILE(x, y, columns, height) {
        vf two[2];
        sum_both_ways(&staged[y + REACH][x], PITCH, a->taps[1], two);
        TIMES(i, 2) store(&blurred[2 * y + i][x], two[i]);
    }
    SYNC();
    FOR_TILE(x, y, width, 2 * height) {
        float *to = place_in(a, tile, 2 * x, y);
        vf two[2];
        sum_both_ways(&blurred[y][x + REACH], 1, a->taps[0], two);
        if (to) store_whole_pixels(to, RN_F32, 2, two);
    }
}
