/* Sums over the four bytes of two words, as distances need them.
 *
 * add_packed adds a packing's terms to a partial sum, which holds those of one unit; settle makes it an int. */
#ifndef RN_FEATURES_WORDS_LANES_H
#define RN_FEATURES_WORDS_LANES_H

#include "core/team.h"
#include "features/screen_kernel.h"

#ifdef __CUDACC__
#include "features/cuda/words.h"
#else
#include "features/cpu/words.h"
#endif

/* A word's part of the distance between two rows of u8; L2's is squared. */
INLINE vi bytes_apart(vi a, vi b, rn_metric metric) {
    if (metric == RN_METRIC_HAMMING) return count_bits(a ^ b);
    return metric == RN_METRIC_L2 ? sum_squares(byte_differences(a, b)) : sum_bytes(byte_differences(a, b));
}

#define BY_METRIC(metric, name, ...)                              \
    switch (metric) {                                             \
    default:                                                      \
        AS_CONSTANT(RN_METRIC_L2, name, __VA_ARGS__)              \
        AS_CONSTANT(RN_METRIC_L1, name, __VA_ARGS__)              \
        AS_CONSTANT(RN_METRIC_HAMMING, name, __VA_ARGS__)         \
    }

#endif
