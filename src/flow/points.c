#include "flow/points.h"

#include "flow/points_kernel.h"

rn_track_options rn_track_defaults(void) {
    return (rn_track_options){.window = 21, .iterations = 5, .texture = 0.001, .likeness = 0.5};
}

rn_flow_options rn_options_for_points(int levels) {
    rn_flow_options options = rn_flow_defaults(RN_FLOW_LK);
    options.levels = levels;
    return options;
}

static rn_status check_places(rn_context *context, const rn_array *places, const char *role, int count) {
    RN_TRY(rn_check_input(context, places, role, RN_ONLY(RN_F32)));
    return rn_check_shaped(context, places, role, RN_ONLY(RN_F32), rn_max(places->width, 2), count, 1);
}

rn_status rn_check_tracks(rn_context *context, const rn_tracks *tracks, const rn_track_options *options) {
    RN_TRY(rn_check_odd(context, "window", options->window, 3, RN_MAX_TRACK_WINDOW));
    RN_TRY(rn_check_range(context, "levels", options->levels, 0, RN_MAX_FLOW_LEVELS));
    RN_TRY(rn_check_range(context, "iterations", options->iterations, 1, 1000));
    RN_TRY(rn_check_range(context, "texture", options->texture, 0, 1));
    RN_TRY(rn_check_range(context, "likeness", options->likeness, -1, 1));
    RN_TRY(rn_check_range(context, "round_trip", options->round_trip, 0, RN_MAX_FLOW_SIDE));
    if (!tracks || !tracks->points || !tracks->moved)
        return rn_fail(context, RN_ERROR_ARGUMENT, "points, and an array for their new places, are needed");
    const int count = tracks->points->height;
    if (!count) return RN_OK;
    RN_TRY(check_places(context, tracks->points, "points", count));
    if (tracks->guesses) RN_TRY(check_places(context, tracks->guesses, "guesses", count));
    RN_TRY(rn_check_shaped(context, tracks->moved, "moved", RN_ONLY(RN_F32), 2, count, 1));
    if (tracks->status)
        RN_TRY(rn_check_shaped(context, tracks->status, "status", RN_ONLY(RN_U8), 1, count, 1));
    return tracks->error ? rn_check_shaped(context, tracks->error, "error", RN_ONLY(RN_F32), 1, count, 1)
                         : RN_OK;
}

/* Of the levels that there are. */
static int levels_for_points(const rn_flow_levels *levels, int asked) {
    int count = asked ? rn_min(asked, levels->count) : levels->count;
    while (!asked && count > 1 &&
           rn_min(levels->at[count - 1].width, levels->at[count - 1].height) < RN_SHORTEST_FOR_POINTS)
        count--;
    return count;
}

static rn_status launch(rn_context *context, const rn_view *in, const rn_view *out, const void *settings) {
    follow_points_args args = *(const follow_points_args *)settings;
    args.points = in[0], args.guesses = in[1], args.moved = out[0], args.status = out[1];
    return RN_LAUNCH(context, follow_points, &args, in->height, 1, 1);
}

rn_status rn_follow_points(rn_context *context, const rn_pyramids *pyramids, const rn_tracks *tracks,
                           const rn_track_options *options) {
    if (!tracks->points->height) return RN_OK;
    follow_points_args args = {pyramids->levels,
                               .frames = {pyramids->frames[0], pyramids->frames[1]},
                               .window = options->window,
                               .iterations = options->iterations,
                               .texture = (float)options->texture,
                               .round_trip = (float)options->round_trip,
                               .white = (float)rn_white_of(pyramids->type),
                               .likeness = (float)options->likeness};
    args.levels.count = levels_for_points(&args.levels, options->levels);
    const rn_flow_level *at = args.levels.at;
    for (int i = 0; i < args.levels.count; i++)
        args.scales[i][0] = (float)at[i].width / (float)at->width,
        args.scales[i][1] = (float)at[i].height / (float)at->height;
    rn_array error;
    if (tracks->error) {
        const bool overlaps = rn_array_overlap(tracks->error, tracks->points) ||
                              (tracks->guesses && rn_array_overlap(tracks->error, tracks->guesses));
        RN_TRY(rn_stage_output(context, tracks->error, overlaps, &error));
        args.error = rn_view_of(&error);
    }
    const rn_operands operands = {{tracks->points, tracks->guesses}, {tracks->moved, tracks->status}, 0};
    RN_TRY(rn_run(context, &operands, launch, &args));
    return tracks->error ? rn_unstage_output(context, &error, tracks->error) : RN_OK;
}

static rn_status track_pair(rn_context *context, const rn_array *first, const rn_array *second,
                            const rn_tracks *tracks, const rn_track_options *options) {
    RN_TRY(rn_check_tracks(context, tracks, options));
    const rn_flow_options plain = rn_options_for_points(options->levels);
    rn_pyramids pyramids;
    RN_TRY(rn_prepare_pair(context, first, second, &plain, true, &pyramids));
    return rn_follow_points(context, &pyramids, tracks, options);
}

rn_status rn_track_points(rn_context *context, const rn_array *first, const rn_array *second,
                          const rn_tracks *tracks, const rn_track_options *options) {
    const rn_track_options chosen = options ? *options : rn_track_defaults();
    return RN_WITH_SCRATCH(context, track_pair(context, first, second, tracks, &chosen));
}
