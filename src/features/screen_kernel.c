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
    for (int word = 0; word < RN_UNIT; word += WORDS * turns_of(packing)) {
#ifdef __CUDACC__
        int others[ROWS][WORDS];
        TIMES(r, ROWS) copy_aligned(others[r], train + r * RN_UNIT + word, sizeof others[r]);
#else
        const int (*others)[RN_UNIT] = (const int (*)[RN_UNIT])(train + word);
#endif
        TIMES(i, WORDS) {
            vi own[QUERIES];
            TIMES(q, QUERIES) own[q] = load_ints(queries + (word + i) * RN_PANEL + q * APART);
            TIMES(r, ROWS)
                TIMES(q, QUERIES) sums[r][q] = add_packed(sums[r][q], own[q], others[r] + i, packing);
        }
    }
}

INLINE void sum_rows(const uint32_t *queries, const uint32_t *train, int units, rn_packing packing,
                     vi sums[ROWS][QUERIES]) {
    TIMES(i, ROWS * QUERIES) sums[i / QUERIES][i % QUERIES] = isplat(0);
    KEEP_LOOP
    for (int at = 0; at < units * RN_UNIT * RN_PANEL; at += RN_UNIT * RN_PANEL) {
        vi bytes[ROWS][QUERIES];
        TIMES(i, ROWS * QUERIES) bytes[i / QUERIES][i % QUERIES] = isplat(0);
        add_unit(queries + at, train + at, packing, packing == RN_COMMON_BITS ? bytes : sums);
        if (packing == RN_COMMON_BITS)
            TIMES(i, ROWS * QUERIES)
                sums[i / QUERIES][i % QUERIES] += sum_bytes(bytes[i / QUERIES][i % QUERIES]);
    }
}

INLINE void screen_group(const rn_search *a, int query, int group, rn_packing packing) {
    const size_t words = (size_t)a->units * RN_UNIT;
    const uint32_t *queries = a->packed[0].words + (query & -RN_PANEL) * words + query % RN_PANEL;
    vi least[QUERIES];
    TIMES(q, QUERIES) least[q] = isplat(INT32_MAX);
    KEEP_LOOP
    for (int row = group * RN_GROUP; row < (group + 1) * RN_GROUP; row += ROWS)
        TIMES(turn, turns_of(packing)) {
            const uint32_t *train = a->packed[1].words + (row & -RN_PANEL) * words + row % RN_PANEL * RN_UNIT;
            vi sums[ROWS][QUERIES];
            sum_rows(queries + turn * RN_PANEL, train, a->units, packing, sums);
            TIMES(r, ROWS)
                TIMES(q, QUERIES)
                    least[q] = imin(least[q], packing == RN_BYTE_DIFFERENCES
                                                  ? differences_of_turn(sums[r][q], turn)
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
