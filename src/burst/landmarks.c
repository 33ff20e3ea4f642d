/* Global motion from matched SIFT features, for frames that correlation may have misplaced. */
#include "burst/landmarks_kernel.h"
#include "burst/merge.h"
#include "core/matrix.h"
#include "image/call.h"
#include "rensha/features.h"
#include "rensha/matching.h"

enum { LONGEST_SIDE = 800, MOST_FEATURES = 2000, SIFT_BYTES = 8 << 20 };

#define SURE_LIKENESS 0.85f
#define TOLERANCE 2.0 /* pixels of the level */
#define SPREAD 0.2    /* inliers that cover less of a frame may be of a subject */

/* Correlation and the tiles follow up to these: */
#define USUAL_ROLL 0.15f /* radians */
#define USUAL_ZOOM 1.04f

/* Beyond these, a frame's pixels are so unlike the reference's that it makes a clean burst worse. */
#define LEAST_ZOOM 0.79f
#define MOST_ZOOM 1.41f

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

static rn_motion motion_of(const rn_level *level, const rn_fit *fit) {
    const rn_matrix units = {
        {{level->step, 0, level->origin_x}, {0, level->step, level->origin_y}, {0, 0, 1}}};
    const rn_matrix h = rn_product(units, rn_product(rn_matrix_from(fit->matrix), rn_inverse(units)));
    rn_motion motion;
    for (int i = 0; i < 8; i++) motion.h[i] = (float)(h.m[i / 3][i % 3] / h.m[2][2] - (i % 4 == 0));
    return motion;
}

/* The part of the level that a rectangle with the inliers' variance covers, in one of the two frames. */
static double spread_of(const rn_level *level, const rn_list *features, int side, const rn_list *matches,
                        const uint8_t *inliers) {
    const int (*pairs)[2] = matches->arrays[RN_PAIRS].data;
    const float (*keypoints)[RN_KEYPOINT_COLUMNS] = features[side].arrays[RN_KEYPOINTS].data;
    double n = 0, x = 0, y = 0, xx = 0, xy = 0, yy = 0;
    for (int i = 0; i < matches->count; i++) {
        const float *p = keypoints[pairs[i][side]];
        if (inliers[i]) n++, x += p[0], y += p[1], xx += p[0] * p[0], xy += p[0] * p[1], yy += p[1] * p[1];
    }
    xx -= x * x / n, xy -= x * y / n, yy -= y * y / n;
    return 12 * sqrt(fmax(xx * yy - xy * xy, 0)) / (n * level->width * level->height);
}

/* Most matches may be of a subject that moves before a smooth scene. So their motion is taken at once only if
 * the whole frame is turned or zoomed; any other is kept for a frame that nothing else places. */
static rn_status place_by(rn_merge_state *m, int frame, int level, rn_list *features, rn_list *matches,
                          bool *any) {
    rn_batch batch;
    RN_TRY(rn_cache_fetch(m, (const int[]){m->summary.reference, frame}, 2, &batch));
    for (int i = features[0].made; i < 2; i++)
        RN_TRY(RN_WITH_SCRATCH(m->context, find_features(m, batch.slot[i], level, &features[i])));
    RN_TRY(rn_match(m->context, &features[0].arrays[RN_DESCRIPTORS], &features[1].arrays[RN_DESCRIPTORS],
                    NULL, NULL, matches));
    rn_fit_options options = rn_fit_defaults();
    options.threshold = TOLERANCE;
    rn_fit fit;
    uint8_t inliers[MOST_FEATURES];
    const rn_array flags = rn_array_wrap(inliers, RN_U8, RN_CPU, 1, matches->count, 1);
    RN_TRY(rn_fit_transform(m->context, &features[0].arrays[RN_KEYPOINTS], &features[1].arrays[RN_KEYPOINTS],
                            &matches->arrays[RN_PAIRS], &options, &fit, &flags));
    if (!fit.significant) return RN_OK;
    const rn_level *size = &m->level[level];
    const rn_motion found = motion_of(size, &fit);
    const float *h = found.h, zoom = sqrtf((1 + h[0]) * (1 + h[4]) - h[1] * h[3]),
                roll = atan2f(h[3] - h[1], 2 + h[0] + h[4]);
    if (!(zoom > LEAST_ZOOM && zoom < MOST_ZOOM && fabsf(h[6]) + fabsf(h[7]) < 0.5f)) return RN_OK;
    rn_member *member = &m->members[frame];
    member->landmarks = found, member->has_landmarks = true;
    if ((fabsf(roll) > USUAL_ROLL || fmaxf(zoom, 1 / zoom) > USUAL_ZOOM) &&
        fmax(spread_of(size, features, 0, matches, inliers), spread_of(size, features, 1, matches, inliers)) >
            SPREAD)
        member->start = RN_START_AT_LANDMARKS, member->use = RN_FRAME_USED, *any = true;
    return RN_OK;
}

rn_status rn_seek_landmarks(rn_merge_state *m, bool *any) {
    int level = 0;
    while (level < m->top_level && rn_max(m->level[level].width, m->level[level].height) > LONGEST_SIDE)
        level++;
    rn_list features[2] = {0}, matches = {0};
    rn_status status = RN_OK;
    for (int frame = 0; frame < m->count && status == RN_OK; frame++) {
        if (frame == m->summary.reference || m->members[frame].likeness >= SURE_LIKENESS) continue;
        status = place_by(m, frame, level, features, &matches, any);
        if (status == RN_OK && !features[0].count) break;
        if (status == RN_OK) status = rn_merge_advance(m, 0);
    }
    rn_list_destroy(&features[0]), rn_list_destroy(&features[1]), rn_list_destroy(&matches);
    return status;
}
