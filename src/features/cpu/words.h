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
#define BY_PACKING(packing, name, ...)                     \
    switch (packing) {                                     \
    default:                                               \
        AS_PACKING(RN_WORD_PRODUCTS, name, __VA_ARGS__)    \
        AS_PACKING(RN_COMMON_BITS, name, __VA_ARGS__)      \
        AS_PACKING(RN_BYTE_DIFFERENCES, name, __VA_ARGS__) \
        BYTE_PRODUCTS_CASE(name, __VA_ARGS__)              \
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

typedef uint64_t vector_of_longs __attribute__((vector_size(4 * LANES)));

/* The differences of each two words from those at `train`, in the first of the two lanes. */
INLINE vi pair_differences(vi query, const int *train) {
    uint64_t two;
    memcpy(&two, train, sizeof two);
    const vi other = (vi)(two - (vector_of_longs){0});
#ifdef X86
    const vector_of_longs sums = (vector_of_longs)X86(sad_epu8)((x86_ints)query, (x86_ints)other);
#else
    const vector_of_longs words = (vector_of_longs)sum_bytes(byte_differences(query, other)),
                          sums = (words & 0xffffffff) + (words >> 32);
#endif
    return (vi)sums;
}

/* Differences take the even queries and then the odd. This puts one turn's sums in their queries' lanes. */
INLINE int turns_of(rn_packing packing) { return packing == RN_BYTE_DIFFERENCES ? 2 : 1; }

INLINE vi differences_of_turn(vi sums, int turn) {
    return (vi)((vector_of_longs)sums << 32 * turn | (uint64_t)INT32_MAX << 32 * (1 - turn));
}

INLINE vi add_packed(vi partial, vi query, const int *train, rn_packing packing) {
    const vi other = isplat(*train);
    switch (packing) {
#if LANES == 16
    case RN_BYTE_PRODUCTS: /* VNNI, which the driver has found, but the compiler may not assume */
        __asm__("vpdpbusd %2, %1, %0" : "+v"(partial) : "v"(query), "v"(other));
        return partial;
#endif
    case RN_COMMON_BITS: return partial + count_nibbles(query & other);
    case RN_BYTE_DIFFERENCES: return partial + pair_differences(query, train);
    default: return partial + dot_halves(query, other);
    }
}

#endif
