/* A matrix product as both BLAS libraries take it. */
#ifndef RN_IMAGE_GEMM_H
#define RN_IMAGE_GEMM_H

#include "core/context.h"
#include "rensha/gemm.h"

/* In the order of BLAS's letters s, c, d and z. */
typedef enum rn_number { RN_REAL_32, RN_COMPLEX_32, RN_REAL_64, RN_COMPLEX_64, RN_NUMBERS } rn_number;

/* Stored column by column, `pitch` numbers apart. */
typedef struct rn_matrix {
    void *data;
    int pitch;
    rn_gemm_form form;
} rn_matrix;

/* c is m x n, and k terms are summed. */
typedef struct rn_product {
    rn_number number;
    int m, n, k;
    rn_matrix a, b, c;
    alignas(16) union rn_factor { /* as cuBLAS reads complex numbers */
        float f32[2];
        double f64[2];
    } alpha, beta;
} rn_product;

rn_status rn_blas_product(rn_context *context, const rn_product *product);
rn_status rn_cublas_product(rn_context *context, const rn_product *product);

#endif
