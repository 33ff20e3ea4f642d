/* Elementary functions and random numbers on lanes. They are series, not library calls, so that they
 * vectorise and every device agrees; each is good to about 1e-6. */
#ifndef RN_CORE_LANES_MATH_H
#define RN_CORE_LANES_MATH_H

#include "core/lanes.h"

/* For |a| < 2^22. */
INLINE vf vround(vf a) { return (a + 12582912.0f) - 12582912.0f; }

/* For a > 0; spare lanes may hold anything. By the series of atanh on a mantissa between sqrt(1/2) and
 * sqrt(2). */
INLINE vf vlog2(vf a) {
    const vi exponent = (vi)((vu)float_bits(a) - 0x3f3504f3U) >> 23;
    const vf mantissa = bits_float((vi)((vu)float_bits(a) - ((vu)exponent << 23))),
             t = (mantissa - 1.0f) / (mantissa + 1.0f), t2 = t * t;
    return to_float(exponent) +
           t * 2.88539008f * (1.0f + t2 * (1.0f / 3 + t2 * (1.0f / 5 + t2 * (1.0f / 7))));
}

INLINE vf vexp2(vf a) {
    const vf limited = vclamp(a, -126.0f, 126.0f), whole = vround(limited),
             t = (limited - whole) * 0.693147181f;
    vf sum = splat(1.0f);
    UNROLL
    for (int k = 6; k > 0; k--) sum = 1.0f + sum * t * (1.0f / (float)k);
    return sum * bits_float((to_int(whole) + 127) << 23);
}

INLINE vf vpow(vf a, float power) { return vexp2(vlog2(vmax(a, 1e-30f)) * power); }

/* The cosine of whole turns. */
INLINE vf vcos_turns(vf turns) {
    const vf t = (0.25f - vabs(turns - vround(turns))) * 6.28318531f;
    vf sum = splat(1.0f);
    UNROLL
    for (int k = 10; k > 0; k -= 2) sum = 1.0f - sum * t * t * (1.0f / (float)(k * (k + 1)));
    return sum * t;
}

/* Scaled by a power of two, so that no square overflows or vanishes. */
INLINE vf vhypot(vf x, vf y) {
    const vi exponent = iclamp(float_bits(vmax(vabs(x), vabs(y))) & 0x7f800000, 1 << 23, 253 << 23);
    const vf down = bits_float((254 << 23) - exponent);
    return vsqrt(square(x * down) + square(y * down)) * bits_float(exponent);
}

/* Of (x, y), from 0 to under 2 pi. The series of atan serves up to pi / 8, and the rest is folded onto that.
 */
INLINE vf vangle(vf x, vf y) {
    const float pi = 3.14159265f;
    const vf small = vmin(vabs(x), vabs(y)), large = vmax(vabs(x), vabs(y));
    const vm folded = small > large * 0.41421356f;
    const vf t = pick(folded, small - large, small) / vmax(pick(folded, small + large, large), 0x1p-126f);
    vf sum = splat(1.0f / 13);
    UNROLL
    for (int k = 11; k > 0; k -= 2) sum = 1.0f / (float)k - sum * t * t;
    vf angle = sum * t + pick(folded, pi / 4, 0.0f);
    angle = pick(vabs(y) > vabs(x), pi / 2 - angle, angle);
    angle = pick(x < 0.0f, pi - angle, angle);
    angle = vmin(pick(y < 0.0f, 2 * pi - angle, angle), 6.2831850f);
    return pick(vabs(x) + vabs(y) >= 0.0f, angle, NAN);
}

/* Well-mixed bits from a key and one more number. */
INLINE vi hash(vi key, vi number) {
    vu bits = (vu)key + (vu)number * 0x9e3779b9U;
    bits = (bits ^ (bits >> 16)) * 0x85ebca6bU;
    bits = (bits ^ (bits >> 13)) * 0xc2b2ae35U;
    return (vi)(bits ^ (bits >> 16));
}

/* The `draw`-th random number of a key: uniform between 0 and 1, or standard normal (which takes two draws).
 */
INLINE vf uniform(vi key, int draw) {
    return (to_float(hash(key, isplat(draw + 1)) & 0x7fffff) + 0.5f) * (1.0f / 0x800000);
}
INLINE vf normal(vi key, int draw) {
    return vsqrt(vmax(vlog2(uniform(key, draw)) * -1.38629436f, 0.0f)) * vcos_turns(uniform(key, draw + 1));
}

#endif
