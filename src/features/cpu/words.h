/* words_lanes.h on the CPU. */
#ifndef RN_FEATURES_CPU_WORDS_H
#define RN_FEATURES_CPU_WORDS_H

#include "core/words.h"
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
