#include "image/spectrum_kernel.h"

#include "core/lanes_math.h"
#include "image/complex_lanes.h"

enum { THREADS = 256, RUN_LENGTH = PER_DEVICE(8192, 1024) };

/* How much of the tile is inside a row. */
INLINE int run_of(rn_tile tile, int width) { return rn_min(RUN_LENGTH, width - tile.x); }

INLINE float *floats_at(const rn_view *view, int x, int y) {
    return (float *)rn_view_row(view, y, 0) + (ptrdiff_t)x * view->channels;
}

KERNEL(multiply_spectra, RUN_LENGTH, 1) {
    const int count = run_of(tile, a->to.width);
    const float *left = floats_at(&a->a, tile.x, tile.y), *right = floats_at(&a->b, tile.x, tile.y),
                scale = a->scale;
    float *to = floats_at(&a->to, tile.x, tile.y);
    FOR_LANES(x, count) {
        const vc one = scaled(load_complex(left + 2 * x, count - x), splat(scale)),
                 other = load_complex(right + 2 * x, count - x);
        store_complex(to + 2 * x, count - x, times(one, a->conjugate ? conjugate(other) : other));
    }
}

KERNEL(magnitude, RUN_LENGTH, 1) {
    const int count = run_of(tile, a->to.width);
    const float *from = floats_at(&a->from, tile.x, tile.y);
    float *to = floats_at(&a->to, tile.x, tile.y);
    FOR_LANES(x, count) {
        const vc z = load_complex(from + 2 * x, count - x);
        store_floats(to + x, count - x, a->squared ? power_of(z) : vhypot(z.re, z.im));
    }
}

KERNEL(real_part, RUN_LENGTH, 1) {
    const int count = run_of(tile, a->real.width);
    float *real = floats_at(&a->real, tile.x, tile.y), *full = floats_at(&a->full, tile.x, tile.y);
    FOR_LANES(x, count) {
        if (a->widens)
            store_complex(full + 2 * x, count - x, complex_of(load_floats(real + x, count - x), splat(0.0f)));
        else
            store_floats(real + x, count - x, load_complex(full + 2 * x, count - x).re);
    }
}

KERNEL(complete_spectrum, RUN_LENGTH, 1) {
    const int known = a->full.width / 2 + 1, others = a->full.width - known;
    const int copied = a->half.data == a->full.data ? 0 : run_of(tile, known), made = run_of(tile, others);
    const float *own = floats_at(&a->half, tile.x, tile.y);
    const float *opposite = floats_at(&a->half, 0, a->rows || !tile.y ? tile.y : a->full.height - tile.y);
    float *to = floats_at(&a->full, tile.x, tile.y);
    FOR_LANES(x, copied) store_complex(to + 2 * x, copied - x, load_complex(own + 2 * x, copied - x));
    FOR_LANES(x, made) {
        const int count = rn_min(made - x, LANES);
        const vc z = load_complex(opposite + 2 * (others - tile.x - x - count + 1), count);
        const vi back = count - 1 - lane_index(0);
        store_complex(to + 2 * (known + x), count, complex_of(permute(z.re, back), -permute(z.im, back)));
    }
}

KERNEL(keep_band, RUN_LENGTH, 1) {
    const int columns = a->width / 2 + 1, count = run_of(tile, columns);
    float *row = a->spectra + 2 * (((int64_t)tile.z * a->height + tile.y) * columns + tile.x);
    FOR_LANES(x, count) {
        const vf squared = half_spectrum_frequency_squared(tile.x + x, tile.y, a->width, a->height);
        const vm on_axis = (lane_index(tile.x + x) == 0) | (isplat(tile.y) == 0);
        const vf gain = pick((squared >= a->low) & (squared <= a->high),
                             pick(on_axis, a->clear_axes ? 0.0f : 1.0f, 1.0f), 0.0f);
        store_complex(row + 2 * x, count - x, scaled(load_complex(row + 2 * x, count - x), gain));
    }
}
