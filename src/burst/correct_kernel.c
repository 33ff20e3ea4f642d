/* Only the steps are averaged between neighbours, not the shifts, so repeating this follows motion that
 * bends. Where the tiles round a node agree with the global motion within their noise, that motion stands. */
#include "burst/correct_kernel.h"

#include "burst/estimate_lanes.h"

enum { THREADS = 128, TILE_W = 16, TILE_H = 8, REACH = 2 };

/* In pixels of level 0: */
#define DRIFT 0.15f        /* how much the step changes from tile to tile */
#define SECOND_DRIFT 0.04f /* the same in the second flow, most of whose tiles lie on a boundary */
#define STRIDE 0.3f        /* how long a step is expected to be */

#define DOUBT 3.0f         /* the mean chi-square at which half of a local shift is believed */
#define HALF_COUNTED 20.0f /* the information of a tile that counts half towards that mean */

INLINE point read_step(const float *survey, const rn_level *level, vi column, int row) {
    return make_point(read_plane(survey, level, RN_STEP_X, column, row),
                      read_plane(survey, level, RN_STEP_Y, column, row));
}

INLINE point corrected(const correct_flow_args *a, const float *survey, vi column, int row, bool second) {
    const float drift = second ? SECOND_DRIFT : DRIFT;
    symmetric total = {0}, m;
    point pull = {0};
    vf evidence = splat(0.0f), freedom = splat(0.5f);
    for (int dy = -REACH; dy <= REACH; dy++) {
        for (int dx = -REACH; dx <= REACH; dx++) {
            const point shift = read_tile(survey, &a->level, column + dx, row + dy, &m);
            const float distance = (float)(dx * dx + dy * dy), nearness = 1 / (1 + distance);
            m = loosen(m, a->own_error * a->own_error);
            evidence += dot(shift, times(m, shift)) * nearness;
            freedom += (m.xx + m.yy) / (m.xx + m.yy + HALF_COUNTED) * nearness;
            add_measurement(&total, &pull, loosen(m, drift * drift * distance),
                            read_step(survey, &a->level, column + dx, row + dy), splat(1.0f));
        }
    }
    const point start =
        minus(read_tile(survey, &a->level, column, row, &m), read_step(survey, &a->level, column, row));
    const point step = solve_2x2(total, 1 / (STRIDE * STRIDE), pull);
    const vf kept = second ? splat(1.0f) : 1.0f - 1.0f / (1.0f + square(evidence / (freedom * DOUBT)));
    return make_point((start.x + step.x) * kept, (start.y + step.y) * kept);
}

KERNEL(correct_flow, TILE_W, TILE_H) {
    const rn_level *level = &a->level;
    const rn_surveyed *frame = &a->frame[tile.z / RN_LAYERS];
    const int layer = tile.z % RN_LAYERS;
    FOR_TILE(x, y, TILE_W, TILE_H) {
        const int node_x = tile.x + x, node_y = tile.y + y;
        if (node_x >= a->layout.nodes_x || node_y >= a->layout.nodes_y) continue;
        const vi column = iclamp(lane_index(node_x) - 1, 0, level->tiles_x - 1);
        const int row = rn_clamp(node_y - 1, 0, level->tiles_y - 1);
        point local = make_point(splat(RN_NO_FLOW), splat(RN_NO_FLOW));
        if (any_lane(read_plane(frame->survey[layer], level, RN_SHIFT_X, column, row) < RN_NO_FLOW / 2))
            local = corrected(a, frame->survey[layer], column, row, layer == 1);
        store_nodes(frame->flow[layer], &a->layout, frame->motion, level, node_x, node_y, local);
    }
}
