/* Brightness, defects and global motion each depend on the others. A usual burst settles them in one round; a
 * large correction, or a frame that is left out, takes another. */
#include "burst/merge.h"

enum { ROUNDS = 3 };

#define MISLEADS 1.05f /* an error of brightness that may have misled the global motion */

int rn_block_side(const rn_merge_state *m) {
    const int repeat = rn_repeat(&m->sensor), shorter = rn_min(m->sensor.width, m->sensor.height);
    return rn_round_up(rn_clamp(shorter / 16, 4, 24), repeat);
}

rn_status rn_sample_blocks(rn_merge_state *m, const rn_batch *batch, bool placed) {
    const int first = batch->slot[0]->frame;
    sample_blocks_args args = {.sensor = m->sensor,
                               .level = m->level[0],
                               .side = rn_block_side(m),
                               .motions = placed ? m->motions + first : NULL,
                               .blocks = m->blocks + (ptrdiff_t)first * RN_BLOCKS};
    for (int i = 0; i < batch->count; i++)
        args.mosaic[i] = batch->slot[i]->mosaic, args.luma[i] = batch->slot[i]->luma[0],
        args.brightness[i] = m->members[first + i].brightness;
    return RN_LAUNCH(m->context, sample_blocks, &args, RN_BLOCKS_ACROSS, RN_BLOCKS_ACROSS, batch->count);
}

rn_status rn_download_blocks(rn_merge_state *m) {
    return rn_download(m->context, m->host_blocks, m->blocks,
                       (size_t)m->count * RN_BLOCKS * sizeof(rn_swatch));
}

/* Returns whether there were any. */
static bool leave_out_marked(rn_merge_state *m) {
    const int before = m->count;
    for (int i = m->count - 1; i >= 0; i--) {
        const rn_member *member = &m->members[i];
        if (member->use == RN_FRAME_USED) continue;
        if (m->summary.frames) m->summary.frames[member->index] = (rn_frame_summary){.use = member->use};
        rn_cache_leave_out(m, i);
    }
    return m->count < before;
}

/* In a smooth scene, correlation may have followed something that moves; failing that, the frame may have
 * moved too far for it. Returns whether there were any. */
static bool give_more_chances(rn_merge_state *m, int round) {
    bool any = false;
    for (rn_member *member = m->members; member < m->members + m->count; member++) {
        const bool has_more =
            round == 0 || (round == 1 && member->has_landmarks && member->start != RN_START_AT_LANDMARKS);
        if (member->use != RN_FRAME_UNLIKE || !has_more) continue;
        member->use = RN_FRAME_USED, any = true;
        member->start = round ? RN_START_AT_LANDMARKS : RN_START_AT_REST;
    }
    return any;
}

static rn_status inspect_once(rn_merge_state *m, int round, bool *settled) {
    rn_batch batch;
    RN_TRY(rn_forget_motion(m));
    for (int begin = 0; begin < m->count; begin += batch.count) {
        RN_TRY(rn_cache_fetch_run(m, begin, m->count, &batch));
        if (m->count > 1) RN_TRY(rn_find_motion(m, &batch));
        if (m->count > 1) RN_TRY(rn_sample_blocks(m, &batch, true));
        RN_TRY(rn_seek_defects(m, &batch));
        RN_TRY(rn_merge_advance(m, 0));
    }
    const int known_defects = m->summary.defects;
    RN_TRY(rn_count_defects(m));
    *settled = true;
    if (m->count == 1) return RN_OK;
    RN_TRY(rn_download_blocks(m));
    const float change = rn_compare_frames(m, true);
    rn_mark_blurred(m);
    bool held = false; /* in a dark scene, defects can hold the frames in place */
    if (m->summary.defects > known_defects && round == 0) RN_TRY(rn_is_still(m, &held));
    bool retried = false;
    if (round == 0) RN_TRY(rn_seek_landmarks(m, &retried));
    retried |= give_more_chances(m, round);
    *settled = !leave_out_marked(m) && change < MISLEADS && !held && !retried;
    return RN_OK;
}

rn_status rn_inspect(rn_merge_state *m) {
    RN_TRY(rn_choose_reference(m));
    RN_TRY(rn_estimate_noise(m));
    RN_TRY(rn_find_white(m));
    if (m->count > 1) rn_compare_frames(m, false);
    bool settled = false;
    for (int round = 0; round < ROUNDS && !settled; round++) RN_TRY(inspect_once(m, round, &settled));
    return settled ? RN_OK : rn_forget_motion(m);
}
