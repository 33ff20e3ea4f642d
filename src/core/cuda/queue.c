#include "core/cuda/current.h"

static rn_status set_stream(rn_context *context, void *stream) {
    if (!stream && !context->own_stream) {
        cudaStream_t made = NULL;
        RN_TRY(RN_ON_GPU(context, cudaStreamCreate(&made)));
        context->own_stream = made;
    }
    context->stream = stream ? stream : context->own_stream;
    return RN_OK;
}

static rn_status record(rn_context *context, rn_event *event) {
    if (!event->handle) {
        const unsigned flags = event->timed ? cudaEventDefault : cudaEventDisableTiming;
        cudaEvent_t made = NULL;
        RN_TRY(RN_ON_GPU(context, cudaEventCreateWithFlags(&made, flags)));
        event->handle = made;
    }
    return RN_ON_GPU(context, cudaEventRecord(event->handle, context->stream));
}

static void forget(rn_context *context, rn_event *event) {
    if (event->handle) RN_ON_GPU(context, cudaEventDestroy(event->handle));
}

static rn_status follow(rn_context *context, const rn_event *event) {
    return RN_ON_GPU(context, cudaStreamWaitEvent(context->stream, event->handle, 0));
}

static rn_status wait(rn_context *context, const rn_event *event) {
    return RN_ON_GPU(context, cudaEventSynchronize(event->handle));
}

static rn_status ask(rn_context *context, const rn_event *event, bool *done) {
    void *previous = enter(context);
    const cudaError_t error = cudaEventQuery(event->handle);
    *done = error == cudaSuccess;
    return leave(context, previous, error == cudaErrorNotReady ? cudaSuccess : error);
}

static rn_status seconds(rn_context *context, const rn_event *first, const rn_event *second, double *result) {
    float milliseconds = 0;
    RN_TRY(RN_ON_GPU(context, cudaEventElapsedTime(&milliseconds, first->handle, second->handle)));
    *result = milliseconds * 1e-3;
    return RN_OK;
}

static bool is_capturing(rn_context *context) {
    enum cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
    return RN_ON_GPU(context, cudaStreamIsCapturing(context->stream, &status)) == RN_OK &&
           status != cudaStreamCaptureStatusNone;
}

static rn_status allocate(rn_context *context, size_t bytes, void **memory) {
    return RN_ON_GPU(context, cudaMallocAsync(memory, bytes, context->stream));
}

static rn_status release(rn_context *context, void *memory) {
    return RN_ON_GPU(context, cudaFreeAsync(memory, context->stream));
}

const rn_queue rn_cuda_queue = {set_stream, record,  forget,       follow,   wait,
                                ask,        seconds, is_capturing, allocate, release};
