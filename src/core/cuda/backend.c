#include <stdio.h>

#include "core/cuda/current.h"
#include "core/loader.h"
#include "core/put_kernel.h"

enum { OLDEST_ARCHITECTURE = 75, MAX_GRID_ROWS = 65535 };

static rn_status check_gpu(rn_context *context, int gpu) {
    int count = 0, driver = 0, major = 0, minor = 0;
    const cudaError_t error = cudaGetDeviceCount(&count);
    if (error == cudaErrorInsufficientDriver) {
        cudaDriverGetVersion(&driver);
        if (driver == 0) return rn_fail(context, RN_ERROR_DEVICE, "CUDA: no NVIDIA driver is installed");
        return rn_fail(context, RN_ERROR_DEVICE,
                       "CUDA: the NVIDIA driver is too old: it runs CUDA %d.%d, not %d", driver / 1000,
                       driver % 1000 / 10, CUDART_VERSION / 1000);
    }
    RN_TRY(explain_cuda(context, error));
    if (gpu < 0 || gpu >= count)
        return rn_fail(context, RN_ERROR_DEVICE, "CUDA: no GPU %d among %d", gpu, count);
    /* The runtime remembers the count, so a forked child first fails here. */
    RN_TRY(explain_cuda(context, cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, gpu)));
    RN_TRY(explain_cuda(context, cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, gpu)));
    if (major * 10 + minor >= OLDEST_ARCHITECTURE) return RN_OK;
    return rn_fail(context, RN_ERROR_DEVICE, "CUDA: GPU %d has compute capability %d.%d; 7.5 is the least",
                   gpu, major, minor);
}

static rn_status find_primary(rn_context *context) {
    void *driver = rn_load_library("libcuda.so.1"), *previous = NULL;
    if (!driver || !RN_FIND(driver, "cuCtxGetCurrent", context->get_current) ||
        !RN_FIND(driver, "cuCtxSetCurrent", context->set_current))
        return rn_fail(context, RN_ERROR_DEVICE, "CUDA: the driver's libcuda.so.1 cannot be loaded");
    context->get_current(&previous);
    const cudaError_t error = cudaSetDevice(context->gpu);
    context->get_current(&context->primary);
    return leave(context, previous, error);
}

static rn_status start(rn_context *context, const rn_context_options *options) {
    RN_TRY(check_gpu(context, options->gpu));
    context->target = RN_TARGET_CUDA;
    context->gpu = options->gpu;
    RN_TRY(find_primary(context));
    RN_TRY(RN_ON_GPU(context, cudaDeviceGetAttribute(&context->multiprocessors,
                                                     cudaDevAttrMultiProcessorCount, context->gpu)));
    /* The kernels may have been built for an older GPU than this one, and then do not wait by themselves. */
    struct cudaFuncAttributes built;
    RN_TRY(RN_ON_GPU(context, cudaFuncGetAttributes(&built, rn_put_words_cuda.entry)));
    context->starts_early = built.ptxVersion >= 90;
    return rn_cuda_queue.set_stream(context, options->stream);
}

static void stop(rn_context *context) {
    void *previous = enter(context);
    if (context->other_stream) cudaStreamDestroy(context->other_stream);
    if (context->handover) cudaEventDestroy(context->handover);
    leave(context, previous, context->own_stream ? cudaStreamDestroy(context->own_stream) : cudaSuccess);
}

static rn_status name(rn_context *context, char *text, size_t size) {
    void *previous = enter(context);
    struct cudaDeviceProp properties;
    const cudaError_t error = cudaGetDeviceProperties(&properties, context->gpu);
    if (error == cudaSuccess) snprintf(text, size, "%s", properties.name);
    return leave(context, previous, error);
}

static rn_status free_memory(rn_context *context, size_t *bytes) {
    void *previous = enter(context);
    size_t total;
    return leave(context, previous, cudaMemGetInfo(bytes, &total));
}

static rn_status allocate(rn_context *context, rn_device where, size_t bytes, void **memory) {
    void *made = NULL;
    *memory = NULL;
    RN_TRY(RN_ON_GPU(context, where == RN_CPU ? cudaMallocHost(&made, bytes) : cudaMalloc(&made, bytes)));
    *memory = made;
    return RN_OK;
}

