/* Each frame's pyramid and colour guide. */
#include "burst/guide_kernel.h"
#include "burst/merge.h"
#include "image/resample.h"

static_assert((int)RN_BATCH <= (int)RN_LISTED_PLANES, "one launch halves a batch");

static rn_view view_of(const rn_level *level, uint16_t *luma) {
    return (rn_view){(uint8_t *)luma, 2 * (int64_t)level->pitch, 0, level->width, level->height, 1, 1,
                     RN_U16};
}

/* Makes a level from the one before. */
static rn_status halve(rn_merge_state *m, const rn_batch *batch, int level) {
    void *from[RN_BATCH] = {0}, *to[RN_BATCH] = {0};
    for (int i = 0; i < batch->count; i++)
        from[i] = batch->slot[i]->luma[level - 1], to[i] = batch->slot[i]->luma[level];
    const rn_view fine = view_of(&m->level[level - 1], from[0]), coarse = view_of(&m->level[level], to[0]);
    return rn_halve_planes(m->context, &fine, &coarse, from, to, batch->count);
}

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
    for (int level = 1; level <= m->top_level; level++) RN_TRY(halve(m, batch, level));
    return RN_OK;
}
