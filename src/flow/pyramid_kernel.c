/* The grey levels of a pyramid: the first, and what lies round them all. */
#include "flow/pyramid_kernel.h"

#include "flow/contrast_lanes.h"
#include "flow/planes_lanes.h"

enum { ROWS = PER_DEVICE(64, 8) };

#define LARGEST 1e30f /* sums of many such values are still finite */

/* Raises `extremes` to the greatest value and to the least one negated. */
INLINE void take_rows(const rn_view *from, rn_type type, float *to, int pitch, rn_tile tile, vf *extremes) {
    const bool plain = runs_are_plain(from->data, from->stride, type);
    FOR_TILE(run, y, RN_GREY_TILE_W / RUN, RN_GREY_TILE_H) {
        const int x = tile.x + run * RUN, count = from->width - x;
        if (count <= 0 || tile.y + y >= from->height) continue;
        const uint8_t *p = rn_view_row(from, tile.y + y, 0) + x * rn_element_bytes(type);
        prefetch_run(p, type, 2 * RN_GREY_TILE_W * rn_element_bytes(type));
        prefetch_run(to + (tile.y + y) * pitch + x, RN_F32, RN_GREY_TILE_W * sizeof(float));
        vf v[RUN];
        if (plain && count >= RUN * LANES)
            load_run(p, type, RUN, v);
        else
            load_some_run(p, type, RUN, count, v);
        TIMES(i, RUN) {
            if (rn_is_float(type)) v[i] = pick(vabs(v[i]) < INFINITY, vclamp(v[i], -LARGEST, LARGEST), 0.0f);
            const vf real =
                count >= RUN * LANES ? v[i] : pick(lane_index(i * LANES) < count, v[i], splat(LANE(v[0], 0)));
            extremes[0] = vmax(extremes[0], real), extremes[1] = vmax(extremes[1], -real);
        }
        store_some_run(to + (tile.y + y) * pitch + x, RN_F32, RUN, count, v);
    }
}

KERNEL(take_grey, RN_GREY_TILE_W, RN_GREY_TILE_H) {
    const rn_view *from = &a->from[tile.z];
    const rn_flow_frame *frame = &a->frames[tile.z];
    vf extremes[] = {splat(-LARGEST), splat(-LARGEST)};
    BY_PIXEL_TYPE(from->type, type,
                  take_rows(from, type, frame->grey + a->level.origin, a->level.pitch, tile, extremes))
    float *high = frame->contrast + 1 + tile.y / RN_GREY_TILE_H * rn_ceil_div(from->width, RN_GREY_TILE_W) +
                  tile.x / RN_GREY_TILE_W;
    const float greatest = team_max(extremes[0]), least = -team_max(extremes[1]);
    if (LEADER) high[0] = greatest, high[rn_grey_tiles(&a->level)] = least;
}

KERNEL(fill_aprons, 1, ROWS) {
    enum { A = RN_FLOW_APRON };
    const rn_flow_frame *frame = &a->frames[tile.z];
    if (tile.x) {
        if (tile.y) return;
        const float contrast =
            find_contrast(frame->contrast + 1, rn_grey_tiles(a->levels.at), !rn_is_float(a->type));
        if (LEADER) *frame->contrast = contrast;
        return;
    }
    const rn_flow_level level = unstack(a, ROWS, &tile);
    float *plane = frame->grey + level.origin;
    FOR_TILE(x, y, 2 * A, ROWS) {
        const int row = tile.y + y;
        const float *own = plane + rn_clamp(row, 0, level.height - 1) * level.pitch;
        if (row < level.height + A)
            store(plane + row * level.pitch + x - A + (x < A ? 0 : level.width),
                  splat(own[x < A ? 0 : level.width - 1]));
    }
    if (tile.y >= 0 && tile.y + ROWS <= level.height) return;
    FOR_TURNS(x, level.width) {
        const vf edges[] = {load_some(plane + x, 1, level.width - x),
                            load_some(plane + (level.height - 1) * level.pitch + x, 1, level.width - x)};
        for (int y = tile.y; y < rn_min(tile.y + ROWS, level.height + A); y++)
            if (y < 0 || y >= level.height)
                store_some_run(plane + y * level.pitch + x, RN_F32, 1, level.width - x,
                               y < 0 ? edges : edges + 1);
    }
}