/* Neither call promises to wait for the work that still uses the memory. */
static void release(rn_context *context, rn_device where, void *memory) {
    void *previous = enter(context);
    cudaDeviceSynchronize();
    leave(context, previous, where == RN_CPU ? cudaFreeHost(memory) : cudaFree(memory));
}

/* A copy in two dimensions takes strides only up to 2^31 - 1. */
static rn_status copy_rows(rn_context *context, void *to, size_t to_stride, const void *from,
                           size_t from_stride, size_t bytes, size_t rows) {
    if (to_stride == bytes && from_stride == bytes) bytes *= rows, rows = 1;
    if (rows > 1 && (to_stride | from_stride) <= INT32_MAX)
        return RN_ON_GPU(context, cudaMemcpy2DAsync(to, to_stride, from, from_stride, bytes, rows,
                                                    cudaMemcpyDefault, context->stream));
    for (size_t y = 0; y < rows; y++)
        RN_TRY(RN_ON_GPU(context,
                         cudaMemcpyAsync((char *)to + y * to_stride, (const char *)from + y * from_stride,
                                         bytes, cudaMemcpyDefault, context->stream)));
    return RN_OK;
}

static rn_status clear(rn_context *context, void *memory, size_t bytes) {
    void *previous = enter(context);
    return leave(context, previous, cudaMemsetAsync(memory, 0, bytes, context->stream));
}

static rn_status launch(rn_context *context, const rn_kernel *kernel, const void *args, rn_tile tiles) {
    void *previous = enter(context);
    cudaError_t error = cudaSuccess;
    if (kernel->large_scratch)
        error = cudaFuncSetAttribute(kernel->entry, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                     kernel->large_scratch);
    for (int row = 0; row < tiles.y && error == cudaSuccess; row += MAX_GRID_ROWS) {
        const dim3 grid = {(unsigned)tiles.x, (unsigned)rn_min(tiles.y - row, MAX_GRID_ROWS),
                           (unsigned)tiles.z};
        cudaLaunchAttribute early = {.id = cudaLaunchAttributeProgrammaticStreamSerialization,
                                     .val.programmaticStreamSerializationAllowed = 1};
        const cudaLaunchConfig_t config = {grid,
                                           {(unsigned)kernel->threads, 1, 1},
                                           (size_t)kernel->large_scratch,
                                           context->stream,
                                           &early,
                                           context->starts_early};
        error = cudaLaunchKernelExC(&config, kernel->entry, (void *[]){(void *)args, &row});
    }
    return leave(context, previous, error);
}

static cudaError_t hand_over(rn_context *context, cudaStream_t from, cudaStream_t to) {
    cudaEvent_t event = context->handover;
    cudaError_t error = event ? cudaSuccess : cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
    context->handover = event;
    if (error == cudaSuccess) error = cudaEventRecord(event, from);
    return error == cudaSuccess ? cudaStreamWaitEvent(to, event, 0) : error;
}

/* Nothing is swapped if it fails, and the way back cannot. */
static rn_status swap_streams(rn_context *context, bool wait) {
    void *previous = enter(context);
    cudaStream_t next = context->other_stream;
    cudaError_t error = next ? cudaSuccess : cudaStreamCreateWithFlags(&next, cudaStreamNonBlocking);
    if (wait && error == cudaSuccess) error = hand_over(context, context->stream, next);
    context->other_stream = next;
    if (error == cudaSuccess) context->other_stream = context->stream, context->stream = next;
    return leave(context, previous, error);
}

static rn_status join(rn_context *context) {
    void *previous = enter(context);
    return leave(context, previous,
                 context->other_stream ? hand_over(context, context->other_stream, context->stream)
                                       : cudaSuccess);
}

static rn_status synchronize(rn_context *context) {
    void *previous = enter(context);
    return leave(context, previous, cudaStreamSynchronize(context->stream));
}

const rn_backend rn_cuda_backend = {start,   stop,        name,          free_memory, allocate,
                                    release, copy_rows,   clear,         launch,      swap_streams,
                                    join,    synchronize, &rn_cuda_queue};
