/* core/packed.h with AVX2, and the shuffles of bytes that only such CPUs have. */
#ifndef RN_CORE_CPU_PACKED_H
#define RN_CORE_CPU_PACKED_H

#include "core/typed.h"

#define BY_PACKED_INTEGER(type, name, ...) \
    switch (type) {                        \
    default:                               \
        AS_TYPE(RN_U8, name, __VA_ARGS__)  \
        AS_TYPE(RN_S8, name, __VA_ARGS__)  \
        AS_TYPE(RN_U16, name, __VA_ARGS__) \
        AS_TYPE(RN_S16, name, __VA_ARGS__) \
    }

typedef int16_t shorts __attribute__((vector_size(BYTE_LANES)));

#define OF_TWO(instruction) ((vb)X86(instruction)((x86_ints)a, (x86_ints)b))
#define OF_SHORT_TYPE(name)                  \
    (type == RN_U8    ? OF_TWO(name##_epu8)  \
     : type == RN_S8  ? OF_TWO(name##_epi8)  \
     : type == RN_U16 ? OF_TWO(name##_epu16) \
                      : OF_TWO(name##_epi16))

INLINE vb add_packed(vb a, vb b, rn_type type) { return OF_SHORT_TYPE(adds); }
INLINE vb subtract_packed(vb a, vb b, rn_type type) { return OF_SHORT_TYPE(subs); }
INLINE vb max_packed(vb a, vb b, rn_type type) {
    return type == RN_F32   ? (vb)max_lanes((vf)a, (vf)b)
           : type == RN_S32 ? OF_TWO(max_epi32)
                            : OF_SHORT_TYPE(max);
}
INLINE vb min_packed(vb a, vb b, rn_type type) {
    return type == RN_F32   ? (vb)min_lanes((vf)a, (vf)b)
           : type == RN_S32 ? OF_TWO(min_epi32)
                            : OF_SHORT_TYPE(min);
}

INLINE vb splat_packed(double value, rn_type type) {
    if (type == RN_F32) return (vb)splat((float)value);
    const unsigned bits = (unsigned)(int)value, bytes = (unsigned)rn_element_bytes(type);
    return (vb)isplat((int)(bytes == 4   ? bits
                            : bytes == 2 ? (bits & 0xffff) * 0x10001
                                         : (bits & 0xff) * 0x01010101));
}

/* `yes` where a > b, for types of up to 16 bits. Only signed lanes have that comparison. */
INLINE vb pick_packed(vb a, vb b, vb yes, vb no, rn_type type) {
    typedef int8_t chars __attribute__((vector_size(BYTE_LANES)));
    const vb sign = splat_packed(type == RN_U8 ? 0x80 : type == RN_U16 ? 0x8000 : 0, type);
    const vb above = rn_element_bytes(type) == 1 ? (vb)((chars)(a ^ sign) > (chars)(b ^ sign))
                                                 : (vb)((shorts)(a ^ sign) > (shorts)(b ^ sign));
    return no ^ ((yes ^ no) & above);
}

/* Interleaves the low or the high elements within each sixteen bytes. */
INLINE vb zip_packed(vb a, vb b, int bytes, bool high) {
    if (bytes == 1) return high ? OF_TWO(unpackhi_epi8) : OF_TWO(unpacklo_epi8);
    if (bytes == 2) return high ? OF_TWO(unpackhi_epi16) : OF_TWO(unpacklo_epi16);
    return high ? OF_TWO(unpackhi_epi32) : OF_TWO(unpacklo_epi32);
}

/* Saturates. Bytes are widened to make it. */
INLINE vb multiply_packed(vb a, vb b, rn_type type) {
    typedef uint16_t halves __attribute__((vector_size(BYTE_LANES)));
    const vb low = OF_TWO(mullo_epi16), zero = {0};
    if (type == RN_U16) return low | (vb)((halves)OF_TWO(mulhi_epu16) != 0);
    vb parts[2];
    TIMES(i, 2)
        parts[i] =
            type == RN_S16 ? zip_packed(low, OF_TWO(mulhi_epi16), 2, i)
            : type == RN_S8
                ? (vb)(((shorts)zip_packed(a, a, 1, i) >> 8) * ((shorts)zip_packed(b, b, 1, i) >> 8))
                : min_packed((vb)((halves)zip_packed(a, zero, 1, i) * (halves)zip_packed(b, zero, 1, i)),
                             splat_packed(255, RN_U16), RN_U16);
    a = parts[0], b = parts[1];
    return type == RN_S16 ? OF_TWO(packs_epi32) : type == RN_S8 ? OF_TWO(packs_epi16) : OF_TWO(packus_epi16);
}

/* A bit for each byte that is not 0. */
INLINE uint64_t bits_of_bytes(vb a) {
#if LANES == 16
    return _mm512_test_epi8_mask((x86_ints)a, (x86_ints)a);
#else
    return ~(uint32_t)_mm256_movemask_epi8((x86_ints)(a == 0));
#endif
}

/* The sum of each eight bytes, in the first of their two ints. */
INLINE vi sum_eights(vb a) { return (vi)X86(sad_epu8)((x86_ints)a, (x86_ints){0}); }

/* A vector whose byte `i` is the expression. */
#define BYTES_OF(i, value)                                                \
    __extension__({                                                       \
        vb made_;                                                         \
        for (int i = 0; i < BYTE_LANES; i++) made_[i] = (uint8_t)(value); \
        made_;                                                            \
    })

/* Masks of the bytes whose place, counted anew after `period`, is 0, 1 and 2 modulo three. */
INLINE void make_thirds(int period, vb *thirds) {
    TIMES(k, 3) thirds[k] = BYTES_OF(i, i % period % 3 == k ? 255 : 0);
}

INLINE vb blend_thirds(const vb *thirds, vb a, vb b, vb c) {
    return (a & thirds[0]) | (b & thirds[1]) | (c & thirds[2]);
}

INLINE vb load_spaced_sixteens(const uint8_t *p, int64_t apart) {
    return (vb)join_sixteens(p, (const ptrdiff_t[]){0, apart, 2 * apart, 3 * apart});
}

/* Each sixteen bytes, to places that are `apart`. */
INLINE void store_sixteens(uint8_t *p, int64_t apart, vb a) {
    TIMES(i, BYTE_LANES / 16) memcpy(p + i * apart, (const uint8_t *)&a + 16 * i, 16);
}

/* Byte i of the sixteen at `to` becomes byte order[i] of those at `from`. */
INLINE void move_sixteen(uint8_t *to, const uint8_t *from, const uint8_t *order) {
    _mm_storeu_si128((void *)to, _mm_shuffle_epi8(_mm_loadu_si128((const void *)from),
                                                  _mm_loadu_si128((const void *)order)));
}

#endif
