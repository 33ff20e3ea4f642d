#include "image/extreme_lanes.h"

enum { VECTORS = PER_DEVICE(4, 1), BYTES_W = PER_DEVICE(4096, 512), BYTES_H = PER_DEVICE(16, 4) };

INLINE void extreme_of_bytes(const extreme_args *a, rn_tile tile, bool greatest) {
    const int length = rn_row_elements(&a->to), places = a->count;
    FOR_BYTES(group, y, PER_DEVICE(rn_ceil_div(rn_min(BYTES_W, length - tile.x), VECTORS), BYTES_W),
              rn_min(BYTES_H, a->to.height - tile.y)) {
        const int x = tile.x + group * VECTORS;
        if (x >= length) continue;
        const uint8_t *from = rn_view_row(&a->from, tile.y + y, tile.z) + x;
        uint8_t *to = rn_view_row(&a->to, tile.y + y, tile.z);
        vb best[VECTORS];
        TIMES(k, VECTORS)
            best[k] = a->continues ? load_row_bytes(to, x + k * BYTE_LANES, length, 0)
                                   : splat_bytes(greatest ? 0 : 255);
        for (int i = 0; i < places; i++) {
            TIMES(k, VECTORS) {
                const vb v = load_any_bytes(from + a->offsets[i] + k * BYTE_LANES);
                best[k] = greatest ? max_bytes(v, best[k]) : min_bytes(v, best[k]);
            }
        }
        TIMES(k, VECTORS) store_row_bytes(to, x + k * BYTE_LANES, length, best[k]);
    }
}

KERNEL(extreme_bytes, BYTES_W, BYTES_H) {
    if (a->greatest)
        extreme_of_bytes(a, tile, true);
    else
        extreme_of_bytes(a, tile, false);
}
