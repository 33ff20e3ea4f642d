/* Warps and resizes that copy whole pixels, of any type. */
#include "core/team.h"
#include "image/positions_lanes.h"
#include "image/resample_kernel.h"

enum { RESIZE_W = PER_DEVICE(1024, 64), RESIZE_H = 32 };

OUT_OF_LINE const uint8_t *pixel_anywhere(const warp_args *a, int layer, float x, float y, int whole_x,
                                          int whole_y) {
    int pixel[2];
    const bool found = find_pixel(x, y, whole_x, whole_y, pixel);
    const int column = found ? rn_edge_index(pixel[0], a->from.width, a->edge.mode) : -1;
    const int row = found ? rn_edge_index(pixel[1], a->from.height, a->edge.mode) : -1;
    if ((row | column) < 0) return (const uint8_t *)a->edge.pixel + layer * rn_element_bytes(a->from.type);
    return rn_view_row(&a->from, row, layer) + column * rn_pixel_bytes(&a->from);
}

/* In place of an offset in the source. */
enum { FILLED = -1, ELSEWHERE = -2 };

/* A thread's part of a row is placed, and then copied. */
enum { STRIP = PER_DEVICE(TILE_W, 1) };

/* Gives the whole pixels, with `at` moved to match find_pixel. */
INLINE void round_position(position *at, vi *column, vi *row) {
    vf tx, ty;
    const vi left = (vi)(split_whole(at->x, &tx) - WHOLE_BIAS),
             top = (vi)(split_whole(at->y, &ty) - WHOLE_BIAS);
    at->whole_x += ipick(tx >= 0.5f, 1, 0), at->whole_y += ipick(ty >= 0.5f, 1, 0);
    *column = add_wrapping(left, at->whole_x), *row = add_wrapping(top, at->whole_y);
}

/* Tells whether all are in the source. */
INLINE bool place_strip(const warp_args *a, rn_tile tile, const tile_matrix *matrix, bool served,
                        unsigned pixel, int x, int y, int count, int *offsets) {
    bool inside = true;
    for (int i = 0; i < count; i += LANES) {
        position at = position_of(a, matrix, served, false, tile, x + i, y, 0);
        vi column, row;
        round_position(&at, &column, &row);
        const vm outside = ((vu)column >= (unsigned)a->columns) | ((vu)row >= (unsigned)a->rows);
        vi offset = (vi)((vu)row * (unsigned)a->from.stride + (vu)column * pixel);
        if (any_lane(outside)) {
            const vm filled =
                (((vu)column >= (unsigned)a->from.width) | ((vu)row >= (unsigned)a->from.height)) &
                (vabs(at.x) + vabs(at.y) < (a->edge.mode == RN_BORDER_CONSTANT ? 0x1p21f : 0.0f));
            offset = ipick(outside, ipick(filled, (int)FILLED, (int)ELSEWHERE), offset), inside = false;
        }
        store_ints(offsets + i, offset);
    }
    return inside;
}

/* Three elements move as four where the next pixel will replace the last. The source has room for that. */
INLINE void copy_pixel(uint8_t *to, const uint8_t *from, int bytes, int channels, bool followed) {
    if (channels == 3 && followed)
        copy_elements(to, from, bytes, 4);
    else
        copy_elements(to, from, bytes, channels);
}

INLINE void copy_strip(uint8_t *to, const uint8_t *data, const uint8_t *fill, const int *offsets, int count,
                       bool inside, int bytes, int channels) {
    const int pixel = bytes * channels;
    int i = 0;
    for (; inside && i + RUN < count; i += RUN)
        TIMES(k, RUN) copy_pixel(to + (i + k) * pixel, data + offsets[i + k], bytes, channels, true);
    for (; i < count; i++)
        copy_pixel(to + i * pixel, offsets[i] < 0 ? fill : data + offsets[i], bytes, channels, i + 1 < count);
}

