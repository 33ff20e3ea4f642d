/* core/numbers.h on the CPU. With a NaN first, n_min and n_max give the second argument. */
#ifndef RN_CORE_CPU_NUMBERS_H
#define RN_CORE_CPU_NUMBERS_H

#ifdef WIDE_NUMBERS
enum { PARTS = 2, NUMBERS = LANES / 2 };

typedef double vn __attribute__((vector_size(4 * LANES)));
typedef int64_t vnm __attribute__((vector_size(4 * LANES)));
typedef float half_vf __attribute__((vector_size(2 * LANES)));
typedef int32_t half_vi __attribute__((vector_size(2 * LANES)));

INLINE vn n_zero(void) { return (vn){0}; }
INLINE vn n_pick(vnm mask, vn a, vn b) { return (vn)ipick_lanes((vm)mask, (vi)a, (vi)b); }
INLINE vn n_abs(vn a) { return (vn)((vnm)a & INT64_MAX); }

#ifdef X86
INLINE vn n_min(vn a, vn b) { return X86(min_pd)(a, b); }
INLINE vn n_max(vn a, vn b) { return X86(max_pd)(a, b); }
#else
INLINE vn n_min(vn a, vn b) { return n_pick(a < b, a, b); }
INLINE vn n_max(vn a, vn b) { return n_pick(a > b, a, b); }
#endif

#if LANES > 4
INLINE vn widen(half_vf a) { return X86(cvtps_pd)(a); }
INLINE vn widen_ints(half_vi a) {
    return X86(cvtepi32_pd)((long long __attribute__((vector_size(2 * LANES)))) a);
}
#else
INLINE vn widen(half_vf a) { return __builtin_convertvector(a, vn); }
INLINE vn widen_ints(half_vi a) { return __builtin_convertvector(a, vn); }
#endif

INLINE void to_numbers(vf a, vn *parts) {
    const union {
        vf whole;
        half_vf half[2];
    } both = {a};
    parts[0] = widen(both.half[0]), parts[1] = widen(both.half[1]);
}

INLINE vf to_floats(const vn *parts) {
    const union {
        half_vf half[2];
        vf whole;
    } both = {{__builtin_convertvector(parts[0], half_vf), __builtin_convertvector(parts[1], half_vf)}};
    return both.whole;
}

INLINE vn load_wide(const void *p, rn_type type, int count) {
    vn a = {0};
    half_vf floats;
    half_vi ints;
    if (count >= NUMBERS && type == RN_F64) {
        memcpy(&a, p, sizeof a);
    } else if (count >= NUMBERS && type == RN_F32) {
        memcpy(&floats, p, sizeof floats);
        a = widen(floats);
    } else if (count >= NUMBERS && type == RN_S32) {
        memcpy(&ints, p, sizeof ints);
        a = widen_ints(ints);
    } else {
        for (int i = 0; i < NUMBERS && i < count; i++)
            a[i] = load_one((const char *)p + i * rn_element_bytes(type), type);
    }
    return a;
}

INLINE void store_wide(void *p, rn_type type, int count, vn a) {
    if (count >= NUMBERS && type == RN_F64) {
        memcpy(p, &a, sizeof a);
    } else if (count >= NUMBERS && type == RN_F32) {
        const half_vf floats = __builtin_convertvector(a, half_vf);
        memcpy(p, &floats, sizeof floats);
    } else if (count >= NUMBERS && !rn_is_float(type)) {
        const vn known = n_pick(n_abs(a) >= 0.0, a, n_zero());
        const vn held = n_min(n_max(known, n_zero() + rn_least(type)), n_zero() + rn_greatest(type));
        const half_vi ints = __builtin_convertvector((held + 0x1.8p52) - 0x1.8p52, half_vi);
        if (type == RN_S32) memcpy(p, &ints, sizeof ints);
        for (int i = 0; rn_element_bytes(type) == 2 && i < NUMBERS; i++)
            ((uint16_t *)p)[i] = (uint16_t)ints[i];
        for (int i = 0; rn_element_bytes(type) == 1 && i < NUMBERS; i++) ((uint8_t *)p)[i] = (uint8_t)ints[i];
    } else {
        for (int i = 0; i < NUMBERS && i < count; i++)
            store_one((char *)p + i * rn_element_bytes(type), type, a[i]);
    }
}
#else
enum { PARTS = 1, NUMBERS = LANES };

typedef vf vn;
typedef vm vnm;

INLINE vn n_zero(void) { return (vn){0}; }
INLINE vn n_pick(vnm mask, vn a, vn b) { return pick_lanes(mask, a, b); }
INLINE vn n_abs(vn a) { return vabs(a); }
INLINE vn n_min(vn a, vn b) { return min_lanes(a, b); }
INLINE vn n_max(vn a, vn b) { return max_lanes(a, b); }
INLINE void to_numbers(vf a, vn *parts) { parts[0] = a; }
INLINE vf to_floats(const vn *parts) { return parts[0]; }
#endif

INLINE vn n_divide(vn a, vn b) { return a / b; }

/* Combines a double across the team, which is one thread. */
#define TEAM_COMBINE(value, combine) ((void)(combine), value)

#endif
