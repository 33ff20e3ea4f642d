/* Each frame's pyramid and colour guide. */
#include "burst/guide_kernel.h"
#include "burst/merge.h"

rn_status rn_make_guides(rn_merge_state *m, const rn_batch *batch) {
    guide_args guide = {
        .sensor = m->sensor, .fine = m->level[0], .coarse = m->level[1], .ceiling = m->summary.saturation};
    for (int site = 0; site < 4; site++) guide.balance[site] = rn_site_balance(m, site);
    for (int i = 0; i < batch->count; i++) {
        guide.mosaic[i] = batch->slot[i]->mosaic;
        guide.luma[i] = batch->slot[i]->luma[0];
        guide.colour[i] = batch->slot[i]->colour;
    }
    const rn_kernel *kernel =
        m->sensor.period ? RN_KERNEL_FOR(m->context, guide_any) : RN_KERNEL_FOR(m->context, guide);
    RN_TRY(rn_launch(m->context, kernel, &guide, guide.fine.width, guide.fine.height, batch->count));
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
