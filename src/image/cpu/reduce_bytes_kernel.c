/* Sums and extremes of one or three channels of u8, in packed lanes. Three vectors hold whole pixels. */
#include "core/ahead.h"
#include "core/packed.h"
#include "core/team.h"
#include "image/reduce_kernel.h"

enum { THREADS = 1, TILE_W = RN_PART_WIDTH };

/* A byte's channel is its place modulo three, so each channel fills one blend of the three vectors. */
INLINE vb of_channel(const vb *thirds, const vb *v, int c) {
    const int turn = BYTE_LANES % 3; /* which is its own inverse */
    return blend_thirds(thirds, v[c * turn % 3], v[(c + 2) * turn % 3], v[(c + 1) * turn % 3]);
}

INLINE int least_byte(vb a) {
    const vi halves = (vi)min_bytes(a, (vb)((vu)a >> 16));
    return warp_least((vi)min_bytes((vb)halves, (vb)((vu)halves >> 8)) & 255);
}

/* Gives each channel's sum, or its least and greatest. */
INLINE void reduce_rows(const reduce_args *a, rn_tile tile, int channels, bool extremes, int figures[3][2]) {
    const int length = rn_min(TILE_W, a->from.width - tile.x) * channels, top = tile.y * a->rows;
    vb thirds[3], least[3], greatest[3];
    vi sums[3] = {0};
    make_thirds(BYTE_LANES, thirds);
    TIMES(k, 3) least[k] = splat_bytes(255), greatest[k] = splat_bytes(0);
    for (int y = top; y < rn_min(top + a->rows, a->from.height); y++) {
        const uint8_t *row = rn_view_row(&a->from, y, 0) + (ptrdiff_t)tile.x * channels;
        for (int x = 0; x < length; x += 3 * BYTE_LANES) {
            vb low[3], high[3]; /* filled beyond the row with the least and the greatest byte */
            look_ahead(row + x, 3 * BYTE_LANES);
            if (__builtin_expect(x + 3 * BYTE_LANES <= length, 1))
                TIMES(k, 3) low[k] = high[k] = load_bytes(row + x + k * BYTE_LANES);
            else
                TIMES(k, 3)
                    low[k] = load_row_bytes(row, x + k * BYTE_LANES, length, 0),
                    high[k] = load_row_bytes(row, x + k * BYTE_LANES, extremes ? length : 0, 255);
            TIMES(k, 3) {
                if (!extremes) sums[k] += sum_eights(channels == 1 ? low[k] : of_channel(thirds, low, k));
                if (extremes)
                    greatest[k] = max_bytes(greatest[k], low[k]), least[k] = min_bytes(least[k], high[k]);
            }
        }
    }
    if (channels == 1) {
        sums[0] += sums[1] + sums[2];
        TIMES(k, 3) least[k] = min_bytes(least[0], min_bytes(least[1], least[2]));
        TIMES(k, 3) greatest[k] = max_bytes(greatest[0], max_bytes(greatest[1], greatest[2]));
    }
    TIMES(c, channels) {
        figures[c][0] = extremes ? least_byte(of_channel(thirds, least, c)) : warp_total(sums[c]);
        figures[c][1] = 255 - least_byte(~of_channel(thirds, greatest, c));
    }
}

KERNEL(reduce_bytes, TILE_W, 1) {
    const bool extremes = a->kind == RN_REDUCE_EXTREMES;
    const int channels = a->from.channels == 1 ? 1 : 3;
    int figures[3][2] = {0};
    if (channels == 1)
        extremes ? reduce_rows(a, tile, 1, true, figures) : reduce_rows(a, tile, 1, false, figures);
    else
        extremes ? reduce_rows(a, tile, 3, true, figures) : reduce_rows(a, tile, 3, false, figures);
    double *part = a->parts + tile.y * a->columns + tile.x / TILE_W;
    for (int c = 0; c < channels; c++)
        TIMES(i, 2) part[(ptrdiff_t)(2 * c + i) * a->count] = figures[c][i];
}
