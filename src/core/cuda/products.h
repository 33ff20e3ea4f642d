/* Matrix products on tensor cores, and the copies that feed them. */
#ifndef RN_CORE_CUDA_PRODUCTS_H
#define RN_CORE_CUDA_PRODUCTS_H

#include "core/lanes.h"

INLINE void prefetch(const void *p) { asm volatile("prefetch.global.L2 [%0];" ::"l"(p)); }

/* Starts to copy sixteen bytes to scratch, or zeros unless `real`. `shared` data is read by every team. */
template <bool shared = false> INLINE void start_copy(uint4 *to, const void *from, bool real) {
#if __CUDA_ARCH__ >= 800
    const unsigned address = (unsigned)__cvta_generic_to_shared(to);
    if constexpr (shared)
        asm volatile("cp.async.ca.shared.global [%0], [%1], 16, %2;" ::"r"(address), "l"(from),
                     "r"(real ? 16 : 0)
                     : "memory");
    else
        asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(address), "l"(from),
                     "r"(real ? 16 : 0)
                     : "memory");
#else
    *to = real ? *(const uint4 *)from : uint4{};
#endif
}

/* Ends a group of copies. */
INLINE void group_copies(void) {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

/* Waits for the thread's own groups of copies, but for the newest few. */
template <int newest> INLINE void await_copies(void) {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_group %0;" ::"n"(newest) : "memory");
#endif
}

/* Waits for the whole team's copies, so that team_products can read them too. */
INLINE void finish_copies(void) {
    group_copies();
    await_copies<0>();
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
#endif
    SYNC();
}

/* Four 8x8 matrices of halves from scratch; each thread of the warp points to one row. */
template <bool transposed> INLINE uint4 load_matrices(const uint4 *row) {
    const unsigned address = (unsigned)__cvta_generic_to_shared(row);
    uint4 m;
    if constexpr (transposed)
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(m.x), "=r"(m.y), "=r"(m.z), "=r"(m.w)
                     : "r"(address)
                     : "memory");
    else
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(m.x), "=r"(m.y), "=r"(m.z), "=r"(m.w)
                     : "r"(address)
                     : "memory");
    return m;
}

/* sum += a b, for a of 16x16 and b of 16x8, spread over a warp. Thread 4 g + t holds, as sum[2 h + e], the
 * element in row g + 8 h and column 2 t + e. */
INLINE void multiply_16x8(float *sum, uint4 a, unsigned b_low, unsigned b_high) {
#if __CUDA_ARCH__ >= 800
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
        "{%0, %1, %2, %3};"
        : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3])
        : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b_low), "r"(b_high));
#else
    UNROLL
    for (int i = 0; i < 2; i++)
        asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5}, {%6}, "
            "{%0, %1, %2, %3};"
            : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3])
            : "r"(i ? a.z : a.x), "r"(i ? a.w : a.y), "r"(i ? b_high : b_low));
#endif
}

/* The place of an element of a 16x16 operand of team_products among its halves. */
INLINE int operand_index(int row, int column) {
    return column / 8 * 128 + row / 8 * 64 + column % 8 * 8 + row % 8;
}

/* sum[i][k] += a[i] b[k], where each of a team's four warps has its own a, and all share the operands b in
 * scratch. The sums are two of multiply_16x8's side by side. Calls go between begin_team_products and
 * end_team_products, as Hopper runs them in the background. */
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
#define EIGHT_SUMS(s) \
    "+f"(s[0]), "+f"(s[1]), "+f"(s[2]), "+f"(s[3]), "+f"(s[4]), "+f"(s[5]), "+f"(s[6]), "+f"(s[7])
#define PLACES_16 "%0, %1, %2, %3, %4, %5, %6, %7"
#define PLACES_32 PLACES_16 ", %8, %9, %10, %11, %12, %13, %14, %15"
#define PLACES_48 PLACES_32 ", %16, %17, %18, %19, %20, %21, %22, %23"
#define PLACES_96                                                                                            \
    PLACES_48 ", %24, %25, %26, %27, %28, %29, %30, %31, %32, %33, %34, %35, %36, %37, %38, %39, %40, %41, " \
              "%42, %43, %44, %45, %46, %47"
#define GROUP_PRODUCT(columns, inputs, ...)                                                        \
    asm volatile("wgmma.mma_async.sync.aligned.m64n" #columns "k16.f32.f16.f16 {" PLACES_##columns \
                 "}, " inputs ", 1, 1, 1, 0;"                                                      \
                 : __VA_ARGS__                                                                     \
                 : "r"(a[i].x), "r"(a[i].y), "r"(a[i].z), "r"(a[i].w), "l"(descriptor))

template <int count, int blocks>
INLINE void team_products(float (&sum)[count][blocks][8], const uint4 *a, const uint4 *b) {
    /* In sixteens of bytes: the address, the step to the next eight rows, and to the next eight columns. */
    const uint64_t descriptor = ((unsigned)__cvta_generic_to_shared(b) >> 4 & 0x3fff) | 8 << 16 | 16ULL << 32;
    UNROLL
    for (int i = 0; i < count; i++) {
        float (&s)[blocks][8] = sum[i];
        static_assert(blocks <= 3 || blocks == 6);
        if constexpr (blocks == 1)
            GROUP_PRODUCT(16, "{%8, %9, %10, %11}, %12", EIGHT_SUMS(s[0]));
        else if constexpr (blocks == 2)
            GROUP_PRODUCT(32, "{%16, %17, %18, %19}, %20", EIGHT_SUMS(s[0]), EIGHT_SUMS(s[1]));
        else if constexpr (blocks == 3)
            GROUP_PRODUCT(48, "{%24, %25, %26, %27}, %28", EIGHT_SUMS(s[0]), EIGHT_SUMS(s[1]),
                          EIGHT_SUMS(s[2]));
        else
            GROUP_PRODUCT(96, "{%48, %49, %50, %51}, %52", EIGHT_SUMS(s[0]), EIGHT_SUMS(s[1]),
                          EIGHT_SUMS(s[2]), EIGHT_SUMS(s[3]), EIGHT_SUMS(s[4]), EIGHT_SUMS(s[5]));
    }
}

INLINE void begin_team_products(void) { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }

template <int count, int blocks> INLINE void end_team_products(float (&sum)[count][blocks][8]) {
    asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;" ::: "memory");
    UNROLL
    for (int i = 0; i < count * blocks; i++) asm volatile("" : EIGHT_SUMS(sum[i / blocks][i % blocks]));
}
#else
template <int count, int blocks>
INLINE void team_products(float (&sum)[count][blocks][8], const uint4 *a, const uint4 *b) {
    UNROLL
    for (int k = 0; k < blocks; k++) {
        const uint4 operand = load_matrices<false>(b + k * 32 + threadIdx.x % 32);
        UNROLL
        for (int i = 0; i < count; i++) {
            multiply_16x8(sum[i][k], a[i], operand.x, operand.y);
            multiply_16x8(sum[i][k] + 4, a[i], operand.z, operand.w);
        }
    }
}

INLINE void begin_team_products(void) {}
template <typename sums> INLINE void end_team_products(sums &) {}
#endif

#endif
