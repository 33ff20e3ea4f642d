/* Exact distances to a group's rows on the GPU. The call means what it does in cpu/measure.h.
 *
 * Eight threads lie along each of four rows at a time. Halving exchanges then leave each thread one row's
 * sum. */
#ifndef RN_FEATURES_CUDA_MEASURE_H
#define RN_FEATURES_CUDA_MEASURE_H

#include "features/words_lanes.h"

INLINE void measure_rows(const uint8_t *query, const uint8_t *group, int64_t stride, unsigned allowed,
                         int words, rn_type type, rn_metric metric, vi *keys) {
    enum { SIDE = 8 };
    const int along = own_lane() % SIDE, first = own_lane() - along;
    const uint8_t *rows = group + first * stride;
    allowed >>= first;
    int sums[SIDE] = {0};
    KEEP_LOOP
    for (int at = along * sizeof(int4); at < words * (int)sizeof(int); at += SIDE * sizeof(int4)) {
        const int4 own = __ldg((const int4 *)(query + at));
        int4 others[SIDE];
        TIMES(r, SIDE) others[r] = allowed >> r & 1 ? __ldg((const int4 *)(rows + r * stride + at)) : int4{};
        TIMES(r, SIDE) {
            sums[r] = add_distance(add_distance(sums[r], own.x, others[r].x, type, metric), own.y,
                                   others[r].y, type, metric);
            sums[r] = add_distance(add_distance(sums[r], own.z, others[r].z, type, metric), own.w,
                                   others[r].w, type, metric);
        }
    }
    UNROLL
    for (int half = SIDE / 2; half; half /= 2)
        TIMES(r, SIDE / 2) {
            if (r >= half) continue;
            const int kept = along & half ? sums[r + half] : sums[r];
            const int given = __shfl_xor_sync(~0U, along & half ? sums[r] : sums[r + half], half);
            sums[r] = type == RN_U8 ? kept + given : float_bits(bits_float(kept) + bits_float(given));
        }
    *keys = sums[0];
}

#endif
