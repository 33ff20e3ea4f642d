/* The grey levels of a pyramid: the first, and what lies round them all. */
#include "flow/pyramid_kernel.h"

#include "flow/planes_lanes.h"

enum { THREADS = 256, ROWS = PER_DEVICE(64, 8) };

#define LARGEST 1e30f /* sums of many such values are still finite */

INLINE vf take_rows(const rn_view *from, rn_type type, float *to, int pitch, rn_tile tile) {
    const bool plain = runs_are_plain(from->data, from->stride, type);
    vf sum = splat(0.0f);
    FOR_TILE(run, y, RN_GREY_TILE_W / RUN, RN_GREY_TILE_H) {
        const int x = tile.x + run * RUN, count = from->width - x;
        if (count <= 0 || tile.y + y >= from->height) continue;
        const uint8_t *p = rn_view_row(from, tile.y + y, 0) + x * rn_element_bytes(type);
        vf v[RUN];
        if (plain && count >= RUN * LANES)
            load_run(p, type, RUN, v);
        else
            load_some_run(p, type, RUN, count, v);
        TIMES(i, RUN) {
            if (rn_is_float(type)) v[i] = pick(vabs(v[i]) < INFINITY, vclamp(v[i], -LARGEST, LARGEST), 0.0f);
            sum += vabs(v[i]);
        }
        store_some_run(to + (tile.y + y) * pitch + x, RN_F32, RUN, count, v);
    }
    return sum;
}

KERNEL(take_grey, RN_GREY_TILE_W, RN_GREY_TILE_H) {
    const rn_view *from = &a->from[tile.z];
    const rn_flow_frame *frame = &a->frames[tile.z];
    vf sum;
    BY_PIXEL_TYPE(from->type, type,
                  sum = take_rows(from, type, frame->grey + a->level.origin, a->level.pitch, tile))
    const int pixels = rn_min(from->width, RN_GREY_TILE_W) * rn_min(from->height, RN_GREY_TILE_H),
              index = tile.y / RN_GREY_TILE_H * rn_ceil_div(from->width, RN_GREY_TILE_W) +
                      tile.x / RN_GREY_TILE_W;
    const float mean = team_sum(sum) / (float)pixels;
    if (LEADER) frame->brightness[1 + index] = mean;
}

INLINE void find_brightness(float *brightness, int tiles) {
    vf most = splat(0.0f);
    FOR_TURNS(i, tiles) most = vmax(most, load_some(brightness + 1 + i, 1, tiles - i));
    const float all = team_max(most);
    if (LEADER) *brightness = all;
}

KERNEL(fill_aprons, 1, ROWS) {
    enum { A = RN_FLOW_APRON };
    const rn_flow_frame *frame = &a->frames[tile.z];
    if (tile.y == 0) find_brightness(frame->brightness, rn_grey_tiles(&a->levels.at[0]));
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
        const vf edges[] = {load(plane + x), load(plane + (level.height - 1) * level.pitch + x)};
        for (int y = tile.y; y < rn_min(tile.y + ROWS, level.height + A); y++)
            if (y < 0 || y >= level.height)
                store_some_run(plane + y * level.pitch + x, RN_F32, 1, level.width - x,
                               y < 0 ? edges : edges + 1);
    }
}
