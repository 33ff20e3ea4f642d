/* Hot and dead pixels: one map for the burst, by which each frame is repaired as it comes in. */
#include "burst/defects_kernel.h"
#include "burst/merge.h"
#include "core/totals_kernel.h"

int rn_defect_tiles(const rn_merge_state *m) {
    const rn_tile tiles =
        rn_tiles(RN_KERNEL_FOR(m->context, seek_defects), m->sensor.width, m->sensor.height, 1);
    return tiles.x * tiles.y;
}

/* In Bayer's pattern and in monochrome, kin are two pixels away: a point of light does not reach them. */
static rn_defects defects_of(const rn_merge_state *m) {
    rn_defects d = {
        .sensor = m->sensor, .map = m->defects, .pitch = 2 * m->level[0].pitch, .counts = m->defect_counts};
    const int n = rn_repeat(&m->sensor);
    for (int y = 0; y < n; y++) {
        for (int x = 0; x < n; x++) {
            int kin = 0;
            for (int i = 0; i < 25; i++) {
                const bool alike = rn_channels_at(&m->sensor, x + 2 * n + i % 5 - 2, y + 2 * n + i / 5 - 2) ==
                                   rn_channels_at(&m->sensor, x, y);
                kin |= (i != 12 && alike && (n > 2 || (i % 5 % 2 == 0 && i / 5 % 2 == 0))) << i;
            }
            d.kin[y * RN_MAX_PERIOD + x][0] = (uint16_t)kin,
                                      d.kin[y * RN_MAX_PERIOD + x][1] = (uint16_t)(kin >> 16);
            d.any_kin |= kin, d.few_kin |= __builtin_popcount((unsigned)kin) < 4;
        }
    }
    return d;
}

static rn_witness witness_of(const rn_merge_state *m, const rn_slot *slot) {
    const rn_noise noise = rn_frame_noise(m, slot->frame);
    return (rn_witness){slot->mosaic, {noise.a[1], noise.b[1], noise.b[1]}, &m->motions[slot->frame]};
}

/* Witnesses are spread over the burst, as a slow drift needs time to show. */
static bool is_witness(const rn_merge_state *m, int frame) {
    return frame != m->summary.reference && frame % rn_ceil_div(m->count, RN_WITNESSES) == 0;
}

rn_status rn_seek_defects(rn_merge_state *m, const rn_batch *batch) {
    if (!m->defects || m->rendered) return RN_OK;
    const int begin = batch->slot[0]->frame;
    seek_defects_args args = {.defects = defects_of(m),
                              .level = m->level[0],
                              .reference = witness_of(m, rn_reference_slot(m)),
                              .white = 0.99f * m->summary.saturation,
                              .first = begin == 0,
                              .keeps = m->summary.defects > 0};
    for (int frame = 0; frame < m->count; frame++) {
        if (!is_witness(m, frame)) continue;
        args.total++, args.asked += frame < begin;
        if (frame >= begin && frame < begin + batch->count)
            args.witness[args.witnesses++] = witness_of(m, batch->slot[frame - begin]);
    }
    if (!args.first && !args.witnesses) return RN_OK;
    return RN_LAUNCH(m->context, seek_defects, &args, m->sensor.width, m->sensor.height, 1);
}

rn_status rn_count_defects(rn_merge_state *m) {
    if (!m->defects || m->rendered) return RN_OK;
    const int tiles = rn_defect_tiles(m);
    const add_totals_args args = {m->defect_counts, m->defect_counts + tiles, tiles};
    float total;
    RN_TRY(rn_clear(m->context, args.totals, sizeof total));
    RN_TRY(RN_LAUNCH(m->context, add_totals, &args, 1, 1, 1));
    RN_TRY(rn_download(m->context, &total, args.totals, sizeof total));
    for (int i = 0; i < m->count && (int)total != m->summary.defects; i++) rn_cache_outdate(m, i);
    m->summary.defects = (int)total;
    return RN_OK;
}

rn_status rn_repair(rn_merge_state *m, const rn_batch *batch) {
    if (!m->summary.defects || !batch->count) return RN_OK;
    repair_args args = {.defects = defects_of(m)};
    for (int i = 0; i < batch->count; i++) /* the cache has copied those that may not be written */
        args.data[i] = (uint16_t *)batch->slot[i]->mosaic.data, args.pitch[i] = batch->slot[i]->mosaic.pitch;
    return RN_LAUNCH(m->context, repair, &args, m->sensor.width, m->sensor.height, batch->count);
}
