/* Stands in for backend.c in a build without CUDA. */
#include "core/context.h"

static rn_status start(rn_context *context, const rn_context_options *options) {
    (void)options;
    return rn_fail(context, RN_ERROR_DEVICE, "CUDA: this build has none; build again with nvcc on the PATH");
}

const rn_backend rn_cuda_backend = {.start = start};
