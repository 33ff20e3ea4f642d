/* The colour wheel of Baker, Scharstein, Lewis, Roth, Black and Szeliski (2011). */
#include "flow/wheel_kernel.h"

#include "core/lanes_math.h"
#include "flow/planes_lanes.h"

enum { THREADS = 256, TILE_W = PER_DEVICE(512, 128), TILE_H = 16 };

/* The length is below 0 if the vector is unknown. */
INLINE vf load_vector_length(const rn_view *flow, int x, int y, vf *v) {
    load_pixels(field_at(flow, 2, x, y), RN_F32, 2, flow->width - x, v);
    return pick((vabs(v[0]) <= 1e9f) & (vabs(v[1]) <= 1e9f), vsqrt(square(v[0]) + square(v[1])), -1.0f);
}

KERNEL(measure_flow, TILE_W, TILE_H) {
    vf most = splat(0.0f), v[2];
    FOR_TILE(x, y, TILE_W, TILE_H)
        if (tile.x + x < a->flow.width && tile.y + y < a->flow.height)
            most = vmax(most, load_vector_length(&a->flow, tile.x + x, tile.y + y, v));
    const float all = team_max(most);
    if (LEADER) raise_to(a->measured, first(float_bits(splat(all))));
}

INLINE vf ramp(vf hue, float start, float length) { return vclamp((hue - start) * (1 / length), 0.0f, 1.0f); }

/* Yellow, green, cyan, blue and magenta are at steps 15, 21, 25, 36 and 49 of 55, and a turn ends at the
 * last. */
KERNEL(paint_flow, TILE_W, TILE_H) {
    const float longest = a->measured ? LANE(bits_float(isplat(*a->measured)), 0) : a->longest;
    FOR_TILE(column, row, TILE_W, TILE_H) {
        const int x = tile.x + column, y = tile.y + row;
        if (y >= a->flow.height || (LANES > 1 && x >= a->flow.width)) continue;
        vf v[2];
        const vf length = load_vector_length(&a->flow, x, y, v), part = length / rn_fmax(longest, 1e-30f);
        const vf hue = vangle(v[0], v[1]) * (54 / 6.28318531f);
        vf colour[] = {1.0f - ramp(hue, 15, 6) + ramp(hue, 36, 13), ramp(hue, 0, 15) - ramp(hue, 25, 11),
                       ramp(hue, 21, 4) - ramp(hue, 49, 6)};
        TIMES(c, 3)
            colour[c] =
                pick(length < 0.0f, 0.0f,
                     pick(part > 1.0001f, colour[c] * 0.75f, 1.0f - part * (1.0f - colour[c])) * 255.0f);
        store_pixels(rn_view_row(&a->picture, y, 0) + 3 * x, RN_U8, 3, a->flow.width - x, colour);
    }
}
