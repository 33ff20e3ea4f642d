#include "burst/reference_kernel.h"

#include "core/lanes.h"

enum { THREADS = 256, TILE_W = 256, TILE_H = 32 };

/* The squared gradient over the brightness: highlights do not drown the rest, and shot noise adds the same
 * to every frame. */
KERNEL(sharpness, TILE_W, TILE_H) {
    const int width = a->level.width - 1 - tile.x, height = a->level.height - 1 - tile.y;
    vf sum = splat(0.0f);
    FOR_TILE(x, y, TILE_W, TILE_H) {
        if (x >= width || y >= height) continue;
        const uint16_t *luma = a->luma[tile.z] + (ptrdiff_t)(tile.y + y) * a->level.pitch + tile.x + x;
        const vf here = load_u16(luma), right = load_u16(luma + 1), below = load_u16(luma + a->level.pitch);
        const vf brightness = vmax(here + right + below - 3 * RN_LUMA_ZERO, 0.0f) + RN_LUMA_RANGE / 32;
        sum += pick(lane_index(x) < width, (square(right - here) + square(below - here)) / brightness, 0.0f);
    }
    const float total = team_sum(sum);
    if (LEADER) a->parts[(tile.z * a->tiles_y + tile.y / TILE_H) * a->tiles_x + tile.x / TILE_W] = total;
}

KERNEL(sketch, 1, 1) {
    const rn_level *level = &a->level;
    const int left = level->width * tile.x / RN_SKETCH_SIDE,
              width = level->width * (tile.x + 1) / RN_SKETCH_SIDE - left;
    const int top = level->height * tile.y / RN_SKETCH_SIDE,
              height = level->height * (tile.y + 1) / RN_SKETCH_SIDE - top;
    vf sum = splat(0.0f);
    FOR_TILE(x, y, width, height)
        sum += load_some_u16(a->luma[tile.z] + (ptrdiff_t)(top + y) * level->pitch + left + x, 1, width - x);
    const float mean = (team_sum(sum) / (float)(width * height) - RN_LUMA_ZERO) / RN_LUMA_RANGE;
    if (LEADER) a->sketches[tile.z].cell[tile.y * RN_SKETCH_SIDE + tile.x] = mean;
}
