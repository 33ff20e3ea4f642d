/* Taps along scratch rows on the CPU, where any address can be loaded. */
#ifndef RN_IMAGE_CPU_ACROSS_H
#define RN_IMAGE_CPU_ACROSS_H

#include "core/typed.h"

#define BY_TAP_DISTANCE(channels, name, ...) \
    {                                        \
        const int name = channels;           \
        __VA_ARGS__;                         \
    }

/* Which of a row's elements a thread takes in the pass down. */
typedef struct spread {
    int first, left;
} spread;

#define spread_of(run, runs, adjacent) ((spread){run, (runs) - (run)})
#define load_spread(p, s, type, aligned, v) ((void)(aligned), load_run(p, type, 1, v))
#define store_spread(p, s, v) store_run(p, RN_F32, 1, v)

/* Adds to a run of each of two rows. `taps` are indexed from `first` to `end`, and tap i weighs p[i *
 * distance]. */
INLINE void add_across(const float *p, int pitch, int distance, const float *taps, int first, int end,
                       vf sums[2][RUN]) {
    p += first * distance;
    for (int i = first; i < end; i++, p += distance)
        TIMES(y, 2)
            TIMES(k, RUN) sums[y][k] += load(p + y * pitch + k * LANES) * taps[i];
}

/* The same for `high` rows of taps, which are `apart`. Each row that is loaded serves both results. */
INLINE void add_block(const float *p, int pitch, int distance, const float *taps, int apart, int high,
                      int first, int end, vf sums[2][RUN]) {
#define ADD_ROW(j, upper, lower)                                           \
    for (int i = first; i < end; i++)                                      \
        TIMES(k, RUN) {                                                    \
            const vf v = load(p + (j) * pitch + i * distance + k * LANES); \
            if (upper) sums[0][k] += v * taps[(j) * apart + i];            \
            if (lower) sums[1][k] += v * taps[((j) - 1) * apart + i];      \
        }
    ADD_ROW(0, true, false)
    for (int j = 1; j < high; j++) ADD_ROW(j, true, true)
    ADD_ROW(high, false, true)
#undef ADD_ROW
}

#endif
