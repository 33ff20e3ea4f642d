/* Taps along scratch rows on the GPU. A thread loads its window in aligned fours, and takes eight taps from
 * it at a time. The calls mean what they do in cpu/across.h; `taps` has room up to a multiple of eight. */
#ifndef RN_IMAGE_CUDA_ACROSS_H
#define RN_IMAGE_CUDA_ACROSS_H

#include "core/typed.h"

#define BY_TAP_DISTANCE BY_CHANNELS

/* A thread's elements are a run if that can be loaded at once. Otherwise the warp's are dealt round, so that
 * each of its loads is of adjacent ones. */
struct spread {
    int first, left; /* of the elements, from the first on */
    bool adjacent;
};

INLINE spread spread_of(int run, int runs, bool adjacent) {
    const int first = adjacent ? run * RUN : (run & -SPREAD) * RUN + run % SPREAD;
    return {first, runs * RUN - first, adjacent};
}

/* Bytes that are not aligned come from the one or two words that they touch. */
INLINE void load_spread(const void *p, spread s, rn_type type, bool aligned, vf *v) {
    if (!s.adjacent) {
        TIMES(i, RUN)
            v[i] = i * SPREAD < s.left
                       ? load_vector((const char *)p + i * SPREAD * rn_element_bytes(type), type)
                       : 0;
    } else if (aligned) {
        load_run(p, type, RUN, v);
    } else {
        const unsigned skip = (unsigned)(uintptr_t)p % 4,
                       *words = in_image((const unsigned *)((const char *)p - skip));
        const vi word = (int)__funnelshift_r(words[0], words[skip != 0], 8 * skip);
        TIMES(i, RUN) v[i] = element_of(&word, type, i);
    }
}

INLINE void store_spread(float *p, spread s, const vf *v) {
    if (s.adjacent) return store_run(p, RN_F32, RUN, v);
    TIMES(i, RUN)
        if (i * SPREAD < s.left) p[i * SPREAD] = v[i];
}

INLINE void add_windows(const float *p, int pitch, int distance, const float *taps, int first, int end,
                        vf sums[2][RUN]) {
    enum { TAPS = 8 };
    KEEP_LOOP
    for (int base = first & -RUN; base < end; base += TAPS) {
        float weights[TAPS], window[2][RUN + (TAPS - 1) * 4];
        TIMES(i, TAPS / RUN) load_run(taps + base + i * RUN, RN_F32, RUN, weights + i * RUN);
        TIMES(y, 2)
            TIMES(i, (RUN - 1 + (TAPS - 1) * distance) / RUN + 1)
                load_run(p + y * pitch + base * distance + i * RUN, RN_F32, RUN, window[y] + i * RUN);
        TIMES(i, TAPS) {
            if (base + i >= first && base + i < end)
                TIMES(y, 2)
                    TIMES(k, RUN) sums[y][k] += window[y][k + i * distance] * weights[i];
        }
    }
}

/* Short filters are the usual ones, and need no tests. */
INLINE void add_across(const float *p, int pitch, int distance, const float *taps, int first, int end,
                       vf sums[2][RUN]) {
    if (first == 1 && end == 8)
        add_windows(p, pitch, distance, taps, 1, 8, sums);
    else if (first == 2 && end == 7)
        add_windows(p, pitch, distance, taps, 2, 7, sums);
    else if (first == 3 && end == 6)
        add_windows(p, pitch, distance, taps, 3, 6, sums);
    else
        add_windows(p, pitch, distance, taps, first, end, sums);
}

INLINE void add_block(const float *p, int pitch, int distance, const float *taps, int apart, int high,
                      int first, int end, vf sums[2][RUN]) {
    for (int j = 0; j < high; j++)
        add_across(p + j * pitch, pitch, distance, taps + j * apart, first, end, sums);
}

#endif
