/* 3x3 matrices on the host. */
#ifndef RN_CORE_MATRIX_H
#define RN_CORE_MATRIX_H

#include <string.h>

typedef struct rn_matrix {
    double m[3][3];
} rn_matrix;

typedef struct rn_vector {
    double v[3];
} rn_vector;

/* From nine doubles, row by row. */
static inline rn_matrix rn_matrix_from(const void *values) {
    rn_matrix a;
    memcpy(a.m, values, sizeof a.m);
    return a;
}

static inline rn_matrix rn_diagonal(double x, double y, double z) {
    return (rn_matrix){{{x, 0, 0}, {0, y, 0}, {0, 0, z}}};
}

static inline bool rn_matrix_is_zero(rn_matrix a) {
    for (int i = 0; i < 9; i++)
        if (a.m[i / 3][i % 3] != 0) return false;
    return true;
}

static inline rn_matrix rn_product(rn_matrix a, rn_matrix b) {
    rn_matrix c = {0};
    for (int i = 0; i < 9; i++)
        for (int k = 0; k < 3; k++) c.m[i / 3][i % 3] += a.m[i / 3][k] * b.m[k][i % 3];
    return c;
}

static inline rn_vector rn_apply(rn_matrix a, rn_vector x) {
    rn_vector y = {0};
    for (int i = 0; i < 9; i++) y.v[i / 3] += a.m[i / 3][i % 3] * x.v[i % 3];
    return y;
}

/* A singular matrix gives values that are not finite. */
static inline rn_matrix rn_inverse(rn_matrix a) {
    rn_matrix b;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            b.m[j][i] = a.m[(i + 1) % 3][(j + 1) % 3] * a.m[(i + 2) % 3][(j + 2) % 3] -
                        a.m[(i + 1) % 3][(j + 2) % 3] * a.m[(i + 2) % 3][(j + 1) % 3];
    const double determinant = a.m[0][0] * b.m[0][0] + a.m[0][1] * b.m[1][0] + a.m[0][2] * b.m[2][0];
    for (int i = 0; i < 9; i++) b.m[i / 3][i % 3] /= determinant;
    return b;
}

#endif
