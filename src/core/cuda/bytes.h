/* Packed u8 lanes on the GPU: sixteen a thread. The calls mean what they do in cpu/bytes.h.
 *
 * GPUs compare 16-bit pairs in one instruction but bytes in several. A comparison of 16 bits is decided by
 * the high byte, so a value is held twice, with its odd and its even bytes high; the low bytes are junk. */
#ifndef RN_CORE_CUDA_BYTES_H
#define RN_CORE_CUDA_BYTES_H

#include "core/cuda/lanes.h"

enum { BYTE_LANES = 16, BYTE_WORDS = 4 };

#define FOR_BYTES(x, y, w, h) FOR_STEPS(x, y, ((w) + BYTE_LANES - 1) / BYTE_LANES, h, BYTE_LANES)
#define EACH_WORD(i) \
    UNROLL           \
    for (int i = 0; i < BYTE_WORDS; i++)

struct vb {
    unsigned odd[BYTE_WORDS], even[BYTE_WORDS];
};

INLINE vb unpack_bytes(uint4 words) {
    return {{words.x, words.y, words.z, words.w}, {words.x << 8, words.y << 8, words.z << 8, words.w << 8}};
}

INLINE uint4 pack_bytes(vb a) {
    unsigned word[BYTE_WORDS];
    EACH_WORD(i) word[i] = __byte_perm(a.even[i], a.odd[i], 0x7351);
    return {word[0], word[1], word[2], word[3]};
}

INLINE vb load_bytes(const uint8_t *p) { return unpack_bytes(*(const uint4 *)p); }
INLINE void store_bytes(uint8_t *p, vb a) { *(uint4 *)p = pack_bytes(a); }

/* Four bytes from `offset`, a constant. */
INLINE unsigned word_at(const unsigned *words, int offset) {
    const int index = (offset + 16) / 4 - 4, skip = offset & 3;
    return skip ? __byte_perm(words[index], words[index + 1], 0x3210 + 0x1111 * skip) : words[index];
}

INLINE vb load_bytes_beside(const uint8_t *p, int shift) {
    const uint4 own = *(const uint4 *)p;
    const unsigned *around = (const unsigned *)p;
    const unsigned words[] = {around[-4], around[-3], around[-2], around[-1], own.x,     own.y,
                              own.z,      own.w,      around[4],  around[5],  around[6], around[7]};
    vb a;
    EACH_WORD(i) {
        a.odd[i] = word_at(words + BYTE_WORDS, 4 * i + shift);
        a.even[i] = word_at(words + BYTE_WORDS, 4 * i + shift - 1);
    }
    return a;
}

INLINE vb splat_bytes(uint8_t a) {
    const unsigned word = a * 0x01010101U;
    return unpack_bytes({word, word, word, word});
}

INLINE vb max_bytes(vb a, vb b) {
    EACH_WORD(i) a.odd[i] = __vmaxu2(a.odd[i], b.odd[i]), a.even[i] = __vmaxu2(a.even[i], b.even[i]);
    return a;
}

INLINE vb min_bytes(vb a, vb b) {
    EACH_WORD(i) a.odd[i] = __vminu2(a.odd[i], b.odd[i]), a.even[i] = __vminu2(a.even[i], b.even[i]);
    return a;
}

#define BY_WORDS(result)                                \
    const uint4 a4 = pack_bytes(a), b4 = pack_bytes(b); \
    return unpack_bytes({result(x), result(y), result(z), result(w)})

INLINE vb add_bytes(vb a, vb b) {
#define SUM(part) __vaddus4(a4.part, b4.part)
    BY_WORDS(SUM);
#undef SUM
}

INLINE vb subtract_bytes(vb a, vb b) {
#define DIFFERENCE(part) __vsubus4(a4.part, b4.part)
    BY_WORDS(DIFFERENCE);
#undef DIFFERENCE
}

INLINE vb pick_bytes(vb a, vb b, vb yes, vb no) {
    const uint4 yes4 = pack_bytes(yes), no4 = pack_bytes(no);
#define PICKED(part) (no4.part ^ ((yes4.part ^ no4.part) & __vcmpgtu4(a4.part, b4.part)))
    BY_WORDS(PICKED);
#undef PICKED
}

INLINE uint8_t ready_byte(const uint8_t *table, int i) { return table[i]; }

/* `a` comes straight from a load, so its odd words are whole. */
INLINE vb look_up_bytes(const uint8_t *ready, vb a) {
    EACH_WORD(i) {
        const unsigned word = a.odd[i];
        const unsigned low = __byte_perm(ready[word & 255], ready[__byte_perm(word, 0, 0x4441)], 0x40);
        const unsigned high = __byte_perm(ready[__byte_perm(word, 0, 0x4442)], ready[word >> 24], 0x40);
        a.odd[i] = __byte_perm(low, high, 0x5410), a.even[i] = a.odd[i] << 8;
    }
    return a;
}

INLINE bool bytes_are_plain(const uint8_t *image, int64_t stride, int x, int width) {
    return x >= 0 && x + BYTE_LANES <= width && ((uintptr_t)(image + x) | stride) % BYTE_LANES == 0;
}

static __device__ __noinline__ uint4 load_edge_words(const uint8_t *row, int x, int width, uint8_t fill) {
    unsigned word[BYTE_WORDS] = {0};
    UNROLL
    for (int i = 0; i < BYTE_LANES; i++)
        word[i / 4] |= (unsigned)((unsigned)(x + i) < (unsigned)width ? row[x + i] : fill) << (i % 4 * 8);
    return {word[0], word[1], word[2], word[3]};
}

INLINE vb load_any_bytes(const uint8_t *p) {
    const unsigned skip = (uintptr_t)p % 4, *aligned = (const unsigned *)(p - skip);
    unsigned word[BYTE_WORDS];
    EACH_WORD(i) word[i] = __funnelshift_r(aligned[i], aligned[i + 1], 8 * skip);
    return unpack_bytes({word[0], word[1], word[2], word[3]});
}

INLINE vb load_row_bytes(const uint8_t *row, int x, int width, uint8_t fill) {
    if (x + BYTE_LANES <= 0 || x >= width) return splat_bytes(fill);
    if (x < 4 || x + BYTE_LANES + 4 > width) return unpack_bytes(load_edge_words(row, x, width, fill));
    return load_any_bytes(row + x);
}

INLINE void store_row_bytes(uint8_t *row, int x, int width, vb a) {
    const uint4 words = pack_bytes(a);
    const unsigned word[] = {words.x, words.y, words.z, words.w};
    uint8_t *to = row + x;
    if (bytes_are_plain(row, 0, x, width)) {
        *(uint4 *)to = words;
    } else if (x + BYTE_LANES <= width) { /* three whole words, and four bytes before or after them */
        const unsigned head = -(unsigned)(uintptr_t)to % 4;
        UNROLL
        for (int i = 0; i < 3; i++)
            ((unsigned *)(to + head))[i] = __funnelshift_r(word[i], word[i + 1], 8 * head);
        if (!head) ((unsigned *)to)[3] = word[3];
        UNROLL
        for (int i = 0; i < 4; i++)
            if (head) to[i < head ? i : 12 + i] = (uint8_t)((i < head ? word[0] : word[3]) >> 8 * i);
    } else if (x < width) {
        UNROLL
        for (int i = 0; i < BYTE_LANES; i++)
            if (x + i < width) to[i] = (uint8_t)(word[i / 4] >> (i % 4 * 8));
    }
}

#endif
