/* A CPU's work is done on return, so an event is only a time. */
#include "core/queue.h"

#include "core/system.h"

static rn_status set_stream(rn_context *context, void *stream) {
    return stream ? rn_fail(context, RN_ERROR_ARGUMENT, "a CPU context takes no stream") : RN_OK;
}

static rn_status record(rn_context *context, rn_event *event) {
    (void)context;
    if (event->timed) event->seconds = rn_system_seconds();
    return RN_OK;
}

static void forget(rn_context *context, rn_event *event) { (void)context, (void)event; }

static rn_status pass(rn_context *context, const rn_event *event) {
    (void)context, (void)event;
    return RN_OK;
}

static rn_status ask(rn_context *context, const rn_event *event, bool *done) {
    *done = true;
    return pass(context, event);
}

static rn_status seconds(rn_context *context, const rn_event *first, const rn_event *second, double *result) {
    (void)context;
    *result = second->seconds - first->seconds;
    return RN_OK;
}

static bool is_capturing(rn_context *context) {
    (void)context;
    return false;
}

const rn_queue rn_cpu_queue = {set_stream, record,  forget,       pass, pass,
                               ask,        seconds, is_capturing, NULL, NULL};
