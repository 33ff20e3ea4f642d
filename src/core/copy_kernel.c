#include "core/copy_kernel.h"

#include "core/typed.h"

enum {
    THREADS = 256,
    SIDE = 32, /* square, so that a transposing copy stays in cache */
    WEAVE_W = PER_DEVICE(4096, 256),
    WEAVE_H = 8,
    BATCH = PER_DEVICE(1, 8),
    TURN = PER_DEVICE(64, 32)
};

/* Floats carry u8 and u16 exactly, and any 32 bits as long as nothing is computed. */
#define BY_CARRIER(type, name, ...)        \
    switch (carrier(type)) {               \
    default:                               \
        AS_TYPE(RN_U8, name, __VA_ARGS__)  \
        AS_TYPE(RN_U16, name, __VA_ARGS__) \
        AS_TYPE(RN_F32, name, __VA_ARGS__) \
    }

INLINE rn_type carrier(rn_type type) {
    return rn_element_bytes(type) == 1 ? RN_U8 : rn_element_bytes(type) == 2 ? RN_U16 : RN_F32;
}

INLINE char *element_at(const rn_array *array, int x, int y, int channel) {
    return (char *)array->data + y * array->row_stride + x * array->pixel_stride +
           channel * array->channel_stride;
}

INLINE void rearrange_by(const rearrange_args *a, rn_tile tile, int bytes) {
    const rn_array from = a->from, to = a->to;
    const int width = rn_min(SIDE, to.width - tile.x), height = rn_min(SIDE, to.height - tile.y);
    for (int c = 0; c < to.channels; c++) {
        FOR_TILE(x, y, SIDE, height) {
            char *p = element_at(&to, tile.x + x, tile.y + y, c);
            const char *q = element_at(&from, tile.x + x, tile.y + y, c);
            for (int i = 0; i < LANES && x + i < width; i++, p += to.pixel_stride, q += from.pixel_stride) {
                if (PER_DEVICE(true, a->aligned))
                    copy_elements(p, q, bytes, 1);
                else
                    copy_elements(p, q, 1, bytes);
            }
        }
    }
}

KERNEL(rearrange, SIDE, SIDE) {
    BY_ELEMENT_BYTES(rn_element_bytes(a->to.type), BYTES, rearrange_by(a, tile, BYTES));
}

INLINE void weave_row(const weave_args *a, int left, int y, int count, rn_type type, int channels,
                      bool split) {
    const ptrdiff_t bytes = rn_element_bytes(type);
    uint8_t *pixels = rn_view_row(&a->image, y, 0) + left * channels * bytes, *planes[4];
    TIMES(c, channels)
        planes[c] = a->planes[c].data || !split ? rn_view_row(&a->planes[c], y, 0) + left * bytes : NULL;
    vf v[BATCH][4];
    TIMES(n, BATCH) {
        const int x = n * SPREAD;
        if (split) load_pixels(pixels + x * channels * bytes, type, channels, count - x, v[n]);
        TIMES(c, split ? 0 : channels) load_some_run(planes[c] + x * bytes, type, 1, count - x, &v[n][c]);
    }
    TIMES(n, BATCH) {
        const int x = n * SPREAD;
        if (!split) store_pixels(pixels + x * channels * bytes, type, channels, count - x, v[n]);
        TIMES(c, split ? channels : 0)
            if (planes[c]) store_some_run(planes[c] + x * bytes, type, 1, count - x, &v[n][c]);
    }
}

INLINE void weave_by(const weave_args *a, rn_tile tile, rn_type type, int channels, bool split) {
    const weave_args own = *a;
    const int width = own.image.width, span = PER_DEVICE(rn_min(WEAVE_W, width - tile.x), SPREAD);
    FOR_TILE(x, y, span, rn_min(WEAVE_H, own.image.height - tile.y))
        weave_row(&own, tile.x + x, tile.y + y, width - tile.x - x, type, channels, split);
}

KERNEL(weave, WEAVE_W, WEAVE_H) {
    if (a->split)
        BY_CARRIER(a->image.type, type, BY_CHANNELS(a->image.channels, C, weave_by(a, tile, type, C, true)))
    else
        BY_CARRIER(a->image.type, type, BY_CHANNELS(a->image.channels, C, weave_by(a, tile, type, C, false)))
}

typedef float turning[TURN][TURN + PER_DEVICE(0, 1)]; /* spreads a column over the banks */

INLINE void transpose_by(const transpose_args *a, rn_tile tile, turning *planes, rn_type type, int channels) {
    const rn_view from = a->from, to = a->to;
    const ptrdiff_t pixel = channels * rn_element_bytes(type);
    const int width = rn_min(TURN, from.width - tile.x), height = rn_min(TURN, from.height - tile.y);
    FOR_TILE(x, block, PER_DEVICE(width, TURN), PER_DEVICE(rn_ceil_div(height, LANES), TURN)) {
        vf v[4], lanes[4][LANES];
        EACH_LANE(i) {
            const uint8_t *p =
                rn_view_row(&from, tile.y + rn_min(block * LANES + i, height - 1), 0) + (tile.x + x) * pixel;
            prefetch(p, TURN * pixel);
            load_pixels(p, type, channels, width - x, v);
            TIMES(c, channels) lanes[c][i] = v[c];
        }
        TIMES(c, channels) {
            transpose_lanes(lanes[c]);
            EACH_LANE(i) store(&planes[c][x + i][block * LANES], lanes[c][i]);
        }
    }
    SYNC();
    FOR_TILE(y, x, PER_DEVICE(height, TURN), width) {
        vf v[4];
        TIMES(c, channels) v[c] = load(&planes[c][x][y]);
        store_pixels(rn_view_row(&to, tile.x + x, 0) + (tile.y + y) * pixel, type, channels, height - y, v);
    }
}

KERNEL(transpose, TURN, TURN) {
    SCRATCH turning planes[4];
    BY_CARRIER(a->from.type, type, BY_CHANNELS(a->from.channels, C, transpose_by(a, tile, planes, type, C)))
}
