/* core/numbers.h on the GPU. The calls mean what they do in cpu/numbers.h. */
#ifndef RN_CORE_CUDA_NUMBERS_H
#define RN_CORE_CUDA_NUMBERS_H

enum { PARTS = 1, NUMBERS = 1 };

typedef number vn;
typedef bool vnm;

INLINE vn n_zero(void) { return 0; }
INLINE vn n_pick(vnm mask, vn a, vn b) { return mask ? a : b; }
INLINE vn n_abs(vn a) { return fabs(a); }
INLINE vn n_min(vn a, vn b) { return fmin(a, b); }
INLINE vn n_max(vn a, vn b) { return fmax(a, b); }
INLINE void to_numbers(vf a, vn *parts) { parts[0] = a; }
INLINE vf to_floats(const vn *parts) { return (vf)parts[0]; }

#ifdef WIDE_NUMBERS
INLINE vn n_divide(vn a, vn b) { return a / b; }
INLINE vn load_wide(const void *p, rn_type type, int count) { return count > 0 ? load_one(p, type) : 0; }
INLINE void store_wide(void *p, rn_type type, int count, vn a) {
    if (count > 0) store_one(p, type, a);
}
#else
INLINE vn n_divide(vn a, vn b) { return divide(a, b); }
#endif

template <int threads, typename function> INLINE double team_combine(double a, function combine) {
    __shared__ double of_warp[threads / 32];
    UNROLL
    for (int distance = 16; distance > 0; distance /= 2) a = combine(a, __shfl_xor_sync(~0U, a, distance));
    __syncthreads();
    if (threadIdx.x % 32 == 0) of_warp[threadIdx.x / 32] = a;
    __syncthreads();
    a = of_warp[threadIdx.x % (threads / 32)];
    UNROLL
    for (int distance = threads / 64; distance > 0; distance /= 2)
        a = combine(a, __shfl_xor_sync(~0U, a, distance));
    return a;
}

#define TEAM_COMBINE(value, combine) \
    team_combine<THREADS>(value, [&](double x, double y) { return combine(x, y); })

#endif
