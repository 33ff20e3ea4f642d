#include "burst/contrast_lanes.h"
#include "burst/motion_lanes.h"

enum { THREADS = 32 };

/* Zero past `count`. Other mosaics than Bayer's take green's levels throughout. */
INLINE vf read_signals(const sample_blocks_args *a, const rn_mosaic *mosaic, int plane, int x, int y,
                       int count) {
    const uint16_t *row = mosaic->data + plane * mosaic->plane + (ptrdiff_t)y * mosaic->pitch;
    const vf code = x + LANES <= a->sensor.width ? load_u16(row + x) : load_some_u16(row + x, 1, count);
    const int own = mosaic->plane ? plane + plane / 2 : 1, line = 2 * ((y ^ a->sensor.red_y) & 1);
    const int even = a->sensor.period ? own : line + a->sensor.red_x, odd = a->sensor.period ? own : even ^ 1;
    const vm is_odd = (lane_index(x) & 1) != 0;
    return pick(lane_index(0) < count,
                code * pick(is_odd, mosaic->gain[odd], mosaic->gain[even]) +
                    pick(is_odd, mosaic->offset[odd], mosaic->offset[even]),
                0.0f);
}

KERNEL(sample_blocks, 1, 1) {
    const rn_mosaic *mosaic = &a->mosaic[tile.z];
    const int side = a->side, room_x = a->sensor.width - side, room_y = a->sensor.height - side;
    int left = room_x * (2 * tile.x + 1) / (2 * RN_BLOCKS_ACROSS),
        top = room_y * (2 * tile.y + 1) / (2 * RN_BLOCKS_ACROSS);
    if (a->motions) {
        const point moved = displacement(
            &a->motions[tile.z], &a->level,
            make_point(splat((float)(2 * left + side - 2) / 4), splat((float)(2 * top + side - 2) / 4)));
        left += (int)rintf(team_max(vclamp(moved.x * 2.0f, -1e6f, 1e6f)));
        top += (int)rintf(team_max(vclamp(moved.y * 2.0f, -1e6f, 1e6f)));
    }
    rn_swatch block = {0, RN_UNSEEN, {0}};
    if (left >= 0 && left <= room_x && top >= 0 && top <= room_y) {
        const int planes = mosaic->plane ? 3 : 1;
        vf sum = splat(0.0f), peak = sum;
        for (int c = 0; c < planes; c++) {
            FOR_TILE(x, y, side, side) {
                const vf signal = read_signals(a, mosaic, c, left + x, top + y, side - x);
                sum += signal, peak = vmax(peak, signal);
            }
        }
        block.mean = team_sum(sum) / (float)(planes * side * side) * a->brightness[tile.z];
        block.peak = team_max(peak) * a->brightness[tile.z];
        vf contrast[RN_CONTRASTS] = {0};
        const int quads = a->motions ? side / 2 - 1 : 0, pitch = a->level.pitch;
        FOR_TILE(x, y, quads, quads)
            add_contrasts(a->luma[tile.z] + (ptrdiff_t)(top / 2 + y) * pitch + left / 2 + x, pitch, quads - x,
                          contrast);
        UNROLL
        for (int i = 0; i < RN_CONTRASTS; i++) block.contrast[i] = team_sum(contrast[i]);
    }
    if (LEADER) a->blocks[tile.z * RN_BLOCKS + tile.y * RN_BLOCKS_ACROSS + tile.x] = block;
}
