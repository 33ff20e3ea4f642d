#include "image/slope_kernel.h"

#include "core/lanes_math.h"
#include "core/typed.h"

enum { THREADS = 256, TILE_W = PER_DEVICE(16384, THREADS *RUN) };

KERNEL(products, TILE_W, 1) {
    const float *xs = (const float *)rn_view_row(&a->x, tile.y, 0) + tile.x,
                *ys = (const float *)rn_view_row(&a->y, tile.y, 0) + tile.x;
    float *to = (float *)rn_view_row(&a->to, tile.y, 0) + 3 * (ptrdiff_t)tile.x;
    const int count = rn_min(TILE_W, a->to.width - tile.x);
    FOR_LANES(i, count) {
        vf x, y;
        load_pixels(xs + i, RN_F32, 1, count - i, &x), load_pixels(ys + i, RN_F32, 1, count - i, &y);
        const vf products[] = {x * x, x * y, y * y};
        store_pixels(to + 3 * i, RN_F32, 3, count - i, products);
    }
}

KERNEL(polar, TILE_W, 1) {
    const polar_args own = *a;
    const int length = rn_row_elements(&own.x), bytes = rn_element_bytes(own.x.type);
    const uint8_t *xs = rn_view_row(&own.x, tile.y, tile.z), *ys = rn_view_row(&own.y, tile.y, tile.z);
    FOR_LANES(run, rn_ceil_div(rn_min(TILE_W, length - tile.x), RUN)) {
        const ptrdiff_t at = tile.x + run * RUN;
        const int count = length - (int)at;
        vf x[RUN], y[RUN], result[RUN];
        BY_PIXEL_TYPE(own.x.type, type, load_some_run(xs + at * bytes, type, RUN, count, x),
                      load_some_run(ys + at * bytes, type, RUN, count, y))
        if (own.magnitude.data) {
            TIMES(i, RUN) result[i] = vhypot(x[i], y[i]);
            store_some_run(rn_view_row(&own.magnitude, tile.y, tile.z) + at * 4, RN_F32, RUN, count, result);
        }
        if (own.angle.data) {
            TIMES(i, RUN) result[i] = vangle(x[i], y[i]);
            store_some_run(rn_view_row(&own.angle, tile.y, tile.z) + at * 4, RN_F32, RUN, count, result);
        }
    }
}
