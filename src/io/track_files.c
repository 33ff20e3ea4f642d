/* Corners through a video. A track ends for good when its point is lost, and new ones start at the strongest
 * corners that no track is near. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/kernel.h"
#include "core/try.h"
#include "io/drawing.h"
#include "io/feature_table.h"
#include "io/scene.h"
#include "io/video.h"

typedef struct job {
    rn_video video;
    const char **inputs; /* the frames, then the mask */
    rn_output output;
    FILE *table;
    rn_picture mask, drawing;
    rn_list corners;
    uint8_t *crowded; /* for each pixel, whether a track is near */

    int live, most;
    int64_t started;
    rn_trail *trails;
    float (*places)[2], *errors;
    uint8_t *found;
} job;

/* In every locale alike. */
static void print_decimal(FILE *file, float value, int digits) {
    const long long unit = llround(pow(10, digits)),
                    whole = llround(fminf(fabsf(value), 1e9f) * (double)unit);
    fprintf(file, ",%s%lld.%0*lld", value < 0 && whole ? "-" : "", whole / unit, digits, whole % unit);
}

static void extend_track(job *j, int index, const float *place, float error) {
    rn_trail *trail = &j->trails[index];
    memcpy(trail->places[trail->length++ % RN_TRAIL], place, sizeof *trail->places);
    memmove(j->places[index], place, sizeof *j->places);
    if (!j->table) return;
    fprintf(j->table, "%lld,%lld", (long long)j->video.sequence.frames - 1, (long long)trail->track);
    print_decimal(j->table, place[0], 3), print_decimal(j->table, place[1], 3),
        print_decimal(j->table, error, 5);
    fputc('\n', j->table);
}

static rn_status follow(job *j) {
    const rn_array places = rn_array_wrap(j->places, RN_F32, RN_CPU, 2, j->live, 1),
                   found = rn_array_wrap(j->found, RN_U8, RN_CPU, 1, j->live, 1),
                   errors = rn_array_wrap(j->errors, RN_F32, RN_CPU, 1, j->live, 1);
    RN_TRY(rn_sequence_track(j->video.context, &j->video.sequence,
                             &(rn_tracks){&places, NULL, &places, &found, &errors},
                             &j->video.options->track));
    j->live = 0;
    for (int i = 0; i < places.height; i++) {
        if (!j->found[i]) continue;
        j->trails[j->live] = j->trails[i];
        extend_track(j, j->live++, j->places[i], j->errors[i]);
    }
    return RN_OK;
}

static void mark_crowded(job *j, int width, int height) {
    const double reach = fmin(fmax(j->video.options->corners.distance, 1), width + height);
    memset(j->crowded, 0, (size_t)width * (size_t)height);
    for (int i = 0; i < j->live; i++) {
        const double x = j->places[i][0], y = j->places[i][1];
        for (int row = rn_max((int)floor(y - reach) + 1, 0); row < height && row < y + reach; row++) {
            const double half = sqrt(reach * reach - (row - y) * (row - y));
            const int begin = rn_max((int)floor(x - half) + 1, 0), end = rn_min((int)ceil(x + half), width);
            if (begin < end) memset(j->crowded + (ptrdiff_t)row * width + begin, 1, (size_t)(end - begin));
        }
    }
}

/* Corners are judged against the frame's strongest, whether or not that is tracked already. */
static rn_status replenish(job *j, const rn_picture *frame) {
    rn_context *context = j->video.context;
    const rn_video_options *options = j->video.options;
    const int width = frame->pixels.width, height = frame->pixels.height;
    const rn_array *allowed;
    RN_TRY(rn_fit_mask(context, options->mask, &j->mask, j->video.paths[0], frame, &allowed));
    rn_corner_options all = options->corners;
    all.max_corners = 0;
    RN_TRY(rn_corners(context, &frame->pixels, allowed, &all, &j->corners));
    if (!j->crowded && !(j->crowded = malloc((size_t)width * (size_t)height)))
        return rn_fail(context, RN_ERROR_MEMORY, "out of memory");
    mark_crowded(j, width, height);
    const float *corner = j->corners.arrays[0].data;
    for (int i = 0; i < j->corners.count && j->live < j->most; i++, corner += RN_CORNER_COLUMNS) {
        if (j->crowded[(ptrdiff_t)corner[RN_CORNER_Y] * width + (ptrdiff_t)corner[RN_CORNER_X]]) continue;
        j->trails[j->live] = (rn_trail){.track = j->started++};
        extend_track(j, j->live++, corner, 0);
    }
    return RN_OK;
}

