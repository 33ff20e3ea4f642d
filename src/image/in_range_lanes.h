#ifndef RN_IMAGE_IN_RANGE_LANES_H
#define RN_IMAGE_IN_RANGE_LANES_H

#include "image/colour_kernel.h"
#include "image/pixel_lanes.h"

enum { THREADS = 256, BATCH = sizeof(number) == 4 ? RUN : 1, TILE_W = PER_DEVICE(16384, 2048) };

INLINE void in_range_by(const in_range_args *a, rn_tile tile, rn_type type, int channels) {
    const pixel_row from = row_of(&a->from, tile.y);
    uint8_t *to = rn_view_row(&a->to, tile.y, 0);
    const int width = a->to.width;
    vn low[4], high[4];
    TIMES(c, channels) low[c] = n_splat(a->low[c]), high[c] = n_splat(a->high[c]);
    FOR_STRIPS(strip, rn_min(TILE_W, width - tile.x), BATCH) {
        const int x = tile.x + strip;
        vn v[BATCH][4][PARTS];
        vf mask[BATCH];
        read_strip(from, x, width - x, BATCH, type, channels, v);
        TIMES(n, BATCH) {
            vn inside[PARTS];
            TIMES(k, PARTS) {
                vnm holds = (v[n][0][k] >= low[0]) & (v[n][0][k] <= high[0]);
                TIMES(c, channels) holds &= (v[n][c][k] >= low[c]) & (v[n][c][k] <= high[c]);
                inside[k] = n_pick(holds, n_splat(255), n_zero());
            }
            mask[n] = to_floats(inside);
        }
        write_strip(to, x, width - x, BATCH, RN_U8, mask);
    }
}

NUMBERS_KERNEL(in_range, TILE_W, 1) {
    BY_NUMBER_TYPE(a->from.type, type,
                   if (rn_is_wide(type) == (sizeof(number) == 8))
                       BY_CHANNELS(a->from.channels * a->from.layers, C, in_range_by(a, tile, type, C)))
}

#endif
