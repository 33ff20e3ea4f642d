/* A tile belongs to the second layer if tiles near it have a clearly different and smaller shift. The
 * second flow spreads the best-supported such shift over the nodes round it. */
#include "burst/layers_kernel.h"

#include "burst/estimate_lanes.h"

enum { THREADS = 128, TILE_W = 16, TILE_H = 8, SORT_REACH = 2, SPREAD_REACH = 3 };

/* In pixels of level 0: */
#define JUMP 1.5f  /* shifts that differ by more are not of one smooth motion */
#define SLOPE 1.5f /* what that grows by from tile to tile */
#define DRIFT 0.1f /* how much the second motion changes from tile to tile */

#define HALF_VOTE 5.0f /* the information of a tile that has half a vote */
#define AGAINST 0.7f   /* the votes that set a tile apart */
#define QUORUM 1.2f    /* and that a second motion needs */

INLINE vf vote(symmetric information) {
    return (information.xx + information.yy) / (information.xx + information.yy + HALF_VOTE);
}

/* Only what both tiles can tell counts: along an edge, a shift means nothing. */
INLINE vm differ(point difference, symmetric one, symmetric other, int dx, int dy) {
    const float allowed = JUMP * JUMP + SLOPE * SLOPE * (float)(dx * dx + dy * dy);
    return vmin(dot(difference, times(loosen(one, allowed), difference)),
                dot(difference, times(loosen(other, allowed), difference))) > 1.0f;
}

KERNEL(sort_tiles, TILE_W, TILE_H) {
    const rn_level *level = &a->level;
    FOR_TILE(x, y, TILE_W, TILE_H) {
        const int count = level->tiles_x - tile.x - x, row = tile.y + y;
        if (count <= 0 || row >= level->tiles_y) continue;
        const vi column = lane_index(tile.x + x);
        symmetric own;
        const point shift = read_tile(a->field[tile.z], level, column, row, &own);
        vf against = splat(0.0f), support = against;
        const int reach = any_lane(dot(shift, shift) > JUMP * JUMP / 4) ? SORT_REACH : 0;
        for (int dy = -reach; dy <= reach; dy++) {
            for (int dx = -reach; dx <= reach; dx++) {
                symmetric m;
                const point other = read_tile(a->field[tile.z], level, column + dx, row + dy, &m);
                const point apart = minus(shift, other);
                against += pick(differ(apart, own, m, dx, dy) & (dot(other, other) < dot(shift, shift)),
                                vote(m), 0.0f);
                support += pick(dot(apart, apart) < JUMP * JUMP, vote(m), 0.0f);
            }
        }
        const vf second = pick((against > AGAINST) & (dot(shift, shift) > JUMP * JUMP / 4), 1.0f, 0.0f);
        UNROLL
        for (int layer = 0; layer < RN_LAYERS; layer++) {
            const vf share = layer ? second : 1.0f - second;
            const vf planes[] = {shift.x,        shift.y,
                                 own.xx * share, own.xy * share,
                                 own.yy * share, pick(support > QUORUM, support * vote(own) * share, 0.0f)};
            float *survey = a->survey[layer][tile.z] + row * level->tiles_x + tile.x + x;
            UNROLL
            for (int i = 0; i <= RN_SUPPORT; i++)
                store_some(survey + i * rn_field_pitch(level), 1, count, planes[i]);
        }
    }
}

INLINE point second_shift(const float *survey, const rn_level *level, vi column, int row) {
    point seed = make_point(splat(RN_NO_FLOW), splat(RN_NO_FLOW));
    vf best = splat(0.0f);
    for (int dy = -SPREAD_REACH; dy <= SPREAD_REACH; dy++) {
        for (int dx = -SPREAD_REACH; dx <= SPREAD_REACH; dx++) {
            const vf claim = read_plane(survey, level, RN_SUPPORT, column + dx, row + dy) *
                             (1 / (4 + (float)(dx * dx + dy * dy)));
            if (!any_lane(claim > best)) continue;
            seed.x = pick(claim > best, read_plane(survey, level, RN_SHIFT_X, column + dx, row + dy), seed.x);
            seed.y = pick(claim > best, read_plane(survey, level, RN_SHIFT_Y, column + dx, row + dy), seed.y);
            best = vmax(best, claim);
        }
    }
    if (!any_lane(best > 0.0f)) return seed;

    symmetric total = {0};
    point pull = {0};
    for (int dy = -SPREAD_REACH; dy <= SPREAD_REACH; dy++) {
        for (int dx = -SPREAD_REACH; dx <= SPREAD_REACH; dx++) {
            symmetric m;
            const point apart = minus(read_tile(survey, level, column + dx, row + dy, &m), seed);
            const vf weight = pick(dot(apart, apart) < JUMP * JUMP, 1.0f, 0.0f);
            m = loosen(m, DRIFT * DRIFT * (float)(1 + dx * dx + dy * dy));
            add_measurement(&total, &pull, m, apart, weight);
        }
    }
    const point step = solve_2x2(total, 1 / (JUMP * JUMP), pull);
    return make_point(seed.x + step.x, seed.y + step.y);
}

KERNEL(make_second_flow, TILE_W, TILE_H) {
    FOR_TILE(x, y, TILE_W, TILE_H) {
        const int node_x = tile.x + x, node_y = tile.y + y;
        if (node_x >= a->layout.nodes_x || node_y >= a->layout.nodes_y) continue;
        store_nodes(a->flow[tile.z], &a->layout, a->motion[tile.z], &a->level, node_x, node_y,
                    second_shift(a->field[tile.z], &a->level, lane_index(node_x) - 1, node_y - 1));
    }
}
