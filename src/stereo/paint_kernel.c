#include "stereo/paint_kernel.h"

#include "core/typed.h"

enum { THREADS = 256, TILE_W = PER_DEVICE(512, 128), TILE_H = 16 };

/* Each colour is a trapezium, a quarter of the range after the one before. */
KERNEL(paint_disparity, TILE_W, TILE_H) {
    FOR_TILE(column, row, TILE_W, TILE_H) {
        const int x = tile.x + column, y = tile.y + row;
        if (y >= a->map.height || (LANES > 1 && x >= a->map.width)) continue;
        vf value, colour[3];
        load_pixels((const float *)rn_view_row(&a->map, y, 0) + x, RN_F32, 1, a->map.width - x, &value);
        const vf place = vclamp((value - a->least) * a->scale, 0.0f, 1.0f) * 4.0f;
        TIMES(c, 3)
            colour[c] = pick(vabs(value) < INFINITY,
                             vclamp(1.5f - vabs(place - (float)(3 - c)), 0.0f, 1.0f) * 255.0f, 0.0f);
        store_pixels(rn_view_row(&a->picture, y, 0) + 3 * x, RN_U8, 3, a->map.width - x, colour);
    }
}
