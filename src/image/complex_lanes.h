/* Complex numbers on lanes, and their way to and from interleaved memory. */
#ifndef RN_IMAGE_COMPLEX_LANES_H
#define RN_IMAGE_COMPLEX_LANES_H

#include "core/lanes.h"

typedef struct vc {
    vf re, im;
} vc;

INLINE vc complex_of(vf re, vf im) {
    const vc a = {re, im};
    return a;
}
INLINE vc plus(vc a, vc b) { return complex_of(a.re + b.re, a.im + b.im); }
INLINE vc minus(vc a, vc b) { return complex_of(a.re - b.re, a.im - b.im); }
INLINE vc times(vc a, vc b) { return complex_of(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re); }
INLINE vc scaled(vc a, vf by) { return complex_of(a.re * by, a.im * by); }
INLINE vc conjugate(vc a) { return complex_of(a.re, -a.im); }
INLINE vf power_of(vc a) { return a.re * a.re + a.im * a.im; }

/* a + ib and a - ib. */
INLINE vc plus_i(vc a, vc b) { return complex_of(a.re - b.im, a.im + b.re); }
INLINE vc minus_i(vc a, vc b) { return complex_of(a.re + b.im, a.im - b.re); }

/* Item i of an interleaved table, in every lane. */
INLINE vc table_entry(const float *table, int i) {
    return complex_of(splat(table[2 * (ptrdiff_t)i]), splat(table[2 * (ptrdiff_t)i + 1]));
}

/* exp(-2 pi i part / whole) to a float's last bit or two, for 0 <= part < 2^28. The nearest quarter turn is
 * taken out in integers, so that the angle that is left has all its digits. */
INLINE vc root_of_unity(vi part, int whole) {
    const vi quarters = to_int(to_float(part) * (4 / (float)whole) + 0.5f);
    const vf t = to_float(4 * part - quarters * whole) * (-1.57079633f / (float)whole), t2 = t * t;
    const vf sine = t + t * t2 * (-1.0f / 6 + t2 * (1.0f / 120 + t2 * (-1.0f / 5040 + t2 * (1.0f / 362880))));
    const vf cosine =
        1.0f + t2 * (-0.5f + t2 * (1.0f / 24 + t2 * (-1.0f / 720 + t2 * (1.0f / 40320 - t2 * 2.7e-7f))));
    const vm odd = (quarters & 1) != 0;
    return scaled(complex_of(pick(odd, sine, cosine), pick(odd, -cosine, sine)),
                  pick((quarters & 2) != 0, -1.0f, 1.0f));
}

/* In cycles a pixel, at column x and on of the half spectrum of a real image. */
INLINE vf half_spectrum_frequency_squared(int x, int y, int width, int height) {
    return square(lane_position(x) * (1 / (float)width)) +
           square(splat((float)rn_min(y, height - y) / (float)height));
}

/* The first `count` lanes from and to adjacent floats. */
INLINE vf load_floats(const float *p, int count) { return count >= LANES ? load(p) : load_some(p, 1, count); }
INLINE void store_floats(float *p, int count, vf a) {
    if (count >= LANES)
        store(p, a);
    else
        store_some(p, 1, count, a);
}

/* The same for adjacent pairs. AVX2's shuffles are cheap only within each half of a
 * vector, and compilers do not find these two steps. */
INLINE vc load_complex(const float *p, int count) {
    if (LANES == 1 || count < LANES) return complex_of(load_some(p, 2, count), load_some(p + 1, 2, count));
#if LANES == 8
    const vf low = _mm256_loadu2_m128(p + 8, p), high = _mm256_loadu2_m128(p + 12, p + 4);
    return complex_of(_mm256_shuffle_ps(low, high, 0x88), _mm256_shuffle_ps(low, high, 0xdd));
#else
    return complex_of(load_evens(p), load_evens(p + 1));
#endif
}

INLINE void store_complex(float *p, int count, vc a) {
    if (LANES == 1 || count < LANES)
        store_some(p, 2, count, a.re), store_some(p + 1, 2, count, a.im);
    else
        store_zipped(p, a.re, a.im);
}

#endif
