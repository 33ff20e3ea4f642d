/* The lane vocabulary on the GPU: one lane a thread. The calls mean what they do in cpu/lanes.h. */
#ifndef RN_CORE_CUDA_LANES_H
#define RN_CORE_CUDA_LANES_H

#include "core/kernel.h"

#define LANES 1
#define INLINE static __device__ __forceinline__
#define PER_DEVICE(cpu, gpu) (gpu)
#define SCRATCH __shared__ __align__(16)
#define SYNC() __syncthreads()
#define LEADER (threadIdx.x == 0)
#define UNROLL _Pragma("unroll")
#define KEEP_LOOP _Pragma("unroll 1")

/* Counting turns from zero lets the compiler unroll a loop whose length it knows. Every `if` has its `else`,
 * or it would take one that follows the loop. */
#define FOR_EACH(i, n)                                                                \
    for (int turn_ = 0, i = threadIdx.x; turn_ < (n); turn_ += THREADS, i += THREADS) \
        if (turn_ + THREADS > (n) && i >= (n)) {                                      \
        } else
#define FOR_LANES(x, n) FOR_EACH(x, n)
#define FOR_STEPS(x, y, w, h, step)                                                                 \
    FOR_EACH(item_, (w) * (h))                                                                      \
        if (const int y = (unsigned)item_ / (unsigned)(w), x = (item_ - y * (w)) * (step); false) { \
        } else
#define FOR_TILE(x, y, w, h) FOR_STEPS(x, y, w, h, 1)

/* A file may define this first, to limit registers so that this many teams share a multiprocessor. */
#ifndef RESIDENT_TEAMS
#define RESIDENT_TEAMS 0
#endif

/* Most GPUs hold fewer threads than an H100. */
#if __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000
#define RESIDENT_THREADS 2048
#elif __CUDA_ARCH__ > 800
#define RESIDENT_THREADS 1536
#else
#define RESIDENT_THREADS 1024
#endif
#define TEAM_BOUNDS(teams) \
    __launch_bounds__(THREADS, (teams) * THREADS < RESIDENT_THREADS ? (teams) : RESIDENT_THREADS / THREADS)

/* From Hopper on, a kernel may be started before the one ahead of it has ended, which hides the launch. This
 * is the first thing that each does. */
INLINE void follow_earlier_work(void) {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

#define KERNEL(name, tile_width, tile_height) SIZED_KERNEL(name, tile_width, tile_height, 0)

/* SCRATCH ends at 48 KB. Such a kernel has one `type` of up to 64 KB in its place. */
#define KERNEL_WITH_SCRATCH(name, tile_width, tile_height, type) \
    static_assert(sizeof(type) <= 65536);                        \
    extern __shared__ __align__(128) uint4 large_scratch[];      \
    SIZED_KERNEL(name, tile_width, tile_height, sizeof(type))
#define LARGE_SCRATCH(type) ((type *)large_scratch)

#define SIZED_KERNEL(name, tile_width, tile_height, bytes)                                                 \
    INLINE void name##_tile(const name##_args *a, rn_tile tile);                                           \
    static __global__ void TEAM_BOUNDS(RESIDENT_TEAMS)                                                     \
        name##_entry(const __grid_constant__ name##_args args, int first_row) {                            \
        follow_earlier_work();                                                                             \
        name##_tile(&args, {(int)blockIdx.x * (tile_width), (first_row + (int)blockIdx.y) * (tile_height), \
                            (int)blockIdx.z});                                                             \
    }                                                                                                      \
    extern "C" const rn_kernel rn_##name##_cuda = {                                                        \
        NULL, (const void *)name##_entry, tile_width, tile_height, THREADS, bytes};                        \
    INLINE void name##_tile(const name##_args *a, rn_tile tile)

typedef float vf;
typedef int vi;
typedef unsigned vu;
typedef bool vm;

#define splat(a) ((float)(a))
#define isplat(a) ((int)(a))

