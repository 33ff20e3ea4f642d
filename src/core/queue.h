/* What a device provides for ordering work: streams, events, and memory that belongs to a CUDA graph. */
#ifndef RN_CORE_QUEUE_H
#define RN_CORE_QUEUE_H

#include "rensha/stream.h"

struct rn_event {
    void *handle;   /* a GPU's, made when it is first recorded */
    double seconds; /* a CPU's */
    rn_device device;
    bool timed, recorded;
};

typedef struct rn_queue {
    rn_status (*set_stream)(rn_context *context, void *stream);
    rn_status (*record)(rn_context *context, rn_event *event);
    void (*forget)(rn_context *context, rn_event *event);
    /* These four take only events that were recorded. */
    rn_status (*follow)(rn_context *context, const rn_event *event);
    rn_status (*wait)(rn_context *context, const rn_event *event);
    rn_status (*ask)(rn_context *context, const rn_event *event, bool *done);
    rn_status (*seconds)(rn_context *context, const rn_event *first, const rn_event *second, double *seconds);
    bool (*is_capturing)(rn_context *context);
    /* Only while capturing. */
    rn_status (*allocate)(rn_context *context, size_t bytes, void **memory);
    rn_status (*release)(rn_context *context, void *memory);
} rn_queue;

extern const rn_queue rn_cpu_queue, rn_cuda_queue;

#endif
