#include "burst/reference_kernel.h"

#include "burst/contrast_lanes.h"

enum { THREADS = 256, TILE_W = 256, TILE_H = 32 };

KERNEL(sharpness, TILE_W, TILE_H) {
    const int width = a->level.width - 1 - tile.x, height = a->level.height - 1 - tile.y;
    vf sums[RN_CONTRASTS] = {0};
    FOR_TILE(x, y, TILE_W, TILE_H) {
        if (x < width && y < height)
            add_contrasts(a->luma[tile.z] + (ptrdiff_t)(tile.y + y) * a->level.pitch + tile.x + x,
                          a->level.pitch, width - x, sums);
    }
    const float total = team_sum(sums[RN_ACROSS] + sums[RN_DOWN]);
    if (LEADER) a->parts[(tile.z * a->tiles_y + tile.y / TILE_H) * a->tiles_x + tile.x / TILE_W] = total;
}
