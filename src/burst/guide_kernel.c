/* The small images that alignment and robustness look at in place of the mosaic. */
#include "burst/guide_kernel.h"

#include "core/lanes.h"

enum { THREADS = 256, TILE_W = PER_DEVICE(128, 32), TILE_H = PER_DEVICE(16, 32) };

/* Half of the binomial 1 5 10 10 5 1, from the near end: applied to each site's samples, it puts all four
 * at the quad's centre and leaves little aliasing to bias the motion. */
INLINE vf half_binomial(vf near, vf middle, vf far) {
    return near * (5.0f / 16) + middle * (10.0f / 16) + far * (1.0f / 16);
}

KERNEL(guide, TILE_W, TILE_H) {
    SCRATCH float rows[2][2 * TILE_H + 4][TILE_W]; /* [column parity] */
    SCRATCH float colour[RN_COLOURS][TILE_H / 2][TILE_W + LANES];
    const rn_mosaic *mosaic = &a->mosaic[tile.z];
    const int quads = a->fine.width,
              width = PER_DEVICE(rn_min(TILE_W, rn_round_up(quads - tile.x, 2 * LANES)), TILE_W);
    float ceiling[4]; /* in codes, by place in the quad */
    UNROLL
    for (int i = 0; i < 4; i++) {
        const int site = i ^ (2 * a->sensor.red_y + a->sensor.red_x);
        ceiling[i] = (a->ceiling - mosaic->offset[site]) / mosaic->gain[site];
    }

    FOR_TILE(x, y, width, 2 * TILE_H + 4) {
        const int row = 2 * rn_clamp(tile.y + y / 2 - 1, 0, a->fine.height - 1) + y % 2;
        const uint16_t *raw = mosaic->data + (ptrdiff_t)row * mosaic->pitch;
        const vi left = load_pairs_clamped(raw, tile.x + x - 1, quads);
        const vi here = load_pairs_clamped(raw, tile.x + x, quads);
        const vi right = load_pairs_clamped(raw, tile.x + x + 1, quads);
        const float top[] = {y % 2 ? ceiling[2] : ceiling[0], y % 2 ? ceiling[3] : ceiling[1]};
        store(&rows[0][y][x], half_binomial(vmin(low_half(right), top[0]), vmin(low_half(here), top[0]),
                                            vmin(low_half(left), top[0])));
        store(&rows[1][y][x], half_binomial(vmin(high_half(left), top[1]), vmin(high_half(here), top[1]),
                                            vmin(high_half(right), top[1])));
    }
    SYNC();
    FOR_TILE(x, pair, width, TILE_H / 2) {
        vf sum[4] = {0};
        UNROLL
        for (int y = 2 * pair, i = 0; i < 2; i++, y++) {
            vf luma = splat(RN_LUMA_ZERO);
            UNROLL
            for (int site = 0; site < 4; site++) {
                const int odd_x = (site & 1) ^ a->sensor.red_x, odd_y = (site >> 1) ^ a->sensor.red_y;
                const float *middle = &rows[odd_x][2 * y + 2 + odd_y][x];
                const int near = odd_y ? -2 * TILE_W : 2 * TILE_W;
                const vf code = half_binomial(load(middle + near), load(middle), load(middle - near));
                const vf value = (code * mosaic->gain[site] + mosaic->offset[site]) * a->balance[site];
                sum[site] += value;
                luma += value * (RN_LUMA_RANGE / 4);
            }
            if (tile.y + y < a->fine.height && tile.x + x < quads)
                store_u16(a->luma[tile.z] + (ptrdiff_t)(tile.y + y) * a->fine.pitch + tile.x + x, luma);
        }
        /* Fine vertical lines pass for red against blue in one of the last two, horizontal lines in the
         * other; a true colour shows in both. */
        store(&colour[0][pair][x], sum[1] + sum[2] - sum[0] - sum[3]);
        store(&colour[1][pair][x], sum[0] - sum[3] + sum[1] - sum[2]);
        store(&colour[2][pair][x], sum[0] - sum[3] - sum[1] + sum[2]);
    }
    SYNC();
    FOR_TILE(x, y, width / 2, TILE_H / 2) {
        const int column = tile.x / 2 + x, row = tile.y / 2 + y;
        if (column >= a->coarse.width || row >= a->coarse.height) continue;
        UNROLL
        for (int c = 0; c < RN_COLOURS; c++) {
            const vf sum = load_evens(&colour[c][y][2 * x]) + load_evens(&colour[c][y][2 * x + 1]);
            store_u16(a->colour[tile.z] + ((ptrdiff_t)c * a->coarse.height + row) * a->coarse.pitch + column,
                      sum * (RN_COLOUR_RANGE / 16) + RN_COLOUR_ZERO);
        }
    }
}