INLINE vi lane_index(int x) { return x; }
INLINE int first(vi a) { return a; }
INLINE vf to_float(vi a) { return (float)a; }
INLINE vi to_int(vf a) { return (int)a; }
INLINE vi float_bits(vf a) { return __float_as_int(a); }
INLINE vf bits_float(vi a) { return __int_as_float(a); }
INLINE vf vabs(vf a) { return fabsf(a); }
INLINE vf vsqrt(vf a) { return sqrtf(a); }
INLINE vf pick_lanes(vm mask, vf a, vf b) { return mask ? a : b; }
INLINE vi ipick_lanes(vm mask, vi a, vi b) { return mask ? a : b; }
INLINE vf min_lanes(vf a, vf b) { return fminf(a, b); }
INLINE vf max_lanes(vf a, vf b) { return fmaxf(a, b); }
INLINE vi imin_lanes(vi a, vi b) { return min(a, b); }
INLINE vi imax_lanes(vi a, vi b) { return max(a, b); }
INLINE bool any_lane(vm mask) { return mask; }
INLINE vf permute(vf a, vi) { return a; }

INLINE vi to_code(vf a, float top) { return (int)(fminf(fmaxf(a, 0.0f), top) + 0.5f); }

/* Conversions of narrow integers run at an eighth of the rate of these two instructions. */
INLINE vf small_to_float(unsigned a) { return __uint_as_float(a | 0x4b000000U) - 8388608.0f; }

INLINE void prefetch(const void *, ptrdiff_t) {}
INLINE vf load(const float *p) { return *p; }
INLINE vf load_evens(const float *p) { return *p; }
INLINE vf load_u16(const uint16_t *p) { return small_to_float(*p); }
INLINE vf load_u8(const uint8_t *p) { return small_to_float(*p); }
INLINE vi load_pairs(const uint16_t *p) { return (int)(p[0] | (unsigned)p[1] << 16); }
INLINE vf gather(const float *p, vi index) { return p[index]; }
INLINE vi gather_pairs(const uint16_t *p, vi index) { return load_pairs(p + index); }
INLINE void gather_square(const uint16_t *p, int pitch, int, vi index, vm mirror_x, vm mirror_y, vf v[4]) {
    const int across = mirror_x ? -1 : 1, down = mirror_y ? -pitch : pitch;
    const int corner = index + mirror_x + (mirror_y ? pitch : 0);
    UNROLL
    for (int i = 0; i < 4; i++) v[i] = load_u16(p + (corner + (i & 1 ? across : 0) + (i & 2 ? down : 0)));
}
INLINE void store(float *p, vf a) { *p = a; }
INLINE void store_u16(uint16_t *p, vf a) { *p = (uint16_t)to_code(a, 65535.0f); }
INLINE void store_u8(uint8_t *p, vf a) { *p = (uint8_t)to_code(a, 255.0f); }

#define STRIDED(suffix, type)                                       \
    INLINE void store_some##suffix(type *p, int, int count, vf a) { \
        if (count > 0) store##suffix(p, a);                         \
    }                                                               \
    INLINE vf load_some##suffix(const type *p, int, int count) { return count > 0 ? load##suffix(p) : 0.0f; }
STRIDED(, float)
STRIDED(_u16, uint16_t)
STRIDED(_u8, uint8_t)

template <int threads, bool sum> INLINE float team_reduce(float a) {
    UNROLL
    for (int distance = 16; distance > 0; distance /= 2) {
        const float other = __shfl_xor_sync(~0U, a, distance);
        a = sum ? a + other : fmaxf(a, other);
    }
    if constexpr (threads > 32) {
        __shared__ float of_warp[threads / 32];
        __syncthreads();
        if (threadIdx.x % 32 == 0) of_warp[threadIdx.x / 32] = a;
        __syncthreads();
        a = of_warp[0];
        UNROLL
        for (int i = 1; i < threads / 32; i++) a = sum ? a + of_warp[i] : fmaxf(a, of_warp[i]);
    }
    return a;
}
#define team_sum(a) team_reduce<THREADS, true>(a)
#define team_max(a) team_reduce<THREADS, false>(a)

#endif
