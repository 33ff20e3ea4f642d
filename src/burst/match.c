#include "burst/match_kernel.h"
#include "burst/merge.h"

void rn_coarse_fields(const rn_merge_state *m, int level, float **fields) {
    const size_t size = rn_field_size(&m->level[1]);
    for (int i = 0; i < RN_BATCH; i++) fields[i] = m->coarse_fields[level % 2] + (size_t)i * size;
}

/* Tones that are off count as noise, and they are off alike in all pixels of a tile. */
rn_variance rn_matching_variance(const rn_merge_state *m, int frame, int level) {
    rn_variance v = rn_guide_variance(m, frame, level);
    const float slack = rn_tone_slack(m, frame),
                extra = slack * slack * RN_LUMA_RANGE * 2 / fmaxf(m->members[frame].brightness, 1);
    v.a += extra, v.b -= extra * RN_LUMA_ZERO;
    return v;
}

rn_match_pair rn_pair_of(const rn_merge_state *m, const rn_slot *from, const rn_slot *to, int level) {
    const rn_variance one = rn_matching_variance(m, from->frame, level),
                      other = rn_matching_variance(m, to->frame, level);
    return (rn_match_pair){
        .from = from->aligned[level],
        .to = to->aligned[level],
        .from_motion = &m->motions[from->frame],
        .to_motion = &m->motions[to->frame],
        .noise = {(one.a + other.a) / 2, (one.b + other.b) / 2, (one.least + other.least) / 2},
        .ceiling = rn_luma_ceiling(m, to->frame)};
}

rn_status rn_match_level(rn_merge_state *m, const rn_slot_pairs *pairs, int level, int radius, bool refine,
                         float *const *parents, float *const *fields) {
    match_args args = {.level = m->level[level], .radius = radius, .refine = refine};
    if (parents) args.parent_level = m->level[level + 1];
    for (int i = 0; i < pairs->count; i++) {
        args.pair[i] = rn_pair_of(m, pairs->from[i], pairs->to[i], level);
        args.pair[i].parent = parents ? parents[i] : NULL, args.pair[i].field = fields[i];
    }
    return RN_LAUNCH(m->context, match, &args, args.level.tiles_x, args.level.tiles_y, pairs->count);
}
