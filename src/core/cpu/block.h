/* Blocks of sixteen network values on the CPU, where a value is a float. */
#ifndef RN_CORE_CPU_BLOCK_H
#define RN_CORE_CPU_BLOCK_H

#include "core/cpu/lanes.h"

typedef float stored;

/* a[0], b[0], a[1], b[1] ... from lane `n` on. */
#define ZIP_4(n) (n), (n) + LANES, (n) + 1, (n) + 1 + LANES
#if LANES == 16
#define ZIP(a, b, n) __builtin_shufflevector(a, b, ZIP_4(n), ZIP_4((n) + 2), ZIP_4((n) + 4), ZIP_4((n) + 6))
#elif LANES == 8
#define ZIP(a, b, n) __builtin_shufflevector(a, b, ZIP_4(n), ZIP_4((n) + 2))
#else
#define ZIP(a, b, n) __builtin_shufflevector(a, b, ZIP_4(n))
#endif

INLINE void store_zipped(float *p, vf even, vf odd) {
    store(p, ZIP(even, odd, 0));
    store(p + LANES, ZIP(even, odd, LANES / 2));
}

INLINE void transpose_lanes(vf *v) {
    UNROLL
    for (int round = 1; round < LANES; round *= 2) {
        vf was[LANES];
        EACH_LANE(i) was[i] = v[i];
        UNROLL
        for (int i = 0; i < LANES / 2; i++) {
            v[2 * i] = ZIP(was[i], was[i + LANES / 2], 0);
            v[2 * i + 1] = ZIP(was[i], was[i + LANES / 2], LANES / 2);
        }
    }
}

INLINE void load_block(const stored *p, vf v[RN_BLOCK]) {
    UNROLL
    for (int c = 0; c < RN_BLOCK; c += LANES) {
        EACH_LANE(i) v[c + i] = load(p + i * RN_BLOCK + c);
        transpose_lanes(v + c);
    }
}

INLINE void store_block(stored *p, const vf v[RN_BLOCK]) {
    UNROLL
    for (int c = 0; c < RN_BLOCK; c += LANES) {
        vf part[LANES];
        EACH_LANE(i) part[i] = v[c + i];
        transpose_lanes(part);
        EACH_LANE(i) store(p + i * RN_BLOCK + c, part[i]);
    }
}

#endif
