#include "burst/shade_kernel.h"

#include "core/lanes.h"

enum { THREADS = 256, TILE_W = 128, TILE_H = PER_DEVICE(32, 8) };

INLINE vf gain_across(const shade_args *a, int row, between x, int c) {
    const float *gains = (const float *)((const char *)a->gains.data + row * a->gains.row_stride) + c;
    return mix(gather(gains, x.index * 3), gather(gains + 3, x.index * 3), vclamp(x.fraction, 0.0f, 1.0f));
}

KERNEL(shade, TILE_W, TILE_H) {
    const rn_array *image = &a->image;
    const float white = image->type == RN_U16 ? 65535 : 1;
    /* A CPU takes a column at a time, and keeps its gains while the rows of the grid stay the same. */
    FOR_TILE(x, strip, TILE_W, PER_DEVICE(1, TILE_H)) {
        const int count = image->width - tile.x - x;
        if (count <= 0) continue;
        const between across = locate(lane_position(tile.x + x) * a->step[0] + a->origin[0], a->gains.width);
        vf above[3] = {0}, below[3] = {0};
        for (int y = tile.y + strip, known = -1;
             y < rn_min(tile.y + PER_DEVICE(TILE_H, strip + 1), image->height); y++) {
            const between down = locate(splat((float)y * a->step[1] + a->origin[1]), a->gains.height);
            const int row = first(down.index);
            char *pixel = (char *)image->data + y * image->row_stride + (tile.x + x) * image->pixel_stride;
            UNROLL
            for (int c = 0; c < 3; c++) {
                if (row != known)
                    above[c] = gain_across(a, row, across, c), below[c] = gain_across(a, row + 1, across, c);
                const vf value = image->type == RN_U16 ? load_some_u16((uint16_t *)pixel + c, 3, count)
                                                       : load_some((float *)pixel + c, 3, count);
                const vf gain = mix(above[c], below[c], vclamp(down.fraction, 0.0f, 1.0f));
                const vf shaded = pick(value < white, value * gain, vmax(value * gain, white));
                if (image->type == RN_U16)
                    store_some_u16((uint16_t *)pixel + c, 3, count, shaded);
                else
                    store_some((float *)pixel + c, 3, count, shaded);
            }
            known = row;
        }
    }
}
