#include "train/shoot_kernel.h"

#include "burst/motion_lanes.h"
#include "core/lanes_math.h"
#include "train/disc_lanes.h"

enum { THREADS = 256, TILE = 32 };

INLINE point from_centre(const rn_rig *rig, vf x, vf y) {
    return make_point(x - (float)(rig->sensor.width - 1) / 2, y - (float)(rig->sensor.height - 1) / 2);
}

INLINE vf expose(const shoot_args *a, const rn_rig *rig, const rn_shot *shot, int column, int row) {
    const int side = a->side + 2 * a->margin;
    const point own =
        from_centre(rig, lane_position(column) - shot->shift[0], splat((float)row - shot->shift[1]));
    const vf x = (own.x * shot->cosine + own.y * shot->sine + (float)rig->sensor.width / 2) * rig->scale[0],
             y = (own.y * shot->cosine - own.x * shot->sine + (float)rig->sensor.height / 2) * rig->scale[1];
    const between across = locate(x + ((float)a->margin - 1.5f), side - 2),
                  down = locate(y + ((float)a->margin - 1.5f), side - 2);
    const vi phase = remainder_of(lane_index(column), rig->period);
    const vi colour =
        shot->channel >= 0 ? isplat(shot->channel) : gather_pairs(rig->colour[row % rig->period], phase) & 3;
    const vi corner = (colour * side + down.index) * side + across.index;
    vf light = splat(0.0f);
    UNROLL
    for (int j = 0; j < 4; j++) {
        vf line = splat(0.0f);
        UNROLL
        for (int i = 0; i < 4; i++)
            line +=
                gather(rig->spline + j * side + i, corner) * b_spline(vclamp(across.fraction, 0.0f, 1.0f), i);
        light += line * b_spline(vclamp(down.fraction, 0.0f, 1.0f), j);
    }
    light =
        vmax(light, 0.0f) * pick(colour == 1, row % 2 ? 1 + rig->green_split : 1 - rig->green_split, 1.0f);
    const vf deviation = vsqrt(light * rig->noise.a[0] + rig->noise.b[0]);
    const vi key = hash(isplat(shot->key), lane_index(row * a->side + column));
    const vf draw = uniform(key, 2),
             excess = (9.0f - vsqrt(draw * (36 / (rig->warm + 1e-9f)))) * sqrtf(rig->noise.b[0]);
    return light + normal(key, 0) * deviation + pick(draw < rig->warm, excess, 0.0f);
}

/* Random values every four pixels of a mask, interpolated. */
INLINE vf blotches(int key, int column, int row) {
    vf corner[4];
    UNROLL
    for (int i = 0; i < 4; i++)
        corner[i] =
            uniform(hash(isplat(~key), (lane_index(column) >> 2) + i % 2 + (row / 4 + i / 2) * 1024), 0);
    const vf across = to_float(lane_index(column) & 3) * 0.25f;
    return mix(mix(corner[0], corner[1], across), mix(corner[2], corner[3], across),
               splat((float)(row % 4) / 4));
}

INLINE void make_flow(const shoot_args *a, const rn_rig *rig, const rn_shot *shot, float *flow) {
    FOR_TILE(x, y, a->layout.pitch, a->layout.nodes_y) {
        const float first_node = -(RN_CELL + 1) / 2.0f;
        const point p = from_centre(rig, lane_position(x) * (float)RN_CELL + first_node,
                                    splat((float)(y * RN_CELL) + first_node));
        const vi key = hash(isplat(shot->key + 1), lane_index(y * 1024 + x));
        const vf moved[] = {p.x * (shot->cosine - 1) - p.y * shot->sine,
                            p.y * (shot->cosine - 1) + p.x * shot->sine};
        UNROLL
        for (int i = 0; i < 2; i++)
            store(flow + (i * a->layout.nodes_y + y) * a->layout.pitch + x,
                  moved[i] + (shot->shift[i] + shot->error[i]) + normal(key, 2 * i) * shot->wobble);
    }
}

KERNEL(shoot, TILE, TILE) {
    const rn_shot *shot = &a->shots[tile.z];
    const rn_rig *rig = &a->rigs[shot->rig];
    if (tile.x >= rig->sensor.width || tile.y >= rig->sensor.height) return;
    FOR_TILE(x, y, TILE, TILE)
        store_u16(a->pixels + ((ptrdiff_t)tile.z * a->side + tile.y + y) * a->side + tile.x + x,
                  expose(a, rig, shot, tile.x + x, tile.y + y) * RN_SHOT_RANGE + RN_SHOT_BLACK);
    FOR_TILE(x, y, TILE / 2, TILE / 2) {
        const int half = a->side / 2, column = tile.x / 2 + x, row = tile.y / 2 + y;
        const point p =
            from_centre(rig, lane_position(column) * 2.0f + 0.5f, splat(2.0f * (float)row + 0.5f));
        const vf kept = (1.0f - in_disc(&shot->rejected, p.x, p.y)) *
                        ramp((blotches(shot->key, column, row) - shot->doubt) * 4.0f + 0.5f);
        store_u8(a->masks + ((ptrdiff_t)tile.z * half + row) * half + column, kept * kept * 255.0f);
    }
    if (tile.x == 0 && tile.y == 0) make_flow(a, rig, shot, a->flows + tile.z * rn_flow_size(&a->layout));
}
