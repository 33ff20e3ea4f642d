/* words_lanes.h on the CPU. */
#ifndef RN_FEATURES_CPU_WORDS_H
#define RN_FEATURES_CPU_WORDS_H

#include "core/team.h"
#include "features/screen_kernel.h"

#define AS_PACKING(value, name, ...)   \
    case value: {                      \
        const rn_packing name = value; \
        __VA_ARGS__;                   \
    } break;
#if LANES == 16
#define BYTE_PRODUCTS_CASE(name, ...) AS_PACKING(RN_BYTE_PRODUCTS, name, __VA_ARGS__)
#else
#define BYTE_PRODUCTS_CASE(name, ...)
#endif
#define BY_PACKING(packing, name, ...)                  \
    switch (packing) {                                  \
    default:                                            \
        AS_PACKING(RN_WORD_PRODUCTS, name, __VA_ARGS__) \
        AS_PACKING(RN_COMMON_BITS, name, __VA_ARGS__)   \
        AS_PACKING(RN_BYTE_MINIMA, name, __VA_ARGS__)   \
        BYTE_PRODUCTS_CASE(name, __VA_ARGS__)           \
    }

/* Of the two halves of words, which are below 2^15. */
INLINE vi dot_halves(vi a, vi b) {
#ifdef X86
    return (vi)X86(madd_epi16)((x86_ints)a, (x86_ints)b);
#else
    return (a & 0xffff) * (b & 0xffff) + (a >> 16) * (b >> 16);
#endif
}

/* The sum of each two bytes, in a half. */
INLINE vi sum_byte_pairs(vi a) {
#if LANES > 4
    return (vi)X86(maddubs_epi16)((x86_ints)a, (x86_ints)isplat(0x01010101));
#else
    return (a & 0x00ff00ff) + (a >> 8 & 0x00ff00ff);
#endif
}

/* The bits in each byte, which is below 16. */
INLINE vi count_nibbles(vi a) {
#if LANES > 4
    const vi table =
        ipick((lane_index(0) & 2) == 0, 0x02010100, 0x03020201) + (lane_index(0) & 1) * 0x01010101;
    return shuffle_bytes(table, a);
#else
    const vi pairs = a - (a >> 1 & 0x05050505);
    return (pairs & 0x03030303) + (pairs >> 2 & 0x03030303);
#endif
}

INLINE vi byte_differences(vi a, vi b) {
    return (vi)(subtract_bytes((vb)a, (vb)b) | subtract_bytes((vb)b, (vb)a));
}
INLINE vi sum_bytes(vi a) { return dot_halves(sum_byte_pairs(a), isplat(0x00010001)); }
INLINE vi count_bits(vi a) {
    return sum_bytes(count_nibbles(a & 0x0f0f0f0f) + count_nibbles(a >> 4 & 0x0f0f0f0f));
}

INLINE vi sum_squares(vi a) {
    const vi even = a & 0x00ff00ff, odd = a >> 8 & 0x00ff00ff;
    return dot_halves(even, even) + dot_halves(odd, odd);
}

INLINE vi add_packed(vi partial, vi query, vi train, rn_packing packing) {
    switch (packing) {
#if LANES == 16
    case RN_BYTE_PRODUCTS: /* VNNI, which the driver has found, but the compiler may not assume */
        __asm__("vpdpbusd %2, %1, %0" : "+v"(partial) : "v"(query), "v"(train));
        return partial;
#endif
    case RN_COMMON_BITS: partial += count_nibbles(query & train); break;
    case RN_BYTE_MINIMA: partial += sum_byte_pairs((vi)min_bytes((vb)query, (vb)train)); break;
    default: partial += dot_halves(query, train); break;
    }
    return partial;
}

INLINE bool needs_settling(rn_packing packing) {
    return packing == RN_COMMON_BITS || packing == RN_BYTE_MINIMA;
}

INLINE vi settle(vi partial, rn_packing packing) {
    return packing == RN_COMMON_BITS ? sum_bytes(partial) : dot_halves(partial, isplat(0x00010001));
}

#endif
