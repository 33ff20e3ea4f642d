/* A span of costs on the GPU: four for each thread of a warp, in pairs of 16 bits, which never overflow. The
 * mirror has four copies of each row, shifted by 0 to 3 entries, so that any four are one aligned load. */
#ifndef RN_STEREO_CUDA_SPANS_H
#define RN_STEREO_CUDA_SPANS_H

#include "core/words.h"
#include "stereo/paths_kernel.h"

enum { COPIES = 4, ENTRY_BYTES = 4 * COPIES };

#define EACH_SPAN TIMES

struct span {
    unsigned even, odd;
};

/* The shuffle tells the compiler that the warp agrees. */
INLINE int own_warp(void) { return __shfl_sync(~0U, (int)threadIdx.x / WARP, 0); }

INLINE span splat_span(int cost) { return {cost * 0x10001U, cost * 0x10001U}; }
INLINE span span_of(vi bytes) { return {bytes & 0x00ff00ffU, __byte_perm(bytes, 0, 0x4341)}; }
INLINE vi bytes_of(span a) { return (int)__byte_perm(a.even, a.odd, 0x6240); }
INLINE span add_spans(span a, span b) { return {a.even + b.even, a.odd + b.odd}; }
INLINE span subtract_spans(span a, span b) { return {a.even - b.even, a.odd - b.odd}; }
INLINE span min_spans(span a, span b) { return {__vminu2(a.even, b.even), __vminu2(a.odd, b.odd)}; }

INLINE span least_of_three(span a, span b, span c) {
    return {__vimin3_u16x2(a.even, b.even, c.even), __vimin3_u16x2(a.odd, b.odd, c.odd)};
}

INLINE void store_entries(uint8_t *row, int length, int i, vi census) {
    TIMES(copy, COPIES)
        if (i >= copy) ((int *)row)[copy * length + i - copy] = census;
}

/* In words from the mirror's start. Four steps on, a line is in the same copy again. */
INLINE unsigned place_of(const rn_mirror *mirror, unsigned entry) {
    return entry % COPIES * (mirror->length - 1) + entry;
}
INLINE int4 load_entries(const rn_mirror *mirror, unsigned place) {
    return __ldg((const int4 *)((const int *)mirror->data + place));
}

INLINE span census_costs(int word, int4 four) {
    const int census = word & RN_CENSUS_MASK;
    return {__popc(census ^ four.x) + __popc(census ^ four.z) * 0x10000U,
            __popc(census ^ four.y) + __popc(census ^ four.w) * 0x10000U};
}

/* At the ends of a span that is `alone`, the other neighbour stands in for the missing one. */
INLINE span lesser_neighbours(span before, span own, span after, bool alone) {
    const int lane = own_lane();
    const unsigned lower = __shfl_sync(~0U, !alone && lane == WARP - 1 ? before.odd : own.odd, lane - 1),
                   upper = __shfl_sync(~0U, !alone && lane == 0 ? after.even : own.even, lane + 1);
    return {__vminu2(__byte_perm(lower, own.odd, alone && lane == 0 ? 0x5454 : 0x5432), own.odd),
            __vminu2(__byte_perm(own.even, upper, alone && lane == WARP - 1 ? 0x3232 : 0x5432), own.even)};
}

INLINE span least_of(span a) {
    const unsigned two = __vminu2(a.even, a.odd);
    const unsigned least = (unsigned)warp_least((int)__vminu2(two, __byte_perm(two, 0, 0x1032)));
    return {least, least};
}

#endif
