/* Aligns again, to a draft: the burst merged at scale 1 with the fast finishing. The draft is never held
 * whole. Each band of it is surveyed as it is made, and the flows change only when all have been. */
#include "burst/merge.h"
#include "burst/realign_kernel.h"

#define OWN_ERROR 0.05f /* of a measurement against the draft, in pixels of level 0 */

/* The draft's sink. `band` has a margin round whole rows of tiles. */
static rn_status survey_band(void *user, rn_context *context, const rn_array *band, int top,
                             const rn_merge_summary *summary) {
    rn_merge_state *m = user;
    const int first = rn_ceil_div(top, RN_CELL);
    const int end = rn_min(first + m->band_rows / RN_CELL, m->level[0].tiles_y);
    const rn_noise noise = rn_scale_noise(summary->noise, m->result_gain);
    rn_batch batch;
    for (int begin = 0; begin < m->count; begin += batch.count) {
        RN_TRY(rn_cache_fetch_run(m, begin, m->count, &batch));
        survey_draft_args args = {.sensor = m->sensor,
                                  .level = m->level[0],
                                  .layout = m->flow_layout,
                                  .noise = {noise.a[1], noise.b[1], noise.b[1]},
                                  .draft = band->data,
                                  .top = top,
                                  .first_tile = first,
                                  .still = rn_flow_of(m, m->summary.reference),
                                  .reference = rn_result_mosaic(m, rn_reference_slot(m))};
        for (int i = 0; i < batch.count; i++) {
            if (begin + i == m->summary.reference) continue;
            args.mosaic[args.frames] = rn_result_mosaic(m, batch.slot[i]);
            args.frame[args.frames++] = rn_surveyed_of(m, begin + i);
        }
        RN_TRY(RN_LAUNCH(context, survey_draft, &args, args.level.tiles_x, end - first, 1));
        RN_TRY(rn_merge_advance(m, (double)batch.count * (end - first) / args.level.tiles_y));
    }
    return RN_OK;
}

rn_merge_state rn_draft_of(const rn_merge_state *m) {
    static const rn_sink floats = {.type = RN_F32};
    rn_merge_state draft = *m;
    draft.options.quality = RN_QUALITY_FAST;
    draft.model = NULL;
    draft.agreement = NULL;
    draft.options.scale = draft.options.denoise = 1;
    draft.enlarging = false;
    draft.summary.width = m->sensor.width, draft.summary.height = m->sensor.height;
    draft.band_rows = rn_round_up((int)(m->band_rows / m->options.scale), RN_CELL) + 2 * RN_DRAFT_REACH;
    draft.sink = &floats;
    draft.result = NULL;
    return draft;
}

static rn_status survey_bands(rn_merge_state *draft) {
    const int rows = draft->band_rows - 2 * RN_DRAFT_REACH;
    for (int top = 0; top < draft->level[0].tiles_y * RN_CELL; top += rows)
        RN_TRY(rn_make_band(draft, rn_max(top - RN_DRAFT_REACH, 0),
                            rn_min(top + rows + RN_DRAFT_REACH, draft->sensor.height)));
    return RN_OK;
}

rn_status rn_realign(rn_merge_state *m) {
    const int count = m->count;
    for (int round = 0; round < RN_DRAFTS; round++) {
        rn_merge_state draft = rn_draft_of(m);
        const rn_sink sink = {.type = RN_F32, .user = &draft, .write = survey_band};
        draft.sink = &sink;
        rn_plan_draft(&draft);
        RN_TRY(survey_bands(&draft));
        m->clock = draft.clock, m->work_done = draft.work_done,
        m->summary.frames_read = draft.summary.frames_read;
        for (int begin = 0; begin < count; begin += RN_BATCH)
            RN_TRY(rn_correct_flows(m, begin, rn_min(begin + RN_BATCH, count), OWN_ERROR));
    }
    return RN_OK;
}
