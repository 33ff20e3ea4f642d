/* A pyramid's step down for types other than u8. Rows are weighed down into scratch, a few results at once so
 * that they share their loads. Across, every place is weighed, and those of even pixels are picked. */
#include "image/cpu/pyramid_lanes.h"

enum { THREADS = 1, TILE_W = 256, TILE_H = 64, TAPS = 5, ROWS = 4, REACH = 2 * ROWS + TAPS - 2 };
enum { PITCH = 4 * (2 * TILE_W + TAPS - 1) + 3 * RN_MAX_LANES };

INLINE vf weigh(const vf *v) {
    return v[0] * 0.0625f + v[1] * 0.25f + v[2] * 0.375f + v[3] * 0.25f + v[4] * 0.0625f;
}

/* Elements `begin` to `end` under the results from row `top` on. */
INLINE void weigh_down(const halve_args *a, int top, int layer, int begin, int end, rn_type type, float *to) {
    const ptrdiff_t bytes = rn_element_bytes(type), ahead = 2 * ROWS * a->from.stride;
    const int length = rn_row_elements(&a->from);
    const uint8_t *rows[REACH];
    TIMES(i, REACH)
        rows[i] = rn_view_row(&a->from, rn_edge_index(2 * top - 2 + i, a->from.height, a->mode), layer);
    for (int next = begin; next < end; next += LANES) {
        const int x = rn_min(next, length - LANES);
        vf v[REACH];
        TIMES(i, REACH) {
            v[i] = load_vector(rows[i] + x * bytes, type);
            if (i >= TAPS - 2) prefetch(rows[i] + x * bytes, ahead);
        }
        TIMES(y, ROWS) store(to + y * PITCH + (x - begin), weigh(v + 2 * y));
    }
}

/* A vector makes whole pixels, and the next replaces what it has beyond them. */
INLINE void weigh_across(const float *p, int channels, int length, rn_type type, uint8_t *to,
                         int64_t stride) {
    const int step = LANES / channels * channels;
    const vi order = lane_index(0) + divided_by(lane_index(0), channels) * channels;
    for (int x = 0; x < length; x += step) {
        vf sums[2], v[TAPS];
        TIMES(part, 2) {
            TIMES(i, TAPS) v[i] = load(p + 2 * x + part * LANES + i * channels);
            sums[part] = weigh(v);
        }
        const vf even = permute_many(sums, 2, order);
        prefetch(to + x * rn_element_bytes(type), ROWS * stride);
        store_some_run(to + x * rn_element_bytes(type), type, 1, length - x, &even);
    }
}

KERNEL(halve_floats, TILE_W, TILE_H) {
    tile.y = tile.y / TILE_H * a->rows;
    SCRATCH float
        memory[LANES + ROWS * PITCH]; /* a row's last vector is moved back, perhaps before its start */
    float *scratch = memory + LANES;
    const int channels = a->from.channels, width = rn_min(TILE_W, a->to.width - tile.x);
    const int left = 2 * tile.x - 2, right = 2 * (tile.x + width) + 1;
    const int begin = rn_max(left, 0), end = rn_min(right, a->from.width);
    for (int top = tile.y; top < rn_min(tile.y + a->rows, a->to.height); top += ROWS) {
        BY_PIXEL_TYPE(a->from.type, type,
                      weigh_down(a, top, tile.z, begin * channels, end * channels, type,
                                 scratch + (begin - left) * channels))
        for (int y = 0; y < rn_min(ROWS, a->to.height - top); y++) {
            float *row = scratch + y * PITCH;
            FOR_BORDER(x, left, begin, end, right)
                FOR_EACH(c, channels)
                    row[(x - left) * channels + c] =
                        row[(rn_edge_index(x, a->from.width, a->mode) - left) * channels + c];
            uint8_t *to = rn_view_row(&a->to, top + y, tile.z) + (ptrdiff_t)tile.x * rn_pixel_bytes(&a->to);
            BY_PIXEL_TYPE(a->to.type, type,
                          weigh_across(row, channels, width * channels, type, to, a->to.stride))
        }
    }
}
