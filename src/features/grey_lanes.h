/* Reading a tile of a grey image as floats. */
#ifndef RN_FEATURES_GREY_LANES_H
#define RN_FEATURES_GREY_LANES_H

#include "core/team.h"
#include "core/view.h"

/* The image is mirrored once beyond each edge, whose own pixel comes `twice` or not. */
INLINE vi mirrored(vi i, int n, int twice) {
    const vi size = imax(i, -i - twice);
    return imax(imin(size, 2 * n - 2 + twice - size), 0);
}

/* Adjacent columns stay so, and a CPU takes them from one vector. */
INLINE vf load_mirrored(const rn_view *from, rn_type type, int x, int y, bool twice) {
    const uint8_t *row = from->data + first(mirrored(isplat(y), from->height, twice)) * from->stride;
    const ptrdiff_t bytes = rn_element_bytes(type);
    if (LANES > 1 && x >= 0 && x + LANES <= from->width) return load_vector(row + x * bytes, type);
    const vi columns = mirrored(lane_index(x), from->width, twice);
    if (LANES > 1 && from->width >= LANES) {
        const int least = rn_min(warp_least(columns), from->width - LANES);
        return permute(load_vector(row + least * bytes, type), columns - least);
    }
    vf v = {0};
    EACH_LANE_IN_TURN(i) LANE(v, i) = load_float(row + LANE(columns, i) * bytes, type);
    return v;
}

/* Fills rows of scratch, which have room for whole vectors. A GPU's sizes should be constants. */
#define STAGE_GREY(to, pitch, from, left, top, columns, rows, twice)                                         \
    BY_PIXEL_TYPE((from)->type, type_, {                                                                     \
        if ((left) >= 0 && (left) + PADDED(columns) <= (from)->width && (top) >= 0 &&                        \
            (top) + (rows) <= (from)->height) {                                                              \
            const uint8_t *corner_ =                                                                         \
                rn_view_row(from, top, 0) + (ptrdiff_t)(left) * rn_element_bytes(type_);                     \
            FOR_TILE(x_, y_, columns, rows)                                                                  \
                store((to) + y_ * (pitch) + x_,                                                              \
                      load_vector(corner_ + y_ * (from)->stride + x_ * rn_element_bytes(type_), type_));     \
        } else {                                                                                             \
            FOR_TILE(x_, y_, columns, rows)                                                                  \
                store((to) + y_ * (pitch) + x_, load_mirrored(from, type_, (left) + x_, (top) + y_, twice)); \
        }                                                                                                    \
    })

#endif
