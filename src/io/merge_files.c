/* Files as a merge's source, and as its sink memory, or an image file and a report. */
#include <stdlib.h>
#include <string.h>

#include "core/kernel.h"
#include "core/matrix.h"
#include "core/try.h"
#include "io/heritage.h"
#include "io/report.h"

typedef struct job {
    rn_frames frames;
    rn_framing framing;
    rn_heritage heritage;
    rn_camera camera;
    rn_writer writer;
    rn_array *kept;        /* in place of the writer; NULL if there is none */
    rn_gain_grid *shading; /* likewise */
    rn_output page;
    rn_report *report; /* likewise */
    rn_merge_summary summary;
} job;

/* Takes what the result inherits from the reference's file. */
static rn_status inherit(rn_context *context, job *j, const rn_merge_summary *summary) {
    const rn_raw_info *info = &j->frames.input[summary->reference].info;
    RN_TRY(rn_read_heritage(context, &j->frames, summary->reference, &j->heritage));
    j->camera = info->camera;
    if (j->framing.orientation) j->camera.orientation = j->framing.orientation;
    if (!j->kept) rn_bequeath(&j->heritage, &j->camera, &j->framing, summary->headroom, &j->writer);
    /* A flat measures the shading that a gain map would correct. */
    if (j->frames.flat) *j->shading = *j->frames.flat;
    if (!j->frames.flat && !rn_read_gain_maps(&j->heritage.tags, info, j->shading))
        free(j->shading), j->shading = NULL;
    return RN_OK;
}

static rn_status shade(rn_context *context, const job *j, const rn_array *band, int top) {
    if (!j->shading) return RN_OK;
    const rn_raw_info *info = &j->frames.input->info;
    const rn_box *region = &j->framing.region;
    const double per_pixel[] = {(RN_SHADING_WIDTH - 1.0) / info->width,
                                (RN_SHADING_HEIGHT - 1.0) / info->height};
    const double step[] = {per_pixel[0] * (region->x1 - region->x0) / j->framing.width,
                           per_pixel[1] * (region->y1 - region->y0) / j->framing.height};
    const rn_shading shading = {
        rn_array_wrap(j->shading, RN_F32, RN_CPU, RN_SHADING_WIDTH, RN_SHADING_HEIGHT, 3),
        {region->x0 * per_pixel[0] + step[0] / 2, region->y0 * per_pixel[1] + (top + 0.5) * step[1]},
        {step[0], step[1]}};
    return rn_shade(context, &shading, band);
}

/* The type of the pixels is known only with the first band. */
static rn_status keep_band(rn_context *context, rn_array *kept, const rn_array *band, int top) {
    if (top == 0) {
        *kept = rn_array_wrap(NULL, band->type, RN_CPU, kept->width, kept->height, 3);
        if (!(kept->data = rn_allocate((size_t)kept->row_stride * (size_t)kept->height)))
            return rn_fail(context, RN_ERROR_MEMORY, "out of memory: a result of %dx%d", kept->width,
                           kept->height);
    }
    const rn_array rows = rn_array_region(kept, 0, top, band->width, band->height);
    return rn_copy(context, band, &rows);
}

static rn_status write_band(void *user, rn_context *context, const rn_array *band, int top,
                            const rn_merge_summary *summary) {
    job *j = user;
    if (top == 0) RN_TRY(inherit(context, j, summary));
    RN_TRY(shade(context, j, band, top));
    if (j->report) RN_TRY(rn_report_band(context, j->report->after, band, top));
    const rn_box *box = &j->framing.written;
    const int first = rn_max(top, box->y0), end = rn_min(top + band->height, box->y1);
    if (first >= end) return RN_OK;
    const rn_array part = rn_array_region(band, box->x0, first - top, box->x1 - box->x0, end - first);
    if (j->kept) return keep_band(context, j->kept, &part, first - box->y0);
    const rn_status status = rn_writer_band(context, &j->writer, &part, first - box->y0);
    if (status != RN_ERROR_INPUT) return status;
    return rn_fail(context, status, "%s: %s", rn_frame_path(&j->frames, summary->reference),
                   rn_message(context));
}

static rn_status capture_before(void *user, rn_context *context, const rn_array *band, int top,
                                const rn_merge_summary *summary) {
    (void)summary;
    job *j = user;
    RN_TRY(shade(context, j, band, top));
    return rn_report_band(context, j->report->before, band, top);
}

/* The report compares the result with the reference alone, demosaiced and with all its grain. */
static rn_status write_report(rn_context *context, job *j, const rn_merge_options *merge) {
    rn_frames alone = j->frames;
    alone.repairs = false, alone.count = 1, alone.input += j->summary.reference,
    alone.path_of += j->summary.reference;
    const rn_source source = rn_frames_source(&alone);
    const rn_sink sink = {.type = RN_F32, .user = j, .write = capture_before};
    const rn_merge_options options = {.scale = merge->scale, .memory = merge->memory, .keep_defects = true};
    RN_TRY(rn_merge_stream(context, &source, &options, &sink, NULL));
    j->report->frames = &j->frames, j->report->summary = &j->summary, j->report->writer = &j->writer;
    RN_TRY(rn_write_report(context, j->report, j->page.file));
    return rn_output_close(context, &j->page);
}

