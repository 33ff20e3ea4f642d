/* What a reduction keeps for each channel, and how values enter it. */
#ifndef RN_IMAGE_FIGURES_LANES_H
#define RN_IMAGE_FIGURES_LANES_H

#include "core/numbers.h"
#include "image/reduce_kernel.h"

/* The two figures: sums of values and their squares, either alone, the sum and greatest of sizes, the least
 * and the greatest, or the first place of a value. */
typedef enum pass { SUMS, VALUES, SQUARES, SIZES, EXTREMES, PLACES } pass;

typedef struct figures {
    double of[4][2], count;
} figures;

INLINE double added(double a, double b) { return a + b; }
INLINE double lesser(double a, double b) { return a < b ? a : b; }
INLINE double greater(double a, double b) { return a > b ? a : b; }

INLINE bool seeks_least(pass p, int figure) { return p >= EXTREMES && figure == 0; }
INLINE bool seeks_greatest(pass p, int figure) { return p >= SIZES && figure == 1; }
INLINE double neutral(pass p, int figure) {
    return seeks_least(p, figure) ? INFINITY : p >= EXTREMES ? -INFINITY : 0;
}
INLINE vn combine_lanes(pass p, int figure, vn a, vn b) {
    return seeks_least(p, figure) ? n_min(a, b) : seeks_greatest(p, figure) ? n_max(a, b) : a + b;
}
INLINE double combine(pass p, int figure, double a, double b) {
    return seeks_least(p, figure) ? lesser(a, b) : seeks_greatest(p, figure) ? greater(a, b) : a + b;
}

/* `other` is the centre or the value sought. */
INLINE void take(pass p, vn value, vn other, vn place, vn *own) {
    switch (p) {
    case SUMS: own[0] += value - other, own[1] += (value - other) * (value - other); break;
    case VALUES: own[0] += value; break;
    case SQUARES: own[1] += value * value; break;
    case SIZES: own[0] += n_abs(value), own[1] = n_max(n_abs(value), own[1]); break;
    case EXTREMES: own[0] = n_min(value, own[0]), own[1] = n_max(value, own[1]); break;
    default: own[0] = n_min(n_pick(value == other, place, own[0]), own[0]); break;
    }
}

INLINE bool is_served_here(pass p, rn_type type) {
    return rn_reduces_wide(p >= EXTREMES ? RN_REDUCE_EXTREMES : RN_REDUCE_SUM, type) == (sizeof(number) == 8);
}

#define BY_PASS(p, name, ...)                                                           \
    switch (p) {                                                                        \
    default:                                                                            \
        AS_CONSTANT(SUMS, name, __VA_ARGS__)                                            \
        AS_CONSTANT(VALUES, name, __VA_ARGS__)                                          \
        AS_CONSTANT(SQUARES, name, __VA_ARGS__)                                         \
        AS_CONSTANT(SIZES, name, __VA_ARGS__)                                           \
        AS_CONSTANT(EXTREMES, name, __VA_ARGS__) AS_CONSTANT(PLACES, name, __VA_ARGS__) \
    }

#endif
