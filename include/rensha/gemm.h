/* Matrix products, through BLAS or cuBLAS, which are loaded on first use; image.h has the rules. */
#ifndef RENSHA_GEMM_H
#define RENSHA_GEMM_H

#include "rensha/core.h"

typedef enum rn_gemm_form { RN_AS_IT_IS = 0, RN_TRANSPOSED, RN_CONJUGATE_TRANSPOSED } rn_gemm_form;

typedef struct rn_gemm_options {
    rn_gemm_form a, b; /* default RN_AS_IT_IS */
    double alpha[2];   /* real and imaginary; default 1 */
    double beta[2];    /* default 0, with which `c` is not read */
} rn_gemm_options;

RN_API rn_gemm_options rn_gemm_defaults(void);

/* c = alpha a b + beta c. All are f32 or all f64, with one channel, or two if complex. A matrix's rows are
 * the array's. `options` may be NULL. Without the library it fails with RN_ERROR_UNSUPPORTED. A BLAS runs on
 * its own threads, not the context's. */
RN_API rn_status rn_gemm(rn_context *context, const rn_array *a, const rn_array *b, const rn_array *c,
                         const rn_gemm_options *options);

#endif
