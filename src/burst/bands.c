/* Makes the result from the top down: for each band, every frame is weighed and accumulated, and the sums are
 * finished. A band carries the margin that finishing reads, so its rows do not depend on where it is cut. */
#include <math.h>

#include "burst/merge.h"
#include "core/totals_kernel.h"

typedef struct span {
    int begin, end;
} span;

static span widen(span rows, int by) { return (span){rows.begin - by, rows.end + by}; }
static span clip(span rows, int height) { return (span){rn_max(rows.begin, 0), rn_min(rows.end, height)}; }

/* The sensor rows that some rows of the result lie in. */
static span sensor_rows(const rn_merge_state *m, span rows) {
    const int64_t from = m->summary.height, to = m->sensor.height;
    return (span){(int)(rows.begin * to / from), (int)((rows.end * to + from - 1) / from)};
}

rn_band_rows rn_band_capacity(const rn_merge_state *m, int result_rows) {
    const int picture = sensor_rows(m, (span){0, result_rows}).end + 1 + 2 * rn_picture_margin(m);
    const int sums = rn_min(picture + 2 * RN_DEMOSAIC_REACH, m->sensor.height);
    return (rn_band_rows){picture, sums, sums / 2 + 3,
                          m->enlarging ? result_rows + 2 * rn_fine_margin(m) : 0};
}

int rn_mask_parts(const rn_merge_state *m, int rows) {
    const rn_tile tiles = rn_tiles(RN_KERNEL_FOR(m->context, weigh), m->level[0].width, rows, 1);
    return tiles.x * tiles.y;
}

/* A shorter exposure is noisier. */
static rn_guides guides_of(const rn_merge_state *m, const rn_slot *slot) {
    const rn_variance own = rn_guide_variance(m, slot->frame, 0),
                      usual = rn_guide_variance(m, m->summary.reference, 0);
    const float stops = fabsf(log2f(m->members[slot->frame].brightness));
    const float slack = rn_tone_slack(m, slot->frame);
    return (rn_guides){slot->luma[0],
                       slot->colour,
                       stops > 0.1f,
                       {fmaxf(own.least - usual.least, 0), fmaxf(own.a - usual.a, 0), slack * slack}};
}

/* `own` are the rows of level 0 that this band counts towards each frame's share. */
static rn_status weigh(rn_merge_state *m, const rn_batch *batch, span own) {
    weigh_args args = {.fine = m->level[0],
                       .coarse = m->level[1],
                       .layout = m->flow_layout,
                       .luma_noise = rn_guide_variance(m, m->summary.reference, 0),
                       .masks = m->masks,
                       .count_from = own.begin,
                       .count_to = own.end,
                       .parts = m->parts,
                       .frames = batch->count,
                       .reference = guides_of(m, rn_reference_slot(m))};
    for (int i = 0; i < batch->count; i++) {
        args.frame[i] = guides_of(m, batch->slot[i]);
        args.flow[i] = rn_flow_of(m, batch->slot[i]->frame);
        args.second_flow[i] = rn_second_flow_of(m, batch->slot[i]->frame);
    }
    RN_TRY(RN_LAUNCH(m->context, weigh, &args, args.fine.width, args.masks.rows, 1));
    const rn_window map = rn_map_size(m);
    const tally_args tally = {args.fine,    m->masks,  own.begin,  own.end,
                              batch->count, map.width, map.height, m->agreement};
    if (m->agreement) RN_TRY(RN_LAUNCH(m->context, tally, &tally, map.width, map.height, 1));
    const add_totals_args totals = {m->parts, m->totals + batch->slot[0]->frame,
                                    rn_mask_parts(m, args.masks.rows)};
    return RN_LAUNCH(m->context, add_totals, &totals, 1, 1, batch->count);
}

/* Frames with coarse noise have been filtered, and hold little that a narrow kernel would find. A network
 * would sharpen their differences into a mesh. */
static float fine_radius(const rn_merge_state *m) {
    const float narrow = rn_fine_radius((float)m->options.scale),
                wide = m->options.quality == RN_QUALITY_BEST ? 0.95f : 0.8f;
    return m->model && narrow < wide ? narrow + (wide - narrow) * logf(m->coarseness) / logf(RN_COARSEST)
                                     : narrow;
}

