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
    const float (*h)[3] = a->to_scene;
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

/* A monochrome sensor sees green. */
INLINE vf gather_light(const expose_args *a, int column, int row, vi colour) {
    const float step = 1 / (float)a->samples, start = (step - 1) / 2;
    const float stride = (1 + a->blur) / (float)a->across, left = (stride - 1 - a->blur) / 2;
    vf light = splat(0.0f);
    for (int j = 0; j < a->samples; j++)
        for (int i = 0; i < a->across; i++)
            light += sample_scene(a, lane_position(column) + (left + stride * (float)i),
                                  (float)row + start + step * (float)j, colour);
    const vf x = (lane_position(column) + 0.5f) / (float)a->pixels.width - 0.5f;
    const float y = ((float)row + 0.5f) / (float)a->pixels.height - 0.5f;
    return vmax(light * (step / (float)a->across) * gather(a->sensor.neutral, colour), 0.0f) * a->gain *
           (1.0f - (x * x + y * y) * (2 * a->vignette));
}

/* A quarter of the defects are dead. The others gain from a tenth of white to more than all of it. */
INLINE vf add_defects(const expose_args *a, vf light, int column, int row) {
    if (a->defects == 0) return light;
    const vi site = hash(hash(isplat(~a->seed), isplat(row)), lane_index(column));
    const vf kind = uniform(site, 1);
    return pick(uniform(site, 0) < a->defects, pick(kind < 0.25f, 0.0f, light + square(kind) * 1.6f), light);
}

KERNEL(expose, TILE_W, TILE_H) {
    const rn_sensor *sensor = &a->sensor;
    const int channels = a->pixels.channels;
    FOR_TILE(x, y, TILE_W, TILE_H) {
        const int column = tile.x + x, row = tile.y + y;
        if (column >= a->pixels.width || row >= a->pixels.height) continue;
        const vi phase =
            remainder_of(lane_index(column), sensor->period) + row % sensor->period * RN_MAX_PERIOD;
        const vi colour =
            sensor->period > 1 ? to_int(gather(a->colour[0], phase)) : isplat(channels > 1 ? tile.z : 1);
        const vf light = add_defects(a, gather_light(a, column, row, colour), column, row);
        const vf variance = light * gather(sensor->noise.a, colour) + gather(sensor->noise.b, colour);
        const vi key =
            hash(hash(hash(isplat(a->seed), isplat(a->index + 1)), isplat(row)), lane_index(column));
        const vf signal = vmin(light + normal(key, 2 * tile.z) * vsqrt(variance), a->clip);
        const vf black = gather(sensor->black[0], phase + tile.z);
        uint16_t *pixels = (uint16_t *)((char *)a->pixels.data + row * a->pixels.row_stride);
        store_some_u16(pixels + column * channels + tile.z, channels, a->pixels.width - column,
                       black + signal * (sensor->white - black));
    }
}
