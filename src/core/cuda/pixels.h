/* Interleaved pixels and gathered words on the GPU. core/typed.h describes the calls. */
#ifndef RN_CORE_CUDA_PIXELS_H
#define RN_CORE_CUDA_PIXELS_H

#include "core/cuda/typed.h"

INLINE vf permute_many(const vf *v, int, vi) { return *v; }

INLINE void load_pixels(const void *p, rn_type type, int channels, int count, vf *v) {
    load_some_run(p, type, channels, count > 0 ? channels : 0, v);
}

INLINE bool pixels_are_plain(const void *row, int64_t stride, rn_type type, int channels) {
    const unsigned unit = type == RN_U8 && channels == 3 ? 4
                          : channels % 2                 ? 1
                                                         : channels * rn_element_bytes(type);
    return ((unsigned)(uintptr_t)row | (unsigned)stride) % unit == 0;
}

/* Stores of single bytes would each cross to the cache, so four u8 RGB pixels leave as three words. */
INLINE void store_pixels_as(void *p, rn_type type, int channels, bool plain, int count, const vf *v) {
    if (type == RN_U8 && channels == 3) {
        const unsigned place = threadIdx.x % 4, own = to_word(v, type, 3),
                       next = __shfl_down_sync(~0U, own, 1);
        uint8_t *to = (uint8_t *)p + place;
        const unsigned word = opaque(__byte_perm(own, next, 0x654210U >> 4 * place));
        if (plain || (count + (int)place >= 4 && (unsigned)(uintptr_t)to % 4 == 0)) {
            if (place < 3) *(unsigned *)to = word;
        } else if (count > 0) {
            UNROLL
            for (int c = 0; c < 3; c++) ((uint8_t *)p)[c] = (uint8_t)(own >> 8 * c);
        }
    } else if (plain && channels != 3) {
        store_run(p, type, channels, v);
    } else if (count > 0) {
        store_some_run(p, type, channels, channels, v);
    }
}

INLINE void store_pixels(void *p, rn_type type, int channels, int count, const vf *v) {
    store_pixels_as(p, type, channels, false, count, v);
}

INLINE void store_whole_pixels(void *p, rn_type type, int channels, const vf *v) {
    store_pixels_as(p, type, channels, true, 1, v);
}

INLINE void gather_words(const uint8_t *p, const int *at, int unit, int n, vi *words) {
    const uint8_t *start = p + (unsigned)*at;
    if (unit % 4 == 0) {
        UNROLL
        for (int i = 0; i < n; i++) words[i] = ((const int *)start)[i];
        return;
    }
    const unsigned *aligned = (const unsigned *)((uintptr_t)start & ~(uintptr_t)3);
    UNROLL
    for (int i = 0; i < n; i++)
        words[i] =
            (int)__funnelshift_r(__ldg(aligned + i), __ldg(aligned + i + 1), (unsigned)(uintptr_t)start * 8);
}

INLINE void load_padded_pixels(const uint8_t *p, int channels, bool plain, vf *words) {
    const int start = 0;
    vi raw[5] = {0};
    gather_words(p, &start, plain ? 4 : 1, channels, raw);
    UNROLL
    for (int i = 0; i < RUN; i++) {
        const int at = i * channels;
        words[i] = bits_float(at % 4 ? __byte_perm(raw[at / 4], raw[at / 4 + 1], 0x3210 + 0x1111 * (at % 4))
                                     : raw[at / 4]);
    }
}

INLINE vi pair_of(vi low, vi high) { return (int)__byte_perm(low, high, 0x5410); }

/* Weighs the low or the high two of four bytes. */
INLINE vi dot_half(unsigned four, bool high, vi weights, vi sum) {
    vi result;
    if (high)
        asm("dp2a.hi.s32.u32 %0, %1, %2, %3;" : "=r"(result) : "r"(weights), "r"(four), "r"(sum));
    else
        asm("dp2a.lo.s32.u32 %0, %1, %2, %3;" : "=r"(result) : "r"(weights), "r"(four), "r"(sum));
    return result;
}

/* One permutation serves a byte pair and the pair after it, so that two channels can share it. */
INLINE vi dot_bytes(const vi *words, int one, int other, vi weights, vi sum) {
    const int apart = other - one, odd = apart > 1 && one % apart % 2, start = one - odd, word = start / 4;
    const int skip = start % 4, two = skip + (skip + apart) * 0x10;
    if (apart == 1 && one % 2 == 0) return dot_half(words[one / 4], one % 4, weights, sum);
    if (apart > 1 && start % apart + 1 < apart && skip + apart + 1 < 8)
        return dot_half(__byte_perm(words[word], words[(start + apart + 1) / 4], two * 0x101 + 0x1100), odd,
                        weights, sum);
    return dot_half(__byte_perm(words[one / 4], words[other / 4], one % 4 + (other % 4 + 4) * 0x10), false,
                    weights, sum);
}

INLINE void dot_byte_runs(const uint8_t *one, const uint8_t *other, int weights, vi *sums) {
    const unsigned a = __ldg((const unsigned *)one), b = __ldg((const unsigned *)other);
    UNROLL
    for (int i = 0; i < 4; i++)
        sums[i] = dot_half(__byte_perm(a, b, i < 2 ? 0x5140 : 0x7362), i % 2, weights, sums[i]);
}

#endif
