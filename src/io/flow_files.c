/* The flows of a video as files. Pictures are encoded side by side, after each group of frames. */
#include <stdlib.h>

#include "core/try.h"
#include "io/alpha.h"
#include "io/floats_file.h"
#include "io/flow_names.h"
#include "io/write_picture.h"

typedef struct job {
    rn_video video;
    rn_flow_names names;
    rn_array initial, flow; /* packed on the host */
    int waiting;            /* pictures that are not yet written */
    rn_picture pictures[RN_VIDEO_GROUP];
    rn_saving savings[RN_VIDEO_GROUP];
    int written;
} job;

static rn_status end_output(job *j, rn_output *output, rn_status status) {
    const rn_video_options *options = j->video.options;
    RN_TRY(rn_output_end(j->video.context, output, status));
    if (options->report) options->report(options->user, j->names.paths[j->written]);
    j->written++;
    return RN_OK;
}

/* A failure that came after these pictures does not undo them. */
static rn_status write_pictures(job *j) {
    rn_status status = RN_OK;
    rn_savings_encode(j->video.context, j->savings, j->waiting);
    for (int i = 0; i < j->waiting; i++)
        status =
            end_output(j, &j->savings[i].output, rn_saving_close(j->video.context, &j->savings[i], status));
    j->waiting = 0;
    return status;
}

static rn_status paint(job *j, const char *path) {
    rn_context *context = j->video.context;
    rn_picture *picture = &j->pictures[j->waiting];
    rn_saving *saving = &j->savings[j->waiting];
    rn_save_options save = rn_save_defaults();
    save.force = j->video.options->force;
    if (!picture->pixels.data)
        RN_TRY(rn_new_pixels(context, RN_U8, j->flow.width, j->flow.height, 3, &picture->pixels));
    RN_TRY(rn_draw_flow(context, &j->flow, &picture->pixels, j->video.options->longest));
    const rn_status status = rn_saving_open(context, saving, path, picture, &save);
    if (status != RN_OK)
        return rn_output_end(context, &saving->output, rn_saving_close(context, saving, status));
    j->waiting++;
    return rn_group_ends(&j->video) ? write_pictures(j) : RN_OK;
}

static rn_status do_pair(job *j, const char *path) {
    rn_context *context = j->video.context;
    RN_TRY(rn_sequence_flow(context, &j->video.sequence, j->initial.data ? &j->initial : NULL, &j->flow));
    RN_TRY(rn_report_video(&j->video));
    if (!rn_names_floats(&rn_flo_format, path)) return paint(j, path);
    rn_output output;
    const rn_status status = rn_output_open(context, &output, path, j->video.options->force, NULL, 0);
    return end_output(j, &output,
                      status == RN_OK ? rn_print_floats(context, &rn_flo_format, &output, &j->flow) : status);
}

static rn_status run(job *j) {
    rn_context *context = j->video.context;
    const rn_video_options *options = j->video.options;
    const rn_picture *frame;
    RN_TRY(rn_name_flows(&j->video, &j->names));
    if (options->longest != 0 && rn_names_floats(&rn_flo_format, j->names.paths[0]))
        return rn_fail(context, RN_ERROR_ARGUMENT, "%s: is no picture, and so has no use for --longest",
                       j->names.paths[0]);
    if (options->initial) RN_TRY(rn_read_flow(context, options->initial, &j->initial));
    RN_TRY(rn_advance_video(&j->video, &frame));
    const int width = frame->pixels.width, height = frame->pixels.height;
    if (options->initial && (j->initial.width != width || j->initial.height != height))
        return rn_fail(context, RN_ERROR_INPUT, "%s: is %dx%d, but %s is %dx%d", options->initial,
                       j->initial.width, j->initial.height, j->video.paths[0], width, height);
    RN_TRY(rn_new_pixels(context, RN_F32, width, height, 2, &j->flow));
    for (int pair = 0; pair < j->names.count; pair++) {
        RN_TRY(rn_advance_video(&j->video, &frame));
        RN_TRY(do_pair(j, j->names.paths[pair]));
    }
    return RN_OK;
}

rn_status rn_flow_files(rn_context *context, const char *const *paths, int count,
                        const rn_video_options *options) {
    if (!options || !options->output) return rn_fail(context, RN_ERROR_ARGUMENT, "an output is needed");
    job j = {0};
    rn_status status = rn_open_video(context, paths, count, options, false, &j.video);
    if (status == RN_OK) status = run(&j);
    const rn_status rest = write_pictures(&j);
    if (!j.written && j.names.made_folder) remove(options->output);
    for (int i = 0; i < RN_VIDEO_GROUP; i++) rn_picture_destroy(&j.pictures[i]);
    free(j.initial.data), free(j.flow.data);
    rn_free_flow_names(&j.names);
    rn_close_video(&j.video);
    return rest != RN_OK ? rest : status;
}
