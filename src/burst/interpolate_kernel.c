#include "burst/finish_lanes.h"
#include "burst/motion_lanes.h"
#include "burst/restore_kernel.h"

enum {
    THREADS = 256,
    TILE_W = PER_DEVICE(128, 64),
    TILE_H = 32,
    REACH = RN_INTERPOLATE_REACH,
    ROWS = TILE_H + 2 * REACH,
    PITCH = PADDED(TILE_W + 2 * REACH) + LANES
};

/* The index is that of the first of four samples, plus REACH. */
INLINE between first_tap(vf position, int from, int to) {
    return locate(to_sensor(position, from, to) + (REACH - 1.0f), 1 << 22);
}

KERNEL(interpolate, TILE_W, TILE_H) {
    SCRATCH float known[ROWS][PITCH], wide[ROWS][TILE_W];
    const rn_band *from = &a->from, *to = &a->to;
    const int top = to->top + tile.y, height = rn_min(TILE_H, to->rows - tile.y);
    if (tile.x >= to->width || height <= 0) return;
    const int first_x = first(first_tap(splat((float)tile.x), from->width, to->width).index),
              first_y = first(first_tap(splat((float)top), from->height, to->height).index);
    const int rows =
        first(first_tap(splat((float)(top + height - 1)), from->height, to->height).index) + 4 - first_y;
    for (int plane = 0; plane < RN_PICTURE_PLANES; plane++) {
        FOR_TILE(x, y, TILE_W + 2 * REACH, rows)
            store(&known[y][x], read_band(from, plane, first_x - REACH + x, first_y - REACH + y));
        SYNC();
        FOR_TILE(x, y, TILE_W, rows) {
            const between at = first_tap(lane_position(tile.x + x), from->width, to->width);
            vf sum = splat(0.0f);
            UNROLL
            for (int i = 0; i < 4; i++)
                sum += look_up(known[y] + i, at.index - first_x) * catmull_rom(at.fraction, i);
            store(&wide[y][x], sum);
        }
        SYNC();
        FOR_TILE(x, y, TILE_W, height) {
            if (tile.x + x >= to->width) continue;
            const between at = first_tap(splat((float)(top + y)), from->height, to->height);
            vf sum = splat(0.0f);
            UNROLL
            for (int i = 0; i < 4; i++)
                sum += load(&wide[first(at.index) - first_y + i][x]) * catmull_rom(at.fraction, i);
            store(rn_band_row(to, plane, top + y) + tile.x + x, sum);
        }
    }
}
KERNEL_MANY(interpolate, TILE_W, TILE_H)
