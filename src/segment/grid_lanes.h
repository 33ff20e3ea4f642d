/* Filling a grid in kernels. */
#ifndef RN_SEGMENT_GRID_LANES_H
#define RN_SEGMENT_GRID_LANES_H

#include "core/words.h"
#include "segment/grid.h"

enum { NODES_W = PER_DEVICE(4096, 64), NODES_H = 8 };

/* With the spare ones, in tiles of NODES_W x NODES_H. */
#define FOR_NODES(column, line, grid, tile)                                                   \
    FOR_TILE(x_, y_, PER_DEVICE(rn_min(NODES_W, (grid)->pitch - (tile).x), NODES_W), NODES_H) \
        for (int column = (tile).x + x_, line = (tile).y + y_,                                \
                 once_ = column < (grid)->pitch && line < (grid)->height;                     \
             once_; once_ = 0)

#define BY_DIRECTIONS(count, name, ...)                                          \
    switch (count) {                                                             \
    default: AS_CONSTANT(4, name, __VA_ARGS__) AS_CONSTANT(8, name, __VA_ARGS__) \
    }

INLINE vm edge_is_inside(const rn_grid *grid, int x, int y, int direction) {
    const vi other = lane_index(x + rn_step_x(direction));
    const int width = (unsigned)(y + rn_step_y(direction)) < (unsigned)grid->height ? grid->width : 0;
    return (lane_index(x) < width) & (other >= 0) & (other < width);
}

/* Adds each thread's value, which on a GPU is below 2^48. The whole warp must reach this. */
INLINE void add_from_warp(uint64_t *total, uint64_t value) {
    if (LANES == 1)
        value = (uint64_t)warp_total(isplat((int)(value & 0xffffff))) +
                ((uint64_t)warp_total(isplat((int)(value >> 24))) << 24);
    if (own_lane() == 0 && value) add_wide(total, value);
}

/* Of four directions from `first_direction` on. */
INLINE void store_rooms(const rn_grid *grid, int x, int y, int directions, int first_direction,
                        const vi *rooms) {
    uint32_t *to = grid->room + (ptrdiff_t)(y * grid->pitch + x) * directions + first_direction;
    vf bits[4];
    TIMES(i, 4) bits[i] = bits_float(rooms[i]);
    if (LANES == 1 || directions == 4) {
        store_whole_pixels(to, RN_F32, 4, bits);
        return;
    }
    uint32_t fours[4 * LANES];
    store_whole_pixels(fours, RN_F32, 4, bits);
    EACH_LANE(i) memcpy(to + i * directions, fours + 4 * i, 4 * sizeof *to);
}

#endif
