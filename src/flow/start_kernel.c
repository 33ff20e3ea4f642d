#include "flow/start_kernel.h"

#include "flow/planes_lanes.h"

enum { THREADS = 256, TILE_W = PER_DEVICE(512, 128), TILE_H = 8 };

KERNEL(start_flow, TILE_W, TILE_H) {
    FOR_TILE(column, row, TILE_W, TILE_H) {
        const int x = tile.x + column, y = tile.y + row, count = a->field.width - x;
        if (count <= 0 || y >= a->field.height) continue;
        vf v[3] = {0};
        if (a->initial.data) load_pixels(field_at(&a->initial, 2, x, y), RN_F32, 2, count, v);
        const vm sane = (vabs(v[0]) <= (float)RN_MAX_FLOW_SIDE) & (vabs(v[1]) <= (float)RN_MAX_FLOW_SIDE);
        TIMES(c, 2) v[c] = pick(sane, v[c], 0.0f);
        BY_UNKNOWNS(a->field.channels, N, store_whole_pixels(field_at(&a->field, N, x, y), RN_F32, N, v))
    }
}
