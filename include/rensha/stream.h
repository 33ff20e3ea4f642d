/* Ordering work on a GPU. On a CPU context work is done on return, and these calls mean the same.
 *
 * Image operations on device arrays can be captured in a CUDA graph. The graph owns its scratch memory. */
#ifndef RENSHA_STREAM_H
#define RENSHA_STREAM_H

#include "rensha/core.h"

/* A point in one context's work, which any context on that device can wait for. */
typedef struct rn_event rn_event;

/* The cudaStream_t that calls are queued on; NULL on a CPU. */
RN_API void *rn_context_stream(const rn_context *context);

/* Queues later calls on the caller's cudaStream_t, or with NULL on the context's own. The default stream is
 * cudaStreamLegacy. The one that is left may be destroyed once the context has left it. */
RN_API rn_status rn_set_stream(rn_context *context, void *stream);

/* rn_copy that does not wait for a download either, if the host's side is pinned and has interleaved rows.
 * rn_array_create makes pinned arrays. */
RN_API rn_status rn_copy_async(rn_context *context, const rn_array *source, const rn_array *destination);

/* Destroying NULL does nothing. */
RN_API rn_status rn_event_create(rn_context *context, rn_event **event);
RN_API void rn_event_destroy(rn_context *context, rn_event *event);

/* Moves the event to the end of the work queued so far. One that was never recorded is done. */
RN_API rn_status rn_event_record(rn_context *context, rn_event *event);

/* The context's later work waits for the event; the host does not. */
RN_API rn_status rn_event_follow(rn_context *context, const rn_event *event);

/* The host waits for the event, or only asks whether it is done. */
RN_API rn_status rn_event_wait(rn_context *context, const rn_event *event);
RN_API rn_status rn_event_is_done(rn_context *context, const rn_event *event, bool *done);

/* Waits for two recorded events, and gives the time from the first to the second. */
RN_API rn_status rn_event_seconds(rn_context *context, const rn_event *first, const rn_event *second,
                                  double *seconds);

#endif
