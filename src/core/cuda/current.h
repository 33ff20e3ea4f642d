/* Brackets CUDA calls, which act on the thread's current CUDA context. */
#ifndef RN_CORE_CUDA_CURRENT_H
#define RN_CORE_CUDA_CURRENT_H

#include <cuda_runtime_api.h>

#include "core/context.h"

/* Makes the GPU's primary context current, and returns the caller's for leave() to put back. cudaSetDevice
 * could not do that: it would start GPU 0 for a thread that has none. */
static inline void *enter(const rn_context *context) {
    void *previous = NULL;
    context->get_current(&previous);
    if (previous != context->primary) context->set_current(context->primary);
    return previous;
}

static inline rn_status explain_cuda(rn_context *context, cudaError_t error) {
    if (error == cudaSuccess) return RN_OK;
    cudaGetLastError();
    if (error == cudaErrorInitializationError)
        return rn_fail(context, RN_ERROR_DEVICE,
                       "CUDA: cannot start, which is so after a fork from a process that has started it; "
                       "spawn the process, or fork earlier");
    return rn_fail(context, error == cudaErrorMemoryAllocation ? RN_ERROR_MEMORY : RN_ERROR_DEVICE,
                   "CUDA: %s", cudaGetErrorString(error));
}

/* GPU 0 stays current in a thread that had none, as after any call of CUDA's runtime. */
static inline rn_status leave(rn_context *context, void *previous, cudaError_t error) {
    if (previous != context->primary && (previous || context->gpu)) context->set_current(previous);
    return explain_cuda(context, error);
}

#define RN_ON_GPU(context, call)          \
    __extension__({                       \
        void *previous_ = enter(context); \
        leave(context, previous_, call);  \
    })

#endif
