/* Runs of any element type on the GPU, where a run is one wide access. core/typed.h describes the calls. */
#ifndef RN_CORE_CUDA_TYPED_H
#define RN_CORE_CUDA_TYPED_H

#include "core/cuda/block.h"
#include "core/types.h"

enum { SPREAD = 32 };

#define LANE(v, i) (v)
#define EACH_LANE(i) for (int i = 0; i < 1; i++)
#define EACH_LANE_IN_TURN EACH_LANE
#define BY_PIXEL_TYPE_ON_CPU(type, name, ...) \
    {                                         \
        const rn_type name = type;            \
        __VA_ARGS__;                          \
    }
#define OUT_OF_LINE static __device__ __noinline__
#define UNROLL_ON_GPU UNROLL
#define FOR_TURNS(i, n) \
    KEEP_LOOP           \
    for (int i = threadIdx.x; i < (n); i += THREADS)
#define FOR_ITEMS FOR_TURNS
#define FOR_AREA(x, y, w, h)                                                                             \
    FOR_TURNS(item_, (w) * (h))                                                                          \
        if (const int y = (int)(((float)item_ + 0.5f) * (1 / (float)(w))), x = item_ - y * (w); false) { \
        } else
#define FOR_STRIPS(x, length, n)                                                     \
    FOR_EACH(item_, ((length) + (n) * SPREAD - 1) / ((n) * SPREAD) * SPREAD)         \
        if (const int x = (item_ & -SPREAD) * (n) + (item_ & (SPREAD - 1)); false) { \
        } else

#define SHAPE_FUNCTION(type, channels, name, tile_width, tile_height)                               \
    static __global__ void TEAM_BOUNDS(type == RN_U8 || channels == 1 ? RESIDENT_TEAMS              \
                                                                      : (RESIDENT_TEAMS + 1) / 2)   \
        name##_##type##_##channels(const __grid_constant__ name##_args args, int first_row) {       \
        follow_earlier_work();                                                                      \
        name##_tile(&args,                                                                          \
                    {(int)blockIdx.x * (tile_width), (first_row + (int)blockIdx.y) * (tile_height), \
                     (int)blockIdx.z},                                                              \
                    type, channels);                                                                \
    }
