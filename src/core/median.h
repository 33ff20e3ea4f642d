#ifndef RN_CORE_MEDIAN_H
#define RN_CORE_MEDIAN_H

#include <stdlib.h>

/* For qsort, of floats or of structs that begin with one. */
static inline int rn_compare_floats(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

static inline void rn_sort_floats(float *values, int count) {
    qsort(values, (size_t)count, sizeof *values, rn_compare_floats);
}

/* Sorts the values. Of an even number, it is the greater of the middle two. */
static inline float rn_median(float *values, int count) {
    rn_sort_floats(values, count);
    return values[count / 2];
}

#endif
