/* Follows moving things from the reference outwards, a frame at a time. */
#include "burst/merge.h"
#include "burst/track_kernel.h"

/* `distance` is how far the frame is from the reference, and negative before it. */
static rn_status track_frame(rn_merge_state *m, const rn_slot *reference, const rn_slot *slot, int distance) {
    const int back = distance > 0 ? -1 : 1;
    float *field = rn_field_of(m, m->fields, slot->frame), *spare = rn_survey_of(m, slot->frame, 0);
    track_args args = {.level = m->level[0], .pair = rn_pair_of(m, reference, slot, 0), .field = field};
    args.pair.field = spare;
    if (distance + back) {
        args.earlier = rn_field_of(m, m->fields, slot->frame + back);
        args.pace = (float)distance / (float)(distance + back);
    }
    RN_TRY(RN_LAUNCH(m->context, track, &args, args.level.tiles_x, args.level.tiles_y, 1));
    args.field = spare, args.pair.field = field, args.earlier = NULL, args.judge = true;
    return RN_LAUNCH(m->context, track, &args, args.level.tiles_x, args.level.tiles_y, 1);
}

rn_status rn_track(rn_merge_state *m) {
    const int reference = m->summary.reference, later = m->count - 1 - reference;
    for (int done = 0; done < m->count - 1;) {
        int frames[RN_BATCH + 1] = {reference}, count = 1;
        for (; count <= rn_cache_batch_size(m) && done < m->count - 1; done++)
            frames[count++] = done < later ? reference + 1 + done : reference - 1 - (done - later);
        rn_batch batch;
        RN_TRY(rn_cache_fetch(m, frames, count, &batch));
        RN_TRY(rn_place_frames(m, &batch));
        for (int i = 1; i < count; i++)
            RN_TRY(track_frame(m, batch.slot[0], batch.slot[i], frames[i] - reference));
        RN_TRY(rn_merge_advance(m, 0));
    }
    return RN_OK;
}
