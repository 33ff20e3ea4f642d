/* Each node is the best estimate from its own tile and those round it. A neighbour counts as a measurement
 * made less sure by its distance, so a detailed tile speaks for itself, a flat one takes its neighbours'
 * word, and where all are flat or agree with the global motion within their noise, that motion stands. */
#include "burst/flow_kernel.h"

#include "burst/estimate_lanes.h"

enum { THREADS = 128, TILE_W = 16, TILE_H = 8, REACH = 2, ROUNDS = 2 };

/* In pixels of level 0: */
#define OWN_ERROR 0.05f /* what aliasing and interpolation add to any measurement */
#define DRIFT 0.15f     /* how much smooth motion changes from tile to tile */
#define SPREAD 6.0f     /* how far it strays from the global motion */

#define DOUBT 3.0f /* the chi-square at which half of a local shift is believed */

INLINE point local_shift(const float *field, const rn_level *level, vi column, int row) {
    const float ridge = 1 / (SPREAD * SPREAD);
    symmetric own;
    const point measured = read_tile(field, level, column, row, &own);
    point shift = solve_2x2(own, ridge, times(own, measured));
    vf evidence = splat(0.0f);
    for (int round = 0; round < ROUNDS; round++) {
        symmetric total = {0};
        point pull = {0};
        for (int dy = -REACH; dy <= REACH; dy++) {
            for (int dx = -REACH; dx <= REACH; dx++) {
                symmetric m;
                const point other = read_tile(field, level, column + dx, row + dy, &m);
                m = loosen(m, OWN_ERROR * OWN_ERROR + DRIFT * DRIFT * (float)(dx * dx + dy * dy));
                add_measurement(&total, &pull, m, other, inlier_weight(m, minus(other, shift)));
            }
        }
        shift = solve_2x2(total, ridge, pull);
        evidence = dot(shift, times(total, shift));
    }
    const vf kept = square(evidence) / (square(evidence) + DOUBT * DOUBT);
    return make_point(shift.x * kept, shift.y * kept);
}

KERNEL(make_flow, TILE_W, TILE_H) {
    const rn_level *level = &a->level;
    FOR_TILE(x, y, TILE_W, TILE_H) {
        const int node_x = tile.x + x, node_y = tile.y + y;
        if (node_x >= a->layout.nodes_x || node_y >= a->layout.nodes_y) continue;
        const point local =
            local_shift(a->field[tile.z], level, iclamp(lane_index(node_x) - 1, 0, level->tiles_x - 1),
                        rn_clamp(node_y - 1, 0, level->tiles_y - 1));
        store_nodes(a->flow[tile.z], &a->layout, a->motion[tile.z], level, node_x, node_y, local);
    }
}
