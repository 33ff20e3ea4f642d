/* The parts of distances between descriptors.
 *
 * add_packed adds a packing's terms to a sum, for the train row's word at an address. Common bits are summed
 * in bytes. */
#ifndef RN_FEATURES_WORDS_LANES_H
#define RN_FEATURES_WORDS_LANES_H

#include "core/words.h"
#include "features/screen_kernel.h"

#ifdef __CUDACC__
#include "features/cuda/words.h"
#else
#include "features/cpu/words.h"
#endif

/* Adds a word's part of the distance between two rows, squared for L2. For f32 the sum is a float's bits. */
INLINE vi add_distance(vi sum, vi a, vi b, rn_type type, rn_metric metric) {
    const vf apart = bits_float(a) - bits_float(b);
    if (type == RN_F32)
        return float_bits(bits_float(sum) + (metric == RN_METRIC_L2 ? apart * apart : vabs(apart)));
    if (metric == RN_METRIC_HAMMING) return sum + count_bits(a ^ b);
    return sum +
           (metric == RN_METRIC_L2 ? sum_squares(byte_differences(a, b)) : sum_bytes(byte_differences(a, b)));
}

#endif
