/* Each row is a copy of one of the source's, between pixels that are fetched one by one. The tiles across a
 * row share both kinds of work. */
#include "image/pad_kernel.h"

#include "core/team.h"

/* On a GPU each warp has a row of the tile. */
enum {
    THREADS = 128,
    BATCH = 4,
    TILE_W = PER_DEVICE(1 << 16, BATCH * WARP * BYTE_LANES),
    TILE_H = PER_DEVICE(32, THREADS / WARP)
};
enum { SHARERS = PER_DEVICE(1, WARP) };

/* A GPU stores whole vectors at aligned places, and has a thread for each byte before and after them. All its
 * loads are in flight together. */
INLINE void copy_middle(const uint8_t *from, uint8_t *to, int begin, int length) {
#if LANES > 1
    if (begin < length) memcpy(to + begin, from + begin, (size_t)rn_min(TILE_W, length - begin));
#else
    const int head = rn_min((int)(-(uintptr_t)(to + 4) % BYTE_LANES) + 4, length),
              tail = head + (rn_max(length - head - 4, 0) & -BYTE_LANES), lane = own_lane();
    const int ends[] = {lane < head ? lane : length, tail + lane};
    const bool plain = (uintptr_t)(from + head) % BYTE_LANES == 0;
    const int x = begin + head + lane * BYTE_LANES, apart = WARP * BYTE_LANES;
    uint8_t bytes[2];
    vb v[BATCH];
    TIMES(i, 2)
        if (!begin && ends[i] < length) bytes[i] = from[ends[i]];
    if (plain) {
        TIMES(n, BATCH)
            if (x + n * apart < tail) v[n] = load_bytes(from + x + n * apart);
    } else {
        TIMES(n, BATCH)
            if (x + n * apart < tail) v[n] = load_any_bytes(from + x + n * apart);
    }
    TIMES(n, BATCH)
        if (x + n * apart < tail) store_bytes(to + x + n * apart, v[n]);
    TIMES(i, 2)
        if (!begin && ends[i] < length) to[ends[i]] = bytes[i];
#endif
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
    for (int i = begin + own_lane(); i < end; i += SHARERS) {
        const int x = i + (i < left ? 0 : middle), source = from ? rn_edge_index(x - left, width, mode) : -1;
        uint64_t pixel[4]; /* so that no load waits for a store */
        copy_elements(pixel, source < 0 ? constant : from + source * bytes * channels, bytes, channels);
        copy_elements(to + x * bytes * channels, pixel, bytes, channels);
    }
}

KERNEL(pad, TILE_W, TILE_H) {
    const int bytes = rn_element_bytes(a->to.type), pixel = rn_pixel_bytes(&a->to);
    const int tiles = rn_ceil_div(a->to.width * pixel, TILE_W), place = tile.x / TILE_W;
    const uint8_t *constant = (const uint8_t *)a->edge.pixel + tile.z * bytes;
    FOR_TURNS(item, rn_min(TILE_H, a->to.height - tile.y) * WARP) {
        const int y = tile.y + item / WARP, source = rn_edge_index(y - a->top, a->from.height, a->edge.mode);
        const uint8_t *from = source < 0 ? NULL : rn_view_row(&a->from, source, tile.z);
        uint8_t *to = rn_view_row(&a->to, y, tile.z);
        if (from) copy_middle(from, to + a->left * pixel, tile.x, a->from.width * pixel);
        const int others = a->to.width - (from ? a->from.width : 0),
                  share = rn_max(rn_ceil_div(others, tiles), WARP);
        const int begin = place * share, end = rn_min(begin + share, others);
        if (begin < end)
            BY_ELEMENT_BYTES(
                bytes, BYTES,
                BY_CHANNELS(a->to.channels, C, fetch_pixels(a, from, to, constant, begin, end, BYTES, C)))
    }
}
