#include "io/video.h"

#include <stdlib.h>

#include "core/kernel.h"
#include "core/try.h"
#include "io/aide.h"
#include "io/alpha.h"
#include "io/files.h"
#include "io/scene.h"
#include "rensha/pixels.h"

enum { GROUP_PIXELS = 40000000 };

rn_video_options rn_video_defaults(void) {
    rn_video_options options = {.flow = rn_flow_defaults(RN_FLOW_TVL1),
                                .track = rn_track_defaults(),
                                .corners = rn_corner_defaults()};
    options.track.round_trip = 1, options.corners.max_corners = 1000;
    return options;
}

rn_status rn_open_video(rn_context *context, const char *const *paths, int count,
                        const rn_video_options *options, bool for_points, rn_video *video) {
    *video =
        (rn_video){context, paths, count, options, .sequence = {options->flow, .for_points = for_points}};
    if (for_points) video->sequence.options.levels = options->track.levels;
    if (!paths || count < 2) return rn_fail(context, RN_ERROR_ARGUMENT, "two frames or more are needed");
    for (int i = 0; i < count; i++) {
        char message[RN_MESSAGE_SIZE];
        FILE *file;
        const rn_status status = rn_open_input(paths[i], &file, message);
        if (status != RN_OK) return rn_fail(context, status, "%s", message);
        fclose(file);
    }
    rn_device_info device;
    RN_TRY(rn_context_info(context, &device));
    video->most_held = rn_min(rn_min(device.threads, count), RN_VIDEO_GROUP);
    for (int i = 0; i < video->most_held; i++) RN_TRY(rn_make_aide(context, &video->decoded[i].context));
    return RN_OK;
}

static void decode(void *user, int64_t index) {
    rn_video *video = user;
    struct rn_decoded *d = &video->decoded[index];
    d->status = rn_read_scene(d->context, video->paths[video->first + index], true, &d->picture);
}

/* The first frames' size is not known yet. */
static rn_status decode_group(rn_video *video) {
    const rn_sequence *sequence = &video->sequence;
    RN_TRY(rn_synchronize(video->context));
    for (int i = 0; i < video->held; i++) rn_picture_destroy(&video->decoded[i].picture);
    const int fitting = sequence->frames ? rn_max(GROUP_PIXELS / (sequence->width * sequence->height), 1) : 2;
    video->first += video->held;
    video->held = rn_min(rn_min(video->most_held, fitting), video->count - video->first);
    rn_run_parallel(video->context, decode, video, video->held);
    return RN_OK;
}

static rn_status fit_frame(const rn_video *video, const char *path, rn_array *pixels) {
    const rn_sequence *sequence = &video->sequence;
    if (!sequence->frames) return rn_check_flow_size(video->context, path, pixels->width, pixels->height);
    const rn_array first = {.type = sequence->type, .width = sequence->width, .height = sequence->height};
    return rn_fit_scene(video->context, path, pixels, video->paths[0], &first);
}

rn_status rn_report_video(const rn_video *video) {
    const rn_video_options *options = video->options;
    return rn_ask_progress(video->context, options->progress, options->user,
                           (double)video->sequence.frames / video->count);
}

rn_status rn_advance_video(rn_video *video, const rn_picture **frame) {
    const int index = (int)video->sequence.frames;
    RN_TRY(rn_report_video(video));
    if (rn_group_ends(video)) RN_TRY(decode_group(video));
    struct rn_decoded *d = &video->decoded[index - video->first];
    if (d->status != RN_OK) return rn_fail(video->context, d->status, "%s", rn_message(d->context));
    RN_TRY(fit_frame(video, video->paths[index], &d->picture.pixels));
    *frame = &d->picture;
    return rn_sequence_add(video->context, &video->sequence, &d->picture.pixels);
}

void rn_close_video(rn_video *video) {
    rn_sequence_destroy(video->context, &video->sequence);
    for (struct rn_decoded *d = video->decoded; d < video->decoded + RN_VIDEO_GROUP; d++)
        rn_picture_destroy(&d->picture), rn_context_destroy(d->context);
}
