/* gather_square on the CPU. Gather instructions are slow, but in a smooth warp each four lanes nearly always
 * read from the same sixteen bytes of a row, which one load and one shuffle deliver. */
#ifndef RN_CORE_CPU_SQUARE_H
#define RN_CORE_CPU_SQUARE_H

#include "core/cpu/lanes.h"

#if LANES > 4
INLINE x86_ints load_groups(const uint16_t *p, vi index) {
#define GROUP(i) _mm_loadu_si128((const void *)(p + index[4 * (i)]))
    const __m256i low = _mm256_set_m128i(GROUP(1), GROUP(0));
#if LANES == 8
    return low;
#else
    return _mm512_inserti64x4(_mm512_castsi256_si512(low), _mm256_set_m128i(GROUP(3), GROUP(2)), 1);
#endif
#undef GROUP
}
#endif

/* The plane ends `size` elements from p. */
INLINE void gather_square(const uint16_t *p, int pitch, int size, vi index, vm mirror_x, vm mirror_y,
                          vf v[4]) {
    vi above, below;
    const int ahead = index[0] + 4 * (int64_t)pitch < size ? 4 * pitch : 0;
    __builtin_prefetch(p + index[0] + ahead);
#if LANES > 4
    const vi offset = index - (vi)X86(shuffle_epi32)((x86_ints)index, 0);
    if (__builtin_expect(!any_lane(((offset | (offset + 1)) & ~7) | (index > size - pitch - 8)), 1)) {
        const vi group = lane_index(0) & 3;
        const vi first_byte =
            (vi)X86(shuffle_epi8)((x86_ints)(offset + offset), (x86_ints)(group * 0x04040404));
        const x86_ints order = (x86_ints)(first_byte + (0x03020100 ^ (mirror_x & 0x02020202)));
        above = (vi)X86(shuffle_epi8)(load_groups(p, index), order);
        below = (vi)X86(shuffle_epi8)(load_groups(p + pitch, index), order);
    } else
#endif
    {
        above = gather_pairs(p, index), below = gather_pairs(p + pitch, index);
        above = ipick_lanes(mirror_x, (vi)((vu)above << 16 | (vu)above >> 16), above);
        below = ipick_lanes(mirror_x, (vi)((vu)below << 16 | (vu)below >> 16), below);
    }
    const vi exchange = (above ^ below) & mirror_y;
    above ^= exchange, below ^= exchange;
    v[0] = to_float(above & 0xffff), v[1] = to_float((vi)((vu)above >> 16));
    v[2] = to_float(below & 0xffff), v[3] = to_float((vi)((vu)below >> 16));
}

#endif
