/* Global motion: shift and roll by correlation, then a homography from tile matches at two levels. */
#include "burst/homography_kernel.h"
#include "burst/merge.h"
#include "burst/warp_kernel.h"

enum { FEW_TILES = 20 };

/* With no reference, the frames' own edges fill what they do not cover. */
static rn_status take_out_motion(rn_merge_state *m, const rn_slot *reference, rn_slot *const *slots,
                                 int count, int level) {
    align_luma_args args = {.level = m->level[level],
                            .reference = reference ? reference->aligned[level] : NULL};
    for (int i = 0; i < count; i++) {
        args.luma[i] = slots[i]->luma[level];
        args.aligned[i] = slots[i]->aligned[level];
        args.motion[i] = &m->motions[slots[i]->frame];
        args.ceiling[i] = rn_luma_ceiling(m, slots[i]->frame);
    }
    return RN_LAUNCH(m->context, align_luma, &args, rn_aligned_side(args.level.width),
                     rn_aligned_side(args.level.height), count);
}

static rn_status correlate(rn_merge_state *m, const rn_slot_pairs *pairs) {
    correlate_args args = {.level = m->level[m->top_level], .spectrum = m->spectrum, .peaks = m->peaks};
    args.step = RN_TRANSFORM_REFERENCE;
    args.luma[0] = pairs->from[0]->luma[m->top_level];
    RN_TRY(RN_LAUNCH(m->context, correlate, &args, 1, 1, 1));
    int count = 0;
    for (int i = 0; i < pairs->count; i++) {
        const int frame = pairs->to[i]->frame;
        const rn_member *member = &m->members[frame];
        if (member->start == RN_START_AT_LANDMARKS)
            RN_TRY(rn_upload(m->context, &m->motions[frame], &member->landmarks, sizeof member->landmarks));
        if (member->start != RN_START_BY_CORRELATION) continue;
        args.luma[count] = pairs->to[i]->luma[m->top_level];
        args.motion[count++] = &m->motions[frame];
    }
    if (!count) return RN_OK;
    args.step = RN_TRY_COARSE_ANGLES;
    RN_TRY(RN_LAUNCH(m->context, correlate, &args, RN_COARSE_ANGLES, 1, count));
    args.step = RN_TRY_FINE_ANGLES;
    RN_TRY(RN_LAUNCH(m->context, correlate, &args, RN_FINE_ANGLES, 1, count));
    return RN_LAUNCH(m->context, choose_peak, &args, 1, 1, count);
}

static rn_status refine(rn_merge_state *m, const rn_slot_pairs *pairs, int level, int radius) {
    fit_motion_args fit = {.level = m->level[level]};
    rn_coarse_fields(m, level, fit.field);
    for (int i = 0; level == 0 && i < pairs->count; i++)
        fit.field[i] = rn_field_of(m, m->fields, pairs->to[i]->frame);
    for (int i = 0; i < pairs->count; i++) fit.motion[i] = &m->motions[pairs->to[i]->frame];
    RN_TRY(take_out_motion(m, pairs->from[0], pairs->to, pairs->count, level));
    RN_TRY(rn_match_level(m, pairs, level, radius, true, NULL, fit.field));
    return RN_LAUNCH(m->context, fit_motion, &fit, 1, 1, pairs->count);
}

static rn_status align_reference(rn_merge_state *m) {
    rn_slot *reference = rn_reference_slot(m);
    for (int level = 0; !reference->is_aligned && level <= m->top_level; level++)
        RN_TRY(take_out_motion(m, NULL, &reference, 1, level));
    reference->is_aligned = m->members[reference->frame].placed = true;
    return RN_OK;
}

static rn_status find_motion(rn_merge_state *m, rn_slot *const *slots, int count) {
    rn_slot_pairs unplaced = {0};
    for (int i = 0; i < count; i++) {
        if (m->members[slots[i]->frame].placed) continue;
        unplaced.from[unplaced.count] = rn_reference_slot(m), unplaced.to[unplaced.count++] = slots[i];
        m->members[slots[i]->frame].placed = true;
    }
    if (!unplaced.count) return RN_OK;
    RN_TRY(correlate(m, &unplaced));
    RN_TRY(refine(m, &unplaced, m->top_level, 3));
    RN_TRY(refine(m, &unplaced, rn_max(m->top_level - 2, 1), 2));
    /* A tiny frame has so few tiles that each fit moves only part of the way. */
    for (int round = 0; m->level[0].tiles_x * m->level[0].tiles_y <= FEW_TILES && round < 4; round++)
        RN_TRY(refine(m, &unplaced, 0, 2));
    return RN_OK;
}

rn_status rn_find_motion(rn_merge_state *m, const rn_batch *batch) {
    RN_TRY(align_reference(m));
    return find_motion(m, batch->slot, batch->count);
}

static rn_status place(rn_merge_state *m, rn_slot *const *slots, int count) {
    RN_TRY(find_motion(m, slots, count));
    rn_batch unaligned = {0};
    for (int i = 0; i < count; i++) {
        if (!slots[i]->is_aligned) unaligned.slot[unaligned.count++] = slots[i];
        slots[i]->is_aligned = true;
    }
    for (int level = 0; level <= rn_first_local_level(m); level++)
        RN_TRY(take_out_motion(m, rn_reference_slot(m), unaligned.slot, unaligned.count, level));
    return RN_OK;
}

rn_status rn_place_frames(rn_merge_state *m, const rn_batch *batch) {
    RN_TRY(align_reference(m));
    for (int begin = 1; begin < batch->count; begin += RN_BATCH)
        RN_TRY(place(m, batch->slot + begin, rn_min(RN_BATCH, batch->count - begin)));
    return RN_OK;
}

rn_status rn_forget_motion(rn_merge_state *m) {
    for (int i = 0; i < m->count; i++) m->members[i].placed = false;
    for (int i = 0; i < m->slot_count; i++) m->slots[i].is_aligned = false;
    return rn_clear(m->context, m->motions, (size_t)m->count * sizeof(rn_motion));
}
