/* Global motion from matched SIFT features, for frames that correlation may have misplaced. */
#include "burst/landmarks_kernel.h"
#include "burst/merge.h"
#include "core/matrix.h"
#include "image/call.h"
#include "rensha/features.h"
#include "rensha/matching.h"

enum { LONGEST_SIDE = 800, MOST_FEATURES = 2000, SIFT_BYTES = 8 << 20 };

#define SURE_LIKENESS 0.85f
#define MOST_ZOOM 2.1 /* either way; a frame beyond it has too little in common to be of the burst */
#define TOLERANCE 2.0 /* pixels of the level */

static rn_status find_features(rn_merge_state *m, const rn_slot *slot, int level, rn_list *features) {
    const rn_level *size = &m->level[level];
    rn_array grey;
    RN_TRY(rn_scratch_array(m->context, RN_F32, size->pitch, size->height, 1, &grey));
    grey.width = size->width;
    const float light = fmaxf(m->members[m->summary.reference].light, 1e-5f);
    const root_of_luma_args args = {*size, slot->luma[level], 0.25f / light, grey.data};
    RN_TRY(RN_LAUNCH(m->context, root_of_luma, &args, size->width, size->height, 1));
    rn_sift_options options = rn_sift_defaults();
    options.doubled = 2 * rn_max(size->width, size->height) <= LONGEST_SIDE;
    options.max_features = MOST_FEATURES, options.contrast = 0.02, options.memory = SIFT_BYTES;
    return rn_sift(m->context, &grey, NULL, &options, features);
}

static rn_matrix to_units(const rn_level *level) {
    return (rn_matrix){{{level->step, 0, level->origin_x}, {0, level->step, level->origin_y}, {0, 0, 1}}};
}

static rn_matrix matrix_of(const rn_motion *motion) {
    rn_matrix h = rn_diagonal(1, 1, 1);
    for (int i = 0; i < 8; i++) h.m[i / 3][i % 3] += motion->h[i];
    return h;
}

static int count_explained(const rn_level *level, const rn_motion *motion, const rn_list *features,
                           const rn_list *matches) {
    const rn_matrix units = to_units(level),
                    h = rn_product(rn_inverse(units), rn_product(matrix_of(motion), units));
    const int(*pairs)[2] = matches->arrays[RN_PAIRS].data;
    int count = 0;
    for (int i = 0; i < matches->count; i++) {
        const float *from = (const float *)features[0].arrays[RN_KEYPOINTS].data +
                            (ptrdiff_t)pairs[i][0] * RN_KEYPOINT_COLUMNS;
        const float *to = (const float *)features[1].arrays[RN_KEYPOINTS].data +
                          (ptrdiff_t)pairs[i][1] * RN_KEYPOINT_COLUMNS;
        const rn_vector seen = rn_apply(h, (rn_vector){{from[0], from[1], 1}});
        count += hypot(seen.v[0] / seen.v[2] - to[0], seen.v[1] / seen.v[2] - to[1]) < TOLERANCE;
    }
    return count;
}

/* Returns false for a motion that no camera makes between the frames of a burst. */
static bool to_motion(const rn_level *level, const rn_fit *fit, rn_motion *motion) {
    const rn_matrix units = to_units(level),
                    h = rn_product(units, rn_product(rn_matrix_from(fit->matrix), rn_inverse(units)));
    for (int i = 0; i < 8; i++) motion->h[i] = (float)(h.m[i / 3][i % 3] / h.m[2][2] - (i % 4 == 0));
    const float *own = motion->h;
    const double area = (1 + own[0]) * (1 + own[4]) - own[1] * own[3];
    return area < MOST_ZOOM * MOST_ZOOM && area * MOST_ZOOM * MOST_ZOOM > 1 &&
           fabsf(own[6]) + fabsf(own[7]) < 0.5f;
}

/* The features' motion is taken only if it explains far more matches than the one there is. */
static rn_status place_by(rn_merge_state *m, int frame, int level, rn_list *features, rn_list *matches,
                          bool *any) {
    rn_batch batch;
    RN_TRY(rn_cache_fetch(m, (const int[]){m->summary.reference, frame}, 2, &batch));
    for (int i = features[0].count > 0; i < 2; i++)
        RN_TRY(RN_WITH_SCRATCH(m->context, find_features(m, batch.slot[i], level, &features[i])));
    RN_TRY(rn_match(m->context, &features[0].arrays[RN_DESCRIPTORS], &features[1].arrays[RN_DESCRIPTORS],
                    NULL, NULL, matches));
    rn_fit_options options = rn_fit_defaults();
    options.threshold = TOLERANCE;
    rn_fit fit;
    RN_TRY(rn_fit_transform(m->context, &features[0].arrays[RN_KEYPOINTS], &features[1].arrays[RN_KEYPOINTS],
                            &matches->arrays[RN_PAIRS], &options, &fit, NULL));
    rn_motion before, found;
    RN_TRY(rn_download(m->context, &before, &m->motions[frame], sizeof before));
    if (fit.inliers < RN_TELLING_INLIERS || !to_motion(&m->level[level], &fit, &found) ||
        fit.inliers < 1.5 * count_explained(&m->level[level], &before, features, matches))
        return RN_OK;
    rn_member *member = &m->members[frame];
    member->start = found, member->use = RN_FRAME_USED;
    member->has_start = member->has_landmarks = *any = true;
    return RN_OK;
}

rn_status rn_seek_landmarks(rn_merge_state *m, bool *any) {
    int level = 0;
    while (level < m->top_level && rn_max(m->level[level].width, m->level[level].height) > LONGEST_SIDE)
        level++;
    rn_list features[2] = {0};
    rn_status status = RN_OK;
    for (int frame = 0; frame < m->count && status == RN_OK; frame++) {
        if (frame == m->summary.reference || m->members[frame].likeness >= SURE_LIKENESS) continue;
        rn_list matches = {0};
        status = place_by(m, frame, level, features, &matches, any);
        rn_list_destroy(&matches), rn_list_destroy(&features[1]);
        if (status == RN_OK && features[0].count < RN_TELLING_INLIERS) break;
        if (status == RN_OK) status = rn_merge_advance(m, 0);
    }
    rn_list_destroy(&features[0]);
    return status;
}
