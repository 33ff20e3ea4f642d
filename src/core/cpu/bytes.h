/* Packed u8 lanes on the CPU: one full vector. */
#ifndef RN_CORE_CPU_BYTES_H
#define RN_CORE_CPU_BYTES_H

#include "core/cpu/lanes.h"

enum { BYTE_LANES = 4 * LANES };

#define FOR_BYTES(x, y, w, h) \
    FOR_EACH(y, h)            \
        for (int x = 0; x < (w); x += BYTE_LANES)

typedef uint8_t vb __attribute__((vector_size(BYTE_LANES)));

/* Tile scratch, at a multiple of BYTE_LANES; load_bytes_beside is `shift` bytes off one, |shift| <= 4. */
INLINE vb load_bytes(const uint8_t *p) {
    vb a;
    memcpy(&a, p, sizeof a);
    return a;
}
INLINE vb load_bytes_beside(const uint8_t *p, int shift) { return load_bytes(p + shift); }
INLINE vb load_any_bytes(const uint8_t *p) { return load_bytes(p); } /* a GPU reads four more */
INLINE void store_bytes(uint8_t *p, vb a) { memcpy(p, &a, sizeof a); }

INLINE vb splat_bytes(uint8_t a) { return a - (vb){0}; }

#ifdef X86
INLINE vb max_bytes(vb a, vb b) { return (vb)X86(max_epu8)((x86_ints)a, (x86_ints)b); }
INLINE vb min_bytes(vb a, vb b) { return (vb)X86(min_epu8)((x86_ints)a, (x86_ints)b); }
#else
INLINE vb max_bytes(vb a, vb b) { return (a & (vb)(a > b)) | (b & ~(vb)(a > b)); }
INLINE vb min_bytes(vb a, vb b) { return (a & (vb)(a < b)) | (b & ~(vb)(a < b)); }
#endif

/* Sums and differences saturate. pick_bytes gives `yes` where a > b. */
#ifdef X86
INLINE vb add_bytes(vb a, vb b) { return (vb)X86(adds_epu8)((x86_ints)a, (x86_ints)b); }
INLINE vb subtract_bytes(vb a, vb b) { return (vb)X86(subs_epu8)((x86_ints)a, (x86_ints)b); }
#else
INLINE vb add_bytes(vb a, vb b) { return min_bytes(a, ~b) + b; }
INLINE vb subtract_bytes(vb a, vb b) { return max_bytes(a, b) - b; }
#endif
INLINE vb pick_bytes(vb a, vb b, vb yes, vb no) { return (yes & (vb)(a > b)) | (no & ~(vb)(a > b)); }

enum { BYTE_TABLE_RUNS = LANES > 4 };

/* Readies a table of 256 bytes for look_up_bytes. A shuffle reads sixteen entries, or gives 0 for an index
 * with its top bit set. Stepping the index down switches sixteens off one by one, so each is kept as its
 * difference from the one before. */
INLINE uint8_t ready_byte(const uint8_t *table, int i) {
    return BYTE_TABLE_RUNS && i % 128 >= 16 ? table[i] ^ table[i - 16] : table[i];
}

INLINE vb look_up_bytes(const uint8_t *ready, vb a) {
#if LANES > 4
    x86_ints halves[2] = {0};
    vb index = a & 127;
    UNROLL
    for (int i = 0; i < 16; i++) {
        const __m128i entries = _mm_loadu_si128((const void *)(ready + 16 * (i / 2) + 128 * (i % 2)));
#if LANES == 8
        halves[i % 2] ^= _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(entries), (x86_ints)index);
#else
        halves[i % 2] ^= _mm512_shuffle_epi8(_mm512_broadcast_i32x4(entries), (x86_ints)index);
#endif
        if (i % 2) index -= 16;
    }
    return pick_bytes(a, splat_bytes(127), (vb)halves[1], (vb)halves[0]);
#else
    for (int i = 0; i < BYTE_LANES; i++) a[i] = ready[a[i]];
    return a;
#endif
}

/* Whether load_bytes can read from column x of every row of an image. */
INLINE bool bytes_are_plain(const uint8_t *image, int64_t stride, int x, int width) {
    (void)image, (void)stride;
    return x >= 0 && x + BYTE_LANES <= width;
}

/* Bytes x, x + 1 ... of a row of any alignment that has `width` of them; `fill` beyond its ends. */
INLINE vb load_row_bytes(const uint8_t *row, int x, int width, uint8_t fill) {
    if (bytes_are_plain(row, 0, x, width)) return load_bytes(row + x);
    vb a = splat_bytes(fill);
    const int begin = rn_max(x, 0), end = rn_min(x + BYTE_LANES, width);
    if (begin < end) memcpy((uint8_t *)&a + (begin - x), row + begin, (size_t)(end - begin));
    return a;
}

INLINE void store_row_bytes(uint8_t *row, int x, int width, vb a) {
    if (x + BYTE_LANES <= width) {
        store_bytes(row + x, a);
    } else if (x < width) {
        const vb part = a;
        memcpy(row + x, &part, (size_t)(width - x));
    }
}

#endif
