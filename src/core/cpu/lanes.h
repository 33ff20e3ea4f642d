/* The lane vocabulary on GCC and Clang vectors. Intrinsics appear only where compilers do worse alone. */
#ifndef RN_CORE_CPU_LANES_H
#define RN_CORE_CPU_LANES_H

#include <math.h>
#include <string.h>

#include "core/kernel.h"

#if defined(RN_TARGET_avx512)
#define LANES 16
#define X86(name) _mm512_##name
#define KERNEL_SYMBOL(name) rn_##name##_avx512
#elif defined(RN_TARGET_avx2)
#define LANES 8
#define X86(name) _mm256_##name
#define KERNEL_SYMBOL(name) rn_##name##_avx2
#else
#define LANES 4
#define KERNEL_SYMBOL(name) rn_##name##_baseline
#ifdef __SSE2__
#define X86(name) _mm_##name
#endif
#endif

#ifdef X86
#include <immintrin.h>
#endif

#define INLINE RN_INLINE
#define PER_DEVICE(cpu, gpu) (cpu)
#define SCRATCH __attribute__((aligned(64)))
#define SYNC() ((void)0)
#define LEADER true
#define UNROLL _Pragma("GCC unroll 32")
#define KEEP_LOOP _Pragma("GCC unroll 1")
#define FOR_EACH(i, n) for (int i = 0; i < (n); i++)
#define FOR_LANES(x, n) for (int x = 0; x < (n); x += LANES)
#define FOR_TILE(x, y, w, h) \
    FOR_EACH(y, h)           \
        FOR_LANES(x, w)

/* Vanishing weights would otherwise cost a hundred cycles each on x86. The GPU flushes them too. */
#ifdef X86
INLINE unsigned flush_denormals(void) {
    const unsigned mode = _mm_getcsr(), flush_inputs_and_results = 0x8040;
    _mm_setcsr(mode | flush_inputs_and_results);
    return mode;
}
INLINE void restore_denormals(unsigned mode) { _mm_setcsr(mode); }
#else
INLINE unsigned flush_denormals(void) { return 0; }
INLINE void restore_denormals(unsigned mode) { (void)mode; }
#endif

