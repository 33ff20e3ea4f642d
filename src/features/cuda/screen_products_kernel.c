/* The screen on tensor cores. A warp has 32 queries, and takes half a panel of train rows at a time.
 *
 * A product's columns may be any rows, and its terms in any order. So a thread loads its part of a unit as it lies,
 * and its own columns are all of one group, whose least then needs no shuffle. */
#define RESIDENT_TEAMS 4
#include "core/team.h"
#include "features/screen_kernel.h"

enum { THREADS = 128, PANELS = 4, GROUPS = RN_PANEL / RN_GROUP, BLOCKS = 8 /* of 8 columns */, UNIT = RN_UNIT / 4 };

/* sum += a b, for u8 of 16x32 and s8 of 32x8. Thread 4 g + t has words of rows g (upper) and g + 8 (lower) and of
 * column g, and holds as sum[2 h + e] the element in row g + 8 h and column 2 t + e. */
INLINE void multiply_bytes(int *sum, uint2 upper, uint2 lower, uint2 b) {
#if __CUDA_ARCH__ >= 800
    asm("mma.sync.aligned.m16n8k32.row.col.s32.u8.s8.s32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
        "{%0, %1, %2, %3};"
        : "+r"(sum[0]), "+r"(sum[1]), "+r"(sum[2]), "+r"(sum[3])
        : "r"(upper.x), "r"(lower.x), "r"(upper.y), "r"(lower.y), "r"(b.x), "r"(b.y));
#else
    TIMES(i, 4) {
        const uint2 a = i % 2 ? lower : upper;
        asm("mma.sync.aligned.m8n8k16.row.col.s32.u8.s8.s32 {%0, %1}, {%2}, {%3}, {%0, %1};"
            : "+r"(sum[i % 2 * 2]), "+r"(sum[i % 2 * 2 + 1])
            : "r"(i / 2 ? a.y : a.x), "r"(i / 2 ? b.y : b.x));
    }
#endif
}

INLINE void add_unit(const uint4 *queries, const uint4 *train, int sums[BLOCKS][2][4]) {
    uint4 a[4], b[BLOCKS];
    TIMES(i, 4) a[i] = __ldg(queries + i * 8 * UNIT);
    TIMES(k, BLOCKS) b[k] = __ldg(train + k * 2 * UNIT);
    TIMES(k, BLOCKS)
        TIMES(i, 2) multiply_bytes(sums[k][i], {a[2 * i].x, a[2 * i].y}, {a[2 * i + 1].x, a[2 * i + 1].y}, {b[k].x, b[k].y});
    TIMES(k, BLOCKS)
        TIMES(i, 2) multiply_bytes(sums[k][i], {a[2 * i].z, a[2 * i].w}, {a[2 * i + 1].z, a[2 * i + 1].w}, {b[k].z, b[k].w});
}

KERNEL(screen_products, PANELS *GROUPS, RN_PANEL) {
    const int t = threadIdx.x % 4, g = threadIdx.x % WARP / 4, own_row = threadIdx.x / WARP * WARP + g;
    const int query = a->first + tile.y + own_row, panel_size = a->units * RN_PANEL * UNIT;
    const uint4 *queries = (const uint4 *)a->packed[0].words + (size_t)(query / RN_PANEL) * panel_size + own_row * UNIT + t;
    KEEP_LOOP
    for (int group = tile.x; group < min(tile.x + PANELS * GROUPS, a->groups); group += GROUPS) {
        const uint4 *train = (const uint4 *)a->packed[1].words + (size_t)(group / GROUPS) * panel_size + (g / 2 * RN_GROUP + g % 2) * UNIT + t;
        int least[4] = {INT32_MAX, INT32_MAX, INT32_MAX, INT32_MAX};
        KEEP_LOOP
        for (int row = 0; row < RN_GROUP; row += 2 * BLOCKS) {
            int sums[BLOCKS][2][4] = {0};
            add_unit(queries, train + row * UNIT, sums);
            KEEP_LOOP
            for (int at = RN_PANEL * UNIT; at < panel_size; at += RN_PANEL * UNIT) add_unit(queries + at, train + row * UNIT + at, sums);
            int own[2 * BLOCKS];
            copy_aligned(own, a->packed[1].own + (group + t) * RN_GROUP + row, sizeof own);
            TIMES(k, BLOCKS)
                TIMES(i, 4) {
                    const int *two = &sums[k][i / 2][i % 2 * 2];
                    least[i] = __vimin3_s32(least[i], own[2 * k] - 2 * two[0], own[2 * k + 1] - 2 * two[1]);
                }
        }
        TIMES(i, 4)
            a->bounds[(size_t)(tile.y + own_row + 8 * i) * a->groups + group + t] = least[i] + a->packed[0].own[query + 8 * i];
    }
}
