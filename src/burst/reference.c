/* The automatic reference is the sharpest of the frames that look like the burst and have its middle
 * exposure. A stray or a brighter frame often has the most contrast, and would have all the others rejected.
 */
#include <math.h>

#include "burst/merge.h"
#include "core/median.h"
#include "core/totals_kernel.h"

enum { SKETCH_SIDE = 4, SKETCH_CELLS = SKETCH_SIDE * SKETCH_SIDE };

#define DARK 0.002f /* keeps ratios steady where there is hardly any light */

static rn_tile sharpness_tiles(const rn_merge_state *m) {
    return rn_tiles(RN_KERNEL_FOR(m->context, sharpness), m->level[0].width, m->level[0].height, 1);
}

int rn_sharpness_parts(const rn_merge_state *m) { return sharpness_tiles(m).x * sharpness_tiles(m).y; }

static rn_status measure_contrast(rn_merge_state *m, const rn_batch *batch) {
    const rn_tile tiles = sharpness_tiles(m);
    sharpness_args args = {.level = m->level[0], .parts = m->parts, .tiles_x = tiles.x, .tiles_y = tiles.y};
    for (int i = 0; i < batch->count; i++) args.luma[i] = batch->slot[i]->luma[0];
    RN_TRY(RN_LAUNCH(m->context, sharpness, &args, m->level[0].width, m->level[0].height, batch->count));
    const add_totals_args totals = {m->parts, m->totals + batch->slot[0]->frame, tiles.x * tiles.y};
    return RN_LAUNCH(m->context, add_totals, &totals, 1, 1, batch->count);
}

/* A frame's light in one of a few large cells. */
static float sketch(const rn_merge_state *m, int frame, int cell) {
    enum { N = RN_BLOCKS_ACROSS / SKETCH_SIDE };
    const rn_swatch *corner =
        rn_blocks_of(m, frame) + (ptrdiff_t)(cell / SKETCH_SIDE * RN_BLOCKS_ACROSS + cell % SKETCH_SIDE) * N;
    float sum = 0;
    for (int i = 0; i < N * N; i++) sum += corner[i / N * RN_BLOCKS_ACROSS + i % N].mean;
    return fmaxf(sum / (N * N), 0) + DARK;
}

static float stops_between(float one, float other) { return fabsf(log2f(one / other)); }

/* Of two in the middle, the better exposed. */
static float middle_light(const rn_merge_state *m) {
    const float well_exposed = 0.18f;
    float lights[RN_MAX_FRAMES];
    for (int i = 0; i < m->count; i++) lights[i] = m->members[i].light;
    const float upper = rn_median(lights, m->count), lower = lights[(m->count - 1) / 2];
    return stops_between(upper, well_exposed) < stops_between(lower, well_exposed) ? upper : lower;
}

static int choose(const rn_merge_state *m, const float *contrasts) {
    const rn_member *members = m->members;
    float values[RN_MAX_FRAMES], shares[RN_MAX_FRAMES], unlike[RN_MAX_FRAMES] = {0};
    for (int cell = 0; cell < SKETCH_CELLS; cell++) {
        for (int i = 0; i < m->count; i++) values[i] = shares[i] = sketch(m, i, cell) / members[i].light;
        const float usual = rn_median(values, m->count);
        for (int i = 0; i < m->count; i++) unlike[i] += fabsf(shares[i] - usual) / usual / SKETCH_CELLS;
    }
    for (int i = 0; i < m->count; i++) values[i] = unlike[i];
    const float most_unlike = 3 * rn_median(values, m->count) + 0.05f;
    const float usual_light = middle_light(m);
    int nearest = -1;
    for (int i = 0; i < m->count; i++)
        if (unlike[i] <= most_unlike &&
            (nearest < 0 || stops_between(members[i].light, usual_light) <
                                stops_between(members[nearest].light, usual_light)))
            nearest = i;
    int best = nearest;
    for (int i = 0; i < m->count; i++)
        if (unlike[i] <= most_unlike && rn_one_exposure(members[i].light, members[nearest].light) &&
            contrasts[i] / members[i].light > contrasts[best] / members[best].light)
            best = i;
    return best;
}

rn_status rn_choose_reference(rn_merge_state *m) {
    float contrasts[RN_MAX_FRAMES];
    const size_t bytes = (size_t)m->count * sizeof *contrasts;
    rn_batch batch;
    if (m->count == 1) {
        m->summary.reference = 0;
        return rn_cache_fetch_run(m, 0, 1, &batch);
    }
    const bool choosing = m->summary.reference == RN_AUTO_REFERENCE;
    RN_TRY(rn_clear(m->context, m->totals, bytes));
    for (int begin = 0; begin < m->count; begin += batch.count) {
        RN_TRY(rn_cache_fetch_run(m, begin, m->count, &batch));
        if (choosing) RN_TRY(measure_contrast(m, &batch));
        RN_TRY(rn_sample_blocks(m, &batch, false));
    }
    RN_TRY(rn_download_blocks(m));
    for (int i = 0; i < m->count; i++)
        for (int cell = 0; cell < SKETCH_CELLS; cell++)
            m->members[i].light += sketch(m, i, cell) / SKETCH_CELLS;
    if (choosing) {
        RN_TRY(rn_download(m->context, contrasts, m->totals, bytes));
        m->summary.reference = choose(m, contrasts);
    }
    return rn_cache_fetch(m, &m->summary.reference, 1, &batch);
}
