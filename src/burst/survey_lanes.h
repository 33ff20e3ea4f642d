/* Lane arithmetic for one Gauss-Newton step of a tile along a flow. Set THREADS before including it. */
#ifndef RN_BURST_SURVEY_LANES_H
#define RN_BURST_SURVEY_LANES_H

#include "burst/estimate_lanes.h"
#include "burst/survey_kernel.h"

#define PURE 0.83f /* the mean belief in pixels that differ only by noise */
#define MIXED 4.0f /* the bias of a tile, in pixels of level 0, for each unit that it lacks of that */

/* The normal equations of a shift, and how many pixels were believed. */
typedef struct equations {
    symmetric tensor;
    point pull;
    vf inliers;
} equations;

INLINE void add_pixel(equations *e, point slope, vf error, vf weight) {
    const vf x = slope.x * weight, y = slope.y * weight;
    e->tensor.xx += x * slope.x, e->tensor.xy += x * slope.y, e->tensor.yy += y * slope.y;
    e->pull.x += x * error, e->pull.y += y * error;
}

/* A flow along a row of nodes, at some sensor columns. */
INLINE point flow_row(const float *flow, const rn_flow_layout *layout, int row, vf x) {
    const between across = locate_node(x, layout->nodes_x);
    return make_point(flow_across(flow, layout, 0, row, across), flow_across(flow, layout, 1, row, across));
}

INLINE bool has_flow(const float *flow, const rn_flow_layout *layout, rn_tile tile) {
    return flow[(tile.y + 1) * layout->pitch + tile.x + 1] < RN_NO_FLOW / 2;
}

/* Solves the team's equations, which are in pixels of level 0. `grain` is what noise adds to the tensor for
 * each pixel. A tile that holds two motions is biased however detailed it is, and so made less sure. */
INLINE estimate solve_step(const equations *e, float pixels, float grain) {
    const estimate tensor = {0, 0, team_sum(e->tensor.xx), team_sum(e->tensor.xy), team_sum(e->tensor.yy)};
    const float x = team_sum(e->pull.x), y = team_sum(e->pull.y), inliers = team_sum(e->inliers);
    estimate inverse, step;
    split_tensor(tensor, inliers * grain + 0.01f, &inverse, &step);
    step.x = rn_fclamp(inverse.xx * x + inverse.xy * y, -1.0f, 1.0f);
    step.y = rn_fclamp(inverse.xy * x + inverse.yy * y, -1.0f, 1.0f);
    const float believed = inliers / pixels, bias = MIXED * rn_fmax(PURE - believed, 0.0f),
                variance = bias * bias;
    const float extra = rn_fmax(step.xx * step.yy - step.xy * step.xy, 0.0f) * variance;
    const float trust = believed * believed / (1 + variance * (step.xx + step.yy + extra));
    step.xx = (step.xx + extra) * trust, step.xy *= trust, step.yy = (step.yy + extra) * trust;
    return step;
}

/* The shift is stored as matching would have found it, between aligned planes, which is what
 * fit_motion reads. */
INLINE void store_step(const rn_surveyed *frame, int layer, const rn_level *level,
                       const rn_flow_layout *layout, rn_tile tile, estimate step) {
    const float *node = frame->flow[layer] + (tile.y + 1) * layout->pitch + tile.x + 1;
    const point global = displacement(frame->motion, level, node_place(tile.x + 1, tile.y + 1));
    const point start =
        turn_back(frame->motion, node[0] / 2 - global.x, node[rn_flow_size(layout) / 2] / 2 - global.y);
    const bool none = !has_flow(frame->flow[layer], layout, tile);
    const point shift =
        make_point(none ? splat(RN_NO_FLOW) : start.x + step.x, none ? splat(RN_NO_FLOW) : start.y + step.y);
    float *survey = frame->survey[layer];
    const int pitch = rn_field_pitch(level), index = tile.y * level->tiles_x + tile.x;
    store_estimate(survey, level, tile, step);
    if (!LEADER) return;
    store_some(survey + RN_SHIFT_X * pitch + index, 1, 1, shift.x);
    store_some(survey + RN_SHIFT_Y * pitch + index, 1, 1, shift.y);
    survey[RN_STEP_X * pitch + index] = step.x, survey[RN_STEP_Y * pitch + index] = step.y;
}

#endif
