/* IEEE half precision on the host. */
#ifndef RN_CORE_HALF_H
#define RN_CORE_HALF_H

#include <math.h>
#include <stdint.h>
#include <string.h>

#define RN_HALF_MAX 65504.0f

static inline float rn_from_half(uint16_t half) {
    const int size = half & 0x7fff;
    const uint32_t bits = ((uint32_t)size << 13) + ((size >= 0x7c00 ? 224U : 112U) << 23);
    float value;
    memcpy(&value, &bits, sizeof value);
    if (size < 0x400) value = (float)size * 0x1p-24f;
    return half & 0x8000 ? -value : value;
}

/* Rounds to nearest, ties to even; the value is at most RN_HALF_MAX in size. */
static inline uint16_t rn_to_half(float value) {
    int exponent;
    frexpf(fmaxf(fabsf(value), 0x1p-14f), &exponent);
    const int size = (exponent + 13) * 1024 + (int)rintf(ldexpf(fabsf(value), 11 - exponent));
    return (uint16_t)(signbit(value) ? size | 0x8000 : size);
}

#endif
