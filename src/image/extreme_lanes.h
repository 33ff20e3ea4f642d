#ifndef RN_IMAGE_EXTREME_LANES_H
#define RN_IMAGE_EXTREME_LANES_H

#include "core/numbers.h"
#include "image/extreme_kernel.h"

enum { THREADS = 128, TILE_W = PER_DEVICE(1024, THREADS *RUN), TILE_H = PER_DEVICE(16, 1) };

INLINE void extreme_by(const extreme_args *a, rn_tile tile, rn_type type, bool greatest) {
    const int length = rn_min(TILE_W, rn_row_elements(&a->to) - tile.x), places = a->count;
    FOR_TILE(run, y, PER_DEVICE(rn_ceil_div(length, RUN * NUMBERS) * LANES, THREADS),
             rn_min(TILE_H, a->to.height - tile.y)) {
        const int x = run / LANES * RUN * NUMBERS, count = length - x;
        const ptrdiff_t at = (ptrdiff_t)(tile.x + x) * rn_element_bytes(type);
        const uint8_t *from = rn_view_row(&a->from, tile.y + y, tile.z) + at;
        uint8_t *to = rn_view_row(&a->to, tile.y + y, tile.z) + at;
        vn best[RUN], v[RUN];
        TIMES(k, RUN) best[k] = n_splat(greatest ? -INFINITY : INFINITY);
        if (a->continues) load_numbers(to, type, false, count, best);
        for (int i = 0; i < places; i++) {
            load_numbers(from + a->offsets[i], type, false, count, v);
            TIMES(k, RUN) best[k] = greatest ? n_max(v[k], best[k]) : n_min(v[k], best[k]);
        }
        store_numbers(to, type, false, count, best);
    }
}

NUMBERS_KERNEL(extreme, TILE_W, TILE_H) {
    BY_NUMBER_TYPE(
        a->to.type, type, if (rn_is_wide(type) == (sizeof(number) == 8) && rn_element_bytes(type) > 1) {
            if (a->greatest)
                extreme_by(a, tile, type, true);
            else
                extreme_by(a, tile, type, false);
        })
}

#endif
