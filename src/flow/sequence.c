/* A sequence's store has two frames, of which a new one replaces the older. */
#include "flow/dense.h"
#include "flow/points.h"

enum { STORE_WIDTH = 1 << 16 };

static rn_flow_options options_of(const rn_sequence *sequence) {
    return sequence->for_points ? rn_options_for_points(sequence->options.levels) : sequence->options;
}

/* Gives the size of the store, which need not exist yet. */
static size_t place(const rn_sequence *sequence, rn_pyramids *pyramids) {
    *pyramids = rn_plan_pyramids(&sequence->kept, sequence->for_points, sequence->type, sequence->width,
                                 sequence->height);
    rn_arena arena = {sequence->store.data, 0};
    rn_place_pyramids(pyramids, &arena);
    return arena.bytes;
}

static rn_status make_store(rn_context *context, rn_sequence *sequence, const rn_array *frame) {
    sequence->kept = options_of(sequence);
    RN_TRY(rn_check_flow_options(context, &sequence->kept));
    sequence->type = frame->type, sequence->width = frame->width, sequence->height = frame->height;
    rn_pyramids pyramids;
    const int rows = (int)(place(sequence, &pyramids) / STORE_WIDTH + 1);
    if (!sequence->allocate)
        return rn_array_create(context, RN_U8, context->device, STORE_WIDTH, rows, 1, &sequence->store);
    rn_array store = rn_array_wrap(NULL, RN_U8, context->device, STORE_WIDTH, rows, 1);
    const rn_status status = sequence->allocate(sequence->user, &store);
    if (status != RN_OK) return rn_fail(context, status, "the sequence's allocator failed");
    if (!store.data || (uintptr_t)store.data % 16 || store.row_stride != STORE_WIDTH ||
        store.pixel_stride != 1)
        return rn_fail(context, RN_ERROR_ARGUMENT,
                       "a sequence's store must be packed, and aligned to 16 bytes");
    sequence->store = store;
    return RN_OK;
}

static rn_status open_store(rn_context *context, const rn_sequence *sequence, rn_pyramids *pyramids) {
    const rn_flow_options now = options_of(sequence), *kept = &sequence->kept;
    RN_TRY(rn_check_flow_options(context, &now));
    if (sequence->store.device != context->device)
        return rn_fail(context, RN_ERROR_ARGUMENT, "the sequence is on another device than the context");
    if (place(sequence, pyramids) / STORE_WIDTH + 1 != (size_t)sequence->store.height ||
        now.method != kept->method || now.levels != kept->levels || now.ratio != kept->ratio ||
        now.finest != kept->finest || now.polynomial != kept->polynomial)
        return rn_fail(context, RN_ERROR_ARGUMENT,
                       "the options of the sequence's pyramids have changed since its first frame");
    pyramids->options = now;
    return RN_OK;
}

rn_status rn_sequence_add(rn_context *context, rn_sequence *sequence, const rn_array *frame) {
    if (!sequence) return rn_fail(context, RN_ERROR_ARGUMENT, "a sequence is needed");
    const rn_array like = {.type = sequence->type, .width = sequence->width, .height = sequence->height};
    RN_TRY(rn_check_frame(context, frame, "frame", sequence->store.data ? &like : NULL));
    if (!sequence->store.data) RN_TRY(make_store(context, sequence, frame));
    rn_pyramids pyramids;
    RN_TRY(open_store(context, sequence, &pyramids));
    RN_TRY(rn_fill_pyramids(context, &pyramids, (int)(sequence->frames % 2), &frame, 1));
    sequence->frames++;
    return RN_OK;
}

static rn_status last_pair(rn_context *context, const rn_sequence *sequence, rn_pyramids *pyramids) {
    if (!sequence || sequence->frames < 2)
        return rn_fail(context, RN_ERROR_ARGUMENT, "a sequence has no motion before its second frame");
    RN_TRY(open_store(context, sequence, pyramids));
    const rn_flow_frame older = pyramids->frames[sequence->frames % 2];
    pyramids->frames[1] = pyramids->frames[1 - sequence->frames % 2], pyramids->frames[0] = older;
    return RN_OK;
}

rn_status rn_sequence_flow(rn_context *context, const rn_sequence *sequence, const rn_array *initial,
                           const rn_array *flow) {
    rn_pyramids pyramids = {0};
    RN_TRY(last_pair(context, sequence, &pyramids));
    if (sequence->for_points) return rn_fail(context, RN_ERROR_ARGUMENT, "the sequence is only for points");
    return rn_solve_flow(context, &pyramids, initial, flow);
}

rn_status rn_sequence_track(rn_context *context, const rn_sequence *sequence, const rn_tracks *tracks,
                            const rn_track_options *options) {
    const rn_track_options chosen = options ? *options : rn_track_defaults();
    rn_pyramids pyramids = {0};
    RN_TRY(rn_check_tracks(context, tracks, &chosen));
    RN_TRY(last_pair(context, sequence, &pyramids));
    if (pyramids.options.method == RN_FLOW_BLOCKS)
        return rn_fail(context, RN_ERROR_ARGUMENT,
                       "a sequence for blocks has no pyramids to track points in");
    return RN_WITH_SCRATCH(context, rn_follow_points(context, &pyramids, tracks, &chosen));
}

void rn_sequence_destroy(rn_context *context, rn_sequence *sequence) {
    if (!sequence) return;
    if (!sequence->allocate) rn_array_destroy(context, &sequence->store);
    *sequence =
        (rn_sequence){sequence->options, sequence->for_points, sequence->allocate, .user = sequence->user};
}
