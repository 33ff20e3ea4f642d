/* The guides of any pattern. One filter with zeros at the pattern's carriers gives luma; divided by the
 * weight that fell on each colour, the same sums give the colours. */
#include "burst/guide_kernel.h"
#include "burst/mosaic_lanes.h"

enum {
    THREADS = 256,
    TILE_W = PER_DEVICE(128, 32),
    TILE_H = 16,
    TAPS = 6,
    ROWS = PER_DEVICE(4, 2), /* filtered together, as they share most of their samples */
    PITCH = PADDED(2 * TILE_W + TAPS) + LANES
};

typedef struct stage {
    float share[RN_MAX_PERIOD][3][PITCH];   /* of each colour in a pixel, by the row's phase */
    float sums[TILE_H][3][PITCH];           /* filtered down */
    float weights[RN_MAX_PERIOD][3][PITCH]; /* of two rows of them, by the first row's phase */
} stage;

/* The binomial, or for cells of 2x2 a filter that also has a zero at a quarter of a cycle. */
INLINE float tap(int period, int i) {
    const int from_end = rn_min(i, TAPS - 1 - i);
    if (period % 4 == 0) return (from_end == 0 ? 1.0f : from_end == 1 ? 3.0f : 4.0f) / 16;
    return (from_end == 0 ? 1.0f : from_end == 1 ? 5.0f : 10.0f) / 32;
}

INLINE void study_pattern(const guide_any_args *a, stage *s, int left, int columns) {
    const int period = a->sensor.period;
    FOR_TILE(x, y, columns, period) {
        const vi channels =
            gather_pairs(a->sensor.channels[y], remainder_of(lane_index(left + x + 2 * period), period));
        UNROLL
        for (int c = 0; c < 3; c++)
            store(&s->share[y][c][x], pick((channels & 1 << c) != 0,
                                           period > 1 ? 1.0f
                                           : c == 1   ? 0.5f
                                                      : 0.25f,
                                           0.0f));
    }
    SYNC();
    FOR_TILE(x, i, columns, 3 * period) {
        vf sum = splat(0.0f);
        int phase = i / 3;
        UNROLL
        for (int k = 0; k < TAPS + 2; k++, phase = phase + 1 < period ? phase + 1 : 0)
            sum += load(&s->share[phase][i % 3][x]) *
                   ((k < TAPS ? tap(period, k) : 0) + (k >= 2 ? tap(period, k - 2) : 0));
        store(&s->weights[i / 3][i % 3][x], sum);
    }
}

INLINE int phase_of_row(int y, int period) { return (2 * y - 2 + 2 * period) % period; }

INLINE void filter_down(const guide_any_args *a, stage *s, rn_tile tile, int columns, bool planar) {
    const rn_mosaic *mosaic = &a->mosaic[tile.z];
    const int period = a->sensor.period;
    FOR_TILE(x, group, columns, rn_ceil_div(rn_min(TILE_H, a->fine.height - tile.y), ROWS)) {
        const int top = tile.y + group * ROWS;
        vf sum[ROWS][3] = {0}, code = splat(0.0f);
        int phase = phase_of_row(top, period);
        UNROLL
        for (int k = 0; k < 2 * (ROWS - 1) + TAPS; k++, phase = phase + 1 < period ? phase + 1 : 0) {
            UNROLL
            for (int c = 0; c < 3; c++) {
                if (planar || !c)
                    code = read_codes(mosaic->data + c * mosaic->plane, mosaic->pitch, &a->sensor,
                                      2 * tile.x - 2 + x, 2 * top - 2 + k, 1);
                const vf part = vmin(code * mosaic->gain[c + c / 2] + mosaic->offset[c + c / 2], a->ceiling) *
                                load(&s->share[phase][c][x]);
                UNROLL
                for (int y = 0; y < ROWS; y++)
                    if (k >= 2 * y && k < 2 * y + TAPS) sum[y][c] += part * tap(period, k - 2 * y);
            }
        }
        UNROLL
        for (int i = 0; i < 3 * ROWS; i++)
            store(&s->sums[group * ROWS + i / 3][i % 3][x],
                  sum[i / 3][i % 3] * a->balance[i % 3 + i % 3 / 2]);
    }
}

INLINE vf filter_across(const float *p, int period) {
    vf sum = splat(0.0f);
    UNROLL
    for (int k = 0; k < TAPS; k++) sum += load_evens(p + k) * tap(period, k);
    return sum;
}

KERNEL(guide_any, TILE_W, TILE_H) {
    SCRATCH stage s;
    SCRATCH float colour[2][3][TILE_H / 2][TILE_W + LANES]; /* [weights] */
    const int period = a->sensor.period, rows = rn_min(TILE_H, a->fine.height - tile.y);
    const int width = PER_DEVICE(rn_min(TILE_W, rn_round_up(a->fine.width - tile.x, 2 * LANES)), TILE_W);
    study_pattern(a, &s, 2 * tile.x - 2, 2 * width + TAPS);
    if (a->mosaic[tile.z].plane)
        filter_down(a, &s, tile, 2 * width + TAPS, true);
    else
        filter_down(a, &s, tile, 2 * width + TAPS, false);
    SYNC();
    FOR_TILE(x, pair, width, (rows + 1) / 2) {
        vf sum[3] = {0};
        for (int y = 2 * pair; y < rn_min(2 * pair + 2, rows); y++) {
            vf luma = splat(0.0f);
            UNROLL
            for (int c = 0; c < 3; c++) {
                const vf part = filter_across(&s.sums[y][c][2 * x], period);
                luma += part, sum[c] += part;
            }
            if (tile.x + x < a->fine.width)
                store_u16(a->luma[tile.z] + (ptrdiff_t)(tile.y + y) * a->fine.pitch + tile.x + x,
                          luma * RN_LUMA_RANGE + RN_LUMA_ZERO);
        }
        UNROLL
        for (int c = 0; c < 3; c++) {
            store(&colour[0][c][pair][x], sum[c]);
            store(&colour[1][c][pair][x],
                  filter_across(&s.weights[phase_of_row(tile.y + 2 * pair, period)][c][2 * x], period));
        }
    }
    SYNC();
    FOR_TILE(x, y, width / 2, rows / 2) {
        const int column = tile.x / 2 + x, row = tile.y / 2 + y;
        if (column >= a->coarse.width) continue;
        vf mean[3];
        UNROLL
        for (int c = 0; c < 3; c++)
            mean[c] = (load_evens(&colour[0][c][y][2 * x]) + load_evens(&colour[0][c][y][2 * x + 1])) /
                      (load_evens(&colour[1][c][y][2 * x]) + load_evens(&colour[1][c][y][2 * x + 1]));
        UNROLL
        for (int c = 0; c < RN_COLOURS; c++)
            store_u16(a->colour[tile.z] + ((ptrdiff_t)c * a->coarse.height + row) * a->coarse.pitch + column,
                      (c ? mean[0] - mean[2] : mean[1] * 2.0f - mean[0] - mean[2]) * (RN_COLOUR_RANGE / 4) +
                          RN_COLOUR_ZERO);
    }
}
