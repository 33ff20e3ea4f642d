#include "image/spectrum_kernel.h"

#include "image/complex_lanes.h"

enum { THREADS = 256, TILE_W = PER_DEVICE(4096, 128), TILE_H = 8 };

/* Visits the part of the tile that is inside an array. */
#define FOR_INSIDE(x, y, width, height)                                              \
    FOR_TILE(x##_, y##_, PER_DEVICE(rn_min(TILE_W, (width)-tile.x), TILE_W), TILE_H) \
        for (int x = tile.x + x##_, y = tile.y + y##_, once_ = x < (width) && y < (height); once_; once_ = 0)

KERNEL(multiply_spectra, TILE_W, TILE_H) {
    FOR_INSIDE(x, y, a->width, a->height) {
        const vc left = load_complex(a->a + y * a->a_pitch + 2 * x, a->width - x);
        const vc right = load_complex(a->b + y * a->b_pitch + 2 * x, a->width - x);
        store_complex(a->to + y * a->to_pitch + 2 * x, a->width - x,
                      times(scaled(left, splat(a->scale)), a->conjugate ? conjugate(right) : right));
    }
}

/* The parts are brought near 1 first, where their squares would overflow or vanish. */
INLINE vf length_of(vc z) {
    const vf larger = vmax(vabs(z.re), vabs(z.im));
    const vm large = larger > 0x1p60f, small = larger < 0x1p-40f;
    const vf power = power_of(scaled(z, pick(large, 0x1p-70f, pick(small, 0x1p90f, 1.0f))));
    return vsqrt(power) * pick(large, 0x1p70f, pick(small, 0x1p-90f, 1.0f));
}

KERNEL(magnitude, TILE_W, TILE_H) {
    FOR_INSIDE(x, y, a->width, a->height) {
        const vc z = load_complex(a->from + y * a->from_pitch + 2 * x, a->width - x);
        store_floats(a->to + y * a->to_pitch + x, a->width - x, a->squared ? power_of(z) : length_of(z));
    }
}

KERNEL(real_part, TILE_W, TILE_H) {
    FOR_INSIDE(x, y, a->width, a->height) {
        float *real = a->real + y * a->real_pitch + x, *full = a->full + y * a->full_pitch + 2 * x;
        if (a->widens)
            store_complex(full, a->width - x, complex_of(load_floats(real, a->width - x), splat(0.0f)));
        else
            store_floats(real, a->width - x, load_complex(full, a->width - x).re);
    }
}

KERNEL(complete_spectrum, TILE_W, TILE_H) {
    const int known = a->width / 2 + 1;
    FOR_INSIDE(x, y, a->half == a->full ? 0 : known, a->height)
    store_complex(a->full + y * a->full_pitch + 2 * x, known - x,
                  load_complex(a->half + y * a->half_pitch + 2 * x, known - x));
    const int others = a->width - known;
    FOR_INSIDE(x, y, others, a->height) {
        const int count = rn_min(others - x, LANES), row = a->rows || !y ? y : a->height - y;
        const vc z = load_complex(a->half + row * a->half_pitch + 2 * (others - x - count + 1), count);
        const vi back = count - 1 - lane_index(0);
        store_complex(a->full + y * a->full_pitch + 2 * (known + x), count,
                      complex_of(permute(z.re, back), -permute(z.im, back)));
    }
}

KERNEL(keep_band, TILE_W, TILE_H) {
    const int columns = a->width / 2 + 1;
    FOR_INSIDE(x, y, columns, a->height) {
        float *p = a->spectra + 2 * (((int64_t)tile.z * a->height + y) * columns + x);
        const vf squared = half_spectrum_frequency_squared(x, y, a->width, a->height);
        const vm on_axis = (lane_index(x) == 0) | (isplat(y) == 0);
        const vf gain = pick((squared >= a->low) & (squared <= a->high),
                             pick(on_axis, a->clear_axes ? 0.0f : 1.0f, 1.0f), 0.0f);
        store_complex(p, columns - x, scaled(load_complex(p, columns - x), gain));
    }
}