static rn_status take_memory(job *j) {
    const rn_video *video = &j->video;
    const int asked = video->options->corners.max_corners;
    j->most = asked > 0 ? rn_min(asked, RN_MAX_FEATURES) : RN_MAX_FEATURES;
    const size_t most = (size_t)j->most;
    j->trails = calloc(most, sizeof *j->trails), j->places = calloc(most, sizeof *j->places);
    j->errors = calloc(most, sizeof *j->errors), j->found = calloc(most, sizeof *j->found);
    j->inputs = (const char **)calloc((size_t)video->count + 1, sizeof *j->inputs);
    if (!j->trails || !j->places || !j->errors || !j->found || !j->inputs)
        return rn_fail(video->context, RN_ERROR_MEMORY, "out of memory");
    memcpy((void *)j->inputs, (const void *)video->paths, (size_t)video->count * sizeof *j->inputs);
    j->inputs[video->count] = video->options->mask;
    return RN_OK;
}

static rn_status run(job *j) {
    rn_context *context = j->video.context;
    const rn_video_options *options = j->video.options;
    const int count = j->video.count;
    RN_TRY(take_memory(j));
    rn_save_options save = rn_save_defaults();
    save.force = options->force, save.inputs = j->inputs, save.input_count = count + 1;
    RN_TRY(rn_check_drawing(context, options->drawing, options->output, &save));
    RN_TRY(rn_check_table_name(context, options->output));
    if (options->output)
        RN_TRY(
            rn_output_open(context, &j->output, options->output, save.force, save.inputs, save.input_count));
    RN_TRY(rn_read_mask(context, options->mask, true, &j->mask));
    j->table = options->output ? j->output.file : options->stream;
    const rn_picture *frame = NULL;
    for (int i = 0; i < count; i++) {
        RN_TRY(rn_advance_video(&j->video, &frame));
        if (j->table && !i) fputs("frame,track,x,y,error\n", j->table);
        if (i) RN_TRY(follow(j));
        if (j->live < j->most && i + 1 < count) RN_TRY(replenish(j, frame));
        if (j->table && ferror(j->table))
            return options->output ? rn_output_failed(context, &j->output)
                                   : rn_fail(context, RN_ERROR_OUTPUT, "cannot write the tracks");
    }
    RN_TRY(rn_report_video(&j->video));
    if (!options->drawing || !frame) return RN_OK;
    RN_TRY(rn_draw_trails(context, &frame->pixels, j->trails, j->live, &j->drawing));
    return rn_write_picture(context, options->drawing, &j->drawing, &save);
}

rn_status rn_track_files(rn_context *context, const char *const *paths, int count,
                         const rn_video_options *options, int64_t *tracks) {
    if (!options) return rn_fail(context, RN_ERROR_ARGUMENT, "options are needed");
    job j = {0};
    rn_status status = rn_open_video(context, paths, count, options, true, &j.video);
    if (status == RN_OK) status = run(&j);
    if (j.output.path) status = rn_output_end(context, &j.output, status);
    if (tracks) *tracks = j.started;
    rn_close_video(&j.video);
    rn_picture_destroy(&j.mask), rn_picture_destroy(&j.drawing), rn_list_destroy(&j.corners);
    free(j.crowded), free(j.trails), free(j.places), free(j.errors), free(j.found), free((void *)j.inputs);
    return status;
}
