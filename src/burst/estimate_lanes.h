/* What is known of one tile's shift, and how kernels read and write that in a field. */
#ifndef RN_BURST_ESTIMATE_LANES_H
#define RN_BURST_ESTIMATE_LANES_H

#include "burst/layers.h"
#include "burst/motion_lanes.h"

typedef struct estimate {
    float x, y, xx, xy, yy;
} estimate;

/* Takes `noise` from each eigenvalue h of the structure tensor, and gives the same matrix with eigenvalues
 * 1 / max(h - noise, h / 2), for stepping, and (h - noise)^2 / h, the information. */
INLINE void split_tensor(estimate tensor, float noise, estimate *inverse, estimate *information) {
    const float mean = (tensor.xx + tensor.yy) / 2, half = (tensor.xx - tensor.yy) / 2;
    const float spread = sqrtf(half * half + tensor.xy * tensor.xy) + 1e-6f;
    float step[2], known[2];
    UNROLL
    for (int i = 0; i < 2; i++) {
        const float h = rn_fmax(i ? mean - spread : mean + spread, noise + 1e-4f * mean), signal = h - noise;
        step[i] = 1 / rn_fmax(signal, h / 2);
        known[i] = signal * signal / h;
    }
    const float c = half / spread, s = tensor.xy / spread;
    UNROLL
    for (int i = 0; i < 2; i++) {
        const float *values = i ? known : step, middle = (values[0] + values[1]) / 2,
                    rest = values[0] - middle;
        estimate *matrix = i ? information : inverse;
        matrix->xx = middle + rest * c, matrix->xy = rest * s, matrix->yy = middle - rest * c;
    }
}

INLINE estimate load_estimate(const float *field, const rn_level *level, int column, int row) {
    const float *p = field + row * level->tiles_x + column;
    const int pitch = rn_field_pitch(level);
    const estimate known = {p[RN_SHIFT_X * pitch], p[RN_SHIFT_Y * pitch], p[RN_INFO_XX * pitch],
                            p[RN_INFO_XY * pitch], p[RN_INFO_YY * pitch]};
    return known;
}

INLINE void store_estimate(float *field, const rn_level *level, rn_tile tile, estimate found) {
    if (!LEADER) return;
    const float planes[RN_FIELD_PLANES] = {found.x, found.y, found.xx, found.xy, found.yy};
    UNROLL
    for (int i = 0; i < RN_FIELD_PLANES; i++)
        field[i * rn_field_pitch(level) + tile.y * level->tiles_x + tile.x] = planes[i];
}

/* One plane at a run of tiles; the nearest tile stands for one that is outside. */
INLINE vf read_plane(const float *field, const rn_level *level, int plane, vi column, int row) {
    return look_up(field + plane * rn_field_pitch(level) +
                       rn_clamp(row, 0, level->tiles_y - 1) * level->tiles_x,
                   iclamp(column, 0, level->tiles_x - 1));
}

/* The shift at a run of tiles. Those outside have no information. */
INLINE point read_tile(const float *field, const rn_level *level, vi column, int row,
                       symmetric *information) {
    const vf real =
        pick((column >= 0) & (column < level->tiles_x), row >= 0 && row < level->tiles_y ? 1.0f : 0.0f, 0.0f);
    information->xx = read_plane(field, level, RN_INFO_XX, column, row) * real;
    information->xy = read_plane(field, level, RN_INFO_XY, column, row) * real;
    information->yy = read_plane(field, level, RN_INFO_YY, column, row) * real;
    return make_point(read_plane(field, level, RN_SHIFT_X, column, row),
                      read_plane(field, level, RN_SHIFT_Y, column, row));
}

/* The place of a run of flow nodes, in pixels of level 0. */
INLINE point node_place(int x, int y) {
    return make_point((lane_position(x) - 0.5f) * (float)RN_TILE - 0.5f,
                      splat(((float)y - 0.5f) * RN_TILE - 0.5f));
}

/* Stores a run of nodes, given what they add to the global motion in pixels of level 0. */
INLINE void store_nodes(float *flow, const rn_flow_layout *layout, const rn_motion *motion,
                        const rn_level *level, int x, int y, point local) {
    const point global = displacement(motion, level, node_place(x, y));
    float *node = flow + (ptrdiff_t)y * layout->pitch + x;
    const point turned = turn_forth(motion, local.x, local.y);
    const vm none = local.x > RN_NO_FLOW / 2;
    store(node, (global.x + pick(none, RN_NO_FLOW, turned.x)) * 2.0f);
    store(node + rn_flow_size(layout) / 2, (global.y + pick(none, RN_NO_FLOW, turned.y)) * 2.0f);
}

#endif
