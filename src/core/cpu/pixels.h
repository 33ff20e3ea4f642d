/* Interleaved pixels and gathered words on the CPU. core/typed.h describes the calls. */
#ifndef RN_CORE_CPU_PIXELS_H
#define RN_CORE_CPU_PIXELS_H

#include "core/cpu/block.h"
#include "core/cpu/bytes.h"
#include "core/cpu/typed.h"

#define EVERY_4(n, step) (n), (n) + (step), (n) + 2 * (step), (n) + 3 * (step)
#if LANES == 16
#define UNZIP(a, b, n)                                                                      \
    __builtin_shufflevector(a, b, EVERY_4(n, 2), EVERY_4((n) + 8, 2), EVERY_4((n) + 16, 2), \
                            EVERY_4((n) + 24, 2))
#elif LANES == 8
#define UNZIP(a, b, n) __builtin_shufflevector(a, b, EVERY_4(n, 2), EVERY_4((n) + 8, 2))
#else
#define UNZIP(a, b, n) __builtin_shufflevector(a, b, EVERY_4(n, 2))
#endif

/* Lane i of n vectors that are taken as one. */
INLINE vf permute_many(const vf *v, int n, vi lane) {
    vf all = permute(v[0], lane);
#if LANES == 16
    if (n > 1) all = _mm512_permutex2var_ps(v[0], (x86_ints)lane, v[1]);
    if (n > 2)
        all = _mm512_mask_blend_ps(_mm512_test_epi32_mask((x86_ints)lane, _mm512_set1_epi32(32)), all,
                                   _mm512_permutex2var_ps(v[2], (x86_ints)lane, v[n - 1]));
#else
    UNROLL
    for (int i = 1; i < n; i++) all = pick_lanes(lane > i * LANES - 1, permute(v[i], lane), all);
#endif
    return all;
}

/* b in the lanes whose turn is k, which are every third, and elsewhere a. */
INLINE vf take_turn(vf a, vf b, vi turn, int k) {
#if LANES == 8
    return turn[0] == k   ? _mm256_blend_ps(a, b, 0x49)
           : turn[1] == k ? _mm256_blend_ps(a, b, 0x92)
                          : _mm256_blend_ps(a, b, 0x24);
#else
    return pick_lanes(turn == k, b, a);
#endif
}

/* Lane i of one[turn of i]. The compiler folds the turns. */
INLINE vf blend_three(const vf *one, vi turn) {
    return take_turn(take_turn(one[2], one[1], turn, 1), one[0], turn, 0);
}

/* Three is prime to LANES, so each channel of three vectors has one value in every lane. */
INLINE void deinterleave(const vf *raw, int channels, vf *v) {
    const vi lane = lane_index(0);
    if (channels == 1) v[0] = raw[0];
    if (channels == 2) v[0] = UNZIP(raw[0], raw[1], 0), v[1] = UNZIP(raw[0], raw[1], 1);
    UNROLL
    for (int c = 0; channels == 3 && c < 3; c++)
        v[c] =
            permute(blend_three(raw, (c + 3 * LANES - lane) * (LANES % 3) % 3), (lane * 3 + c) & (LANES - 1));
    if (channels == 4) {
        const vf even[] = {UNZIP(raw[0], raw[1], 0), UNZIP(raw[2], raw[3], 0)};
        const vf odd[] = {UNZIP(raw[0], raw[1], 1), UNZIP(raw[2], raw[3], 1)};
        v[0] = UNZIP(even[0], even[1], 0), v[2] = UNZIP(even[0], even[1], 1);
        v[1] = UNZIP(odd[0], odd[1], 0), v[3] = UNZIP(odd[0], odd[1], 1);
    }
}