#define KERNEL(name, tile_width, tile_height)                                                      \
    INLINE void name##_tile(const name##_args *restrict a, rn_tile tile);                          \
    static void name##_run(const void *args, rn_tile tile) {                                       \
        const unsigned mode = flush_denormals();                                                   \
        name##_tile(args, tile);                                                                   \
        restore_denormals(mode);                                                                   \
    }                                                                                              \
    const rn_kernel KERNEL_SYMBOL(name) = {name##_run, NULL, tile_width, tile_height, THREADS, 0}; \
    INLINE void name##_tile(const name##_args *restrict a, rn_tile tile)

typedef float vf __attribute__((vector_size(4 * LANES)));
typedef int32_t vi __attribute__((vector_size(4 * LANES)));
typedef uint32_t vu __attribute__((vector_size(4 * LANES)));
typedef vi vm;

/* Unaligned views of memory. A vector may alias its element type and no other, so that a store does not
 * make the compiler reload every pointer and size. */
typedef float vf_memory __attribute__((vector_size(4 * LANES), aligned(4)));
typedef uint16_t vu16_memory __attribute__((vector_size(2 * LANES), aligned(2)));
typedef uint8_t vu8_memory __attribute__((vector_size(LANES), aligned(1)));
typedef long long x86_ints __attribute__((vector_size(4 * LANES)));

#define EACH_LANE(i) \
    UNROLL           \
    for (int i = 0; i < LANES; i++)

#define splat(a) ((a) - (vf){0})
#define isplat(a) ((a) - (vi){0})

INLINE vi lane_index(int x) {
    vi index = {0};
    EACH_LANE(i) index[i] = i;
    return index + x;
}

INLINE int first(vi a) { return a[0]; }
INLINE vf to_float(vi a) { return __builtin_convertvector(a, vf); }
INLINE vi to_int(vf a) { return __builtin_convertvector(a, vi); } /* towards zero */
INLINE vi float_bits(vf a) { return (vi)a; }
INLINE vf bits_float(vi a) { return (vf)a; }
INLINE vf vabs(vf a) { return (vf)((vi)a & 0x7fffffff); }

INLINE vi ipick_lanes(vm mask, vi a, vi b) {
#if LANES == 8
    return (vi)_mm256_blendv_ps((vf)b, (vf)a, (vf)mask);
#else
    return (a & mask) | (b & ~mask);
#endif
}
INLINE vf pick_lanes(vm mask, vf a, vf b) { return (vf)ipick_lanes(mask, (vi)a, (vi)b); }

/* With a NaN first, min and max give the second argument: a clamp always lands in its range. */
#ifdef X86
INLINE vf min_lanes(vf a, vf b) { return X86(min_ps)(a, b); }
INLINE vf max_lanes(vf a, vf b) { return X86(max_ps)(a, b); }
INLINE vf vsqrt(vf a) { return X86(sqrt_ps)(a); }
#else
INLINE vf min_lanes(vf a, vf b) { return pick_lanes(a < b, a, b); }
INLINE vf max_lanes(vf a, vf b) { return pick_lanes(a > b, a, b); }
INLINE vf vsqrt(vf a) {
    EACH_LANE(i) a[i] = sqrtf(a[i]);
    return a;
}
#endif

#if LANES > 4
INLINE vi imin_lanes(vi a, vi b) { return (vi)X86(min_epi32)((x86_ints)a, (x86_ints)b); }
INLINE vi imax_lanes(vi a, vi b) { return (vi)X86(max_epi32)((x86_ints)a, (x86_ints)b); }
#else
INLINE vi imin_lanes(vi a, vi b) { return ipick_lanes(a < b, a, b); }
INLINE vi imax_lanes(vi a, vi b) { return ipick_lanes(a > b, a, b); }
#endif

/* Any address will do. */
INLINE void prefetch(const void *p, ptrdiff_t ahead) {
    __builtin_prefetch((const void *)((uintptr_t)p + (uintptr_t)ahead)); // NOLINT(performance-no-int-to-ptr)
}

INLINE vf load(const float *p) { return *(const vf_memory *)p; }
INLINE void store(float *p, vf a) { *(vf_memory *)p = a; }

INLINE vi load_pairs(const uint16_t *p) {
    vi pairs;
    memcpy(&pairs, p, sizeof pairs);
    return pairs;
}

INLINE vi to_code(vf a, float top) { return to_int(min_lanes(max_lanes(a, splat(0.0f)), splat(top)) + 0.5f); }

#if LANES == 16
INLINE vf load_u16(const uint16_t *p) {
    return to_float((vi)_mm512_cvtepu16_epi32((__m256i) * (const vu16_memory *)p));
}
INLINE vf load_u8(const uint8_t *p) {
    return to_float((vi)_mm512_cvtepu8_epi32((__m128i) * (const vu8_memory *)p));
}
INLINE vf gather(const float *p, vi index) { return _mm512_i32gather_ps((x86_ints)index, p, 4); }
INLINE vi gather_pairs(const uint16_t *p, vi index) {
    return (vi)_mm512_i32gather_epi32((x86_ints)index, p, 2);
}
INLINE vf permute(vf a, vi lane) { return _mm512_permutexvar_ps((x86_ints)lane, a); }
#elif LANES == 8
INLINE vf load_u16(const uint16_t *p) {
    return to_float((vi)_mm256_cvtepu16_epi32((__m128i) * (const vu16_memory *)p));
}
INLINE vf load_u8(const uint8_t *p) {
    return to_float((vi)_mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)p)));
}
INLINE vf gather(const float *p, vi index) { return _mm256_i32gather_ps(p, (x86_ints)index, 4); }
INLINE vi gather_pairs(const uint16_t *p, vi index) {
    return (vi)_mm256_i32gather_epi32((const void *)p, (x86_ints)index, 2);
}
INLINE vf permute(vf a, vi lane) { return _mm256_permutevar8x32_ps(a, (x86_ints)lane); }
#else
INLINE vf load_u16(const uint16_t *p) {
    return to_float(__builtin_convertvector(*(const vu16_memory *)p, vi));
}
INLINE vf load_u8(const uint8_t *p) { return to_float(__builtin_convertvector(*(const vu8_memory *)p, vi)); }
INLINE vf gather(const float *p, vi index) {
    return (vf){p[index[0]], p[index[1]], p[index[2]], p[index[3]]};
}
INLINE vi gather_pairs(const uint16_t *p, vi index) {
    int32_t pair[LANES];
    EACH_LANE(i) memcpy(&pair[i], p + index[i], sizeof pair[i]);
    return (vi){pair[0], pair[1], pair[2], pair[3]};
}
INLINE vf permute(vf a, vi lane) {
    return (vf){a[lane[0] & 3], a[lane[1] & 3], a[lane[2] & 3], a[lane[3] & 3]};
}
#endif

