/* Taps along scratch rows on the CPU, where any address can be loaded. */
#ifndef RN_IMAGE_CPU_ACROSS_H
#define RN_IMAGE_CPU_ACROSS_H

#include "core/typed.h"

#define BY_TAP_DISTANCE(channels, name, ...) \
    {                                        \
        const int name = channels;           \
        __VA_ARGS__;                         \
    }

/* Adds to a run of each of two rows. `taps` are indexed from `first` to `end`, and tap i weighs p[i *
 * distance]. */
INLINE void add_across(const float *p, int pitch, int distance, const float *taps, int first, int end,
                       vf sums[2][RUN]) {
    p += first * distance;
    for (int i = first; i < end; i++, p += distance)
        TIMES(y, 2)
            TIMES(k, RUN) sums[y][k] += load(p + y * pitch + k * LANES) * taps[i];
}

/* The same for every other result of one channel. Even and odd lanes take a tap each. */
INLINE void add_across_halving(const float *p, int pitch, const float *taps, int first, int end,
                               vf sums[2][RUN]) {
    const vm even = (lane_index(0) & 1) == 0;
    TIMES(y, 2) {
        vf both[2 * RUN] = {0};
        int i = first;
        for (; i + 1 < end; i += 2) {
            const vf pair = pick(even, taps[i], taps[i + 1]);
            TIMES(k, 2 * RUN) both[k] += load(p + y * pitch + k * LANES + i) * pair;
        }
        if (i < end)
            TIMES(k, 2 * RUN) both[k] += (vf)((vi)load(p + y * pitch + k * LANES + i) & even) * taps[i];
        TIMES(k, RUN) sums[y][k] += add_neighbours(both[2 * k], both[2 * k + 1]);
    }
}

#endif
