/* Lanes of u16 on x86 CPUs with AVX2, and the halving and doubling of rows of u8 pixels in them. */
#ifndef RN_CORE_CPU_HALVES_H
#define RN_CORE_CPU_HALVES_H

#include "core/typed.h"

typedef uint16_t vh __attribute__((vector_size(BYTE_LANES)));

INLINE vh min_halves(vh a, vh b) { return (vh)X86(min_epu16)((x86_ints)a, (x86_ints)b); }
INLINE vh size_of_halves(vh a) { return (vh)X86(abs_epi16)((x86_ints)a); } /* taken as signed */
INLINE vh low_halves_twice(vi a) {
    return (vh)shuffle_bytes(a, (lane_index(0) & 3) * 0x04040404 + 0x01000100);
}

/* The results of two vectors. Shuffles stay within sixteen bytes, which hold whole pairs of RGB pixels only
 * in their first twelve. */
INLINE int halved_bytes(int channels) { return channels == 3 ? BYTE_LANES / 4 * 3 : BYTE_LANES; }

/* Weighs pixels 2x and 2x + 1 by small numbers, for one of the two vectors. Reads up to four bytes more. */
INLINE vh weigh_pixel_pairs(const uint8_t *p, int part, int channels, int one, int other) {
    static const int apart[] = {[4] = 24, [8] = 48, [12] = 72};
    vi pixels =
        channels == 3 ? (vi)load_sixteens(p + 12 * part, apart) : (vi)load_bytes(p + BYTE_LANES * part);
    vb order;
    TIMES(i, 16)
        TIMES(j, BYTE_LANES / 16)
            order[16 * j + i] = (uint8_t)((i / 2 / channels * 2 + i % 2) * channels + i / 2 % channels) & 15;
    if (channels > 1) pixels = shuffle_bytes(pixels, (vi)order);
    return (vh)X86(maddubs_epi16)((x86_ints)pixels, (x86_ints)isplat((one | other << 8) * 0x10001));
}

/* One of the two vectors of a row that is twice as wide, from the pixel before its first: 1 6 1 for the even
 * results and 0 4 4 for the odd. Each sixteen bytes make eight of them, or of RGB six. */
INLINE vh weigh_doubled_pixels(const uint8_t *p, int part, int channels) {
    static const int apart[2][13] = {{[4] = 4, [8] = 8, [12] = 12}, {[4] = 6, [8] = 12, [12] = 18}};
    const vi pixels = (vi)load_sixteens(p + part * (channels == 3 ? 3 : LANES), apart[channels == 3]);
    vh sum = {0};
    TIMES(pair, 2) {
        vb order, weights;
        TIMES(i, 16)
            TIMES(j, BYTE_LANES / 16) {
                const int pixel = i / 2 / channels, tap = 2 * pair + i % 2;
                order[16 * j + i] = (uint8_t)((pixel / 2 + tap) * channels + i / 2 % channels) & 15;
                weights[16 * j + i] = (pixel % 2 ? 0x0440 : 0x0161) >> 4 * tap & 15;
            }
        sum += (vh)X86(maddubs_epi16)((x86_ints)shuffle_bytes(pixels, (vi)order), (x86_ints)weights);
    }
    return sum;
}

/* The lanes are from 0 to 255. Only the first `halved_bytes` of the result count. */
INLINE vb pack_halved(const vh *two, int channels) {
    const vi both = (vi)X86(packus_epi16)((x86_ints)two[0], (x86_ints)two[1]), lane = lane_index(0);
    if (channels != 3)
        return (vb)permute((vf)both, (lane & (LANES / 2 - 2)) * 2 + (lane & 1) + lane / (LANES / 2) * 2);
    vb order;
    TIMES(i, 16)
        TIMES(j, BYTE_LANES / 16) order[16 * j + i] = (uint8_t)(i < 6 ? i : i + 2) & 15;
    return (vb)permute((vf)shuffle_bytes(both, (vi)order), (lane / 3 * 4 + lane % 3) & (LANES - 1));
}

#endif
