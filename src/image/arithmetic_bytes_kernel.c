#include "image/arithmetic_kernel.h"
#include "image/bytes_lanes.h"

KERNEL(arithmetic_bytes, BYTES_TILE, 1) {
    const uint8_t *one = a->a.data ? rn_view_row(&a->a, tile.y, tile.z) : NULL;
    const uint8_t *other = a->b.data ? rn_view_row(&a->b, tile.y, tile.z) : NULL;
    uint8_t *to = rn_view_row(&a->to, tile.y, tile.z);
    const int length = rn_row_elements(&a->to);
    const vb each = splat_bytes((uint8_t)a->each[tile.z]);
    const vb k[] = {splat_bytes((uint8_t)a->k[0]), splat_bytes((uint8_t)a->k[1]),
                    splat_bytes((uint8_t)a->k[2])};
    const bool keeps[] = {a->keeps[0], a->keeps[1]};
#define MAP(result) MAP_BYTES(to, one, other, each, tile.x, length, result)
    switch (a->step) {
    case RN_ADD: MAP(add_bytes(x, y)) break;
    case RN_SUBTRACT: MAP(subtract_bytes(x, y)) break;
    case RN_DIFFERENCE: MAP(subtract_bytes(max_bytes(x, y), min_bytes(x, y))) break;
    case RN_MINIMUM: MAP(min_bytes(x, y)) break;
    case RN_MAXIMUM: MAP(max_bytes(x, y)) break;
    case RN_STEP_CLAMP: MAP(min_bytes(max_bytes(x, k[0]), k[1])) break;
    case RN_STEP_THRESHOLD: MAP(pick_bytes(x, k[0], keeps[0] ? x : k[1], keeps[1] ? x : k[2])) break;
    default: MAP(y) break;
    }
}
