/* Each frame's pyramid and colour guide, and the choice of the sharpest frame. */
#include "burst/guide_kernel.h"
#include "burst/merge.h"
#include "core/totals_kernel.h"

rn_status rn_make_guides(rn_merge_state *m, const rn_batch *batch) {
    guide_args guide = {.sensor = m->sensor, .fine = m->level[0], .coarse = m->level[1]};
    for (int site = 0; site < 4; site++) guide.balance[site] = rn_site_balance(m, site);
    for (int i = 0; i < batch->count; i++) {
        guide.mosaic[i] = batch->slot[i]->mosaic;
        guide.luma[i] = batch->slot[i]->luma[0];
        guide.colour[i] = batch->slot[i]->colour;
    }
    RN_TRY(RN_LAUNCH(m->context, guide, &guide, guide.fine.width, guide.fine.height, batch->count));
    for (int level = 1; level <= m->top_level; level++) {
        halve_args halve = {.fine = m->level[level - 1], .coarse = m->level[level]};
        for (int i = 0; i < batch->count; i++) {
            halve.from[i] = batch->slot[i]->luma[level - 1];
            halve.to[i] = batch->slot[i]->luma[level];
        }
        RN_TRY(RN_LAUNCH(m->context, halve, &halve, halve.coarse.width, halve.coarse.height, batch->count));
    }
    return RN_OK;
}

static rn_tile sharpness_tiles(const rn_merge_state *m) {
    return rn_tiles(RN_KERNEL_FOR(m->context, sharpness), m->level[0].width, m->level[0].height, 1);
}

int rn_sharpness_parts(const rn_merge_state *m) { return sharpness_tiles(m).x * sharpness_tiles(m).y; }

static rn_status measure_sharpness(rn_merge_state *m, const rn_batch *batch) {
    const rn_tile tiles = sharpness_tiles(m);
    sharpness_args args = {.level = m->level[0], .parts = m->parts, .tiles_x = tiles.x, .tiles_y = tiles.y};
    for (int i = 0; i < batch->count; i++) args.luma[i] = batch->slot[i]->luma[0];
    RN_TRY(RN_LAUNCH(m->context, sharpness, &args, args.level.width, args.level.height, batch->count));
    const add_totals_args totals = {m->parts, m->totals + batch->slot[0]->frame, tiles.x * tiles.y};
    return RN_LAUNCH(m->context, add_totals, &totals, 1, 1, batch->count);
}

rn_status rn_choose_reference(rn_merge_state *m) {
    const int count = m->source->count;
    rn_batch batch;
    /* A given reference still needs the first frames read first: the burst takes its calibration from frame
     * 0. */
    if (m->summary.reference != RN_AUTO_REFERENCE) return rn_cache_fetch_run(m, 0, count, &batch);

    float sharpness[RN_MAX_FRAMES];
    RN_TRY(rn_clear(m->context, m->totals, (size_t)count * sizeof(float)));
    for (int begin = 0; begin < count; begin += batch.count) {
        RN_TRY(rn_cache_fetch_run(m, begin, count, &batch));
        RN_TRY(measure_sharpness(m, &batch));
    }
    RN_TRY(rn_download(m->context, sharpness, m->totals, (size_t)count * sizeof(float)));
    int best = 0;
    for (int i = 1; i < count; i++)
        if (sharpness[i] > sharpness[best]) best = i;
    m->summary.reference = best;
    return rn_cache_fetch(m, &best, 1, &batch);
}
