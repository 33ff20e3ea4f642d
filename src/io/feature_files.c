/* Corners of a picture and matches between two, as tables. */
#include <stdlib.h>

#include "core/try.h"
#include "io/drawing.h"
#include "io/feature_table.h"
#include "io/scene.h"

rn_feature_file_options rn_feature_file_defaults(void) {
    return (rn_feature_file_options){rn_sift_defaults(), rn_corner_defaults(), rn_match_defaults(),
                                     .fit = rn_fit_defaults()};
}

/* What both calls hold. The mask is the first picture's. */
typedef struct job {
    rn_context *context;
    const rn_feature_file_options *options;
    const char *inputs[3]; /* the pictures, then the mask */
    rn_output output;
    rn_picture pictures[2], mask, drawing;
    const rn_array *allowed;
    rn_list features[2], matches;
    rn_array inliers, rows;
} job;

static rn_status open_job(job *j) {
    RN_TRY(rn_open_table(j->context, j->options, j->inputs, 3, &j->output));
    for (int i = 0; i < 2 && j->inputs[i]; i++)
        RN_TRY(rn_read_scene(j->context, j->inputs[i], true, &j->pictures[i]));
    RN_TRY(rn_read_mask(j->context, j->options->mask, true, &j->mask));
    return rn_fit_mask(j->context, j->options->mask, &j->mask, j->inputs[0], &j->pictures[0], &j->allowed);
}

static rn_status end_job(job *j, const rn_array *rows, rn_status status) {
    status = rn_end_table(j->context, j->options, &j->output, rows, status);
    for (int i = 0; i < 2; i++) rn_picture_destroy(&j->pictures[i]), rn_list_destroy(&j->features[i]);
    rn_picture_destroy(&j->mask), rn_picture_destroy(&j->drawing);
    rn_list_destroy(&j->matches);
    free(j->inliers.data), free(j->rows.data);
    return status;
}

rn_status rn_corners_file(rn_context *context, const char *path, const rn_feature_file_options *options,
                          int *count) {
    if (!path || !options) return rn_fail(context, RN_ERROR_ARGUMENT, "a picture and options are needed");
    job j = {context, options, .inputs = {path, NULL, options->mask}};
    rn_status status = open_job(&j);
    if (status == RN_OK)
        status = rn_corners(context, &j.pictures[0].pixels, j.allowed, &options->corners, &j.features[0]);
    if (count) *count = j.features[0].count;
    return end_job(&j, &j.features[0].arrays[0], status);
}

static rn_status verify(job *j, rn_fit *fit) {
    for (int i = 0; i < 2; i++)
        if (!j->features[i].count)
            return rn_fail(j->context, RN_ERROR_INPUT, "%s: has no features of enough contrast",
                           j->inputs[i]);
    RN_TRY(rn_fit_transform(j->context, &j->features[0].arrays[RN_KEYPOINTS],
                            &j->features[1].arrays[RN_KEYPOINTS], &j->matches.arrays[RN_PAIRS],
                            &j->options->fit, fit, &j->inliers));
    if (fit->significant) return RN_OK;
    return rn_fail(j->context, RN_ERROR_INPUT,
                   "%s and %s: the best %s explains %d of the %d matches, which may be chance", j->inputs[0],
                   j->inputs[1], j->options->fit.model == RN_FIT_AFFINE ? "affine map" : "homography",
                   fit->inliers, j->matches.count);
}

static void list_rows(job *j) {
    const int *pairs = j->matches.arrays[RN_PAIRS].data;
    for (int i = 0; i < j->matches.count; i++, pairs += 2) {
        if (j->options->verify && !((const uint8_t *)j->inliers.data)[i]) continue;
        float *row = (float *)j->rows.data + (ptrdiff_t)j->rows.height++ * j->rows.width;
        for (int k = 0; k < 4; k++)
            row[k] = ((const float *)j->features[k / 2]
                          .arrays[RN_KEYPOINTS]
                          .data)[(ptrdiff_t)pairs[k / 2] * RN_KEYPOINT_COLUMNS + k % 2];
        row[4] = ((const float *)j->matches.arrays[RN_DISTANCES].data)[i];
    }
}

static rn_save_options saving_of(const job *j) {
    rn_save_options save = rn_save_defaults();
    save.force = j->options->force, save.inputs = j->inputs, save.input_count = 3;
    return save;
}

static rn_status draw(job *j) {
    const rn_save_options save = saving_of(j);
    RN_TRY(rn_draw_matches(j->context, j->pictures, &j->rows, &j->drawing));
    return rn_write_picture(j->context, j->options->drawing, &j->drawing, &save);
}

static rn_status match(job *j, rn_match_summary *summary) {
    const rn_feature_file_options *options = j->options;
    const rn_save_options save = saving_of(j);
    RN_TRY(rn_check_drawing(j->context, options->drawing, options->output, &save));
    RN_TRY(open_job(j));
    rn_sift_options sift = options->sift;
    sift.describe = true, sift.type = RN_U8;
    for (int i = 0; i < 2; i++) {
        RN_TRY(rn_sift(j->context, &j->pictures[i].pixels, i ? NULL : j->allowed, &sift, &j->features[i]));
        summary->features[i] = j->features[i].count;
    }
    RN_TRY(rn_match(j->context, &j->features[0].arrays[RN_DESCRIPTORS],
                    &j->features[1].arrays[RN_DESCRIPTORS], NULL, &options->match, &j->matches));
    const int count = summary->matches = j->matches.count;
    j->inliers = rn_array_wrap(malloc((size_t)count + 1), RN_U8, RN_CPU, 1, count, 1);
    j->rows = rn_array_wrap(calloc((size_t)count + 1, 5 * sizeof(float)), RN_F32, RN_CPU, 5, 0, 1);
    if (!j->inliers.data || !j->rows.data) return rn_fail(j->context, RN_ERROR_MEMORY, "out of memory");
    if (options->verify) RN_TRY(verify(j, &summary->fit));
    list_rows(j);
    return options->drawing ? draw(j) : RN_OK;
}

rn_status rn_match_files(rn_context *context, const char *a, const char *b,
                         const rn_feature_file_options *options, rn_match_summary *summary) {
    if (!a || !b || !options || !summary)
        return rn_fail(context, RN_ERROR_ARGUMENT, "two pictures, options and a summary are needed");
    job j = {context, options, .inputs = {a, b, options->mask}};
    *summary = (rn_match_summary){0};
    return end_job(&j, &j.rows, match(&j, summary));
}
