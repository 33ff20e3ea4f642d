/* A camera: the scene is moved, averaged over each pixel, filtered by its colour, given noise and rounded. */
#include "burst/simulate_kernel.h"

#include "core/lanes_math.h"

enum { THREADS = 256, TILE_W = 64, TILE_H = 16 };

typedef struct taps {
    vi index[4];
    vf weight[4];
} taps;

/* Catmull-Rom, in a row that is mirrored at its ends again and again. */
INLINE taps find_taps(vf position, int side) {
    const float period = 2.0f * (float)side;
    const vf centred = vclamp(position + 0.5f, -4e6f, 4e6f),
             folded = vabs(centred - vround(centred / period) * period);
    const vi after = to_int(folded + 0.5f);
    taps found;
    UNROLL
    for (int i = 0; i < 4; i++) {
        const vi at = imax(after + (i - 2), 1 - i - after);
        found.index[i] = iclamp(imin(at, 2 * side - 1 - at), 0, side - 1);
        found.weight[i] = catmull_rom(folded + 0.5f - to_float(after), i);
    }
    return found;
}

INLINE vf sample_scene(const expose_args *a, vf x, float y, vi colour) {
    const float(*h)[3] = a->to_scene;
    const vf w = x * h[2][0] + (y * h[2][1] + h[2][2]);
    const taps across = find_taps((x * h[0][0] + (y * h[0][1] + h[0][2])) / w, a->scene.width);
    const taps down = find_taps((x * h[1][0] + (y * h[1][1] + h[1][2])) / w, a->scene.height);
    vf sum = splat(0.0f);
    UNROLL
    for (int i = 0; i < 16; i++) {
        const vi index =
            down.index[i / 4] * (int)(a->scene.row_stride / 4) + across.index[i % 4] * 3 + colour;
        sum += gather((const float *)a->scene.data, index) * down.weight[i / 4] * across.weight[i % 4];
    }
    return sum;
}

KERNEL(expose, TILE_W, TILE_H) {
    const rn_sensor *sensor = &a->sensor;
    FOR_TILE(x, y, TILE_W, TILE_H) {
        const int column = tile.x + x, row = tile.y + y;
        if (column >= a->pixels.width || row >= a->pixels.height) continue;
        const vm odd = (lane_index(column) & 1) != 0;
        const int even_colour = sensor->colour[row % 2][0], odd_colour = sensor->colour[row % 2][1];
        const float step = 1 / (float)a->samples, start = (step - 1) / 2;
        vf light = splat(0.0f);
        for (int j = 0; j < a->samples; j++)
            for (int i = 0; i < a->samples; i++)
                light +=
                    sample_scene(a, lane_position(column) + (start + step * (float)i),
                                 (float)row + start + step * (float)j, ipick(odd, odd_colour, even_colour));
        light =
            vmax(light * (step * step) * pick(odd, sensor->neutral[odd_colour], sensor->neutral[even_colour]),
                 0.0f);

        const vf variance = light * pick(odd, sensor->noise.a[odd_colour], sensor->noise.a[even_colour]) +
                            pick(odd, sensor->noise.b[odd_colour], sensor->noise.b[even_colour]);
        const vi key =
            hash(hash(hash(isplat(a->seed), isplat(a->index + 1)), isplat(row)), lane_index(column));
        const vf black = pick(odd, sensor->black[row % 2][1], sensor->black[row % 2][0]);
        const vf code = black + (light + normal(key, 0) * vsqrt(variance)) * (sensor->white - black);
        uint16_t *pixels = (uint16_t *)((char *)a->pixels.data + row * a->pixels.row_stride);
        store_some_u16(pixels + column, 1, a->pixels.width - column, vmin(code, sensor->white));
    }
}
