/* Brackets CUDA calls, which act on the thread's current GPU. */
#ifndef RN_CORE_CUDA_CURRENT_H
#define RN_CORE_CUDA_CURRENT_H

#include <cuda_runtime_api.h>

#include "core/context.h"

/* Makes the context's GPU current, and returns the caller's for leave() to put back. */
static inline int enter(const rn_context *context) {
    int previous = context->gpu;
    cudaGetDevice(&previous);
    if (previous != context->gpu) cudaSetDevice(context->gpu);
    return previous;
}

static inline rn_status leave(rn_context *context, int previous, cudaError_t error) {
    if (previous != context->gpu) cudaSetDevice(previous);
    if (error == cudaSuccess) return RN_OK;
    cudaGetLastError();
    return rn_fail(context, error == cudaErrorMemoryAllocation ? RN_ERROR_MEMORY : RN_ERROR_DEVICE,
                   "CUDA: %s", cudaGetErrorString(error));
}

#define RN_ON_GPU(context, call)              \
    __extension__({                           \
        const int previous_ = enter(context); \
        leave(context, previous_, call);      \
    })

#endif
