/* A pyramid's step up for u8, in 16-bit lanes, which hold every sum exactly. Along each axis an even result
 * has the taps 1 6 1, and an odd one 0 4 4. Each source row is weighed across once, and ends two rows of
 * results. */
#include "image/cpu/pyramid_lanes.h"

enum { THREADS = 1, TILE_W = 2048, TILE_H = 64, ROOM = 4 * TILE_W + 4 * BYTE_LANES };

INLINE void expand_by(const expand_args *a, rn_tile tile, int channels) {
    SCRATCH uint8_t rows[2][ROOM / 2];
    vh earlier[ROOM / BYTE_LANES * 2][2]; /* the two source rows before, weighed across */
    const int width = rn_min(TILE_W, a->to.width - tile.x), height = rn_min(a->rows, a->to.height - tile.y);
    const int length = width * channels, step = halved_bytes(channels), last = (height + 1) / 2;
    const int64_t stride = a->to.stride;
    /* Rows are staged a turn early, so that loads need not wait for the stores. */
    for (int y = -2; y <= last; y++) {
        if (y < last)
            stage_row(a, tile.y / 2 + y + 1, tile.z, tile.x / 2 - 1, (tile.x + width + 1) / 2 + 1, channels,
                      rows[~y & 1]);
        if (y < -1) continue;
        uint8_t *to = rn_view_row(&a->to, tile.y + 2 * rn_max(y - 1, 0), tile.z) + tile.x * channels;
        for (int x = 0, at = 0; x < length; x += step, at += 2) {
            vh even[2], odd[2];
            TIMES(part, 2) {
                const vh lower = weigh_doubled_pixels(rows[y & 1] + x / 2, part, channels);
                vh *above = earlier[at + part];
                if (y > 0) {
                    even[part] = divided_to_even(above[0] + above[1] * 6 + lower, 6);
                    odd[part] = divided_to_even(above[1] + lower, 4);
                }
                above[0] = y < 0 ? lower : above[1], above[1] = lower;
            }
            if (y <= 0) continue;
            TIMES(i, 2) prefetch(to, (2 + i) * stride + x);
            store_row_bytes(to, x, length, pack_halved(even, channels));
            if (2 * y <= height) store_row_bytes(to + stride, x, length, pack_halved(odd, channels));
        }
    }
}

KERNEL(expand, TILE_W, TILE_H) {
    tile.y = tile.y / TILE_H * a->rows;
    BY_CHANNELS(a->to.channels, C, expand_by(a, tile, C))
}
