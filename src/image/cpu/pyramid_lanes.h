/* What the kernels for halving and doubling share. */
#ifndef RN_IMAGE_CPU_PYRAMID_LANES_H
#define RN_IMAGE_CPU_PYRAMID_LANES_H

#include "core/cpu/halves.h"
#include "image/resample_kernel.h"

/* The pixels from `left` to `right` that are not between `begin` and `end`. */
#define FOR_BORDER(x, left, begin, end, right)                      \
    for (int x = (left) == (begin) ? (end) : (left); (x) < (right); \
         (x) = (x) + 1 == (begin) ? (end) : (x) + 1)

/* Pixels `left` to `right` of a row, with their border. */
INLINE void stage_row(const halve_args *a, int y, int layer, int left, int right, int channels, uint8_t *to) {
    const int width = a->from.width, begin = rn_max(left, 0), end = rn_min(right, width);
    const uint8_t *row = rn_view_row(&a->from, rn_edge_index(y, a->from.height, a->mode), layer);
    memcpy(to + (begin - left) * channels, row + begin * channels, (size_t)(end - begin) * (size_t)channels);
    FOR_BORDER(x, left, begin, end, right)
        memcpy(to + (x - left) * channels, row + rn_edge_index(x, width, a->mode) * channels,
               (size_t)channels);
}

/* By a power of two. */
INLINE vh divided_to_even(vh sum, int shift) {
    return (sum + (uint16_t)((1 << (shift - 1)) - 1) + (sum >> shift & 1)) >> shift;
}

#endif