#define SHAPE_ENTRY(type, channels, name, tile_width, tile_height) \
    {NULL, (const void *)name##_##type##_##channels, tile_width, tile_height, THREADS, 0},
#define KERNEL_LIST(name) extern "C" const rn_kernel rn_##name##_cuda

INLINE vf divide(vf a, vf b) { return __fdiv_rn(a, b); }
INLINE vf quotient(vf a, vf b) { return a * (1 / b); }
INLINE vf rough_inverse_root(vf a) { return rsqrtf(a); }
INLINE vf fused(vf a, float b, vf c) { return fmaf(a, b, c); }
INLINE vi round_to_int(vf a) { return __float2int_rn(a); }

/* Keeps the compiler from taking a sum apart again. */
INLINE vu opaque(vu a) {
    asm("" : "+r"(a));
    return a;
}

#define WHOLE_BIAS 0x4b400000U

INLINE vu split_whole(vf a, vf *fraction) {
    const float magic = 12582912.0f, whole = __fadd_rd(a, magic);
    *fraction = a - (whole - magic);
    return __float_as_uint(whole);
}

INLINE vf from_half(vi half) {
    float two[2];
    unpack_halves((unsigned)half, two);
    return two[0];
}

INLINE vi to_half(vf a) { return (int)pack_halves(a, 0); }

/* These conversions saturate. */
INLINE unsigned to_bits(vf a, rn_type type) {
    unsigned code;
    switch (type) {
    case RN_U8: asm("cvt.rni.u8.f32 %0, %1;" : "=r"(code) : "f"(a)); return code;
    case RN_S8: asm("cvt.rni.s8.f32 %0, %1;" : "=r"(code) : "f"(a)); return code;
    case RN_U16: asm("cvt.rni.u16.f32 %0, %1;" : "=r"(code) : "f"(a)); return code;
    case RN_S16: asm("cvt.rni.s16.f32 %0, %1;" : "=r"(code) : "f"(a)); return code;
    case RN_F16: return (unsigned)to_half(a);
    default: return __float_as_uint(a);
    }
}

/* Two bytes, under the low half of `above`. Newer GPUs do all this in one instruction. */
#define PACK_TWO(byte)                                                                      \
    asm("{.reg .s32 l, h; cvt.rni.s32.f32 l, %1; cvt.rni.s32.f32 h, %2; cvt.pack.sat." byte \
        ".s32.b32 %0, h, l, %3;}"                                                           \
        : "=r"(word)                                                                        \
        : "f"(low), "f"(high), "r"(above))

INLINE unsigned pack_two(vf low, vf high, rn_type type, unsigned above) {
    unsigned word;
    if (type == RN_U8)
        PACK_TWO("u8");
    else
        PACK_TWO("s8");
    return word;
}

/* Up to a word of elements; the rest of it may be anything. */
INLINE unsigned to_word(const vf *v, rn_type type, int count) {
    if (type == RN_F32) return __float_as_uint(v[0]);
    if (count == 1) return to_bits(v[0], type);
    if (type == RN_F16) return pack_halves(v[0], v[1]);
    if (rn_element_bytes(type) == 2) return __byte_perm(to_bits(v[0], type), to_bits(v[1], type), 0x5410);
    return pack_two(v[0], v[1], type, count == 2 ? 0 : pack_two(v[2], v[count - 1], type, 0));
}

/* An integer goes under the exponent of 2^23, which is then taken away: see small_to_float. */
INLINE vf element_of(const vi *words, rn_type type, int index) {
    const int bytes = rn_element_bytes(type), skip = index * bytes % 4;
    const unsigned word = (unsigned)words[index * bytes / 4];
    if (type == RN_F32) return __uint_as_float(word);
    if (type == RN_F16) return from_half((int)(word >> 8 * skip));
    const unsigned signs = type == RN_S8 ? 0x80808080U : type == RN_S16 ? 0x80008000U : 0;
    const unsigned order = bytes == 1 ? 0x7440 + skip : 0x7410 + 0x11 * skip;
    return __uint_as_float(__byte_perm(word ^ signs, 0x4b000000U, order)) -
           (8388608.0f - (float)rn_least(type));
}

INLINE vf load_vector(const void *p, rn_type type) {
    switch (type) {
    case RN_U8: return load_u8((const uint8_t *)p);
    case RN_S8: return (float)(int)*(const int8_t *)p;
    case RN_U16: return load_u16((const uint16_t *)p);
    case RN_S16: return (float)(int)*(const int16_t *)p;
    case RN_F16: return from_half(*(const uint16_t *)p);
    default: return *(const float *)p;
    }
}

/* n elements at a multiple of their joint size. */
INLINE void store_run(void *p, rn_type type, int n, const vf *v) {
    const int each = 4 / rn_element_bytes(type);
    switch (n * rn_element_bytes(type)) {
    case 1: *(uint8_t *)p = (uint8_t)to_word(v, type, n); break;
    case 2: *(uint16_t *)p = (uint16_t)to_word(v, type, n); break;
    case 4: *(unsigned *)p = to_word(v, type, n); break;
    case 8: *(uint2 *)p = {to_word(v, type, each), to_word(v + each, type, each)}; break;
    default: *(float4 *)p = {v[0], v[1], v[2], v[3]}; break;
    }
}

INLINE void load_run(const void *p, rn_type type, int n, vf *v) {
    if (n == 1) {
        v[0] = load_vector(p, type);
        return;
    }
    int4 all = {};
    if (rn_element_bytes(type) == 1) all.x = *(const int *)p;
    if (rn_element_bytes(type) == 2) *(int2 *)&all = *(const int2 *)p;
    if (rn_element_bytes(type) == 4) all = *(const int4 *)p;
    const vi words[] = {all.x, all.y, all.z, all.w};
    UNROLL
    for (int i = 0; i < n; i++) v[i] = element_of(words, type, i);
}

/* For an address that the compiler cannot trace to the GPU's own memory. */
template <typename T> INLINE T *in_image(T *p) {
    __builtin_assume(__isGlobal(p));
    return p;
}

INLINE void copy_aligned(void *to, const void *from, size_t bytes) {
    UNROLL
    for (int i = 0; i < bytes / 16; i++) {
        const uint4 part = ((const uint4 *)from)[i];
        memcpy((char *)to + 16 * i, &part, 16);
    }
}

INLINE bool runs_are_plain(const void *p, int64_t stride, rn_type type) {
    return ((unsigned)(uintptr_t)p | (unsigned)stride) % (unsigned)rn_min(RUN * rn_element_bytes(type), 16) ==
           0;
}

INLINE void load_some_run(const void *p, rn_type type, int n, int count, vf *v) {
    UNROLL
    for (int i = 0; i < n; i++)
        v[i] = i < count ? load_vector((const char *)p + i * rn_element_bytes(type), type) : 0.0f;
}

INLINE void store_some_run(void *p, rn_type type, int n, int count, const vf *v) {
    if (n > 1 && n != 3 && count >= n &&
        (unsigned)(uintptr_t)p % (unsigned)(n * rn_element_bytes(type)) == 0) {
        store_run(p, type, n, v);
        return;
    }
    UNROLL
    for (int i = 0; i < n; i++)
        if (i < count) store_run((char *)p + i * rn_element_bytes(type), type, 1, v + i);
}

#endif