INLINE void interleave(const vf *v, int channels, vf *raw) {
    const vi lane = lane_index(0);
    if (channels == 1) raw[0] = v[0];
    if (channels == 2) raw[0] = ZIP(v[0], v[1], 0), raw[1] = ZIP(v[0], v[1], LANES / 2);
    if (channels == 3) {
        enum { THIRD = 11 }; /* 3 * 11 is 1 modulo 4, 8 and 16 */
        vf placed[3];
        UNROLL
        for (int c = 0; c < 3; c++) placed[c] = permute(v[c], (lane - c) * THIRD & (LANES - 1));
        UNROLL
        for (int i = 0; i < 3; i++) raw[i] = blend_three(placed, (lane + i * LANES) % 3);
    }
    if (channels == 4) {
        const vf even[] = {ZIP(v[0], v[2], 0), ZIP(v[0], v[2], LANES / 2)};
        const vf odd[] = {ZIP(v[1], v[3], 0), ZIP(v[1], v[3], LANES / 2)};
        raw[0] = ZIP(even[0], odd[0], 0), raw[1] = ZIP(even[0], odd[0], LANES / 2);
        raw[2] = ZIP(even[1], odd[1], 0), raw[3] = ZIP(even[1], odd[1], LANES / 2);
    }
}

#if LANES > 4
/* Byte i of each result word is byte `order` >> 8 i of its group of sixteen, or 0 for 0x80. */
INLINE vi shuffle_bytes(vi a, vi order) { return (vi)X86(shuffle_epi8)((x86_ints)a, (x86_ints)order); }

/* u8 pixels of 2 to 4 channels, four in each sixteen bytes; *skip tells where they start there. */
INLINE vi load_quads(const uint8_t *p, int channels, vi *skip) {
    const vi lane = lane_index(0);
#if LANES == 16
    /* A masked load would be simpler, but some processors do not prefetch for one. */
    __m512i all = _mm512_castsi256_si512(_mm256_loadu_si256((const void *)p));
    if (channels == 3) all = _mm512_inserti32x4(all, _mm_loadu_si128((const void *)(p + 32)), 2);
    if (channels == 4) all = _mm512_loadu_si512(p);
    *skip = isplat(0);
    return channels == 4 ? (vi)all : (vi)permute((vf)all, (lane >> 2) * channels + (lane & 3));
#else
    *skip = (lane >> 2) * (16 - 4 * channels);
    if (channels == 4) return (vi)_mm256_loadu_si256((const void *)p);
    return (vi)_mm256_loadu2_m128i((const void *)(p + 8 * channels - 16), (const void *)p);
#endif
}

/* The same to memory, from the start of each sixteen bytes. */
INLINE void store_quads(uint8_t *p, int channels, vi quads) {
    vi from;
    EACH_LANE(i) from[i] = i / channels * 4 + i % channels;
    const x86_ints all = channels == 4 ? (x86_ints)quads : (x86_ints)permute((vf)quads, from & (LANES - 1));
#if LANES == 16
    if (channels == 4) _mm512_storeu_si512(p, all);
    if (channels < 4) _mm256_storeu_si256((void *)p, _mm512_castsi512_si256(all));
    if (channels == 3) _mm_storeu_si128((void *)(p + 32), _mm512_extracti32x4_epi32(all, 2));
#else
    if (channels == 4) _mm256_storeu_si256((void *)p, all);
    if (channels < 4) _mm_storeu_si128((void *)p, _mm256_castsi256_si128(all));
    if (channels == 3) _mm_storel_epi64((void *)(p + 16), _mm256_extracti128_si256(all, 1));
#endif
}

INLINE void store_u8_pixels(uint8_t *p, int channels, const vf *v) {
    vb order;
    UNROLL
    for (int i = 0; i < 16; i++) UNROLL
    for (int j = i; j < BYTE_LANES; j += 16) order[j] = (uint8_t)((i % channels * 4 + i / channels) & 15);
    store_quads(p, channels, shuffle_bytes((vi)pack_four(v, channels), (vi)order));
}
#endif

INLINE void load_whole_pixels(const void *p, rn_type type, int channels, vf *v) {
#if LANES > 4
    if (type == RN_U8 && channels > 1) {
        vi skip;
        const vi quads = load_quads(p, channels, &skip), first_byte = skip + (lane_index(0) & 3) * channels;
        UNROLL
        for (int c = 0; c < channels; c++)
            v[c] = to_float(shuffle_bytes(quads, (first_byte + c) | (int)0x80808000));
        return;
    }
#endif
    vf raw[4];
    load_run(p, type, channels, raw);
    deinterleave(raw, channels, v);
}

