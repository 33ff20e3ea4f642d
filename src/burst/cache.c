/* Frames pass from the source through a fixed number of slots; the one unused for longest makes room. */
#include <string.h>

#include "burst/merge.h"
#include "core/array.h"

rn_slot *rn_cache_find(const rn_merge_state *m, int frame) {
    for (int i = 0; i < m->slot_count; i++)
        if (m->slots[i].frame == frame) return &m->slots[i];
    return NULL;
}

int rn_cache_batch_size(const rn_merge_state *m) {
    return m->slot_count >= m->count ? RN_BATCH : rn_min(RN_BATCH, m->slot_count - 1);
}

/* Queued work may still be reading the source's pixels. */
static void give_back(rn_merge_state *m, rn_slot *slot) {
    if (slot->acquired && m->source->release) {
        rn_synchronize(m->context);
        m->source->release(m->source->user, slot->index);
    }
    slot->acquired = false;
}

void rn_cache_empty(rn_merge_state *m) {
    for (int i = 0; m->slots && i < m->slot_count; i++) give_back(m, &m->slots[i]);
}

void rn_cache_outdate(rn_merge_state *m, int frame) {
    rn_slot *slot = rn_cache_find(m, frame);
    if (slot) slot->is_stale = true;
}

void rn_cache_leave_out(rn_merge_state *m, int frame) {
    for (rn_slot *slot = m->slots; slot < m->slots + m->slot_count; slot++) {
        if (slot->frame == frame) {
            give_back(m, slot);
            slot->frame = -1, slot->last_used = 0;
        }
        slot->frame -= slot->frame > frame;
    }
    m->summary.reference -= m->summary.reference > frame;
    memmove(m->members + frame, m->members + frame + 1, (size_t)(--m->count - frame) * sizeof *m->members);
}

static rn_slot *make_room(rn_merge_state *m, int frame) {
    rn_slot *oldest = &m->slots[0];
    for (int i = 1; i < m->slot_count; i++)
        if (m->slots[i].last_used < oldest->last_used) oldest = &m->slots[i];
    give_back(m, oldest);
    oldest->frame = frame;
    oldest->index = m->members[frame].index;
    oldest->last_used = m->clock;
    oldest->is_stale = false;
    return oldest;
}

typedef struct reading {
    const rn_source *source;
    rn_slot **slots;
} reading;

static void acquire(void *user, int64_t index) {
    const reading *job = user;
    rn_slot *slot = job->slots[index];
    slot->read = (rn_frame){0};
    slot->message[0] = '\0';
    slot->status = job->source->acquire(job->source->user, slot->index, &slot->read, slot->message);
    slot->acquired = slot->status == RN_OK;
}

static rn_array plane_of(const rn_array *pixels, int channel) {
    rn_array plane = *pixels;
    plane.data = (char *)plane.data + channel * plane.channel_stride;
    plane.channels = 1, plane.channel_stride = 2;
    return plane;
}

/* Uses the source's pixels where they lie if the kernels can, and a copy if not. */
static rn_status bring_to_device(rn_merge_state *m, rn_slot *slot) {
    const rn_array *pixels = &slot->read.pixels, first = plane_of(pixels, 0);
    const size_t size = (size_t)pixels->width * (size_t)pixels->height;
    const bool planar =
        pixels->channels == 1 || (pixels->channel_stride > 0 && pixels->channel_stride % 2 == 0);
    const bool in_place = pixels->device == m->context->device && planar && rn_array_is_dense(&first) &&
                          pixels->row_stride / 2 * pixels->height < INT32_MAX &&
                          (m->source->writable || !m->summary.defects);
    slot->mosaic.data = in_place ? pixels->data : slot->copy;
    slot->mosaic.pitch = in_place ? (int)(pixels->row_stride / 2) : pixels->width;
    slot->mosaic.plane = pixels->channels == 1 ? 0 : in_place ? (size_t)pixels->channel_stride / 2 : size;
    if (in_place) return RN_OK;
    for (int c = 0; c < pixels->channels; c++) {
        const rn_array from = plane_of(pixels, c),
                       to = rn_array_wrap(slot->copy + (size_t)c * size, RN_U16, m->context->device,
                                          pixels->width, pixels->height, 1);
        RN_TRY(rn_copy(m->context, &from, &to));
    }
    give_back(m, slot);
    return RN_OK;
}

