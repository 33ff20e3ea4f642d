/* SIFT: find extrema and their orientations, sort them, and describe those that are kept. */
#include "features/describe_kernel.h"
#include "features/grey.h"
#include "features/keypoints_kernel.h"
#include "features/orient_kernel.h"
#include "features/scale_space.h"
#include "rensha/features.h"

/* The densest pattern that peaks at an octave's finest level has an extremum for every 30 pixels. */
enum { PIXELS_PER_EXTREMUM = 24 };

rn_sift_options rn_sift_defaults(void) {
    return (rn_sift_options){.doubled = true,
                             .contrast = 0.05,
                             .edge = 10,
                             .orientations = 2,
                             .describe = true,
                             .root = true,
                             .type = RN_U8};
}

typedef struct description {
    rn_scale_space *space;
    bool root;
} description;

/* The pass that is in memory goes first. */
static rn_status describe(const description *job, const rn_view *keypoints, const rn_view *angles,
                          bool orients, const rn_view *descriptors) {
    rn_scale_space *space = job->space;
    const int teams = rn_warp_teams(space->context, keypoints->height);
    space->levels.extrema.data = NULL;
    for (int pass = space->passes - 1; pass >= 0; pass--) {
        RN_TRY(rn_make_sheets(space, pass));
        const orient_keypoints_args orient = {space->levels.sheets, teams, *keypoints, *angles};
        if (orients) RN_TRY(RN_LAUNCH(space->context, orient_keypoints, &orient, teams, 1, 1));
        const sift_describe_args args = {space->levels.sheets, teams,        job->root,
                                         *keypoints,           *descriptors, *angles};
        if (descriptors->data) RN_TRY(RN_LAUNCH(space->context, sift_describe, &args, teams, 1, 1));
    }
    return RN_OK;
}

static rn_view angles_of(const rn_view *keypoints) {
    rn_view angles = *keypoints;
    angles.data =
        keypoints->width > RN_KEYPOINT_ANGLE ? angles.data + RN_KEYPOINT_ANGLE * sizeof(float) : NULL;
    return angles;
}

static rn_status fill_features(rn_context *context, const rn_listing *listing, const void *job) {
    RN_TRY(RN_LAUNCH(context, list_keypoints, listing, listing->to[0].height, 1, 1));
    const rn_view angles = angles_of(&listing->to[0]);
    return listing->to[1].data ? describe(job, &listing->to[0], &angles, false, &listing->to[1]) : RN_OK;
}

/* After each pass only the strongest `most` stay. Extrema lie where the sort has its spare room. */
static rn_status detect(rn_scale_space *space, int orientations, int most, rn_items *features) {
    rn_context *context = space->context;
    const int extrema = (int)(space->largest_pass / PIXELS_PER_EXTREMUM) + 1;
    const int room = extrema * rn_max(orientations, 1) + (space->passes > 1 ? most : 0);
    rn_item *spare;
    RN_TRY(rn_take_items(context, room, 1 + space->passes, features, &spare));
    for (int pass = 0; pass < space->passes; pass++) {
        const shorten_args kept = {features->data, features->count, most};
        if (pass) RN_TRY(RN_LAUNCH(context, shorten, &kept, 1, 1, 1));
        space->levels.extrema =
            orientations ? (rn_items){spare, features->count + 1 + pass, extrema} : *features;
        RN_TRY(rn_make_sheets(space, pass));
        const orient_extrema_args args = {space->levels.sheets, rn_warp_teams(context, extrema), orientations,
                                          space->levels.extrema, *features};
        if (orientations) RN_TRY(RN_LAUNCH(context, orient_extrema, &args, args.tiles, 1, 1));
        RN_TRY(rn_sort_items(context, features, spare));
    }
    return RN_OK;
}

static rn_status check_options(rn_context *context, const rn_sift_options *options) {
    RN_TRY(rn_check_range(context, "max_features", options->max_features, 0, RN_MAX_FEATURES));
    RN_TRY(rn_check_range(context, "contrast", options->contrast, 0, 1));
    RN_TRY(rn_check_range(context, "edge", options->edge, 1, INFINITY));
    RN_TRY(rn_check_range(context, "orientations", options->orientations, 0, RN_MAX_ORIENTATIONS));
    if (options->type == RN_U8 || options->type == RN_F32) return RN_OK;
    return rn_fail(context, RN_ERROR_ARGUMENT, "descriptors are u8 or f32");
}

