#include "core/packed.h"
#include "image/arithmetic_kernel.h"
#include "image/bytes_lanes.h"

INLINE void map_row(const arithmetic_args *a, rn_tile tile, rn_type type) {
    const uint8_t *one = a->a.data ? rn_view_row(&a->a, tile.y, tile.z) : NULL;
    const uint8_t *other = a->b.data ? rn_view_row(&a->b, tile.y, tile.z) : NULL;
    uint8_t *to = rn_view_row(&a->to, tile.y, tile.z);
    const int length = rn_row_elements(&a->to) * rn_element_bytes(type);
    const vb each = splat_packed(a->each[tile.z], type);
    const vb k[] = {splat_packed(a->k[0], type), splat_packed(a->k[1], type), splat_packed(a->k[2], type)};
#define MAP(result) MAP_BYTES(to, one, other, each, tile.x, length, result)
    switch (a->step) {
    case RN_ADD: MAP(add_packed(x, y, type)) break;
    case RN_SUBTRACT: MAP(subtract_packed(x, y, type)) break;
#if LANES > 4
    case RN_MULTIPLY: MAP(multiply_packed(x, y, type)) break;
#endif
    case RN_DIFFERENCE: MAP(subtract_packed(max_packed(x, y, type), min_packed(x, y, type), type)) break;
    case RN_MINIMUM: MAP(min_packed(x, y, type)) break;
    case RN_MAXIMUM: MAP(max_packed(x, y, type)) break;
    case RN_STEP_CLAMP: MAP(min_packed(max_packed(x, k[0], type), k[1], type)) break;
    case RN_STEP_THRESHOLD:
        if (a->keeps[0]) {
            MAP(pick_packed(x, k[0], x, k[2], type))
        } else if (a->keeps[1]) {
            MAP(pick_packed(x, k[0], k[1], x, type))
        } else {
            MAP(pick_packed(x, k[0], k[1], k[2], type))
        }
        break;
    default: MAP(y) break;
    }
}

KERNEL(arithmetic_bytes, BYTES_TILE, 1) { BY_PACKED_INTEGER(a->to.type, type, map_row(a, tile, type)) }
