/* What methods derive from the grey levels: separable filters, down a plane and then across scratch. */
#include "flow/planes_lanes.h"
#include "flow/pyramid_kernel.h"

enum {
    THREADS = 256,
    SPAN = PER_DEVICE(256, 128),
    TILE_W = SPAN - PER_DEVICE(16, 8),
    TILE_H = 16,
    RUN_DOWN = 8 /* results that share their loads */
};

/* A column of grey round RUN_DOWN rows. */
INLINE void load_column(const float *p, int pitch, int radius, vf *column) {
    TIMES(i, RUN_DOWN + 2 * radius) column[i] = load(p + (i - radius) * pitch);
}

INLINE vf even_taps(const vf *centre, const float *taps, int radius) {
    vf sum = *centre * taps[0];
    TIMES(i, radius) sum += (centre[i + 1] + centre[-i - 1]) * taps[i + 1];
    return sum;
}

INLINE vf odd_taps(const vf *centre, const float *taps, int radius) {
    vf sum = splat(0.0f);
    TIMES(i, radius) sum += (centre[i + 1] - centre[-i - 1]) * taps[i + 1];
    return sum;
}

INLINE void load_row(const float *p, int radius, vf *row) {
    TIMES(i, 2 * radius + 1) row[i] = load(p + i);
}

KERNEL(keep_detail, TILE_W, TILE_H) {
    enum { R = RN_DETAIL_RADIUS };
    SCRATCH float down[TILE_H][SPAN], narrow[TILE_H][SPAN];
    const rn_flow_level level = unstack(&a->stack, TILE_H, &tile);
    const int columns = rn_min(level.width + RN_DETAIL_MARGIN - tile.x, TILE_W),
              rows = level.height + RN_DETAIL_MARGIN - tile.y;
    if (columns <= 0) return;
    const int corner = level.origin + tile.y * level.pitch + tile.x;
    const float *grey = a->stack.frames[tile.z].grey + corner;
    float *detail = a->stack.frames[tile.z].derived + corner;
    FOR_TILE(x, run, SPAN, TILE_H / RUN_DOWN) {
        if (x >= columns + 2 * R || run * RUN_DOWN >= rows) continue;
        vf column[RUN_DOWN + 2 * R];
        load_column(grey + run * RUN_DOWN * level.pitch + x - R, level.pitch, R, column);
        TIMES(y, RUN_DOWN) {
            store(&down[run * RUN_DOWN + y][x], even_taps(column + R + y, a->wide, R));
            store(&narrow[run * RUN_DOWN + y][x], even_taps(column + R + y, a->narrow, 1));
        }
    }
    SYNC();
    FOR_TILE(x, y, SPAN, TILE_H) {
        if (x >= columns || y >= rows) continue;
        vf wide[2 * R + 1], near[3];
        load_row(&down[y][x], R, wide), load_row(&narrow[y][x + R - 1], 1, near);
        store(detail + y * level.pitch + x,
              even_taps(near + 1, a->narrow, 1) - even_taps(wide + R, a->wide, R) * a->share);
    }
}

INLINE vf pair_of_bf16(vf high, vf low) {
    const vu rounded[] = {(vu)float_bits(high) + 0x8000U, (vu)float_bits(low) + 0x8000U};
    return bits_float((vi)((rounded[0] & 0xffff0000U) | rounded[1] >> 16));
}

INLINE void fit_tile(const fit_quadratics_args *a, rn_tile tile, int radius, float (*down)[TILE_H][SPAN]) {
    const rn_flow_level level = unstack(&a->stack, TILE_H, &tile);
    const int columns = rn_min(level.width - tile.x, TILE_W), rows = level.height - tile.y;
    if (columns <= 0) return;
    const ptrdiff_t corner = level.origin + tile.y * level.pitch + tile.x;
    const float *grey = a->stack.frames[tile.z].grey + corner;
    float *records = a->stack.frames[tile.z].derived + 4 * corner;
    FOR_TILE(x, run, SPAN, TILE_H / RUN_DOWN) {
        if (x >= columns + 2 * radius || run * RUN_DOWN >= rows) continue;
        vf column[RUN_DOWN + 6];
        load_column(grey + run * RUN_DOWN * level.pitch + x - radius, level.pitch, radius, column);
        TIMES(i, RUN_DOWN) {
            const int y = run * RUN_DOWN + i;
            store(&down[0][y][x], even_taps(column + radius + i, a->mean, radius));
            store(&down[1][y][x], odd_taps(column + radius + i, a->slope, radius));
            store(&down[2][y][x], even_taps(column + radius + i, a->bend, radius));
        }
    }
    SYNC();
    FOR_TILE(x, y, SPAN, TILE_H) {
        if (x >= columns || y >= rows) continue;
        vf row[3][7];
        TIMES(i, 3) load_row(&down[i][y][x], radius, row[i]);
        const vf *level_row = row[0] + radius, *slope_row = row[1] + radius, *bend_row = row[2] + radius;
        const vf record[] = {
            odd_taps(level_row, a->slope, radius), even_taps(slope_row, a->mean, radius),
            odd_taps(slope_row, a->slope, radius),
            pair_of_bf16(even_taps(level_row, a->bend, radius), even_taps(bend_row, a->mean, radius))};
        store_whole_pixels(records + 4 * (y * level.pitch + x), RN_F32, 4, record);
    }
}

KERNEL(fit_quadratics, TILE_W, TILE_H) {
    SCRATCH float down[3][TILE_H][SPAN];
    if (a->radius == 2)
        fit_tile(a, tile, 2, down);
    else
        fit_tile(a, tile, 3, down);
}
