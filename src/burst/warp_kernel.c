#include "burst/warp_kernel.h"

#include "burst/motion_lanes.h"

enum { THREADS = 256, TILE_W = PER_DEVICE(256, 64), TILE_H = PER_DEVICE(8, 16) };

KERNEL(align_luma, TILE_W, TILE_H) {
    /* Two short loops overlap better on a CPU than one long one. Each thread reads back only what it stored.
     */
    SCRATCH float source_x[TILE_H][TILE_W], source_y[TILE_H][TILE_W];
    const rn_level level = a->level;
    const rn_motion motion = *a->motion[tile.z];
    const int width = rn_aligned_side(level.width) - tile.x, height = rn_aligned_side(level.height) - tile.y;
    FOR_TILE(x, y, TILE_W, TILE_H) {
        const point p =
            make_point(lane_position(tile.x + x - RN_APRON), splat((float)(tile.y + y - RN_APRON)));
        const point moved = displacement(&motion, &level, p);
        store(&source_x[y][x], p.x + moved.x);
        store(&source_y[y][x], p.y + moved.y);
    }
    const uint16_t *luma = a->luma[tile.z], *reference = a->reference;
    uint16_t *aligned = a->aligned[tile.z];
    const float ceiling = a->ceiling[tile.z];
    FOR_TILE(x, y, TILE_W, TILE_H) {
        if (x >= width || y >= height) continue;
        const between across = locate(load(&source_x[y][x]), level.width),
                      down = locate(load(&source_y[y][x]), level.height);
        vf value = interpolate_u16(luma, level.pitch, level.height, across, down);
        const ptrdiff_t index = (ptrdiff_t)(tile.y + y) * level.aligned_pitch + tile.x + x;
        /* Where nothing is known, matching then agrees with the global motion. */
        const vm outside = beyond(across, down) > 0.5f;
        if (reference && any_lane(outside)) value = pick(outside, load_u16(reference + index), value);
        store_u16(aligned + index, vmin(value, ceiling));
    }
}
