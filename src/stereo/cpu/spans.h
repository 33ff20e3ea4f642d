/* A span of costs on the CPU: a vector of bytes, whose sums saturate. The mirror has a plane for each of the
 * census's three bytes. */
#ifndef RN_STEREO_CPU_SPANS_H
#define RN_STEREO_CPU_SPANS_H

#include "core/words.h"
#include "stereo/paths_kernel.h"

enum { ENTRY_BYTES = 3 };

#define EACH_SPAN(k, spans) _Pragma("GCC unroll 4") for (int k = 0; k < (spans); k++)
#define FOUR_AT_ONCE
#define read_only(p) (*(p))

typedef vb span;

INLINE span splat_span(int cost) { return splat_bytes((uint8_t)cost); }
INLINE span span_of(vi bytes) { return (vb)bytes; }
INLINE vi bytes_of(span a) { return (vi)a; }
INLINE span add_spans(span a, span b) { return add_bytes(a, b); }
INLINE span subtract_spans(span a, span b) { return a - b; }
INLINE span min_spans(span a, span b) { return min_bytes(a, b); }

INLINE void store_entries(uint8_t *row, int length, int i, vi census) {
    TIMES(plane, 3)
        *(vu8_memory *)(row + plane * length + i) =
            __builtin_convertvector(narrow(census >> 8 * plane & 255), vu8_memory);
}

/* A full adder leaves two planes of bits to count, the second of which counts twice. */
INLINE span census_costs(int census, const uint8_t *row, int length, int i) {
    vi bits[3];
    TIMES(plane, 3)
        bits[plane] =
            (vi)(load_bytes(row + plane * length + i) ^ splat_bytes((uint8_t)(census >> 8 * plane)));
    const vi ones = bits[0] ^ bits[1] ^ bits[2], twos = (bits[0] & bits[1]) | ((bits[0] ^ bits[1]) & bits[2]);
    const vi carried = count_nibbles(twos & 0x0f0f0f0f) + count_nibbles((vi)((vu)twos >> 4) & 0x0f0f0f0f);
    return (vb)(count_nibbles(ones & 0x0f0f0f0f) + count_nibbles((vi)((vu)ones >> 4) & 0x0f0f0f0f) + carried +
                carried);
}

/* The lesser of each cost's two neighbours. */
INLINE span lesser_neighbours(span before, span own, span after) {
#if LANES > 4
    const x86_ints a = (x86_ints)before, b = (x86_ints)own, c = (x86_ints)after;
#if LANES == 16
    const x86_ints lower = _mm512_alignr_epi64(b, a, 6), upper = _mm512_alignr_epi64(c, b, 2);
#else
    const x86_ints lower = _mm256_permute2x128_si256(a, b, 0x21),
                   upper = _mm256_permute2x128_si256(b, c, 0x21);
#endif
    return min_bytes((vb)X86(alignr_epi8)(b, lower, 15), (vb)X86(alignr_epi8)(upper, b, 1));
#else
    const vu lower = __builtin_shufflevector((vu)before, (vu)own, 3, 4, 5, 6),
             upper = __builtin_shufflevector((vu)own, (vu)after, 1, 2, 3, 4);
    return min_bytes((vb)((vu)own << 8 | lower >> 24), (vb)((vu)own >> 8 | upper << 24));
#endif
}

/* The least cost, in every place. */
INLINE span least_of(span a) {
#if LANES > 4
#if LANES == 16
    const __m256i half =
        _mm256_min_epu8(_mm512_castsi512_si256((x86_ints)a), _mm512_extracti64x4_epi64((x86_ints)a, 1));
#else
    const __m256i half = (x86_ints)a;
#endif
    const __m128i part = _mm_min_epu8(_mm256_castsi256_si128(half), _mm256_extracti128_si256(half, 1));
    return (vb)X86(broadcastb_epi8)(_mm_minpos_epu16(_mm_min_epu8(part, _mm_srli_epi16(part, 8))));
#else
    a = min_bytes(a, (vb)ACROSS((vi)a, 2));
    a = min_bytes(a, (vb)ACROSS((vi)a, 1));
    a = min_bytes(a, (vb)((vu)a << 16 | (vu)a >> 16));
    return min_bytes(a, (vb)((vu)a << 8 | (vu)a >> 24));
#endif
}

#endif
