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
INLINE void store_bytes(uint8_t *p, vb a) { memcpy(p, &a, sizeof a); }

INLINE vb splat_bytes(uint8_t a) { return a - (vb){0}; }

#ifdef X86
INLINE vb max_bytes(vb a, vb b) { return (vb)X86(max_epu8)((x86_ints)a, (x86_ints)b); }
INLINE vb min_bytes(vb a, vb b) { return (vb)X86(min_epu8)((x86_ints)a, (x86_ints)b); }
#else
INLINE vb max_bytes(vb a, vb b) { return (a & (vb)(a > b)) | (b & ~(vb)(a > b)); }
INLINE vb min_bytes(vb a, vb b) { return (a & (vb)(a < b)) | (b & ~(vb)(a < b)); }
#endif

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
