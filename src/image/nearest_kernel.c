/* Warps and resizes that copy whole pixels, of any type. */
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

INLINE void warp_by(const warp_args *a, rn_tile tile, const tile_matrix *matrix, int bytes, int channels) {
    const int width = a->to.width - tile.x, pixel = bytes * channels;
    const uint8_t *data = rn_view_row(&a->from, 0, tile.z),
                  *fill = (const uint8_t *)a->edge.pixel + tile.z * bytes;
    FOR_TILE(x, y, TILE_W, TILE_H) {
        if (x >= width || tile.y + y >= a->to.height) continue;
        const position at = position_of(a, matrix, matrix->serves, false, tile, x, y, 0);
        vf tx, ty;
        vi left = add_wrapping((vi)(split_whole(at.x, &tx) - WHOLE_BIAS), at.whole_x),
           top = add_wrapping((vi)(split_whole(at.y, &ty) - WHOLE_BIAS), at.whole_y);
        const vi later_x = ipick(tx >= 0.5f, 1, 0), later_y = ipick(ty >= 0.5f, 1, 0);
        left = add_wrapping(left, later_x), top = add_wrapping(top, later_y);
        const vm outside = ((vu)left >= (unsigned)a->columns) | ((vu)top >= (unsigned)a->rows);
        const vu offset = (vu)top * (unsigned)a->from.stride + (vu)left * (unsigned)pixel;
        uint8_t *to = rn_view_row(&a->to, tile.y + y, tile.z) + (ptrdiff_t)(tile.x + x) * pixel;
        if (x + LANES <= width && !any_lane(outside)) {
            EACH_LANE(i) copy_elements(to + i * pixel, data + LANE(offset, i), bytes, channels);
            continue;
        }
        const vm filled = (((vu)left >= (unsigned)a->from.width) | ((vu)top >= (unsigned)a->from.height)) &
                          (isplat((int)a->edge.mode) == (int)RN_BORDER_CONSTANT) &
                          (vabs(at.x) + vabs(at.y) < 0x1p21f);
        if (x + LANES <= width && !any_lane(filled == 0)) {
            EACH_LANE(i) copy_elements(to + i * pixel, fill, bytes, channels);
            continue;
        }
        EACH_LANE_IN_TURN(i) {
            if (x + i >= width) break;
            const uint8_t *from = !LANE(outside, i) ? data + LANE(offset, i)
                                  : LANE(filled, i) ? fill
                                                    : pixel_anywhere(a, tile.z, LANE(at.x, i), LANE(at.y, i),
                                                                     LANE(at.whole_x + later_x, i),
                                                                     LANE(at.whole_y + later_y, i));
            copy_elements(to + i * pixel, from, bytes, channels);
        }
    }
}

KERNEL(warp_nearest, TILE_W, TILE_H) {
    TILE_MATRIX(matrix, a, tile, 1, false);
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
