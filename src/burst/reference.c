/* The automatic reference is the sharpest of the frames that look like the burst. A stray or a brighter frame
 * often has the most contrast, and would have all the others rejected. */
#include <math.h>
#include <stdlib.h>

#include "burst/merge.h"
#include "core/totals_kernel.h"

#define DARK 0.002f /* keeps ratios steady where there is hardly any light */

static rn_tile sharpness_tiles(const rn_merge_state *m) {
    return rn_tiles(RN_KERNEL_FOR(m->context, sharpness), m->level[0].width, m->level[0].height, 1);
}

int rn_sharpness_parts(const rn_merge_state *m) { return sharpness_tiles(m).x * sharpness_tiles(m).y; }

static rn_status survey(rn_merge_state *m, const rn_batch *batch) {
    const rn_tile tiles = sharpness_tiles(m);
    const int first = batch->slot[0]->frame;
    sharpness_args sharpness = {
        .level = m->level[0], .parts = m->parts, .tiles_x = tiles.x, .tiles_y = tiles.y};
    sketch_args sketch = {.level = m->level[m->top_level], .sketches = m->sketches + first};
    for (int i = 0; i < batch->count; i++) {
        sharpness.luma[i] = batch->slot[i]->luma[0];
        sketch.luma[i] = batch->slot[i]->luma[m->top_level];
    }
    RN_TRY(RN_LAUNCH(m->context, sketch, &sketch, RN_SKETCH_SIDE, RN_SKETCH_SIDE, batch->count));
    RN_TRY(RN_LAUNCH(m->context, sharpness, &sharpness, m->level[0].width, m->level[0].height, batch->count));
    const add_totals_args totals = {m->parts, m->totals + first, tiles.x * tiles.y};
    return RN_LAUNCH(m->context, add_totals, &totals, 1, 1, batch->count);
}

static int compare_floats(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

/* Sorts the values. */
static float median(float *values, int count) {
    qsort(values, (size_t)count, sizeof *values, compare_floats);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

static int choose(const rn_sketch *sketches, const float *contrast, int count) {
    float values[RN_MAX_FRAMES], unlike[RN_MAX_FRAMES] = {0}, light[RN_MAX_FRAMES] = {0};
    for (int cell = 0; cell < RN_SKETCH_CELLS; cell++) {
        for (int i = 0; i < count; i++) values[i] = sketches[i].cell[cell];
        const float usual = median(values, count);
        for (int i = 0; i < count; i++) {
            const float own = sketches[i].cell[cell];
            unlike[i] += fabsf(own - usual) / (fabsf(usual) + DARK) / RN_SKETCH_CELLS;
            light[i] += fmaxf(own, 0) + DARK;
        }
    }
    for (int i = 0; i < count; i++) values[i] = unlike[i];
    const float flicker = 0.05f, most_unlike = 3 * median(values, count) + flicker;
    int best = -1;
    for (int i = 0; i < count; i++)
        if (unlike[i] <= most_unlike && (best < 0 || contrast[i] / light[i] > contrast[best] / light[best]))
            best = i;
    return best;
}

rn_status rn_choose_reference(rn_merge_state *m) {
    const int count = m->source->count;
    rn_batch batch;
    /* Frame 0 is read first either way, as the burst takes its pattern and white balance from that. */
    if (m->summary.reference != RN_AUTO_REFERENCE) return rn_cache_fetch_run(m, 0, count, &batch);

    RN_TRY(rn_clear(m->context, m->totals, (size_t)count * sizeof(float)));
    for (int begin = 0; begin < count; begin += batch.count) {
        RN_TRY(rn_cache_fetch_run(m, begin, count, &batch));
        RN_TRY(survey(m, &batch));
    }
    float contrast[RN_MAX_FRAMES];
    rn_sketch sketches[RN_MAX_FRAMES];
    RN_TRY(rn_download(m->context, contrast, m->totals, (size_t)count * sizeof *contrast));
    RN_TRY(rn_download(m->context, sketches, m->sketches, (size_t)count * sizeof *sketches));
    m->summary.reference = choose(sketches, contrast, count);
    return rn_cache_fetch(m, &m->summary.reference, 1, &batch);
}
