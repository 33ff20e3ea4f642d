#include "burst/warp_kernel.h"

#include "burst/motion_lanes.h"

enum { THREADS = 256, TILE_W = PER_DEVICE(256, 64), TILE_H = 16 };

KERNEL(align_luma, TILE_W, TILE_H) {
    const rn_level *level = &a->level;
    const rn_motion motion = *a->motion[tile.z];
    const int width = rn_aligned_side(level->width) - tile.x,
              height = rn_aligned_side(level->height) - tile.y;
    FOR_TILE(x, y, TILE_W, TILE_H) {
        if (x >= width || y >= height) continue;
        const point p =
            make_point(lane_position(tile.x + x - RN_APRON), splat((float)(tile.y + y - RN_APRON)));
        const point moved = displacement(&motion, level, p);
        const between across = locate(p.x + moved.x, level->width),
                      down = locate(p.y + moved.y, level->height);
        vf value = interpolate_u16(a->luma[tile.z], level->pitch, level->height, across, down);
        const ptrdiff_t index = (ptrdiff_t)(tile.y + y) * level->aligned_pitch + tile.x + x;
        if (a->reference) { /* where nothing is known, matching then agrees with the global motion */
            const vm outside = vmax(vabs(across.fraction - 0.5f), vabs(down.fraction - 0.5f)) > 1.0f;
            value = pick(outside, load_u16(a->reference + index), value);
        }
        store_u16(a->aligned[tile.z] + index, value);
    }
}
