/* The lane vocabulary for ints that hold four bytes. byte_differences are absolute; sum_bytes, sum_squares
 * and count_bits reduce each word. */
#ifndef RN_CORE_WORDS_H
#define RN_CORE_WORDS_H

#ifdef __CUDACC__
#include "core/cuda/words.h"
#else
#include "core/cpu/words.h"
#endif

INLINE vi sum_squares(vi a) { return add_squares(isplat(0), a); }
INLINE vi gather_ints(const int *p, vi index) { return float_bits(gather((const float *)p, index)); }

/* The first `count` lanes, to the caller's array. */
INLINE void store_words(void *p, int count, vi words) {
    const vf bits = bits_float(words);
    store_some_run(p, RN_F32, 1, count, &bits);
}

#endif
