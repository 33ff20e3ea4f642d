/* Warps and counters on the GPU. core/team.h describes the calls. */
#ifndef RN_CORE_CUDA_TEAM_H
#define RN_CORE_CUDA_TEAM_H

#include "core/typed.h"

enum { WARP = 32 };

#define SYNC_WARP() __syncwarp()

INLINE int own_lane(void) { return threadIdx.x % WARP; }
INLINE unsigned lowest_bit(unsigned bits) { return __ffs(bits) - 1; }
INLINE unsigned highest_bit(unsigned bits) { return 31 - __clz(bits); }
INLINE int count_of_bits(unsigned bits) { return __popc(bits); }
INLINE unsigned own_bits(vm mask) { return mask; }
INLINE unsigned lane_bits(vm mask) { return __ballot_sync(~0U, mask); }

template <bool sum> INLINE int warp_reduce(int a) {
#if __CUDA_ARCH__ >= 800
    return sum ? __reduce_add_sync(~0U, a) : __reduce_min_sync(~0U, a);
#else
    UNROLL
    for (int distance = WARP / 2; distance > 0; distance /= 2) {
        const int other = __shfl_xor_sync(~0U, a, distance);
        a = sum ? a + other : min(a, other);
    }
    return a;
#endif
}
INLINE int warp_total(vi a) { return warp_reduce<true>(a); }
INLINE int warp_least(vi a) { return warp_reduce<false>(a); }
INLINE int own_total(vi a) { return a; }

INLINE void store_bits(uint16_t *row, int x, vm mask) {
    const unsigned bits = lane_bits(mask);
    if (own_lane() == 0) *(unsigned *)(row + x / 16) = bits;
}

/* Two lanes that meet take one value each of a pair, so that every step halves the values. */
INLINE int fold_values(vf *v, int n, int distance) {
    const bool upper = own_lane() & distance;
    TIMES(i, (n + 1) / 2) {
        const float even = v[2 * i], odd = 2 * i + 1 < n ? v[2 * i + 1] : even;
        v[i] = (upper ? odd : even) + __shfl_xor_sync(~0U, upper ? even : odd, distance);
    }
    return (n + 1) / 2;
}

INLINE void warp_sums(vf *v, int n) {
    fold_values(v, fold_values(v, fold_values(v, fold_values(v, fold_values(v, n, 1), 2), 4), 8), 16);
    const float own = v[0];
    TIMES(i, n) v[i] = __shfl_sync(~0U, own, i);
}

INLINE int take_places(int *count, int places) { return atomicAdd(count, places); }
INLINE int peek(const int *p) { return *(const volatile int *)p; }
INLINE void raise_to(int *p, int value) {
    if (peek(p) < value) atomicMax(p, value);
}

INLINE void add_together(int *counts, int index, int value) {
#if __CUDA_ARCH__ >= 800
    const unsigned alike = __match_any_sync(__activemask(), index);
    value = __reduce_add_sync(alike, value);
    if (own_lane() != (int)lowest_bit(alike)) return;
#endif
    atomicAdd(counts + index, value);
}

INLINE void poke(int *p, int value) { *(volatile int *)p = value; }
INLINE bool swap_if(int *p, int expected, int value) { return atomicCAS(p, expected, value) == expected; }
INLINE void add_wide(uint64_t *p, uint64_t value) { atomicAdd((unsigned long long *)p, value); }
INLINE void lower_wide(uint64_t *p, uint64_t value) {
    if (*(const volatile uint64_t *)p > value) atomicMin((unsigned long long *)p, value);
}
INLINE void lower_own(int *p, int value) { atomicMin(p, value); }
INLINE bool sync_any(bool holds) { return __syncthreads_or(holds); }
INLINE int take_place(int *count) { return atomicAdd(count, 1); }
INLINE void add_to_bins(int *bins, vi index, vi value) { atomicAdd(bins + index, value); }

INLINE vi load_ints(const void *p) { return *(const int *)p; }
INLINE void store_ints(void *p, vi a) { *(int *)p = a; }
INLINE vi load_words(const void *p, int count) { return count > 0 ? load_ints(p) : 0; }

#endif
