#include "burst/motion_lanes.h"
#include "burst/reference_kernel.h"

enum { THREADS = 32 };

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
    rn_swatch block = {0, RN_UNSEEN};
    if (left >= 0 && left <= room_x && top >= 0 && top <= room_y) {
        const int planes = mosaic->plane ? 3 : 1;
        vf sum = splat(0.0f), peak = sum;
        for (int c = 0; c < planes; c++) {
            FOR_TILE(x, y, side, side) {
                const vf code = load_some_u16(mosaic->data + c * mosaic->plane +
                                                  (ptrdiff_t)(top + y) * mosaic->pitch + left + x,
                                              1, side - x);
                sum += code, peak = vmax(peak, code);
            }
        }
        const float own = a->brightness[tile.z] / 4;
        const float gain = (mosaic->gain[0] + mosaic->gain[1] + mosaic->gain[2] + mosaic->gain[3]) * own,
                    offset =
                        (mosaic->offset[0] + mosaic->offset[1] + mosaic->offset[2] + mosaic->offset[3]) * own;
        block.mean = team_sum(sum) / (float)(planes * side * side) * gain + offset;
        block.peak = team_max(peak) * gain + offset;
    }
    if (LEADER) a->blocks[tile.z * RN_BLOCKS + tile.y * RN_BLOCKS_ACROSS + tile.x] = block;
}
