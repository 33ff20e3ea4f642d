#include <stdlib.h>

#include "core/context.h"

void *rn_context_stream(const rn_context *context) { return context->stream; }

rn_status rn_set_stream(rn_context *context, void *stream) {
    context->scratch.moved = true;
    return context->backend->queue->set_stream(context, stream);
}

bool rn_is_capturing(rn_context *context) { return context->backend->queue->is_capturing(context); }

rn_status rn_event_create(rn_context *context, rn_event **event) {
    if (!event) return rn_fail(context, RN_ERROR_ARGUMENT, "there is no place for the event");
    if (!(*event = malloc(sizeof **event))) return rn_fail(context, RN_ERROR_MEMORY, "out of memory");
    **event = (rn_event){.device = context->device, .timed = true};
    return RN_OK;
}

void rn_event_destroy(rn_context *context, rn_event *event) {
    if (event) context->backend->queue->forget(context, event);
    free(event);
}

static rn_status check(rn_context *context, const rn_event *event) {
    if (event && event->device == context->device) return RN_OK;
    return rn_fail(context, RN_ERROR_ARGUMENT, event ? "the event is another device's" : "there is no event");
}

rn_status rn_event_record(rn_context *context, rn_event *event) {
    RN_TRY(check(context, event));
    RN_TRY(context->backend->queue->record(context, event));
    event->recorded = true;
    return RN_OK;
}

rn_status rn_event_follow(rn_context *context, const rn_event *event) {
    RN_TRY(check(context, event));
    return event->recorded ? context->backend->queue->follow(context, event) : RN_OK;
}

rn_status rn_event_wait(rn_context *context, const rn_event *event) {
    RN_TRY(check(context, event));
    return event->recorded ? context->backend->queue->wait(context, event) : RN_OK;
}

rn_status rn_event_is_done(rn_context *context, const rn_event *event, bool *done) {
    RN_TRY(check(context, event));
    if (!done) return rn_fail(context, RN_ERROR_ARGUMENT, "there is no place for the answer");
    *done = true;
    return event->recorded ? context->backend->queue->ask(context, event, done) : RN_OK;
}

rn_status rn_event_seconds(rn_context *context, const rn_event *first, const rn_event *second,
                           double *seconds) {
    RN_TRY(rn_event_wait(context, first));
    RN_TRY(rn_event_wait(context, second));
    if (!seconds) return rn_fail(context, RN_ERROR_ARGUMENT, "there is no place for the answer");
    if (!first->recorded || !second->recorded)
        return rn_fail(context, RN_ERROR_ARGUMENT, "an event was never recorded");
    return context->backend->queue->seconds(context, first, second, seconds);
}
