/* Matrix products on the CPU, through whichever CBLAS the process or the system has. */
#include <stdlib.h>

#include "core/loader.h"
#include "image/gemm.h"

enum { COLUMN_MAJOR = 102, NO_TRANSPOSE = 111 /* the other forms follow in rn_gemm_form's order */ };

/* Real factors pass by value, and complex ones by address. */
#define GEMM(name, factor)                                                                                 \
    typedef void name(int order, int a_form, int b_form, int m, int n, int k, factor alpha, const void *a, \
                      int a_pitch, const void *b, int b_pitch, factor beta, void *c, int c_pitch)
GEMM(gemm_f32, float);
GEMM(gemm_f64, double);
GEMM(gemm_complex, const void *);

typedef struct blas {
    rn_function *gemm[RN_NUMBERS];
} blas;

static bool find_products(blas *found, const char *file, const char *prefix) {
    static const char *const names[] = {"cblas_sgemm", "cblas_cgemm", "cblas_dgemm", "cblas_zgemm"};
    void *library = rn_load_library(file);
    for (int i = 0; i < RN_NUMBERS; i++) {
        found->gemm[i] = library ? rn_find_function(library, prefix, names[i]) : NULL;
        if (!found->gemm[i]) return false;
    }
    return true;
}

static void release(rn_context *context, void *state) {
    (void)context;
    free(state);
}

static rn_status attach(rn_context *context, rn_attachment *attachment) {
    blas found;
    if (!find_products(&found, "libscipy_openblas.so", "scipy_") &&
        !find_products(&found, "libopenblas.so.0", "") && !find_products(&found, "libcblas.so.3", "") &&
        !find_products(&found, "libblas.so.3", ""))
        return rn_fail(context, RN_ERROR_UNSUPPORTED,
                       "matrix products need a BLAS: install OpenBLAS (libopenblas.so.0), or in Python "
                       "scipy-openblas32");
    blas *state = malloc(sizeof *state);
    if (!state) return rn_fail(context, RN_ERROR_MEMORY, "out of memory");
    *state = found;
    *attachment = (rn_attachment){state, release};
    return RN_OK;
}

rn_status rn_blas_product(rn_context *context, const rn_product *p) {
    rn_attachment *attachment = &context->attachments[RN_ATTACHED_BLAS];
    if (!attachment->state) RN_TRY(attach(context, attachment));
    rn_function *gemm = ((const blas *)attachment->state)->gemm[p->number];
#define CALL(type, alpha, beta)                                                                            \
    ((type *)gemm)(COLUMN_MAJOR, NO_TRANSPOSE + (int)p->a.form, NO_TRANSPOSE + (int)p->b.form, p->m, p->n, \
                   p->k, alpha, p->a.data, p->a.pitch, p->b.data, p->b.pitch, beta, p->c.data, p->c.pitch)
    if (p->number == RN_REAL_32)
        CALL(gemm_f32, p->alpha.f32[0], p->beta.f32[0]);
    else if (p->number == RN_REAL_64)
        CALL(gemm_f64, p->alpha.f64[0], p->beta.f64[0]);
    else
        CALL(gemm_complex, &p->alpha, &p->beta);
    return RN_OK;
}
