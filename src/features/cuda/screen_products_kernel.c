/* The screen on tensor cores. A warp has 32 queries, and takes half a panel of train rows at a time.
 *
 * A product's columns may be any rows, and its terms in any order. So a thread loads its part of a unit as it
 * lies, and its own columns are all of one group, whose least then needs no shuffle. */
#define RESIDENT_TEAMS 4
#include "core/team.h"
#include "features/screen_kernel.h"

enum {
    THREADS = 128,
    PANELS = 4,
    GROUPS = RN_PANEL / RN_GROUP,
    BLOCKS = 8 /* of 8 columns */,
    UNIT = RN_UNIT / 4
};

/* sum += a b, for u8 of 16x32 and s8 of 32x8. Thread 4 g + t has two words of column g, and of its own two
 * rows; it holds as sum[2 h + e] the element in row h of those and column 2 t + e. */
INLINE void multiply_bytes(int *sum, uint4 a, uint2 b) {
#if __CUDA_ARCH__ >= 800
    asm("mma.sync.aligned.m16n8k32.row.col.s32.u8.s8.s32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
        "{%0, %1, %2, %3};"
        : "+r"(sum[0]), "+r"(sum[1]), "+r"(sum[2]), "+r"(sum[3])
        : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y));
#else
    const unsigned words[] = {a.x, a.y, a.z, a.w};
    TIMES(i, 4)
        asm("mma.sync.aligned.m8n8k16.row.col.s32.u8.s8.s32 {%0, %1}, {%2}, {%3}, {%0, %1};"
            : "+r"(sum[i % 2 * 2]), "+r"(sum[i % 2 * 2 + 1])
            : "r"(words[i]), "r"(i / 2 ? b.y : b.x));
#endif
}

INLINE void add_unit(const uint4 *queries, const uint4 *train, int sums[BLOCKS][2][4]) {
    uint4 a[4], b[BLOCKS];
    TIMES(i, 4) a[i] = __ldg(queries + (i / 2 * RN_PANEL / 2 + i % 2 * 8) * UNIT);
    TIMES(k, BLOCKS) b[k] = __ldg(train + k * 2 * UNIT);
    TIMES(k, BLOCKS)
        TIMES(i, 4)
            multiply_bytes(sums[k][i % 2], a[i], i / 2 ? uint2{b[k].z, b[k].w} : uint2{b[k].x, b[k].y});
}

/* How far query i of a thread's four is from its first. */
INLINE int row_of(int i) { return i / 2 * 16 + i % 2; }

/* Sums that start from this make a distance, less the query's own term, negative if it may be within the
 * radius. */
INLINE int head_start(const rn_search *a, int query) {
    constexpr int beyond_all = 1 << 30;
    static_assert(255LL * 255 * RN_MAX_DESCRIPTOR_LENGTH < beyond_all);
    return ((min(rn_bound_for(a, query, a->farthest), beyond_all) - a->packed[0].own[query]) >> 1) + 1;
}

INLINE void screen(const rn_search *a, rn_tile tile, bool marks) {
    const int t = threadIdx.x % 4, g = threadIdx.x % WARP / 4, own_row = threadIdx.x / WARP * WARP + 2 * g;
    const int query = a->first + tile.y + own_row, panel_size = a->units * RN_PANEL * UNIT;
    const uint4 *queries =
        (const uint4 *)a->packed[0].words + (size_t)(query / RN_PANEL) * panel_size + own_row / 2 * UNIT + t;
    int starts[4];
    TIMES(i, 4) starts[i] = marks ? head_start(a, query + row_of(i)) : 0;
    KEEP_LOOP
    for (int group = tile.x; group < min(tile.x + PANELS * GROUPS, a->groups); group += GROUPS) {
        const uint4 *train = (const uint4 *)a->packed[1].words + (size_t)(group / GROUPS) * panel_size +
                             (g / 2 * RN_GROUP + g % 2) * UNIT + t;
        int kept[4] = {INT32_MAX, INT32_MAX, INT32_MAX, INT32_MAX};
        KEEP_LOOP
        for (int row = 0; row < RN_GROUP; row += 2 * BLOCKS) {
            int sums[BLOCKS][2][4];
            TIMES(k, BLOCKS)
                TIMES(i, 8) sums[k][i / 4][i % 4] = starts[i / 2];
            add_unit(queries, train + row * UNIT, sums);
            KEEP_LOOP
            for (int at = RN_PANEL * UNIT; at < panel_size; at += RN_PANEL * UNIT)
                add_unit(queries + at, train + row * UNIT + at, sums);
            int own[2 * BLOCKS];
            copy_aligned(own, a->packed[1].own + (group + t) * RN_GROUP + row, sizeof own);
            TIMES(k, BLOCKS)
                TIMES(i, 4) {
                    const int *two = &sums[k][i / 2][i % 2 * 2];
                    const int one = own[2 * k] - 2 * two[0], other = own[2 * k + 1] - 2 * two[1];
                    kept[i] = marks ? (int)__funnelshift_l(other, __funnelshift_l(one, kept[i], 1), 1)
                                    : __vimin3_s32(kept[i], one, other);
                }
        }
        TIMES(i, 4)
            a->bounds[(size_t)(tile.y + own_row + row_of(i)) * a->groups + group + t] =
                marks ? (int)__brev(kept[i]) : kept[i] + a->packed[0].own[query + row_of(i)];
    }
}

KERNEL(screen_products, PANELS *GROUPS, RN_PANEL) {
    if (a->marks)
        screen(a, tile, true);
    else
        screen(a, tile, false);
}