static rn_status prepare(rn_merge_state *m, const rn_batch *batch) {
    for (int i = 0; i < batch->count; i++) {
        rn_set_gains(m, batch->slot[i]);
        batch->slot[i]->is_stale = batch->slot[i]->is_aligned = false;
    }
    RN_TRY(rn_repair(m, batch));
    return rn_make_guides(m, batch);
}

static rn_status prepare_aside(rn_merge_state *m, const rn_batch *batch) {
    RN_TRY(rn_begin_aside(m->context));
    const rn_status status = prepare(m, batch), ended = rn_end_aside(m->context);
    return status == RN_OK ? ended : status;
}

static rn_status renew(rn_merge_state *m, const rn_batch *batch) {
    rn_batch stale = {0};
    for (int i = 0; i < batch->count; i++) {
        rn_slot *slot = batch->slot[i];
        if (!slot->is_stale) continue;
        if (slot->acquired) RN_TRY(bring_to_device(m, slot));
        slot->is_stale = false; /* it may be listed twice */
        stale.slot[stale.count++] = slot;
        if (stale.count < RN_BATCH) continue;
        RN_TRY(prepare(m, &stale));
        stale.count = 0;
    }
    return prepare(m, &stale);
}

/* Guides are made while later frames cross the bus, once enough have come to be worth the launches. */
static rn_status take_in(rn_merge_state *m, rn_slot *const *slots, int count) {
    const double enough_pixels = 20e6;
    double crossed = 0;
    rn_batch batch = {0};
    for (int i = 0; i < count; i++) {
        rn_slot *slot = batch.slot[batch.count++] = slots[i];
        if (slot->status != RN_OK) return rn_fail(m->context, slot->status, "%s", slot->message);
        RN_TRY(rn_calibrate(m, slot));
        RN_TRY(bring_to_device(m, slot));
        if (slot->read.pixels.device != m->context->device)
            crossed += (double)m->sensor.width * m->sensor.height;
        if (crossed < enough_pixels || i == count - 1) continue;
        RN_TRY(prepare_aside(m, &batch));
        crossed = batch.count = 0;
    }
    return prepare(m, &batch);
}

/* Reads a frame on each thread, in turns short enough to report progress and to be cancelled. */
static rn_status read_frames(rn_merge_state *m, rn_slot **slots, int count) {
    const int turn = rn_min(RN_BATCH, 4 * m->context->threads.count);
    for (int begin = 0; begin < count; begin += turn) {
        const int frames = rn_min(turn, count - begin);
        reading job = {m->source, slots + begin};
        rn_run_parallel(m->context, acquire, &job, frames);
        const rn_status status = take_in(m, slots + begin, frames), joined = rn_join(m->context);
        RN_TRY(joined);
        RN_TRY(status);
        const int first_readings = rn_clamp(m->source->count - m->summary.frames_read, 0, frames);
        m->summary.frames_read += frames;
        RN_TRY(rn_merge_advance(m, first_readings));
    }
    return RN_OK;
}

rn_status rn_cache_fetch(rn_merge_state *m, const int *frames, int count, rn_batch *batch) {
    m->clock++;
    for (int i = 0; i < count; i++) {
        rn_slot *slot = rn_cache_find(m, frames[i]);
        if (slot) slot->last_used = m->clock;
    }
    rn_batch missing = {0};
    batch->count = count;
    for (int i = 0; i < count; i++) {
        batch->slot[i] = rn_cache_find(m, frames[i]);
        if (!batch->slot[i]) batch->slot[i] = missing.slot[missing.count++] = make_room(m, frames[i]);
    }
    RN_TRY(renew(m, batch));
    return read_frames(m, missing.slot, missing.count);
}

rn_status rn_cache_fetch_run(rn_merge_state *m, int begin, int end, rn_batch *batch) {
    int frames[RN_BATCH + 1];
    const int count = rn_min(rn_cache_batch_size(m), end - begin);
    for (int i = 0; i < count; i++) frames[i] = begin + i;
    frames[count] = m->summary.reference;
    RN_TRY(rn_cache_fetch(m, frames, count + (m->summary.reference != RN_AUTO_REFERENCE), batch));
    batch->count = count;
    return RN_OK;
}