static rn_status sift(rn_context *context, const rn_array *image, const rn_array *mask,
                      const rn_sift_options *options, rn_list *list) {
    const rn_column columns[] = {{"keypoints", RN_F32, RN_KEYPOINT_COLUMNS},
                                 {options->describe ? "descriptors" : NULL, options->type, RN_SIFT_LENGTH}};
    int most = options->max_features ? options->max_features : RN_MAX_FEATURES;
    RN_TRY(rn_check_scene(context, image, mask));
    RN_TRY(check_options(context, options));
    RN_TRY(rn_check_list(context, list, columns, &most));
    rn_view grey, allowed;
    RN_TRY(rn_stage_scene(context, image, mask, &grey, &allowed));
    rn_scale_space space;
    RN_TRY(rn_open_scale_space(context, &grey, options, &space));
    space.levels.mask = allowed;
    space.levels.contrast = (float)(options->contrast / RN_SIFT_STEPS);
    space.levels.edge = (float)(options->edge + 2 + 1 / options->edge);
    rn_items features;
    RN_TRY(detect(&space, options->orientations, most, &features));
    return rn_deliver(context, &features, most, columns, fill_features, &(description){&space, options->root},
                      list);
}

rn_status rn_sift(rn_context *context, const rn_array *image, const rn_array *mask,
                  const rn_sift_options *options, rn_list *features) {
    const rn_sift_options chosen = options ? *options : rn_sift_defaults();
    return RN_WITH_SCRATCH(context, sift(context, image, mask, &chosen, features));
}

static rn_status describe_views(rn_context *context, const rn_view *in, const rn_view *out, const void *job) {
    (void)context;
    const rn_view angles = out[0].data ? out[0] : angles_of(in);
    return describe(job, in, &angles, out[0].data, &out[1]);
}

static rn_status describe_given(rn_context *context, const rn_array *image, const rn_operands *operands,
                                const rn_sift_options *options) {
    rn_view grey, allowed;
    RN_TRY(rn_stage_scene(context, image, NULL, &grey, &allowed));
    rn_scale_space space;
    RN_TRY(rn_open_scale_space(context, &grey, options, &space));
    return rn_run(context, operands, describe_views, &(description){&space, options->root});
}

rn_status rn_sift_describe(rn_context *context, const rn_array *image, const rn_array *keypoints,
                           const rn_array *angles, const rn_array *descriptors,
                           const rn_sift_options *options) {
    const rn_sift_options chosen = options ? *options : rn_sift_defaults();
    RN_TRY(rn_check_scene(context, image, NULL));
    if (!keypoints) return rn_fail(context, RN_ERROR_ARGUMENT, "keypoints are needed");
    if (!keypoints->height) return RN_OK;
    RN_TRY(rn_check_input(context, keypoints, "keypoints", RN_ONLY(RN_F32)));
    if (keypoints->width <= RN_KEYPOINT_SCALE || keypoints->channels > 1)
        return rn_fail(context, RN_ERROR_ARGUMENT,
                       "keypoints: each row must begin with x, y and scale, in one channel");
    if (angles)
        RN_TRY(rn_check_shaped(context, angles, "angles", RN_ONLY(RN_F32),
                               rn_clamp(angles->width, 1, RN_MAX_ORIENTATIONS), keypoints->height, 1));
    if (descriptors)
        RN_TRY(rn_check_shaped(context, descriptors, "descriptors", RN_ONLY(RN_U8) | RN_ONLY(RN_F32),
                               RN_SIFT_LENGTH, keypoints->height, 1));
    if (!angles && !descriptors) return RN_OK;
    const rn_operands operands = {{keypoints}, {angles, descriptors}, 0};
    return RN_WITH_SCRATCH(context, describe_given(context, image, &operands, &chosen));
}
