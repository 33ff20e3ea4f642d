/* Warps and counters on the CPU. core/team.h describes the calls. */
#ifndef RN_CORE_CPU_TEAM_H
#define RN_CORE_CPU_TEAM_H

#include "core/typed.h"

enum { WARP = LANES };

#define SYNC_WARP() ((void)0)

INLINE int own_lane(void) { return 0; }
INLINE unsigned lowest_bit(unsigned bits) { return (unsigned)__builtin_ctz(bits); }
INLINE unsigned highest_bit(unsigned bits) { return 31 - (unsigned)__builtin_clz(bits); }
INLINE int count_of_bits(unsigned bits) { return __builtin_popcount(bits); }

INLINE unsigned lane_bits(vm mask) {
#if LANES == 16
    return _mm512_movepi32_mask((x86_ints)mask);
#elif defined(X86)
    return (unsigned)X86(movemask_ps)((vf)mask);
#else
    return (unsigned)((mask[0] & 1) | (mask[1] & 2) | (mask[2] & 4) | (mask[3] & 8));
#endif
}

INLINE unsigned own_bits(vm mask) { return lane_bits(mask); }

INLINE int warp_total(vi a) {
    int sum = 0;
#if LANES > 4
    UNROLL
    for (int distance = LANES / 2; distance > 0; distance /= 2) a += (vi)ACROSS((vf)a, distance);
    sum = a[0];
#else
    EACH_LANE(i) sum += a[i];
#endif
    return sum;
}

INLINE int own_total(vi a) { return warp_total(a); }

INLINE int warp_least(vi a) {
#if LANES > 4
    UNROLL
    for (int distance = LANES / 2; distance > 1; distance /= 2) a = imin(a, (vi)ACROSS((vf)a, distance));
#else
    a = imin(a, ACROSS(a, 2));
#endif
    return rn_min(a[0], a[1]);
}

INLINE void store_bits(uint16_t *row, int x, vm mask) {
    row[x / 16] = (uint16_t)((LANES < 16 && x % 16 ? row[x / 16] : 0) | lane_bits(mask) << x % 16);
}

INLINE void warp_sums(vf *v, int n) {
    TIMES(i, n) v[i] = splat(team_sum(v[i]));
}

// NOLINTBEGIN(readability-non-const-parameter): the builtins write
INLINE int take_places(int *count, int places) { return __atomic_fetch_add(count, places, __ATOMIC_RELAXED); }
INLINE int peek(const int *p) { return __atomic_load_n(p, __ATOMIC_RELAXED); }

INLINE void raise_to(int *p, int value) {
    for (int seen = peek(p); seen < value;)
        if (__atomic_compare_exchange_n(p, &seen, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) break;
}

INLINE void add_together(int *counts, int index, int value) { take_places(counts + index, value); }
INLINE void poke(int *p, int value) { __atomic_store_n(p, value, __ATOMIC_RELAXED); }
INLINE void add_wide(uint64_t *p, uint64_t value) { __atomic_fetch_add(p, value, __ATOMIC_RELAXED); }

INLINE bool swap_if(int *p, int expected, int value) {
    return __atomic_compare_exchange_n(p, &expected, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
}

INLINE void lower_wide(uint64_t *p, uint64_t value) {
    for (uint64_t seen = __atomic_load_n(p, __ATOMIC_RELAXED); seen > value;)
        if (__atomic_compare_exchange_n(p, &seen, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) break;
}
// NOLINTEND(readability-non-const-parameter)

INLINE int take_place(int *count) { return (*count)++; }
INLINE void lower_own(int *p, int value) { *p = rn_min(*p, value); }
INLINE bool sync_any(bool holds) { return holds; }

INLINE void add_to_bins(int *bins, vi index, vi value) {
    EACH_LANE(i) bins[index[i]] += value[i];
}

INLINE vi load_ints(const void *p) {
    vi a;
    memcpy(&a, p, sizeof a);
    return a;
}

INLINE void store_ints(void *p, vi a) { memcpy(p, &a, sizeof a); }

INLINE vi load_words(const void *p, int count) {
    if (count >= LANES) return load_ints(p);
#if LANES == 16
    return (vi)_mm512_maskz_loadu_epi32((__mmask16)((1U << count) - 1), p);
#elif LANES == 8
    return (vi)_mm256_maskload_epi32(p, (x86_ints)(lane_index(0) < count));
#else
    vi a = {0};
    memcpy(&a, p, (size_t)count * sizeof(int));
    return a;
#endif
}

#endif
