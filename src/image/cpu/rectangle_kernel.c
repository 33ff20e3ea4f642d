/* Morphology by a rectangle, in the image's own type: down into scratch rows, and then across. */
#include "core/packed.h"
#include "image/morphology_kernel.h"

enum {
    THREADS = 1,
    TILE_W = 6144,
    TILE_H = 32,
    ROWS = 4,       /* made together, sharing their loads */
    MOST_READS = 7, /* across, for one result */
    ROOM = TILE_W + (RN_RECTANGLE_SIDE + 1) * 16 + 5 * BYTE_LANES
};

typedef struct form {
    rn_type type;
    bool greatest;
} form;

/* Only `value` may be NaN. */
INLINE vb take(form f, const uint8_t *value, vb best) {
    return f.greatest ? max_packed(load_bytes(value), best, f.type)
                      : min_packed(load_bytes(value), best, f.type);
}

/* Bytes `begin` to `end` of the rows. The last vector is moved back to end with them. */
INLINE void pass_down(form f, const uint8_t *const *rows, int height, int begin, int end, vb neutral,
                      uint8_t *to) {
    const uint8_t *above[] = {rows[0], rows[1], rows[2]},
                  *below[] = {rows[height], rows[height + 1], rows[height + 2]};
    for (int next = begin; next < end; next += BYTE_LANES) {
        const int x = rn_min(next, end - BYTE_LANES);
        vb shared = neutral;
        for (int i = ROWS - 1; i < height; i++) shared = take(f, rows[i] + x, shared);
        const vb upper = take(f, above[1] + x, take(f, above[2] + x, shared)),
                 lower = take(f, below[1] + x, take(f, below[0] + x, shared));
        const vb made[] = {take(f, above[0] + x, upper), take(f, below[0] + x, upper),
                           take(f, above[2] + x, lower), take(f, below[2] + x, lower)};
        TIMES(y, ROWS) store_bytes(to + y * ROOM + (x - begin), made[y]);
    }
}

/* Each byte's extreme takes in those of the next three steps. */
INLINE void widen(form f, uint8_t *row, int step, int length) {
    for (uint8_t *p = row; p < row + length; p += BYTE_LANES)
        store_bytes(p, take(f, p + 3 * step, take(f, p + 2 * step, take(f, p + step, load_bytes(p)))));
}

INLINE void pass_across(form f, uint8_t *row, int width, int pixel, int length, uint8_t *to) {
    int reach = 1;
    for (; width > MOST_READS * reach; reach *= 4)
        widen(f, row, reach * pixel, length + (width - 4 * reach) * pixel);
    const int step = reach * pixel, last = (width - reach) * pixel;
    FOR_STRIPS(lanes, (length + 3) / 4, 2) {
        const uint8_t *p = row + 4 * lanes;
        vb best[] = {load_bytes(p + last), load_bytes(p + BYTE_LANES + last)};
        for (int at = 0; at < last; at += step)
            TIMES(i, 2) best[i] = take(f, p + i * BYTE_LANES + at, best[i]);
        TIMES(i, 2) store_row_bytes(to, 4 * lanes + i * BYTE_LANES, length, best[i]);
    }
}

INLINE void filter_tile(const rectangle_args *a, rn_tile tile, form f) {
    SCRATCH uint8_t scratch[ROWS][ROOM];
    const int pixel = rn_pixel_bytes(&a->from), whole = a->from.width * pixel,
              length = rn_min(TILE_W, whole - tile.x);
    const int left = tile.x - a->left * pixel, right = left + length + (a->width - 1) * pixel;
    const int begin = rn_max(left, 0), end = rn_min(right, whole),
              lead = 2 * BYTE_LANES - (begin - left) % BYTE_LANES;
    const double far = f.greatest ? rn_least(f.type) : rn_greatest(f.type);
    const vb neutral = splat_packed(f.type == RN_F32 ? (f.greatest ? -INFINITY : INFINITY) : far, f.type);
    for (int top = tile.y; top < rn_min(tile.y + TILE_H, a->to.height); top += ROWS) {
        const uint8_t *rows[RN_RECTANGLE_SIDE + ROWS]; /* a repeated edge row changes no extreme */
        for (int i = 0; i < a->height + ROWS - 1; i++)
            rows[i] = rn_view_row(&a->from, rn_clamp(top + i - a->top, 0, a->from.height - 1), tile.z);
        TIMES(y, ROWS) {
            for (int x = left; x < begin; x += BYTE_LANES) store_bytes(&scratch[y][lead + x - left], neutral);
            for (int x = end; x < right; x += BYTE_LANES) store_bytes(&scratch[y][lead + x - left], neutral);
        }
        pass_down(f, rows, a->height, begin, end, neutral, &scratch[0][lead + begin - left]);
        for (int y = 0; y < rn_min(ROWS, a->to.height - top); y++)
            pass_across(f, &scratch[y][lead], a->width, pixel, length,
                        rn_view_row(&a->to, top + y, tile.z) + tile.x);
    }
}

KERNEL(rectangle, TILE_W, TILE_H) {
#define FILTER \
    (a->greatest ? filter_tile(a, tile, (form){type, true}) : filter_tile(a, tile, (form){type, false}))
    switch (a->from.type) {
    default:
        AS_TYPE(RN_U8, type, FILTER)
        AS_TYPE(RN_U16, type, FILTER)
        AS_TYPE(RN_S16, type, FILTER)
        AS_TYPE(RN_S32, type, FILTER)
        AS_TYPE(RN_F32, type, FILTER)
    }
}
