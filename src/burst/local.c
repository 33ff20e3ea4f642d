/* Local motion: tiles are matched from coarse to fine between pairs of frames, solved for each frame's shift
 * from the reference, and smoothed into a flow. */
#include <stdlib.h>
#include <string.h>

#include "burst/flow_kernel.h"
#include "burst/homography_kernel.h"
#include "burst/merge.h"

enum { BLOCK = 5, NEIGHBOURHOOD = 3 };

static bool is_measured(const rn_merge_state *m, int reference, int earlier, int later) {
    const int block = rn_clamp(reference - BLOCK / 2, 0, rn_max(m->count - BLOCK, 0));
    switch (m->options.pairs) {
    case RN_PAIRS_REFERENCE: return earlier == reference || later == reference;
    case RN_PAIRS_BLOCK:
        return (earlier >= block && earlier < block + BLOCK) || (later >= block && later < block + BLOCK);
    case RN_PAIRS_NEIGHBOURS: return later - earlier <= NEIGHBOURHOOD;
    default: return true;
    }
}

/* Tiles come from the frame nearer the reference. How many pairs there are does not depend on which that is.
 */
int rn_list_pairs(const rn_merge_state *m, int reference, rn_pair *pairs) {
    int count = 0;
    for (int later = 1; later < m->count; later++) {
        for (int earlier = 0; earlier < later; earlier++) {
            if (!is_measured(m, reference, earlier, later)) continue;
            const bool backwards = abs(later - reference) < abs(earlier - reference);
            if (pairs) pairs[count] = backwards ? (rn_pair){later, earlier} : (rn_pair){earlier, later};
            count++;
        }
    }
    return count;
}

static int add_frame(int *frames, int count, int frame) {
    for (int i = 0; i < count; i++)
        if (frames[i] == frame) return count;
    frames[count] = frame;
    return count + 1;
}

/* Brings in as many of the pairs from `begin` on as a launch and the cache hold. */
static rn_status fetch_pairs(rn_merge_state *m, int begin, rn_slot_pairs *pairs) {
    int frames[2 * RN_BATCH + 1] = {m->summary.reference}, count = 1;
    for (pairs->count = 0; pairs->count < RN_BATCH && begin + pairs->count < m->pair_count; pairs->count++) {
        const rn_pair pair = m->pairs[begin + pairs->count];
        const int with_pair = add_frame(frames, add_frame(frames, count, pair.from), pair.to);
        if (with_pair > m->slot_count) break;
        count = with_pair;
    }
    rn_batch batch;
    RN_TRY(rn_cache_fetch(m, frames, count, &batch));
    for (int i = 0; i < pairs->count; i++) {
        pairs->from[i] = rn_cache_find(m, m->pairs[begin + i].from);
        pairs->to[i] = rn_cache_find(m, m->pairs[begin + i].to);
    }
    return rn_place_frames(m, &batch);
}

static rn_status measure_pairs(rn_merge_state *m, int begin, const rn_slot_pairs *pairs) {
    float *parents[RN_BATCH], *fields[RN_BATCH];
    const int first = rn_first_local_level(m);
    for (int level = first; level >= 0; level--) {
        if (level > 0) rn_coarse_fields(m, level, fields);
        for (int i = 0; level == 0 && i < pairs->count; i++)
            fields[i] = m->measured ? rn_field_of(m, m->measured, begin + i)
                                    : rn_field_of(m, m->fields, pairs->to[i]->frame);
        const int radius = level == first ? 4 : level > 0 ? 2 : 0;
        RN_TRY(rn_match_level(m, pairs, level, radius, level == 0, level == first ? NULL : parents, fields));
        memcpy(parents, fields, sizeof parents);
    }
    return RN_OK;
}

static rn_status solve_pairs(rn_merge_state *m) {
    const rn_level *level = &m->level[0];
    const solve_pairs_args args = {.pitch = rn_field_pitch(level),
                                   .tiles = level->tiles_x * level->tiles_y,
                                   .frames = m->count,
                                   .pairs = m->pair_count,
                                   .reference = m->summary.reference,
                                   .pair = m->device_pairs,
                                   .measured = m->measured,
                                   .weights = m->pair_weights,
                                   .vectors = m->solver_vectors,
                                   .solved = m->fields};
    RN_TRY(rn_upload(m->context, m->device_pairs, m->pairs, (size_t)m->pair_count * sizeof(rn_pair)));
    return RN_LAUNCH(m->context, solve_pairs, &args, args.tiles, 1, 1);
}

/* The finest tiles give the homography its last correction, and what it leaves is the local motion. */
static rn_status make_flows(rn_merge_state *m, int begin, int end) {
    fit_motion_args fit = {.level = m->level[0]};
    make_flow_args flow = {.level = m->level[0], .layout = m->flow_layout};
    int frames[RN_BATCH], count = 0;
    for (int frame = begin; frame < end; frame++) {
        if (frame == m->summary.reference) continue;
        flow.field[count] = fit.field[count] = rn_field_of(m, m->fields, frame);
        flow.motion[count] = fit.motion[count] = &m->motions[frame];
        frames[count] = frame;
        flow.flow[count++] = rn_flow_of(m, frame);
    }
    RN_TRY(RN_LAUNCH(m->context, fit_motion, &fit, 1, 1, count));
    if (m->second_flows) return rn_make_layers(m, frames, count);
    return RN_LAUNCH(m->context, make_flow, &flow, flow.layout.nodes_x, flow.layout.nodes_y, count);
}

rn_status rn_align(rn_merge_state *m) {
    const int count = m->count;
    RN_TRY(rn_clear(m->context, m->flows, (size_t)count * rn_flow_size(&m->flow_layout) * sizeof(float)));
    m->pair_count = rn_list_pairs(m, m->summary.reference, m->pairs);

    rn_slot_pairs pairs;
    for (int begin = 0; begin < m->pair_count; begin += pairs.count) {
        RN_TRY(fetch_pairs(m, begin, &pairs));
        RN_TRY(measure_pairs(m, begin, &pairs));
        RN_TRY(rn_merge_advance(m, 0.5 * count * pairs.count / m->pair_count));
    }
    if (m->measured && m->pair_count) RN_TRY(solve_pairs(m));
    if (m->second_flows) RN_TRY(rn_track(m));
    for (int begin = 0; begin < count; begin += RN_BATCH)
        RN_TRY(make_flows(m, begin, rn_min(begin + RN_BATCH, count)));
    return m->second_flows ? rn_refine(m) : RN_OK;
}