INLINE vu16_memory narrow(vi a) {
#if LANES == 8
    return (vu16_memory)_mm_packus_epi32(_mm256_castsi256_si128((x86_ints)a),
                                         _mm256_extracti128_si256((x86_ints)a, 1));
#else
    return __builtin_convertvector(a, vu16_memory);
#endif
}

INLINE void store_u16(uint16_t *p, vf a) { *(vu16_memory *)p = narrow(to_code(a, 65535.0f)); }
INLINE void store_u8(uint8_t *p, vf a) {
    *(vu8_memory *)p = __builtin_convertvector(narrow(to_code(a, 255.0f)), vu8_memory);
}

/* p[0], p[2], p[4] ... */
INLINE vf load_evens(const float *p) {
#if LANES == 16
    return __builtin_shufflevector(load(p), load(p + 15), 0, 2, 4, 6, 8, 10, 12, 14, 17, 19, 21, 23, 25, 27,
                                   29, 31);
#elif LANES == 8
    return __builtin_shufflevector(load(p), load(p + 7), 0, 2, 4, 6, 9, 11, 13, 15);
#else
    return __builtin_shufflevector(load(p), load(p + 3), 0, 2, 5, 7);
#endif
}

/* The first `count` lanes to or from every `step`-th element, for the caller's arrays, which have no padding.
 */
#define STRIDED(suffix, type, convert)                                   \
    INLINE void store_some##suffix(type *p, int step, int count, vf a) { \
        auto const value = convert;                                      \
        if (count >= LANES)                                              \
            EACH_LANE(i) p[(ptrdiff_t)i * step] = (type)value[i];        \
        else                                                             \
            FOR_EACH(i, count) p[(ptrdiff_t)i * step] = (type)value[i];  \
    }                                                                    \
    INLINE vf load_some##suffix(const type *p, int step, int count) {    \
        vf a = {0};                                                      \
        if (count >= LANES)                                              \
            EACH_LANE(i) a[i] = (float)p[(ptrdiff_t)i * step];           \
        else                                                             \
            FOR_EACH(i, count) a[i] = (float)p[(ptrdiff_t)i * step];     \
        return a;                                                        \
    }
STRIDED(, float, a)
STRIDED(_u16, uint16_t, to_code(a, 65535.0f))
STRIDED(_u8, uint8_t, to_code(a, 255.0f))

/* Lane i meets lane i ^ distance. */
#if LANES == 4
#define ACROSS(a, d) __builtin_shufflevector(a, a, 0 ^ (d), 1 ^ (d), 2 ^ (d), 3 ^ (d))
#else
#define ACROSS(a, d) permute(a, lane_index(0) ^ (d))
#endif

INLINE float team_sum(vf a) {
#if LANES > 4
    UNROLL
    for (int distance = LANES / 2; distance > 2; distance /= 2) a += ACROSS(a, distance);
#endif
    a += ACROSS(a, 2);
    return a[0] + a[1];
}

INLINE float team_max(vf a) {
#if LANES > 4
    UNROLL
    for (int distance = LANES / 2; distance > 2; distance /= 2) a = max_lanes(a, ACROSS(a, distance));
#endif
    a = max_lanes(a, ACROSS(a, 2));
    return a[0] > a[1] ? a[0] : a[1];
}

/* Whether the mask holds in any of this thread's lanes. */
INLINE bool any_lane(vm mask) {
#if LANES == 16
    return _mm512_test_epi32_mask((x86_ints)mask, (x86_ints)mask) != 0;
#elif LANES == 8
    return !_mm256_testz_si256((x86_ints)mask, (x86_ints)mask);
#else
    return (mask[0] | mask[1] | mask[2] | mask[3]) != 0;
#endif
}

#endif
