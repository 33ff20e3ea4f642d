/* Interpolation: the weights, and their product with adjacent pixels at any place in a row. u8 pixels are
 * weighed in integers, two at a time. */
#ifndef RN_IMAGE_TAPS_LANES_H
#define RN_IMAGE_TAPS_LANES_H

#include "core/lanes_math.h"
#include "core/typed.h"

#define SHARP_CUBIC (-0.75f)

/* sin(pi u) / (pi u) for |u| <= 1. */
INLINE vf small_sinc(vf u) {
    const vf squared = u * u * 9.8696044f;
    vf sum = splat(1.0f);
    UNROLL
    for (int k = 14; k > 0; k -= 2) sum = 1.0f - sum * (squared * (1.0f / (float)(k * (k + 1))));
    return sum;
}

/* At a distance of 0 or more. */
INLINE vf lanczos(vf distance, float lobes) {
    const vf away = vclamp(distance, 1e-20f, lobes), whole = vround(away), rest = away - whole;
    const vf wave = bits_float(float_bits(small_sinc(rest) * rest) ^ (vi)((vu)to_int(whole) << 31));
    return wave / away * small_sinc(away * (1 / lobes));
}

INLINE vf cubic(vf distance, float a) {
    return pick(distance < 1.0f, keys_cubic(distance, 1, a), keys_cubic(vmin(distance, 2.0f) - 1.0f, 0, a));
}

/* Two weights for dot_bytes, in which 1 is `unit`. Adding a large constant leaves the integer in the low
 * bits. */
#define fixed_pair(one, other, unit) \
    pair_of(float_bits((one) * (unit) + 12582912.0f), float_bits((other) * (unit) + 12582912.0f))

INLINE int words_in(rn_type type, int channels, int taps) {
    return (taps * channels * rn_element_bytes(type) + 3) / 4;
}

/* Where the lanes read. In a mild warp of aligned words they are `near`: each is in the vector that starts at
 * the first lane's word, or in the one that ends at the last's. A CPU then needs no load for each lane. */
typedef struct places {
    const int *at;
    bool near;
    int starts[2];
    vi lanes; /* of those two vectors */
} places;

INLINE places any_places(const vi *offsets) {
    const places p = {(const int *)offsets, false, {0, 0}, isplat(0)};
    return p;
}

/* False if they are not near. Up to a vector is read beyond them, either way. */
INLINE bool find_near_places(const vi *offsets, places *p) {
    *p = any_places(offsets);
    p->near = true, p->starts[0] = p->at[0], p->starts[1] = p->at[LANES - 1] - 4 * (LANES - 1);
    const vi early = (*offsets - p->starts[0]) >> 2, late = (*offsets - p->starts[1]) >> 2;
    const vm is_early = (early & -LANES) == 0;
    p->lanes = ipick(is_early, early, late + LANES);
    return !any_lane(ipick(is_early, 0, late & -LANES));
}

INLINE void read_words(const uint8_t *p, const places *from, int unit, int n, vi *words) {
    if (!from->near) {
        gather_words(p, from->at, unit, n, words);
        return;
    }
    TIMES(i, n) {
        vf two[2];
        TIMES(k, 2) two[k] = load((const float *)(p + from->starts[k]) + i);
        words[i] = float_bits(permute_many(two, 2, from->lanes));
    }
}

/* These add the weighed sum of 2 or 4 pixels, from a lane's place on. Pixels of u8 are `padded` to aligned
 * words, or not. */
INLINE void add_byte_taps(const uint8_t *p, const places *at, int channels, bool padded, int taps,
                          const vi *pairs, vi *sums) {
    vi words[4];
    const int bytes = padded ? 4 : channels;
    read_words(p, at, padded ? 4 : 1, words_in(RN_U8, bytes, taps), words);
    TIMES(i, taps / 2)
        TIMES(c, channels)
            sums[c] = dot_bytes(words, 2 * i * bytes + c, (2 * i + 1) * bytes + c, pairs[i], sums[c]);
}

INLINE void add_taps(const uint8_t *p, const places *at, rn_type type, int channels, int taps,
                     const vf *weights, vf *sums) {
    vi words[16];
    read_words(p, at, rn_element_bytes(type), words_in(type, channels, taps), words);
    TIMES(i, taps)
        TIMES(c, channels) sums[c] += element_of(words, type, i * channels + c) * weights[i];
}

/* Four floats of scratch, as aligned pairs. A warp's 32 single loads would seldom all be in different banks.
 */
INLINE void add_paired_taps(const uint8_t *p, const places *at, const vf *weights, vf *sum) {
#ifdef __CUDACC__
    const float2 *pairs = (const float2 *)(p + (*at->at & -8)), a = pairs[0], b = pairs[1], c = pairs[2];
    const bool odd = *at->at & 4;
    const float values[] = {odd ? c.x : a.x, a.y, b.x, b.y};
    TIMES(i, 4) *sum += values[i] * (odd ? weights[(i + 3) % 4] : weights[i]);
#else
    add_taps(p, at, RN_F32, 1, 4, weights, sum);
#endif
}

#endif
