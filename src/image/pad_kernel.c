/* Each row is a copy of one of the source's, between pixels that are fetched one by one. The tiles across a
 * row share both kinds of work. */
#include "image/pad_kernel.h"

#include "core/typed.h"

enum {
    THREADS = 128,
    TILE_W = PER_DEVICE(1 << 16, THREADS *BYTE_LANES),
    TILE_H = PER_DEVICE(32, 4),
    ROWS = PER_DEVICE(1, 4)
};

INLINE void copy_middles(const uint8_t *const *from, uint8_t *const *to, int begin, int length) {
    bool plain = true;
    TIMES(n, ROWS)
        plain &= from[n] && bytes_are_plain(from[n], 0, 0, length) && bytes_are_plain(to[n], 0, 0, length);
    FOR_BYTES(offset, unused, PER_DEVICE(rn_min(TILE_W, length - begin), TILE_W), 1) {
        const int x = begin + offset + unused;
        vb v[ROWS];
        if (plain && x + BYTE_LANES <= length) {
            TIMES(n, ROWS) v[n] = load_bytes(from[n] + x);
            TIMES(n, ROWS) store_bytes(to[n] + x, v[n]);
            continue;
        }
        /* Stores are aligned, and the first vector also brings the bytes before it. */
        TIMES(n, ROWS) {
            const int head = PER_DEVICE(0, (int)(-(uintptr_t)to[n] % BYTE_LANES));
            if (!from[n]) continue;
            store_row_bytes(to[n], x + head, length, load_row_bytes(from[n], x + head, length, 0));
            if (x == 0 && head)
                store_row_bytes(to[n], 0, rn_min(head, length), load_row_bytes(from[n], 0, length, 0));
        }
    }
}

/* Pixels `begin` to `end` of a row, four at a time. Only for a CPU. */
INLINE void repeat_pixel(uint8_t *to, const uint8_t *from, int begin, int end, int pixel) {
    uint8_t four[4 * 4 * sizeof(double)];
    TIMES(i, 4) memcpy(four + i * pixel, from, (size_t)pixel);
    for (; begin + 4 <= end; begin += 4) memcpy(to + begin * pixel, four, 4 * (size_t)pixel);
    for (; begin < end; begin++) memcpy(to + begin * pixel, four, (size_t)pixel);
}

/* Pixels `begin` to `end` of those in a row that are not copies of its middle. */
INLINE void fetch_pixels(const pad_args *a, const uint8_t *from, uint8_t *to, const uint8_t *constant,
                         int begin, int end, int bytes, int channels) {
    const int left = a->left, width = a->from.width, middle = from ? width : 0;
    const rn_border_mode mode = a->edge.mode;
    if (LANES > 1 && mode <= RN_BORDER_REPLICATE) {
        const bool repeats = mode == RN_BORDER_REPLICATE;
        repeat_pixel(to, repeats ? from : constant, begin, rn_min(end, left), bytes * channels);
        repeat_pixel(to, repeats ? from + (width - 1) * bytes * channels : constant,
                     rn_max(begin, left) + middle, end + middle, bytes * channels);
        return;
    }
    FOR_ITEMS(i, end - begin) {
        const int x = begin + i + (begin + i < left ? 0 : middle),
                  source = from ? rn_edge_index(x - left, width, mode) : -1;
        copy_elements(to + x * bytes * channels, source < 0 ? constant : from + source * bytes * channels,
                      bytes, channels);
    }
}

KERNEL(pad, TILE_W, TILE_H) {
    const int bytes = rn_element_bytes(a->to.type), pixel = rn_pixel_bytes(&a->to);
    const int tiles = rn_ceil_div(a->to.width * pixel, TILE_W), place = tile.x / TILE_W;
    const uint8_t *constant = (const uint8_t *)a->edge.pixel + tile.z * bytes;
    for (int y = tile.y; y < rn_min(tile.y + TILE_H, a->to.height); y += ROWS) {
        const uint8_t *from[ROWS];
        uint8_t *middle[ROWS];
        TIMES(n, ROWS) {
            const int row = rn_min(y + n, a->to.height - 1),
                      source = rn_edge_index(row - a->top, a->from.height, a->edge.mode);
            from[n] = source < 0 ? NULL : rn_view_row(&a->from, source, tile.z);
            middle[n] = rn_view_row(&a->to, row, tile.z) + a->left * pixel;
        }
        copy_middles(from, middle, tile.x, a->from.width * pixel);
        TIMES(n, ROWS) {
            const int others = a->to.width - (from[n] ? a->from.width : 0),
                      share = rn_max(rn_ceil_div(others, tiles), THREADS);
            const int begin = place * share, end = rn_min(begin + share, others);
            if (begin < end)
                BY_ELEMENT_BYTES(bytes, BYTES,
                                 BY_CHANNELS(a->to.channels, C,
                                             fetch_pixels(a, from[n], middle[n] - a->left * pixel, constant,
                                                          begin, end, BYTES, C)))
        }
    }
}
