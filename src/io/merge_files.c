/* Files as a merge's source, and an image file and a report as its sink. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/kernel.h"
#include "core/matrix.h"
#include "core/try.h"
#include "io/frames.h"
#include "io/framing.h"
#include "io/report.h"
#include "io/writer.h"

/* Past seven stops, 16 bits would leave the reference only a few hundred levels. Floats come no sooner than
 * that, because not every editor reads them. */
#define DNG_HEADROOM 140.0f

typedef struct job {
    rn_frames frames;
    rn_framing framing;
    rn_writer writer;
    rn_gain_grid *shading; /* NULL if there is none */
    rn_output page;
    rn_report *report; /* NULL if there is none */
    rn_merge_summary summary;
} job;

/* Takes what the result inherits from the reference's file. */
static rn_status inherit(rn_context *context, job *j, const rn_merge_summary *summary) {
    const rn_input *input = &j->frames.input[summary->reference];
    rn_writer *writer = &j->writer;
    char message[RN_MESSAGE_SIZE];
    FILE *file;
    rn_tags tags = {0};
    const rn_status status = rn_open_input(rn_frame_path(&j->frames, summary->reference), &file, message);
    if (status != RN_OK) return rn_fail(context, status, "%s", message);
    rn_read_tags(file, (size_t)1 << 26, &tags);
    fclose(file);
    writer->camera = input->info.camera;
    if (j->framing.orientation) writer->camera.orientation = j->framing.orientation;
    /* Without a curve to hold the highlights, a picture stays at the shortest exposure's brightness. */
    if (!writer->encoder->rendered || writer->render.curve == RN_CURVE_CAMERA)
        writer->camera.colour.baseline_exposure += log2f(summary->headroom);
    rn_carry_exif(&tags, &writer->tags);
    if (!writer->encoder->rendered && !input->developed && !input->info.is_picture) {
        rn_carry_dng_tags(&tags, j->framing.whole && summary->headroom == 1, &writer->tags);
        if (j->framing.whole) rn_carry_lens_opcodes(&tags, j->frames.flat, &writer->tags);
        if (j->framing.whole && rn_find_tag(&tags, RN_MAIN, TIFFTAG_DEFAULTCROPSIZE))
            rn_put_crop(j->framing.shown, &writer->tags);
    }
    /* A flat measures the shading that a gain map would correct. */
    if (j->frames.flat) *j->shading = *j->frames.flat;
    if (!j->frames.flat && !rn_read_gain_maps(&tags, &input->info, j->shading))
        free(j->shading), j->shading = NULL;
    writer->tags.out_of_memory |= tags.out_of_memory;
    rn_tags_destroy(&tags);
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
static void tell(const job *j, rn_merge_summary *summary) {
    rn_frame_summary *frames = summary->frames;
    const double x = j->framing.region.x0, y = j->framing.region.y0;
    *summary = j->summary;
    summary->frames = frames, summary->reference = j->frames.path_of[j->summary.reference];
    summary->width = j->writer.header.width, summary->height = j->writer.header.height;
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

static rn_status run(rn_context *context, job *j, rn_merge_options options, rn_box crop) {
    rn_frames *frames = &j->frames;
    rn_writer *writer = &j->writer;
    if (!rn_merge_side(1, options.scale))
        return rn_fail(context, RN_ERROR_ARGUMENT, "scale is %g; use 1 to 3", options.scale);
    if (options.reference >= frames->path_count)
        return rn_fail(context, RN_ERROR_ARGUMENT, "reference is %d, but the frames are 0 to %d",
                       options.reference, frames->path_count - 1);
    if (options.reference >= 0) options.reference = frames->frame_of[options.reference];
    RN_TRY(rn_choose_framing(context, stand_in(frames, options.reference), crop, options.scale,
                             !writer->encoder->rendered, &j->framing));
    const rn_box *written = &j->framing.written;
    RN_TRY(rn_writer_set_size(context, writer, written->x1 - written->x0, written->y1 - written->y0));
    RN_TRY(rn_frames_read_masters(context, frames));
    frames->region = j->framing.region;
    frames->repairs = !options.keep_defects && !frames->masters.dark; /* a dark frame has them too */
    const rn_source source = rn_frames_source(frames);
    rn_sink sink = {.type = RN_U16,
                    .user = j,
                    .write = write_band,
                    .bytes_per_pixel = rn_writer_pixel_bytes(writer),
                    .u16_headroom = writer->encoder->rendered ? 1 : DNG_HEADROOM};
    for (int i = 0; i < frames->count; i++) {
        const size_t bytes =
            frames->masters.bytes + rn_writer_bytes(writer, frames->input[i].info.camera.orientation);
        sink.bytes = bytes > sink.bytes ? bytes : sink.bytes;
    }
    if (j->report) {
        rn_plan_report(j->report, &j->framing);
        if (!options.details) options.details = &j->report->own_details;
        j->report->details = options.details;
    }
    RN_TRY(rn_merge_stream(context, &source, &options, &sink, &j->summary));
    j->summary.defects += frames->input[j->summary.reference].defects;
    if (!writer->encoder->rendered) rn_put_noise(&j->summary.result_noise, 3, &writer->tags);
    RN_TRY(rn_writer_finish(context, writer));
    return j->report ? write_report(context, j, &options) : RN_OK;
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
    if (!paths || !output || count < 1 || count > RN_MAX_FRAMES)
        return rn_fail(context, RN_ERROR_ARGUMENT, "a merge takes 1 to %d frames and an output",
                       RN_MAX_FRAMES);
    job j = {.shading = malloc(sizeof *j.shading),
             .summary.frames = calloc((size_t)count, sizeof(rn_frame_summary))};
    rn_status status = j.shading && j.summary.frames
                           ? open_outputs(context, &j, output, &writing, paths, count, read)
                           : rn_fail(context, RN_ERROR_MEMORY, "out of memory");
    if (status == RN_OK) status = rn_frames_open(context, &j.frames, paths, count, read);
    if (status == RN_OK) status = run(context, &j, merge ? *merge : rn_merge_defaults(), writing.crop);
    if (status == RN_OK && summary) tell(&j, summary);
    status = rn_writer_end(context, &j.writer, status);
    if (j.report) status = rn_output_end(context, &j.page, status);
    rn_report_destroy(j.report);
    rn_frames_close(&j.frames);
    free(j.shading);
    free(j.summary.frames);
    return status;
}

rn_status rn_merge_files(rn_context *context, const char *const *paths, int count, const char *output,
                         const rn_merge_options *merge, const rn_write_options *write,
                         rn_merge_summary *summary) {
    return rn_merge_files_as(context, paths, count, NULL, output, merge, write, summary);
}