INLINE void load_padded_pixels(const uint8_t *p, int channels, bool plain, vf *words) {
    (void)plain;
#if LANES > 4
    vi skip;
    const vi quads = load_quads(p, channels, &skip);
    *words = (vf)shuffle_bytes(quads, (skip + (lane_index(0) & 3) * channels) * 0x01010101 + 0x03020100);
#else
    int32_t each[LANES];
    EACH_LANE(i) memcpy(&each[i], p + i * channels, sizeof each[i]);
    *words = (vf)(vi){each[0], each[1], each[2], each[3]};
#endif
}

INLINE bool pixels_are_plain(const void *row, int64_t stride, rn_type type, int channels) {
    (void)row, (void)stride, (void)type, (void)channels;
    return true;
}

INLINE void store_whole_pixels(void *p, rn_type type, int channels, const vf *v) {
#if LANES > 4
    if (type == RN_U8 && channels > 1) {
        store_u8_pixels(p, channels, v);
        return;
    }
#endif
    vf raw[4];
    interleave(v, channels, raw);
    store_run(p, type, channels, raw);
}

INLINE void load_pixels(const void *p, rn_type type, int channels, int count, vf *v) {
    READING_SOME(p, count, LANES, channels * rn_element_bytes(type), load_whole_pixels(p, type, channels, v));
}

INLINE void store_pixels(void *p, rn_type type, int channels, int count, const vf *v) {
    WRITING_SOME(p, count, LANES, channels * rn_element_bytes(type),
                 store_whole_pixels(p, type, channels, v));
}

/* Gather instructions are slower than a load for each lane and a transposition. */
#if LANES > 4
/* Sixteen bytes from each of these offsets. */
INLINE vf join_sixteens(const uint8_t *p, const ptrdiff_t *at) {
    const __m256 low = _mm256_loadu2_m128((const void *)(p + at[1]), (const void *)(p + at[0]));
#if LANES == 8
    return low;
#else
    const __m256 high = _mm256_loadu2_m128((const void *)(p + at[3]), (const void *)(p + at[2]));
    return _mm512_insertf32x8(_mm512_castps256_ps512(low), high, 1);
#endif
}

/* From lane i's place, then from lane i + 4's ... */
INLINE vf load_sixteens(const uint8_t *p, const int *at) {
    ptrdiff_t offsets[LANES / 4];
    UNROLL
    for (int i = 0; i < LANES / 4; i++) offsets[i] = at[4 * i];
    return join_sixteens(p, offsets);
}

INLINE __m256i eight_bytes(const uint8_t *p) {
    return _mm256_broadcastq_epi64(_mm_loadl_epi64((const void *)p));
}

/* Eight bytes from the places of lanes i, i + 1, i + 4 and i + 5. */
INLINE __m256 load_four_eights(const uint8_t *p, const int *at) {
    const __m256i low = _mm256_blend_epi32(eight_bytes(p + at[0]), eight_bytes(p + at[1]), 0xcc);
    const __m256i high = _mm256_blend_epi32(eight_bytes(p + at[4]), eight_bytes(p + at[5]), 0xcc);
    return (__m256)_mm256_blend_epi32(low, high, 0xf0);
}

INLINE vf load_eights(const uint8_t *p, const int *at) {
#if LANES == 8
    return load_four_eights(p, at);
#else
    return _mm512_insertf32x8(_mm512_castps256_ps512(load_four_eights(p, at)), load_four_eights(p, at + 8),
                              1);
#endif
}

