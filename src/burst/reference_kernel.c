#include "burst/reference_kernel.h"

#include "core/lanes.h"

enum { THREADS = 256, TILE_W = 256, TILE_H = 32 };

/* Over the brightness, highlights do not drown the rest, and shot noise adds the same to every frame. */
KERNEL(sharpness, TILE_W, TILE_H) {
    const int width = a->level.width - 1 - tile.x, height = a->level.height - 1 - tile.y;
    vf sum[RN_CONTRASTS] = {0};
    FOR_TILE(x, y, TILE_W, TILE_H) {
        if (x >= width || y >= height) continue;
        const uint16_t *luma = a->luma[tile.z] + (ptrdiff_t)(tile.y + y) * a->level.pitch + tile.x + x;
        const vf here = load_u16(luma), right = load_u16(luma + 1), below = load_u16(luma + a->level.pitch);
        const vf scale = 1.0f / (vmax(here + right + below - 3 * RN_LUMA_ZERO, 0.0f) + RN_LUMA_RANGE / 32);
        const vm inside = lane_index(x) < width;
        sum[RN_SLOPES] += pick(inside, (square(right - here) + square(below - here)) * scale, 0.0f);
        sum[RN_TWISTS] +=
            pick(inside, square(load_u16(luma + a->level.pitch + 1) - below - right + here) * scale, 0.0f);
    }
    UNROLL
    for (int i = 0; i < RN_CONTRASTS; i++) {
        const float total = team_sum(sum[i]);
        if (LEADER)
            a->parts[((tile.z * RN_CONTRASTS + i) * a->tiles_y + tile.y / TILE_H) * a->tiles_x +
                     tile.x / TILE_W] = total;
    }
}
