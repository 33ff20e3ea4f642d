/* A span of costs on the CPU: a vector of bytes, whose sums saturate. The mirror has a plane for each four
 * bits of the census. */
#ifndef RN_STEREO_CPU_SPANS_H
#define RN_STEREO_CPU_SPANS_H

#include "core/words.h"
#include "stereo/paths_kernel.h"

enum { COPIES = 6, ENTRY_BYTES = COPIES };

#define EACH_SPAN(k, spans) _Pragma("GCC unroll 4") for (int k = 0; k < (spans); k++)

typedef vb span;

INLINE int own_warp(void) { return 0; }
INLINE span splat_span(int cost) { return splat_bytes((uint8_t)cost); }
INLINE span span_of(vi bytes) { return (vb)bytes; }
INLINE vi bytes_of(span a) { return (vi)a; }
INLINE span add_spans(span a, span b) { return add_bytes(a, b); }
INLINE span subtract_spans(span a, span b) { return a - b; }
INLINE span min_spans(span a, span b) { return min_bytes(a, b); }

INLINE span least_of_three(span a, span b, span c) { return min_bytes(min_bytes(a, b), c); }

INLINE void store_entries(uint8_t *row, int length, int i, vi census) {
    TIMES(plane, COPIES)
        *(vu8_memory *)(row + plane * length + i) =
            __builtin_convertvector(narrow(census >> 4 * plane & 15), vu8_memory);
}

#if LANES > 4
/* For each four bits of a census, a table of their distances from any others. */
typedef struct pattern {
    vi tables[COPIES];
} pattern;

#define DISTANCE(a, b) (((a ^ b) & 1) + ((a ^ b) >> 1 & 1) + ((a ^ b) >> 2 & 1) + ((a ^ b) >> 3))
#define FOUR(F, a, b) F(a, (b)), F(a, (b + 1)), F(a, (b + 2)), F(a, (b + 3))
#define TABLE(a) {FOUR(DISTANCE, a, 0), FOUR(DISTANCE, a, 4), FOUR(DISTANCE, a, 8), FOUR(DISTANCE, a, 12)}
#define TABLES(a) TABLE((a)), TABLE((a + 1)), TABLE((a + 2)), TABLE((a + 3))

INLINE pattern pattern_of(int word) {
    // NOLINTNEXTLINE(misc-redundant-expression): the diagonal
    static const SCRATCH uint8_t distances[16][16] = {TABLES(0), TABLES(4), TABLES(8), TABLES(12)};
    const unsigned sixteens[] = {(unsigned)word << 4 & 0xf0f0f0, (unsigned)word & 0xf0f0f0};
    pattern p;
    TIMES(plane, COPIES) {
        const __m128i table = _mm_load_si128(
            (const void *)((const uint8_t *)distances + (uint8_t)(sixteens[plane % 2] >> plane / 2 * 8)));
#if LANES == 16
        p.tables[plane] = (vi)_mm512_broadcast_i32x4(table);
#else
        p.tables[plane] = (vi)_mm256_broadcastsi128_si256(table);
#endif
    }
    return p;
}

INLINE vi distances_of(const pattern *p, int plane, vi nibbles) {
    return shuffle_bytes(p->tables[plane], nibbles);
}
#else
typedef int pattern;

INLINE pattern pattern_of(int word) { return word; }
INLINE vi distances_of(const pattern *p, int plane, vi nibbles) {
    return count_nibbles(nibbles ^ (*p >> 4 * plane & 15) * 0x01010101);
}
#endif

INLINE span census_costs(const pattern *census, const rn_mirror *mirror, unsigned entry, int more) {
    vi sum = isplat(0);
    TIMES(plane, COPIES)
        sum += distances_of(census, plane,
                            load_ints(mirror->data + (ptrdiff_t)plane * mirror->length + entry + more));
    return (vb)sum;
}

/* The lesser of each cost's two neighbours. */
INLINE span lesser_neighbours(span before, span own, span after, [[maybe_unused]] bool alone) {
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
