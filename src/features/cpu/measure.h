/* Exact distances to a group's rows on the CPU, where lanes lie along a row. */
#ifndef RN_FEATURES_CPU_MEASURE_H
#define RN_FEATURES_CPU_MEASURE_H

#include "features/words_lanes.h"

/* Gives each lane of the group its row's key. Rows that are not `allowed` are not read, and get any. */
INLINE void measure_rows(const uint8_t *query, const uint8_t *group, int64_t stride, unsigned allowed,
                         int words, rn_type type, rn_metric metric, vi *keys) {
    enum { AT_ONCE = 4 };
    int found[RN_GROUP] = {0};
    for (int row = 0; row < RN_GROUP; row += AT_ONCE, allowed >>= AT_ONCE) {
        if (allowed % (1 << AT_ONCE) == 0) continue;
        const uint8_t *rows[AT_ONCE];
        vi sums[AT_ONCE];
        TIMES(r, AT_ONCE)
            rows[r] = allowed >> r & 1 ? group + (row + r) * stride : query, sums[r] = isplat(0);
        FOR_LANES(i, words) {
            const vi own = load_words(query + i * sizeof(int), words - i);
            TIMES(r, AT_ONCE)
                sums[r] = add_distance(sums[r], own, load_words(rows[r] + i * sizeof(int), words - i), type,
                                       metric);
        }
        TIMES(r, AT_ONCE)
            found[row + r] =
                type == RN_U8 ? warp_total(sums[r]) : first(float_bits(splat(team_sum(bits_float(sums[r])))));
    }
    memcpy(keys, found, sizeof found);
}

#endif
