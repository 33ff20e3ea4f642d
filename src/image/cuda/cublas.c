/* Matrix products on a GPU. The few calls are declared here, so that building needs no cuBLAS. */
#include <stdlib.h>

#include "core/cuda/current.h"
#include "core/loader.h"
#include "image/gemm.h"

enum { OUT_OF_MEMORY = 3, WORKSPACE_BYTES = 32 << 20 /* what NVIDIA advises for Hopper */ };

/* Forms are numbered as rn_gemm_form is, and factors are on the host. */
typedef int gemm_call(void *handle, int a_form, int b_form, int m, int n, int k, const void *alpha,
                      const void *a, int a_pitch, const void *b, int b_pitch, const void *beta, void *c,
                      int c_pitch);

typedef struct cublas {
    int (*create)(void **handle);
    int (*destroy)(void *handle);
    int (*set_stream)(void *handle, cudaStream_t stream);
    int (*set_workspace)(void *handle, void *memory, size_t bytes);
    const char *(*describe)(int status);
    gemm_call *gemm[RN_NUMBERS];
    void *handle; /* its default arithmetic never rounds f32 to TF32 */
} cublas;

static bool find_calls(cublas *calls, const char *file) {
    void *library = rn_load_library(file);
    return library && RN_FIND(library, "cublasCreate_v2", calls->create) &&
           RN_FIND(library, "cublasDestroy_v2", calls->destroy) &&
           RN_FIND(library, "cublasSetStream_v2", calls->set_stream) &&
           RN_FIND(library, "cublasSetWorkspace_v2", calls->set_workspace) &&
           RN_FIND(library, "cublasGetStatusString", calls->describe) &&
           RN_FIND(library, "cublasSgemm_v2", calls->gemm[RN_REAL_32]) &&
           RN_FIND(library, "cublasCgemm_v2", calls->gemm[RN_COMPLEX_32]) &&
           RN_FIND(library, "cublasDgemm_v2", calls->gemm[RN_REAL_64]) &&
           RN_FIND(library, "cublasZgemm_v2", calls->gemm[RN_COMPLEX_64]);
}

static rn_status finish(rn_context *context, const cublas *calls, void *previous, int status) {
    leave(context, previous, cudaSuccess);
    if (status == 0) return RN_OK;
    cudaGetLastError();
    return rn_fail(context, status == OUT_OF_MEMORY ? RN_ERROR_MEMORY : RN_ERROR_DEVICE, "cuBLAS: %s",
                   calls->describe(status));
}

static void release(rn_context *context, void *state) {
    cublas *calls = state;
    void *previous = enter(context);
    calls->destroy(calls->handle);
    leave(context, previous, cudaSuccess);
    free(calls);
}

static rn_status attach(rn_context *context, rn_attachment *attachment) {
    cublas calls;
    if (!find_calls(&calls, "libcublas.so.13") && !find_calls(&calls, "libcublas.so.12"))
        return rn_fail(context, RN_ERROR_UNSUPPORTED,
                       "matrix products on a GPU need cuBLAS: install libcublas.so.13, or in Python "
                       "rensha[cuda]");
    if (rn_is_capturing(context))
        return rn_fail(context, RN_ERROR_UNSUPPORTED,
                       "cuBLAS cannot start while a graph is captured: make one matrix product before");
    cublas *state = malloc(sizeof *state);
    if (!state) return rn_fail(context, RN_ERROR_MEMORY, "out of memory");
    *state = calls;
    void *previous = enter(context);
    const rn_status status = finish(context, state, previous, state->create(&state->handle));
    if (status == RN_OK)
        *attachment = (rn_attachment){state, release};
    else
        free(state);
    return status;
}

rn_status rn_cublas_product(rn_context *context, const rn_product *p) {
    rn_attachment *attachment = &context->attachments[RN_ATTACHED_BLAS];
    if (!attachment->state) RN_TRY(attach(context, attachment));
    const cublas *calls = attachment->state;
    void *workspace;
    RN_TRY(rn_scratch_take(context, WORKSPACE_BYTES, &workspace));
    void *previous = enter(context);
    int status = calls->set_stream(calls->handle, context->stream); /* which forgets the workspace */
    if (status == 0) status = calls->set_workspace(calls->handle, workspace, WORKSPACE_BYTES);
    if (status == 0)
        status = calls->gemm[p->number](calls->handle, (int)p->a.form, (int)p->b.form, p->m, p->n, p->k,
                                        &p->alpha, p->a.data, p->a.pitch, p->b.data, p->b.pitch, &p->beta,
                                        p->c.data, p->c.pitch);
    return finish(context, calls, previous, status);
}