INLINE void copy_from_elsewhere(const warp_args *a, rn_tile tile, const tile_matrix *matrix, int x, int y,
                                int count, const int *offsets, uint8_t *to, int bytes, int channels) {
    for (int i = 0; i < count; i += LANES) {
        if (!any_lane(load_ints(offsets + i) == (int)ELSEWHERE)) continue;
        position at = position_of(a, matrix, matrix->serves, false, tile, x + i, y, 0);
        vi column, row;
        round_position(&at, &column, &row);
        EACH_LANE_IN_TURN(k)
            if (i + k < count && offsets[i + k] == ELSEWHERE)
                copy_elements(to + (i + k) * bytes * channels,
                              pixel_anywhere(a, tile.z, LANE(at.x, k), LANE(at.y, k), LANE(at.whole_x, k),
                                             LANE(at.whole_y, k)),
                              bytes, channels);
    }
}

INLINE void warp_by(const warp_args *a, rn_tile tile, const tile_matrix *matrix, int bytes, int channels) {
    const bool missed = LANES > 1 && matrix->missed;
    const uint8_t *fill = (const uint8_t *)a->edge.pixel + tile.z * bytes,
                  *data = missed ? fill : rn_view_row(&a->from, 0, tile.z);
    int offsets[STRIP] = {0};
    FOR_TILE(x, y, TILE_W / STRIP, TILE_H) {
        const int left = a->to.width - tile.x - x, count = PER_DEVICE(rn_min(STRIP, left), 1);
        if (left <= 0 || tile.y + y >= a->to.height) continue;
        const unsigned pixel = (unsigned)(bytes * channels);
        const bool inside =
            missed || (matrix->serves ? place_strip(a, tile, matrix, true, pixel, x, y, count, offsets)
                                      : place_strip(a, tile, matrix, false, pixel, x, y, count, offsets));
        uint8_t *to = rn_view_row(&a->to, tile.y + y, tile.z) + (ptrdiff_t)(tile.x + x) * bytes * channels;
        copy_strip(to, data, fill, offsets, count, inside, bytes, channels);
        if (!inside) copy_from_elsewhere(a, tile, matrix, x, y, count, offsets, to, bytes, channels);
    }
}

KERNEL(warp_nearest, TILE_W, TILE_H) {
    TILE_MATRIX(matrix, a, tile, 2, false); /* a position may round either way */
    BY_ELEMENT_BYTES(rn_element_bytes(a->to.type), BYTES,
                     BY_CHANNELS(a->to.channels, C, warp_by(a, tile, &matrix, BYTES, C)))
}

/* Both products are exact, so the quotient is whole only when it should be. */
INLINE int nearest(int i, int from, int to) { return (int)((2.0 * i + 1) * from / (2.0 * to)); }

INLINE void resize_by(const resize_nearest_args *a, rn_tile tile, const int *columns, const int *rows,
                      int bytes, int channels) {
    const rn_view from = a->from, to = a->to;
    const int width = rn_min(RESIZE_W, to.width - tile.x), pixel = bytes * channels;
    FOR_TILE(x, y, PER_DEVICE(1, RESIZE_W), rn_min(RESIZE_H, to.height - tile.y)) {
        const uint8_t *source = rn_view_row(&from, rows[y], tile.z);
        uint8_t *result = rn_view_row(&to, tile.y + y, tile.z) + (ptrdiff_t)tile.x * pixel;
        for (int i = x; i < rn_min(width, PER_DEVICE(width, x + 1)); i++)
            copy_elements(result + i * pixel, source + columns[i], bytes, channels);
    }
}

KERNEL(resize_nearest, RESIZE_W, RESIZE_H) {
    SCRATCH int columns[RESIZE_W], rows[RESIZE_H];
    FOR_EACH(x, rn_min(RESIZE_W, a->to.width - tile.x))
        columns[x] = nearest(tile.x + x, a->from.width, a->to.width) * rn_pixel_bytes(&a->from);
    FOR_EACH(y, rn_min(RESIZE_H, a->to.height - tile.y))
        rows[y] = nearest(tile.y + y, a->from.height, a->to.height);
    SYNC();
    BY_ELEMENT_BYTES(rn_element_bytes(a->to.type), BYTES,
                     BY_CHANNELS(a->to.channels, C, resize_by(a, tile, columns, rows, BYTES, C)))
}
