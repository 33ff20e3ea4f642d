/* Taps along scratch rows on the CPU, where any address can be loaded. */
#ifndef RN_IMAGE_CPU_ACROSS_H
#define RN_IMAGE_CPU_ACROSS_H

#include "core/typed.h"

#define BY_TAP_DISTANCE(channels, name, ...) \
    {                                        \
        const int name = channels;           \
        __VA_ARGS__;                         \
    }

#define load_unaligned_run(p, type, v) load_run(p, type, 1, v)

/* Adds to a run of each of two rows. `taps` are indexed from `first` to `end`, and tap i weighs p[i *
 * distance]. */
INLINE void add_across(const float *p, int pitch, int distance, const float *taps, int first, int end,
                       vf sums[2][RUN]) {
    p += first * distance;
    for (int i = first; i < end; i++, p += distance)
        TIMES(y, 2)
            TIMES(k, RUN) sums[y][k] += load(p + y * pitch + k * LANES) * taps[i];
}

#endif