/* From the different files and the region to the paths and whole frames that the caller knows. */
static void tell(const job *j, int width, int height, rn_merge_summary *summary) {
    rn_frame_summary *frames = summary->frames;
    const double x = j->framing.region.x0, y = j->framing.region.y0;
    *summary = j->summary;
    summary->frames = frames, summary->reference = j->frames.path_of[j->summary.reference];
    summary->width = width, summary->height = height;
    summary->frames_read += j->frames.path_count - j->frames.count;
    for (int i = 0; frames && i < j->frames.path_count; i++) {
        frames[i] = rn_path_summary(&j->frames, &j->summary, i);
        if (frames[i].use != RN_FRAME_USED) continue;
        rn_matrix h = rn_product((rn_matrix){{{1, 0, x}, {0, 1, y}, {0, 0, 1}}},
                                 rn_product(rn_matrix_from(frames[i].homography),
                                            (rn_matrix){{{1, 0, -x}, {0, 1, -y}, {0, 0, 1}}}));
        for (int k = 0; k < 9; k++) frames[i].homography[k / 3][k % 3] = h.m[k / 3][k % 3] / h.m[2][2];
    }
}

/* The reference, or before that is chosen a frame that is held as most are. */
static const rn_raw_info *stand_in(const rn_frames *frames, int reference) {
    int votes[9] = {0}, best = 0;
    for (int i = 0; i < frames->count; i++) {
        const int turn = frames->input[i].info.camera.orientation;
        if (++votes[turn] > votes[frames->input[best].info.camera.orientation]) best = i;
    }
    return &frames->input[reference >= 0 ? reference : best].info;
}

static rn_status choose_framing(rn_context *context, job *j, rn_merge_options *options, rn_box crop,
                                bool keeps_margins) {
    const rn_frames *frames = &j->frames;
    if (!rn_merge_side(1, options->scale))
        return rn_fail(context, RN_ERROR_ARGUMENT, "scale is %g; use 1 to 3", options->scale);
    if (options->reference >= frames->path_count)
        return rn_fail(context, RN_ERROR_ARGUMENT, "reference is %d, but the frames are 0 to %d",
                       options->reference, frames->path_count - 1);
    if (options->reference >= 0) options->reference = frames->frame_of[options->reference];
    return rn_choose_framing(context, stand_in(frames, options->reference), crop, options->scale,
                             keeps_margins, &j->framing);
}

/* The caller sets the sink's bytes and headroom. */
static rn_status merge_frames(rn_context *context, job *j, const rn_merge_options *options, rn_sink sink) {
    rn_frames *frames = &j->frames;
    RN_TRY(rn_frames_read_masters(context, frames));
    frames->region = j->framing.region;
    frames->repairs = !options->keep_defects && !frames->masters.dark; /* a dark frame has them too */
    const rn_source source = rn_frames_source(frames);
    sink.type = RN_U16, sink.user = j, sink.write = write_band, sink.bytes += frames->masters.bytes;
    const rn_status status = rn_merge_stream(context, &source, options, &sink, &j->summary);
    const char *first = rn_frame_path(frames, 0);
    if (status == RN_ERROR_MEMORY && !frames->failed && !j->writer.output.failed)
        return rn_fail(context, status, "%s: at %dx%d, %s", first, source.width, source.height,
                       rn_message(context));
    RN_TRY(status);
    j->summary.defects += frames->input[j->summary.reference].defects;
    return RN_OK;
}

static rn_status merge_to_file(rn_context *context, job *j, rn_merge_options options, rn_box crop) {
    rn_writer *writer = &j->writer;
    RN_TRY(choose_framing(context, j, &options, crop, !writer->encoder->rendered));
    const rn_box *written = &j->framing.written;
    RN_TRY(rn_writer_set_size(context, writer, written->x1 - written->x0, written->y1 - written->y0));
    rn_sink sink = {.bytes_per_pixel = rn_writer_pixel_bytes(writer),
                    .u16_headroom = writer->encoder->rendered ? 1 : RN_DNG_HEADROOM};
    for (int i = 0; i < j->frames.count; i++) {
        const size_t bytes = rn_writer_bytes(writer, j->frames.input[i].info.camera.orientation);
        sink.bytes = bytes > sink.bytes ? bytes : sink.bytes;
    }
    if (j->report) {
        rn_plan_report(j->report, &j->framing);
        if (!options.details) options.details = &j->report->own_details;
        j->report->details = options.details;
    }
    RN_TRY(merge_frames(context, j, &options, sink));
    RN_TRY(rn_finish_result(context, writer, &j->summary));
    return j->report ? write_report(context, j, &options) : RN_OK;
}

