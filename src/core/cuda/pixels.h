/* Interleaved pixels and gathered words on the GPU. core/typed.h describes the calls. */
#ifndef RN_CORE_CUDA_PIXELS_H
#define RN_CORE_CUDA_PIXELS_H

#include "core/cuda/typed.h"

INLINE vf permute_many(const vf *v, int, vi) { return *v; }

INLINE void load_pixels(const void *p, rn_type type, int channels, int count, vf *v) {
    load_some_run(p, type, channels, count > 0 ? channels : 0, v);
}

/* Stores of single bytes would each cross to the cache, so four u8 RGB pixels leave as three words. */
INLINE void store_pixels(void *p, rn_type type, int channels, int count, const vf *v) {
    if (type == RN_U8 && channels == 3) {
        const unsigned place = threadIdx.x % 4, own = to_word(v, type, 3),
                       next = __shfl_down_sync(~0U, own, 1);
        uint8_t *word = (uint8_t *)p + place;
        if (count + (int)place >= 4 && (unsigned)(uintptr_t)word % 4 == 0) {
            if (place < 3) *(unsigned *)word = __byte_perm(own, next, 0x654210U >> 4 * place);
        } else if (count > 0) {
            UNROLL
            for (int c = 0; c < 3; c++) ((uint8_t *)p)[c] = (uint8_t)(own >> 8 * c);
        }
    } else if (count > 0) {
        store_some_run(p, type, channels, channels, v);
    }
}

INLINE void gather_words(const uint8_t *p, const int *at, int unit, int n, vi *words) {
    const uint8_t *start = p + (unsigned)*at;
    if (unit % 4 == 0) {
        UNROLL
        for (int i = 0; i < n; i++) words[i] = __ldg((const int *)start + i);
        return;
    }
    const unsigned *aligned = (const unsigned *)((uintptr_t)start & ~(uintptr_t)3),
                   shift = (unsigned)(uintptr_t)start * 8;
    UNROLL
    for (int i = 0; i < n; i++)
        words[i] = (int)__funnelshift_r(__ldg(aligned + i), __ldg(aligned + i + 1), shift);
}

INLINE vi pair_of(vi low, vi high) { return (int)__byte_perm(low, high, 0x5410); }

/* One permutation serves a byte pair and the pair after it, so that two channels can share it. */
INLINE vi dot_bytes(const vi *words, int one, int other, vi weights, vi sum) {
    const int apart = other - one, odd = apart > 1 && one % apart % 2, start = one - odd, word = start / 4;
    const int skip = start % 4, two = skip + (skip + apart) * 0x10;
    const bool shared = apart > 1 && start % apart + 1 < apart && skip + apart + 1 < 8;
    int result;
    if (!shared) {
        const unsigned both = __byte_perm(words[one / 4], words[other / 4], one % 4 + (other % 4 + 4) * 0x10);
        asm("dp2a.lo.s32.u32 %0, %1, %2, %3;" : "=r"(result) : "r"(weights), "r"(both), "r"(sum));
        return result;
    }
    const unsigned four = __byte_perm(words[word], words[(start + apart + 1) / 4], two * 0x101 + 0x1100);
    if (odd)
        asm("dp2a.hi.s32.u32 %0, %1, %2, %3;" : "=r"(result) : "r"(weights), "r"(four), "r"(sum));
    else
        asm("dp2a.lo.s32.u32 %0, %1, %2, %3;" : "=r"(result) : "r"(weights), "r"(four), "r"(sum));
    return result;
}

#endif
