/* IEEE half precision on the host. */
#ifndef RN_CORE_HALF_H
#define RN_CORE_HALF_H

#include <math.h>
#include <stdint.h>
#include <string.h>

#define RN_HALF_MAX 65504.0f

/* Without branches, so that loops of it are vectorised. */
static inline float rn_from_half(uint16_t half) {
    const int size = half & 0x7fff, small = -(size < 0x400), endless = -(size >= 0x7c00);
    const float subnormal = (float)size * 0x1p-24f;
    uint32_t bits;
    memcpy(&bits, &subnormal, sizeof bits);
    bits = (bits & small) | (((size << 13) + (112 << 23) + (endless & 112 << 23)) & ~small);
    bits |= (uint32_t)(half & 0x8000) << 16;
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Rounds to nearest, ties to even; the value is at most RN_HALF_MAX in size. */
static inline uint16_t rn_to_half(float value) {
    int exponent;
    frexpf(fmaxf(fabsf(value), 0x1p-14f), &exponent);
    const int size = (exponent + 13) * 1024 + (int)rintf(ldexpf(fabsf(value), 11 - exponent));
    return (uint16_t)(signbit(value) ? size | 0x8000 : size);
}

#endif
