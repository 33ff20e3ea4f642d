#include "burst/match_kernel.h"
#include "burst/merge.h"

void rn_coarse_fields(const rn_merge_state *m, int level, float **fields) {
    const size_t size = rn_field_size(&m->level[1]);
    for (int i = 0; i < RN_BATCH; i++) fields[i] = m->coarse_fields[level % 2] + (size_t)i * size;
}

rn_status rn_match_level(rn_merge_state *m, const rn_slot_pairs *pairs, int level, int radius, bool refine,
                         float *const *parents, float *const *fields) {
    match_args args = {
        .level = m->level[level], .noise = rn_guide_variance(m, level), .radius = radius, .refine = refine};
    if (parents) args.parent_level = m->level[level + 1];
    for (int i = 0; i < pairs->count; i++) {
        const rn_slot *from = pairs->from[i], *to = pairs->to[i];
        args.pair[i] =
            (rn_match_pair){from->aligned[level],   to->aligned[level],          &m->motions[from->frame],
                            &m->motions[to->frame], parents ? parents[i] : NULL, fields[i]};
    }
    return RN_LAUNCH(m->context, match, &args, args.level.tiles_x, args.level.tiles_y, pairs->count);
}
