/* Blocks of sixteen network values on the GPU, where a value is a half. */
#ifndef RN_CORE_CUDA_BLOCK_H
#define RN_CORE_CUDA_BLOCK_H

#include "core/cuda/lanes.h"

typedef uint16_t stored;

INLINE unsigned pack_halves(float low, float high) {
    unsigned pair;
#if __CUDA_ARCH__ >= 800
    asm("cvt.rn.f16x2.f32 %0, %2, %1;" : "=r"(pair) : "f"(low), "f"(high));
#else
    asm("{.reg .f16 l, h; cvt.rn.f16.f32 l, %1; cvt.rn.f16.f32 h, %2; mov.b32 %0, {l, h};}"
        : "=r"(pair)
        : "f"(low), "f"(high));
#endif
    return pair;
}

INLINE void unpack_halves(unsigned pair, float *two) {
    asm("{.reg .f16 l, h; mov.b32 {l, h}, %2; cvt.f32.f16 %0, l; cvt.f32.f16 %1, h;}"
        : "=f"(two[0]), "=f"(two[1])
        : "r"(pair));
}

INLINE void store_zipped(float *p, vf even, vf odd) { *(float2 *)p = {even, odd}; }

INLINE void transpose_lanes(vf *) {}

INLINE void load_block(const stored *p, vf v[RN_BLOCK]) {
    UNROLL
    for (int i = 0; i < 2; i++, v += 8) {
        const uint4 q = ((const uint4 *)p)[i];
        unpack_halves(q.x, v), unpack_halves(q.y, v + 2), unpack_halves(q.z, v + 4),
            unpack_halves(q.w, v + 6);
    }
}

INLINE void store_block(stored *p, const vf v[RN_BLOCK]) {
    UNROLL
    for (int i = 0; i < 2; i++, v += 8)
        ((uint4 *)p)[i] = {pack_halves(v[0], v[1]), pack_halves(v[2], v[3]), pack_halves(v[4], v[5]),
                           pack_halves(v[6], v[7])};
}

#endif
