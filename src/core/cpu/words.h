/* core/words.h on the CPU. */
#ifndef RN_CORE_CPU_WORDS_H
#define RN_CORE_CPU_WORDS_H

#include "core/team.h"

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

INLINE vi add_squares(vi sum, vi a) {
    const vi even = a & 0x00ff00ff, odd = a >> 8 & 0x00ff00ff;
    return sum + dot_halves(even, even) + dot_halves(odd, odd);
}

#endif
