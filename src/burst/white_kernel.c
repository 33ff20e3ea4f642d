#include "burst/white_kernel.h"

#include "burst/mosaic_lanes.h"

enum { THREADS = 256, TILE_W = 512, TILE_H = 96, ROWS = 4, COLUMNS = 3 };

KERNEL(find_plateau, TILE_W, TILE_H) {
    const rn_mosaic *mosaic = &a->mosaic;
    const int site = mosaic->plane ? tile.z + tile.z / 2 : 1;
    const int repeat = rn_repeat(&a->sensor), width = a->sensor.width - (COLUMNS - 1) * repeat - tile.x;
    vf height[RN_HEIGHTS] = {0};
    FOR_TILE(x, i, TILE_W, TILE_H / ROWS) {
        const int y = tile.y + i / repeat * ROWS * repeat + i % repeat;
        if (x + LANES > width || y + (ROWS - 1) * repeat >= a->sensor.height) continue;
        vf least = splat(65535.0f), pair = splat(0.0f);
        UNROLL
        for (int row = 0; row < ROWS; row++) {
            const uint16_t *p = mosaic->data + tile.z * mosaic->plane +
                                (ptrdiff_t)(y + row * repeat) * mosaic->pitch + tile.x + x;
            const vf two = vmin(load_u16(p), load_u16(p + repeat));
            pair = vmax(pair, two), least = vmin(least, vmin(two, load_u16(p + 2 * repeat)));
        }
        least = least * mosaic->gain[site] + mosaic->offset[site];
        height[RN_PEAK] = vmax(height[RN_PEAK], pair * mosaic->gain[site] + mosaic->offset[site]);
        height[RN_PLATEAU] = vmax(height[RN_PLATEAU], least);
        height[RN_BALANCED_PLATEAU] = vmax(
            height[RN_BALANCED_PLATEAU],
            least * gather(a->balance, mosaic->plane ? isplat(tile.z) : phase_of(&a->sensor, tile.x + x, y)));
    }
    const int part = (tile.z * rn_ceil_div(a->sensor.height, TILE_H) + tile.y / TILE_H) *
                         rn_ceil_div(a->sensor.width, TILE_W) +
                     tile.x / TILE_W;
    UNROLL
    for (int i = 0; i < RN_HEIGHTS; i++) {
        const float highest = team_max(height[i]);
        if (LEADER) a->parts[part * RN_HEIGHTS + i] = highest;
    }
}
