#include "stereo/stereo.h"

#include "stereo/census_kernel.h"
#include "stereo/check_kernel.h"

typedef struct job {
    rn_stereo_options options;
    int least, count;
} job;

static rn_status describe(rn_context *context, const rn_view *images, const rn_pair *pair, bool coloured) {
    take_census_args args = {
        .pair = *pair, .gain = (float)(255 / rn_white_of(images->type)), .coloured = coloured};
    for (int i = 0; i < 2; i++)
        RN_TRY(rn_view_as(context, &images[i], images->type == RN_U8 ? RN_U8 : RN_F32, 1, &args.images[i]));
    return RN_LAUNCH(context, take_census, &args, pair->width, pair->height, 2);
}

/* The words have served, and their planes are used again. A speckle is at most a hundredth of the image. */
static rn_status check(rn_context *context, const rn_pair *pair, const rn_stereo_options *options,
                       const rn_view *valid, float **map) {
    check_matches_args args = {
        .pair = *pair, .claims = options->check ? pair->words[0] : NULL, .map = (float *)pair->words[1]};
    const int speckle = rn_min(options->speckle, pair->width * pair->height / 100);
    *map = options->check ? args.map : pair->best;
    RN_TRY(rn_take_forest(context, pair->width, pair->height, true, &args.forest));
    RN_TRY(RN_LAUNCH(context, check_matches, &args, 1, pair->height, 1));
    if (options->check) {
        RN_TRY(RN_LAUNCH(context, smooth_matches, &args, pair->width, pair->height, 1));
        if (speckle > 1) {
            RN_TRY(RN_OVER_PLACES(context, link_matches, &args));
            RN_TRY(rn_grow_forest(context, &args.forest, true));
            RN_TRY(rn_prune_forest(context, &args.forest, speckle, false));
        }
        RN_TRY(RN_OVER_WORDS(context, fill_holes, &args));
    }
    return valid->data ? rn_write_members(context, &args.forest, valid) : RN_OK;
}

static rn_status match(rn_context *context, const rn_view *images, const rn_view *out, const void *settings) {
    const job *j = settings;
    const rn_stereo_options *options = &j->options;
    const bool sgm = options->method == RN_STEREO_SGM;
    rn_pair pair = {images->width, images->height, rn_places_across(images->width), .least = j->least,
                    .count = j->count};
    for (rn_arena arena = {0};;) {
        const size_t pixels = (size_t)pair.pitch * (size_t)pair.height;
        for (int i = 0; i < 2; i++) pair.words[i] = rn_arena_take_padded(&arena, pixels, sizeof(int));
        pair.keys = rn_arena_take_padded(&arena, pixels, sizeof(int));
        pair.best = rn_arena_take_padded(&arena, pixels, sizeof(float));
        if (arena.base) break;
        RN_TRY(rn_open_arena(context, &arena));
    }
    float *whole;
    RN_TRY(RN_WITH_SCRATCH(context, describe(context, images, &pair, !sgm)));
    RN_TRY((sgm ? rn_match_paths : rn_match_beliefs)(context, &pair, options));
    RN_TRY(check(context, &pair, options, &out[1], &whole));

    rn_view map = *out, guide;
    map.data = (uint8_t *)whole, map.stride = pair.pitch * (int64_t)sizeof(float);
    if (!options->filter) {
        const rn_array from = rn_array_of(context, &map), to = rn_array_of(context, out);
        return rn_copy(context, &from, &to);
    }
    rn_disparity_filter_options filter = rn_disparity_filter_defaults();
    filter.radius = options->filter;
    RN_TRY(rn_view_as_bytes(context, images, &guide));
    return rn_filter_once(context, &map, &guide, out, &filter);
}

rn_status rn_stereo(rn_context *context, const rn_array *left, const rn_array *right,
                    const rn_array *disparity, const rn_array *valid, const rn_stereo_options *options) {
    job j = {.options = options ? *options : rn_stereo_defaults(RN_STEREO_SGM)};
    RN_TRY(rn_check_grid(context, left, "left image", RN_PIXEL_TYPES));
    const int width = left->width, height = left->height;
    RN_TRY(
        rn_check_shaped(context, right, "right image", RN_ONLY(left->type), width, height, left->channels));
    RN_TRY(rn_check_shaped(context, disparity, "disparity", RN_ONLY(RN_F32), width, height, 1));
    RN_TRY(rn_check_plane(context, valid, "validity mask", RN_U8, left));
    RN_TRY(rn_check_stereo_options(context, &j.options));
    const int last = j.options.least + j.options.disparities - 1;
    j.least = rn_max(j.options.least, 1 - width), j.count = rn_min(last, width - 1) - j.least + 1;
    if (j.count < 1)
        return rn_fail(context, RN_ERROR_ARGUMENT, "the disparities %d to %d all leave an image %d wide",
                       j.options.least, last, width);
    if (j.options.method == RN_STEREO_SGM && j.count > RN_MAX_SGM_DISPARITIES)
        return rn_fail(context, RN_ERROR_UNSUPPORTED,
                       "sgm takes up to %d disparities, not %d; csbp takes any number",
                       RN_MAX_SGM_DISPARITIES, j.options.disparities);
    return rn_run(context, &(rn_operands){{left, right}, {disparity, valid}, 0}, match, &j);
}
