/* Runs of any element type on the CPU. core/typed.h describes the calls. */
#ifndef RN_CORE_CPU_TYPED_H
#define RN_CORE_CPU_TYPED_H

#include "core/cpu/lanes.h"
#include "core/types.h"

enum { SPREAD = LANES };

#define LANE(v, i) (v)[i]
#define EACH_LANE_IN_TURN(i) \
    KEEP_LOOP                \
    for (int i = 0; i < LANES; i++)
#define BY_PIXEL_TYPE_ON_CPU BY_PIXEL_TYPE
#define OUT_OF_LINE static __attribute__((noinline, unused))
#define UNROLL_ON_GPU
#define FOR_ITEMS FOR_EACH
#define FOR_TURNS FOR_LANES
#define FOR_AREA FOR_TILE
#define FOR_STRIPS(x, length, n) for (int x = 0; x < (length); x += (n) * LANES)

#define SHAPE_FUNCTION(type, channels, name, tile_width, tile_height)        \
    static void name##_##type##_##channels(const void *args, rn_tile tile) { \
        const unsigned mode = flush_denormals();                             \
        name##_tile(args, tile, type, channels);                             \
        restore_denormals(mode);                                             \
    }
#define SHAPE_ENTRY(type, channels, name, tile_width, tile_height) \
    {name##_##type##_##channels, NULL, tile_width, tile_height, THREADS, 0},
#define KERNEL_LIST(name) const rn_kernel KERNEL_SYMBOL(name)

typedef int8_t vs8_memory __attribute__((vector_size(LANES), aligned(1)));
typedef int16_t vs16_memory __attribute__((vector_size(2 * LANES), aligned(2)));

INLINE vf divide(vf a, vf b) { return a / b; }
INLINE vf quotient(vf a, vf b) { return a / b; } /* on a GPU, only close */

/* Good to 11 bits. */
INLINE vf rough_inverse_root(vf a) {
#if LANES == 16
    return _mm512_rsqrt14_ps(a);
#elif defined(X86)
    return X86(rsqrt_ps)(a);
#else
    return 1.0f / vsqrt(a);
#endif
}

/* a b + c, rounded once if the target can. */
INLINE vf fused(vf a, float b, vf c) {
#if LANES > 4
    return X86(fmadd_ps)(a, splat(b), c);
#else
    return a * b + c;
#endif
}

INLINE vi round_to_int(vf a) {
#ifdef X86
    return (vi)X86(cvtps_epi32)(a);
#else
    const vf large = bits_float((float_bits(a) & INT32_MIN) | float_bits(splat(0x1p23f)));
    return to_int(pick_lanes(vabs(a) < 0x1p23f, (a + large) - large, a));
#endif
}

INLINE vu opaque(vu a) { return a; }

#define WHOLE_BIAS 0U

/* Rounds down, adds WHOLE_BIAS, and gives the rest. From 2^22 on, and for NaN, the result is only at least
 * that far from the bias. */
INLINE vu split_whole(vf a, vf *fraction) {
#if LANES == 16
    const vf whole = _mm512_floor_ps(a);
#elif LANES == 8
    const vf whole = _mm256_floor_ps(a);
#else
    const vf near = to_float(to_int(max_lanes(min_lanes(a, splat(0x1p30f)), splat(-0x1p30f))));
    const vf whole = near + to_float(near > a);
#endif
    *fraction = a - whole;
    return (vu)round_to_int(whole);
}

/* For lanes from 0 to 65535. */
INLINE vf from_half(vi half) {
#if LANES == 16
    return _mm512_cvtph_ps((__m256i)narrow(half));
#elif LANES == 8
    return _mm256_cvtph_ps((__m128i)narrow(half));
#else
    const vi size = half & 0x7fff, normal = (size << 13) + (112 << 23) + ((size >= 0x7c00) & 112 << 23);
    return bits_float(ipick_lanes(size < 0x400, float_bits(to_float(size) * 0x1p-24f), normal) |
                      (vi)((vu)(half & 0x8000) << 16));
#endif
}

INLINE vi to_half(vf a) {
#if LANES == 16
    return (vi)_mm512_cvtepu16_epi32(_mm512_cvtps_ph(a, 0));
#elif LANES == 8
    return (vi)_mm256_cvtepu16_epi32(_mm256_cvtps_ph(a, 0));
#else
    const vf size = min_lanes(vabs(a), splat(65536.0f));
    const vi bits = float_bits(size), normal = (bits - (112 << 23) + 0xfff + ((bits >> 13) & 1)) >> 13;
    const vi small = round_to_int(min_lanes(size, splat(1.0f / 4096)) * 0x1p24f);
    return ipick_lanes(vabs(a) >= 0.0f, ipick_lanes(size < 0x1p-14f, small, normal), isplat(0x7e00)) |
           ((float_bits(a) >> 16) & 0x8000);
#endif
}

/* The bits of elements of up to 16 bits. */
INLINE vi to_narrow_code(vf a, rn_type type) {
    if (type == RN_F16) return to_half(a);
    const float least = (float)rn_least(type);
    if (least < 0) a = pick_lanes(vabs(a) >= 0.0f, a, splat(0.0f));
    const vi code = round_to_int(min_lanes(max_lanes(a, splat(least)), splat((float)rn_greatest(type))));
    return least < 0 ? code & (type == RN_S8 ? 0xff : 0xffff) : code;
}

INLINE vf load_vector(const void *p, rn_type type) {
    switch (type) {
    case RN_U8: return load_u8(p);
    case RN_U16: return load_u16(p);
#if LANES == 16
    case RN_S8: return to_float((vi)_mm512_cvtepi8_epi32(_mm_loadu_si128(p)));
    case RN_S16: return to_float((vi)_mm512_cvtepi16_epi32(_mm256_loadu_si256(p)));
    case RN_F16: return _mm512_cvtph_ps(_mm256_loadu_si256(p));
#elif LANES == 8
    case RN_S8: return to_float((vi)_mm256_cvtepi8_epi32(_mm_loadl_epi64(p)));
    case RN_S16: return to_float((vi)_mm256_cvtepi16_epi32(_mm_loadu_si128(p)));
    case RN_F16: return _mm256_cvtph_ps(_mm_loadu_si128(p));
#else
    case RN_S8: return to_float(__builtin_convertvector(*(const vs8_memory *)p, vi));
    case RN_S16: return to_float(__builtin_convertvector(*(const vs16_memory *)p, vi));
    case RN_F16: return from_half(__builtin_convertvector(*(const vu16_memory *)p, vi));
#endif
    default: return load(p);
    }
}

INLINE void store_vector(void *p, rn_type type, vf a) {
    if (type == RN_F32) {
        store(p, a);
    } else if (rn_element_bytes(type) == 2) {
        *(vu16_memory *)p = narrow(to_narrow_code(a, type));
    } else {
#if LANES == 8
        const __m128i words = (__m128i)narrow(to_narrow_code(a, type));
        _mm_storel_epi64(p, _mm_packus_epi16(words, words));
#else
        *(vu8_memory *)p = __builtin_convertvector(to_narrow_code(a, type), vu8_memory);
#endif
    }
}

#ifdef X86
/* Four vectors as u8. Each 16 bytes hold four lanes of the first, four of the second ... NaN and all that is
 * too low convert to the least int, which the packing turns to 0. */
INLINE x86_ints pack_four(const vf *v, int count) {
    x86_ints code[4];
    UNROLL
    for (int i = 0; i < 4; i++)
        code[i] = (x86_ints)round_to_int(min_lanes(splat(255.0f), v[rn_min(i, count - 1)]));
    return X86(packus_epi16)(X86(packs_epi32)(code[0], code[1]), X86(packs_epi32)(code[2], code[3]));
}
#endif

INLINE bool runs_are_plain(const void *p, int64_t stride, rn_type type) {
    (void)p, (void)stride, (void)type;
    return true;
}

INLINE void load_run(const void *p, rn_type type, int n, vf *v) {
    UNROLL
    for (int i = 0; i < n; i++)
        v[i] = load_vector((const char *)p + i * LANES * rn_element_bytes(type), type);
}

#define in_image(p) (p)
#define copy_aligned memcpy

INLINE void store_run(void *p, rn_type type, int n, const vf *v) {
#ifdef X86
    if (type == RN_U8 && n == 4) {
        const vi lane = lane_index(0), order = (lane & (LANES / 4 - 1)) * 4 + lane / (LANES / 4);
        const vf bytes = permute((vf)pack_four(v, 4), order);
        memcpy(p, &bytes, sizeof bytes);
        return;
    }
#endif
    UNROLL
    for (int i = 0; i < n; i++) store_vector((char *)p + i * LANES * rn_element_bytes(type), type, v[i]);
}

/* The end of a row passes through a buffer. These give the address to use. */
typedef struct __attribute__((aligned(64), may_alias)) row_end {
    uint8_t bytes[4 * LANES * sizeof(double)];
} row_end;

OUT_OF_LINE const void *read_row_end(row_end *end, const void *p, int bytes, int whole) {
    memset(end, 0, (size_t)whole);
    if (bytes > 0) memcpy(end, p, (size_t)bytes);
    return end;
}

OUT_OF_LINE void write_row_end(const row_end *end, void *p, int bytes) {
    if (bytes > 0) memcpy(p, end, (size_t)bytes);
}

#define READING_SOME(p, count, whole, bytes, ...)                               \
    do {                                                                        \
        row_end end_;                                                           \
        if (__builtin_expect((count) < (whole), 0))                             \
            (p) = read_row_end(&end_, p, (count) * (bytes), (whole) * (bytes)); \
        __VA_ARGS__;                                                            \
    } while (0)

#define WRITING_SOME(p, count, whole, bytes, ...)                  \
    do {                                                           \
        row_end end_;                                              \
        void *const to_ = (p);                                     \
        const bool part_ = __builtin_expect((count) < (whole), 0); \
        if (part_) (p) = &end_;                                    \
        __VA_ARGS__;                                               \
        if (part_) write_row_end(&end_, to_, (count) * (bytes));   \
    } while (0)

INLINE void load_some_run(const void *p, rn_type type, int n, int count, vf *v) {
    READING_SOME(p, count, n * LANES, rn_element_bytes(type), load_run(p, type, n, v));
}

INLINE void store_some_run(void *p, rn_type type, int n, int count, const vf *v) {
    WRITING_SOME(p, count, n * LANES, rn_element_bytes(type), store_run(p, type, n, v));
}

#endif