static rn_status accumulate(rn_merge_state *m, const rn_batch *batch, bool fine) {
    accumulate_args args = {.sensor = m->sensor,
                            .layout = m->flow_layout,
                            .masks = m->masks,
                            .sums = fine ? m->fine_sums : m->sums,
                            .radius = fine_radius(m),
                            .moments = rn_has_moments(m) && fine == m->enlarging,
                            .fine = fine,
                            .first = batch->slot[0]->frame == 0,
                            .uneven = rn_is_uneven(m),
                            .envelope = m->envelope,
                            .frames = batch->count};
    for (int i = 0; i < batch->count; i++) {
        const rn_member *member = &m->members[batch->slot[i]->frame];
        args.turned |= (member->start == RN_START_AT_LANDMARKS) << i, args.turn[i] = member->landmarks;
        args.mosaic[i] = rn_result_mosaic(m, batch->slot[i]);
        args.worth[i] = rn_frame_worth(m, batch->slot[i]->frame);
        args.flow[i] = rn_flow_of(m, batch->slot[i]->frame);
        args.second_flow[i] = rn_second_flow_of(m, batch->slot[i]->frame);
    }
    return RN_LAUNCH(m->context, accumulate, &args, args.sums.width, args.sums.rows, 1);
}

rn_status rn_make_band(rn_merge_state *m, int top, int bottom) {
    const span rows = {top, bottom};
    const span picture = widen(sensor_rows(m, rows), rn_picture_margin(m));
    const span sums = clip(widen(picture, RN_DEMOSAIC_REACH), m->sensor.height);
    const span fine = clip(widen(rows, rn_fine_margin(m)), m->summary.height);
    const int mask_rows = m->level[0].height;
    const span own = {(int)((int64_t)rows.begin * mask_rows / m->summary.height),
                      (int)((int64_t)rows.end * mask_rows / m->summary.height)};
    m->sums.top = sums.begin, m->sums.rows = sums.end - sums.begin;
    m->fine_sums.top = fine.begin, m->fine_sums.rows = fine.end - fine.begin;
    m->masks.top = sums.begin / 4 * 2, m->masks.rows = rn_min((sums.end + 1) / 2, mask_rows) - m->masks.top;

    const int count = m->count;
    if (top == 0) RN_TRY(rn_clear(m->context, m->totals, (size_t)count * sizeof(float)));
    rn_batch batch;
    for (int begin = 0; begin < count; begin += batch.count) {
        RN_TRY(rn_cache_fetch_run(m, begin, count, &batch));
        RN_TRY(weigh(m, &batch, own));
        RN_TRY(accumulate(m, &batch, false));
        if (m->enlarging) RN_TRY(accumulate(m, &batch, true));
        RN_TRY(
            rn_merge_advance(m, rn_band_work(m) * batch.count * (rows.end - rows.begin) / m->summary.height));
    }
    const rn_array *whole = m->result ? m->result : &m->band;
    const rn_array result =
        rn_array_region(whole, 0, m->result ? rows.begin : 0, whole->width, rows.end - rows.begin);
    RN_TRY(rn_finish(m, picture.begin, picture.end - picture.begin, &result, rows.begin));
    rn_merge_summary told = m->summary;
    told.reference = m->members[told.reference].index;
    return m->result ? RN_OK : m->sink->write(m->sink->user, m->context, &result, rows.begin, &told);
}

rn_status rn_make_bands(rn_merge_state *m) {
    if (!m->result && m->summary.headroom <= m->sink->u16_headroom)
        m->band =
            rn_array_wrap(m->band.data, m->sink->type, m->band.device, m->band.width, m->band.height, 3);
    if (m->agreement) RN_TRY(rn_clear(m->context, m->agreement, sizeof m->options.details->rejected));
    for (int top = 0; top < m->summary.height; top += m->band_rows)
        RN_TRY(rn_make_band(m, top, rn_min(top + m->band_rows, m->summary.height)));
    return RN_OK;
}
