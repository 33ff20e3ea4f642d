/* Warps and counters on the GPU. core/team.h describes the calls. */
#ifndef RN_CORE_CUDA_TEAM_H
#define RN_CORE_CUDA_TEAM_H

#include "core/typed.h"

enum { WARP = 32 };

#define SYNC_WARP() __syncwarp()

INLINE int own_lane(void) { return threadIdx.x % WARP; }
INLINE unsigned lowest_bit(unsigned bits) { return __ffs(bits) - 1; }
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
INLINE int take_place(int *count) { return atomicAdd(count, 1); }
INLINE void add_to_bins(int *bins, vi index, vi value) { atomicAdd(bins + index, value); }

INLINE vi load_ints(const void *p) { return *(const int *)p; }
INLINE void store_ints(void *p, vi a) { *(int *)p = a; }
INLINE vi load_words(const void *p, int count) { return count > 0 ? load_ints(p) : 0; }

#endif