INLINE void gather_up_to_four(const uint8_t *p, const int *at, int n, vi *words) {
    if (n <= 2) {
        const vf a = load_eights(p, at), b = load_eights(p, at + 2);
        words[0] = (vi)X86(shuffle_ps)(a, b, 0x88);
        if (n == 2) words[1] = (vi)X86(shuffle_ps)(a, b, 0xdd);
        return;
    }
    const vf a = load_sixteens(p, at), b = load_sixteens(p, at + 1), c = load_sixteens(p, at + 2),
             d = load_sixteens(p, at + 3);
    const vf low[] = {X86(shuffle_ps)(a, b, 0x44), X86(shuffle_ps)(c, d, 0x44)};
    const vf high[] = {X86(shuffle_ps)(a, b, 0xee), X86(shuffle_ps)(c, d, 0xee)};
    words[0] = (vi)X86(shuffle_ps)(low[0], low[1], 0x88),
    words[1] = (vi)X86(shuffle_ps)(low[0], low[1], 0xdd);
    words[2] = (vi)X86(shuffle_ps)(high[0], high[1], 0x88);
    if (n == 4) words[3] = (vi)X86(shuffle_ps)(high[0], high[1], 0xdd);
}
#else
INLINE void gather_up_to_four(const uint8_t *p, const int *at, int n, vi *words) {
    vf lanes[LANES] = {0};
    EACH_LANE(i) memcpy(&lanes[i], p + at[i], n > 2 ? 16 : 8);
    transpose_lanes(lanes);
    UNROLL
    for (int i = 0; i < n; i++) words[i] = (vi)lanes[i];
}
#endif

/* `at` has an offset for each lane, in memory; every address is a multiple of `unit`. */
INLINE void gather_words(const uint8_t *p, const int *at, int unit, int n, vi *words) {
    (void)unit;
    UNROLL
    for (int i = 0; i < n; i += 4) gather_up_to_four(p + 4 * i, at, rn_min(n - i, 4), words + i);
}

INLINE vf element_of(const vi *words, rn_type type, int index) {
    const int bits = 8 * rn_element_bytes(type), skip = index * bits % 32;
    const vi word = words[index * bits / 32];
    if (type == RN_F32) return bits_float(word);
    if (type == RN_S16) return to_float((vi)((vu)word << (16 - skip)) >> 16);
    const vi code = (vi)((vu)word >> skip) & ((1 << bits % 32) - 1);
    return type == RN_F16 ? from_half(code) : to_float(code);
}

INLINE vi pair_of(vi low, vi high) { return (low & 0xffff) | (vi)((vu)high << 16); }

INLINE vi dot_bytes(const vi *words, int one, int other, vi weights, vi sum) {
#if LANES > 4
    const vi own = (lane_index(0) & 3) * 4, low = own + one % 4, high = (own + other % 4) << 16;
    const vi both = one / 4 == other / 4 ? shuffle_bytes(words[one / 4], low | high | (int)0x80008000)
                                         : shuffle_bytes(words[one / 4], low | (int)0x80808000) |
                                               shuffle_bytes(words[other / 4], high | (int)0x80008080);
#else
    const vi both =
        pair_of((words[one / 4] >> (one % 4 * 8)) & 255, (words[other / 4] >> (other % 4 * 8)) & 255);
#endif
#ifdef X86
    return sum + (vi)X86(madd_epi16)((x86_ints)both, (x86_ints)weights);
#else
    return sum + (both & 255) * ((vi)((vu)weights << 16) >> 16) + (both >> 16) * (weights >> 16);
#endif
}

INLINE void dot_byte_runs(const uint8_t *one, const uint8_t *other, int weights, vi *sums) {
#ifdef X86
    /* Unpacking stays within sixteen bytes, so the words are first dealt out to those. */
    const vi lane = lane_index(0), order = (lane & 3) * (LANES / 4) + (lane >> 2);
    const x86_ints a = (x86_ints)permute((vf)load_bytes(one), order),
                   b = (x86_ints)permute((vf)load_bytes(other), order);
    const x86_ints both[] = {X86(unpacklo_epi8)(a, b), X86(unpackhi_epi8)(a, b)}, zero = {0};
    UNROLL
    for (int i = 0; i < 4; i++)
        sums[i] += (vi)X86(madd_epi16)(i % 2 ? X86(unpackhi_epi8)(both[i / 2], zero)
                                             : X86(unpacklo_epi8)(both[i / 2], zero),
                                       (x86_ints)isplat(weights));
#else
    UNROLL
    for (int i = 0; i < 4; i++)
        sums[i] += to_int(load_u8(one + i * LANES)) * (int16_t)weights +
                   to_int(load_u8(other + i * LANES)) * (weights >> 16);
#endif
}

#endif
