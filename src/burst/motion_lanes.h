/* Lane arithmetic on homographies, tiles, flows and 2x2 information matrices, for kernels. */
#ifndef RN_BURST_MOTION_LANES_H
#define RN_BURST_MOTION_LANES_H

#include "burst/planes.h"
#include "image/point_lanes.h"

/* The information left when `variance` is added to a measurement's own: (m^-1 + variance I)^-1. */
INLINE symmetric loosen(symmetric m, float variance) {
    const vf extra = determinant(m) * variance, scale = 1.0f / (1.0f + variance * (m.xx + m.yy + extra));
    const symmetric loose = {(m.xx + extra) * scale, m.xy * scale, (m.yy + extra) * scale};
    return loose;
}

/* 1 for a residual that its information explains, falling quickly to 0 for an outlier. */
INLINE vf inlier_weight(symmetric information, point residual) {
    return 1.0f / square(1.0f + dot(residual, times(information, residual)) * (1.0f / 6));
}

/* Adds a measured shift to the normal equations of a mean. */
INLINE void add_measurement(symmetric *total, point *pull, symmetric information, point shift, vf weight) {
    const point weighted = times(information, shift);
    total->xx += information.xx * weight, total->xy += information.xy * weight,
        total->yy += information.yy * weight;
    pull->x += weighted.x * weight, pull->y += weighted.y * weight;
}

/* A guide's edge repeats beyond it. */
INLINE vf read_guide(const uint16_t *plane, const rn_level *level, int x, int y) {
    const uint16_t *row = plane + (ptrdiff_t)rn_clamp(y, 0, level->height - 1) * level->pitch;
    if (LANES > 1 && x >= 0 && x + LANES <= level->width) return load_u16(row + x);
    return low_half(gather_pairs(row, iclamp(lane_index(x), 0, level->width - 1)));
}

INLINE vf variance_at(rn_variance v, vf value) { return vmax(value * v.a + v.b, v.least); }

/* How far a homography moves the pixel p of a level, in its pixels. */
INLINE point displacement(const rn_motion *motion, const rn_level *level, point p) {
    const float *h = motion->h;
    const vf x = p.x * level->step + level->origin_x, y = p.y * level->step + level->origin_y;
    const vf tilt = x * h[6] + y * h[7], scale = 1.0f / (vmax(1.0f + tilt, 0.01f) * level->step);
    return make_point((x * h[0] + y * h[1] + h[2] - x * tilt) * scale,
                      (x * h[3] + y * h[4] + h[5] - y * tilt) * scale);
}

/* A short step in the reference as one in the frame, and the reverse: a frame may be turned far, or zoomed.
 * Local shifts and their information are along the reference's axes. */
INLINE point turn_forth(const rn_motion *motion, vf x, vf y) {
    const float *h = motion->h;
    return make_point(x * (1 + h[0]) + y * h[1], y * (1 + h[4]) + x * h[3]);
}

INLINE point turn_back(const rn_motion *motion, vf x, vf y) {
    const float *h = motion->h, scale = 1 / rn_fmax((1 + h[0]) * (1 + h[4]) - h[1] * h[3], 0.1f);
    return make_point(x * ((1 + h[4]) * scale) - y * (h[1] * scale),
                      y * ((1 + h[0]) * scale) - x * (h[3] * scale));
}

/* The last tile of a row or column is moved back to lie inside the image. */
INLINE vi tile_start(vi index, int side) { return imax(imin(index * (int)RN_TILE, side - RN_TILE), 0); }

INLINE point tile_centre(const rn_level *level, vi column, vi row) {
    const float half = (RN_TILE - 1) / 2.0f;
    return make_point(to_float(tile_start(column, level->width)) + half,
                      to_float(tile_start(row, level->height)) + half);
}

/* The sensor position of a pixel's centre, on an axis of `side` pixels that covers the frame. */
INLINE vf to_sensor(vf position, int sensor_side, int side) {
    return (position + 0.5f) * ((float)sensor_side / (float)side) - 0.5f;
}

/* A sensor coordinate in units of flow nodes. */
INLINE between locate_node(vf position, int nodes) {
    return locate((position + (RN_CELL + 1) / 2.0f) * (1.0f / RN_CELL), nodes);
}

/* One plane of a flow (0: x, 1: y) along a row of nodes. */
INLINE vf flow_across(const float *flow, const rn_flow_layout *layout, int plane, int row, between x) {
    const float *nodes = flow + (ptrdiff_t)(plane * layout->nodes_y + row) * layout->pitch;
    return mix(look_up(nodes, x.index), look_up(nodes + 1, x.index), x.fraction);
}

/* Where the reference's sensor positions (x, y) are in a frame. x rises by less than RN_CELL a lane. */
INLINE point follow_flow(const float *flow, const rn_flow_layout *layout, vf x, vf y) {
    const between across = locate_node(x, layout->nodes_x), down = locate_node(y, layout->nodes_y);
    const int row = first(down.index);
    vf shift[2];
    UNROLL
    for (int i = 0; i < 2; i++)
        shift[i] = mix(flow_across(flow, layout, i, row, across),
                       flow_across(flow, layout, i, row + 1, across), down.fraction);
    return make_point(x + shift[0], y + shift[1]);
}

/* A mask's value, with the layer in its lowest bit. */
INLINE vf mark_layer(vf weight, vm second) {
    const vi even = to_int(weight * 127.5f) * 2;
    return to_float(ipick(second | (even == 0), even, even + 1));
}

INLINE vm in_second_layer(vf mask) { return ((to_int(mask) & 1) == 0) & (mask > 0.0f); }

#endif
