/* Lanes are queries, and a train row's word goes to them all, so that a group's least needs no shuffle. */
#include "features/words_lanes.h"

enum {
    THREADS = 128,
    GROUPS = PER_DEVICE(32, 4),
    QUERIES = PER_DEVICE(LANES == 16 ? 4 : 2, 4), /* vectors */
    ROWS = PER_DEVICE(4, 8),
    APART = RN_PANEL / QUERIES
};

INLINE void add_unit(const uint32_t *queries, const uint32_t *train, rn_packing packing,
                     vi sums[ROWS][QUERIES]) {
    enum { WORDS = PER_DEVICE(1, 4) };
    UNROLL_ON_GPU
    for (int word = 0; word < RN_UNIT; word += WORDS) {
        vi own[WORDS][QUERIES];
        TIMES(i, WORDS)
            TIMES(q, QUERIES) own[i][q] = load_ints(queries + (word + i) * RN_PANEL + q * APART);
        TIMES(r, ROWS) {
            int other[WORDS];
            copy_aligned(other, train + r * RN_UNIT + word, sizeof other);
            TIMES(i, WORDS)
                TIMES(q, QUERIES) sums[r][q] = add_packed(sums[r][q], own[i][q], isplat(other[i]), packing);
        }
    }
}

INLINE void screen_group(const rn_search *a, int query, int group, rn_packing packing) {
    const size_t words = (size_t)a->units * RN_UNIT;
    const uint32_t *queries = a->packed[0].words + (query & -RN_PANEL) * words + query % RN_PANEL;
    vi least[QUERIES];
    TIMES(q, QUERIES) least[q] = isplat(INT32_MAX);
    KEEP_LOOP
    for (int row = group * RN_GROUP; row < (group + 1) * RN_GROUP; row += ROWS) {
        const uint32_t *train = a->packed[1].words + (row & -RN_PANEL) * words + row % RN_PANEL * RN_UNIT;
        vi sums[ROWS][QUERIES];
        TIMES(i, ROWS * QUERIES) sums[i / QUERIES][i % QUERIES] = isplat(0);
        KEEP_LOOP
        for (int at = 0; at < a->units * RN_UNIT * RN_PANEL; at += RN_UNIT * RN_PANEL) {
            vi partial[ROWS][QUERIES];
            TIMES(i, ROWS * QUERIES) partial[i / QUERIES][i % QUERIES] = isplat(0);
            add_unit(queries + at, train + at, packing, needs_settling(packing) ? partial : sums);
            if (needs_settling(packing))
                TIMES(i, ROWS * QUERIES)
                    sums[i / QUERIES][i % QUERIES] += settle(partial[i / QUERIES][i % QUERIES], packing);
        }
        TIMES(r, ROWS)
            TIMES(q, QUERIES)
                least[q] = imin(least[q], packing == RN_BYTE_DIFFERENCES
                                              ? sums[r][q]
                                              : a->packed[1].own[row + r] - 2 * sums[r][q]);
    }
    TIMES(q, QUERIES) {
        const vi bound = least[q] + load_ints(a->packed[0].own + query + q * APART);
        int *to = a->bounds + (size_t)(query + q * APART - a->first) * a->groups + group;
        EACH_LANE(i) to[(size_t)i * a->groups] = LANE(bound, i);
    }
}

KERNEL(screen, GROUPS, RN_PANEL) {
    BY_PACKING(a->packing, packing,
               FOR_TILE(query, group, APART, PER_DEVICE(rn_min(GROUPS, a->groups - tile.x), GROUPS))
                   screen_group(a, a->first + tile.y + query, tile.x + group, packing))
}
