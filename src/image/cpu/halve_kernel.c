/* Halves u8 images in 16-bit lanes, which hold every sum exactly. Each two source rows are weighed across,
 * and added to the sums of the rows of results that they reach. */
#include "image/cpu/pyramid_lanes.h"

enum { THREADS = 1, TILE_W = 1024, TILE_H = 56, ROOM = 2 * 4 * TILE_W + 4 * BYTE_LANES };

/* The taps are 1 4 6 4 1 for a pyramid, and otherwise 1 1. */
INLINE vh weigh_across(const uint8_t *p, int part, int channels, bool pyramid) {
    if (!pyramid) return weigh_pixel_pairs(p, part, channels, 1, 1);
    return weigh_pixel_pairs(p, part, channels, 1, 4) +
           weigh_pixel_pairs(p + 2 * channels, part, channels, 6, 4) +
           weigh_pixel_pairs(p + 4 * channels, part, channels, 1, 0);
}

INLINE void halve_by(const halve_args *a, rn_tile tile, int channels, bool pyramid) {
    SCRATCH uint8_t rows[2][2][ROOM];
    vh begun[ROOM / BYTE_LANES][2]; /* the next two rows' sums so far */
    const int width = rn_min(TILE_W, a->to.width - tile.x), height = rn_min(a->rows, a->to.height - tile.y);
    const int lead = pyramid ? 2 : 0, shift = pyramid ? 8 : 2, length = width * channels,
              step = halved_bytes(channels);
    const int left = 2 * tile.x - lead, right = 2 * (tile.x + width) + lead / 2;
    const int64_t stride = a->from.stride;
    /* Rows are staged a turn early, so that loads need not wait for the stores. */
    for (int y = -lead - 1; y < height; y++) {
        const int next = 2 * (tile.y + y + 1) + lead;
        if (y + 1 < height)
            TIMES(i, 2) stage_row(a, next + i, tile.z, left, right, channels, rows[~y & 1][i]);
        if (y < -lead) continue;
        const uint8_t *staged =
            rn_view_row(&a->from, rn_clamp(next, 0, a->from.height - 1), tile.z) + 2 * tile.x * channels;
        uint8_t *to = rn_view_row(&a->to, tile.y + rn_max(y, 0), tile.z) + tile.x * channels;
        for (int x = 0, at = 0; x < length; x += step, at += 2) {
            vh two[2];
            TIMES(part, 2) {
                const vh upper = weigh_across(rows[y & 1][0] + 2 * x, part, channels, pyramid),
                         lower = weigh_across(rows[y & 1][1] + 2 * x, part, channels, pyramid);
                vh *sums = begun[at + part];
                const vh sum = !pyramid ? upper + lower : y < 0 ? upper : sums[0] + upper;
                if (pyramid && y > -lead) sums[0] = sums[1] + upper * 6 + lower * 4;
                if (pyramid) sums[1] = upper + lower * 4;
                two[part] = divided_to_even(sum, shift);
                TIMES(i, 2) prefetch(staged, (2 + i) * stride + 2 * x + part * step);
            }
            prefetch(to, a->to.stride + x);
            if (y >= 0) store_row_bytes(to, x, length, pack_halved(two, channels));
        }
    }
}

KERNEL(halve, TILE_W, TILE_H) {
    tile.y = tile.y / TILE_H * a->rows;
    if (a->pyramid)
        BY_CHANNELS(a->to.channels, C, halve_by(a, tile, C, true))
    else
        BY_CHANNELS(a->to.channels, C, halve_by(a, tile, C, false))
}