static rn_status begin_job(rn_context *context, job *j, const char *const *paths, int count) {
    *j = (job){0};
    if (!paths || count < 1 || count > RN_MAX_FRAMES)
        return rn_fail(context, RN_ERROR_ARGUMENT, "a merge takes 1 to %d frames", RN_MAX_FRAMES);
    j->shading = malloc(sizeof *j->shading);
    j->summary.frames = calloc((size_t)count, sizeof(rn_frame_summary));
    return j->shading && j->summary.frames ? RN_OK : rn_fail(context, RN_ERROR_MEMORY, "out of memory");
}

static void end_job(job *j) {
    rn_tags_destroy(&j->heritage.tags);
    rn_frames_close(&j->frames);
    free(j->shading);
    free(j->summary.frames);
}

/* No output may be a frame, a dark, a flat or the other output. */
static rn_status open_outputs(rn_context *context, job *j, const char *output, const rn_write_options *write,
                              const char *const *paths, int count, const rn_read_options *read) {
    RN_TRY(rn_writer_open(context, &j->writer, output, write, paths, count));
    for (int i = 0; read && i < 2; i++) {
        const char *path = i ? write->report : output;
        if (path) RN_TRY(rn_check_not_input(context, path, read->darks, read->dark_count));
        if (path) RN_TRY(rn_check_not_input(context, path, read->flats, read->flat_count));
    }
    if (!write->report) return RN_OK;
    if (rn_same_place(write->report, output))
        return rn_fail(context, RN_ERROR_ARGUMENT, "%s: is both the output and the report", output);
    if (!(j->report = calloc(1, sizeof *j->report)))
        return rn_fail(context, RN_ERROR_MEMORY, "out of memory");
    return rn_output_open(context, &j->page, write->report, write->force, paths, count);
}

rn_status rn_merge_files_as(rn_context *context, const char *const *paths, int count,
                            const rn_read_options *read, const char *output, const rn_merge_options *merge,
                            const rn_write_options *write, rn_merge_summary *summary) {
    const rn_write_options writing = write ? *write : rn_write_defaults();
    if (!output) return rn_fail(context, RN_ERROR_ARGUMENT, "a merge needs an output");
    job j;
    rn_status status = begin_job(context, &j, paths, count);
    if (status == RN_OK) status = open_outputs(context, &j, output, &writing, paths, count, read);
    if (status == RN_OK) status = rn_frames_open(context, &j.frames, paths, count, read);
    if (status == RN_OK)
        status = merge_to_file(context, &j, merge ? *merge : rn_merge_defaults(), writing.crop);
    if (status == RN_OK && summary) tell(&j, j.writer.header.width, j.writer.header.height, summary);
    status = rn_writer_end(context, &j.writer, status);
    if (j.report) status = rn_output_end(context, &j.page, status);
    rn_report_destroy(j.report);
    end_job(&j);
    return status;
}

rn_status rn_merge_files(rn_context *context, const char *const *paths, int count, const char *output,
                         const rn_merge_options *merge, const rn_write_options *write,
                         rn_merge_summary *summary) {
    return rn_merge_files_as(context, paths, count, NULL, output, merge, write, summary);
}

static rn_status merge_to_memory(rn_context *context, job *j, rn_merge_options options, rn_box crop,
                                 rn_merged *merged) {
    RN_TRY(choose_framing(context, j, &options, crop, true));
    RN_TRY(rn_make_origin(context, &j->frames, &j->framing, merged));
    j->kept = &merged->origin->written;
    RN_TRY(merge_frames(context, j, &options, (rn_sink){.u16_headroom = 1}));
    const rn_box *shown = &j->framing.shown;
    merged->pixels =
        rn_array_region(j->kept, shown->x0, shown->y0, shown->x1 - shown->x0, shown->y1 - shown->y0);
    merged->camera = j->camera;
    merged->origin->heritage = j->heritage, j->heritage = (rn_heritage){0};
    tell(j, merged->pixels.width, merged->pixels.height, &merged->summary);
    return RN_OK;
}

rn_status rn_merge_files_to_memory(rn_context *context, const char *const *paths, int count,
                                   const rn_read_options *read, const rn_merge_options *merge,
                                   const rn_box *crop, rn_merged *merged) {
    if (!merged) return rn_fail(context, RN_ERROR_ARGUMENT, "there is no place for the result");
    *merged = (rn_merged){0};
    job j;
    rn_status status = begin_job(context, &j, paths, count);
    if (status == RN_OK) status = rn_frames_open(context, &j.frames, paths, count, read);
    if (status == RN_OK)
        status = merge_to_memory(context, &j, merge ? *merge : rn_merge_defaults(),
                                 crop ? *crop : (rn_box){0}, merged);
    if (status != RN_OK) rn_merged_destroy(merged);
    end_job(&j);
    return status;
}
