/* Splits each frame's motion into two flows, and corrects them by Gauss-Newton steps. */
#include "burst/correct_kernel.h"
#include "burst/homography_kernel.h"
#include "burst/layers_kernel.h"
#include "burst/merge.h"

enum { ROUNDS = 2 };

#define OWN_ERROR 0.13f /* of a measurement between guides, in pixels of level 0 */

rn_surveyed rn_surveyed_of(const rn_merge_state *m, int frame) {
    return (rn_surveyed){&m->motions[frame],
                         {rn_flow_of(m, frame), rn_second_flow_of(m, frame)},
                         {rn_survey_of(m, frame, 0), rn_survey_of(m, frame, 1)}};
}

rn_status rn_make_layers(rn_merge_state *m, const int *frames, int count) {
    sort_tiles_args sort = {.level = m->level[0]};
    make_flow_args flows[RN_LAYERS];
    for (int layer = 0; layer < RN_LAYERS; layer++) {
        flows[layer] = (make_flow_args){.level = m->level[0], .layout = m->flow_layout};
        for (int i = 0; i < count; i++) {
            const rn_surveyed frame = rn_surveyed_of(m, frames[i]);
            sort.field[i] = rn_field_of(m, m->fields, frames[i]);
            flows[layer].field[i] = sort.survey[layer][i] = frame.survey[layer];
            flows[layer].motion[i] = frame.motion;
            flows[layer].flow[i] = frame.flow[layer];
        }
    }
    const rn_flow_layout *layout = &m->flow_layout;
    RN_TRY(RN_LAUNCH(m->context, sort_tiles, &sort, sort.level.tiles_x, sort.level.tiles_y, count));
    RN_TRY(RN_LAUNCH(m->context, make_flow, &flows[0], layout->nodes_x, layout->nodes_y, count));
    return RN_LAUNCH(m->context, make_second_flow, &flows[1], layout->nodes_x, layout->nodes_y, count);
}

rn_status rn_correct_flows(rn_merge_state *m, int begin, int end, float own_error) {
    fit_motion_args fit = {.level = m->level[0]};
    correct_flow_args args = {.level = m->level[0], .layout = m->flow_layout, .own_error = own_error};
    int count = 0;
    for (int frame = begin; frame < end; frame++) {
        if (frame == m->summary.reference) continue;
        args.frame[count] = rn_surveyed_of(m, frame);
        fit.field[count] = args.frame[count].survey[0];
        fit.motion[count++] = &m->motions[frame];
    }
    RN_TRY(RN_LAUNCH(m->context, fit_motion, &fit, 1, 1, count));
    return RN_LAUNCH(m->context, correct_flow, &args, args.layout.nodes_x, args.layout.nodes_y,
                     RN_LAYERS * count);
}

static rn_variance mean_variance(const rn_merge_state *m) {
    double a = 0, b = 0, least = 0;
    for (int i = 0; i < m->count; i++) {
        const rn_variance own = rn_matching_variance(m, i, 0);
        a += own.a, b += own.b, least += own.least;
    }
    return (rn_variance){(float)(a / m->count), (float)(b / m->count), (float)(least / m->count)};
}

rn_status rn_refine(rn_merge_state *m) {
    const rn_variance noise = mean_variance(m);
    rn_batch batch;
    for (int begin = 0; begin < m->count; begin += batch.count) {
        RN_TRY(rn_cache_fetch_run(m, begin, m->count, &batch));
        survey_args args = {.level = m->level[0],
                            .layout = m->flow_layout,
                            .noise = noise,
                            .reference = rn_reference_slot(m)->luma[0]};
        for (int i = 0; i < batch.count; i++) {
            if (begin + i == m->summary.reference) continue;
            args.luma[args.frames] = batch.slot[i]->luma[0];
            args.frame[args.frames++] = rn_surveyed_of(m, begin + i);
        }
        for (int round = 0; args.frames && round < ROUNDS; round++) {
            RN_TRY(RN_LAUNCH(m->context, survey, &args, args.level.tiles_x, args.level.tiles_y, 1));
            RN_TRY(rn_correct_flows(m, begin, begin + batch.count, OWN_ERROR));
            RN_TRY(rn_merge_advance(m, 0));
        }
    }
    return RN_OK;
}
