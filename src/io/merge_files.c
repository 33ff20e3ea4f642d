/* RAW files as a merge's source, and an image file as its sink. */
#include <stdlib.h>
#include <string.h>

#include "core/try.h"
#include "io/raw.h"
#include "io/writer.h"

typedef struct job {
    const char *const *paths;
    int count;
    rn_raw *raws;
    rn_writer writer;
} job;

static rn_status acquire(void *user, int index, rn_frame *frame, char *message) {
    const job *j = user;
    rn_raw *raw = &j->raws[index];
    const rn_status status = rn_raw_open(raw, j->paths[index], true, message);
    if (status != RN_OK) rn_raw_close(raw);
    *frame = (rn_frame){raw->pixels, raw->info.sensor, j->paths[index]};
    return status;
}

static void release(void *user, int index) { rn_raw_close(&((job *)user)->raws[index]); }

static rn_status write_band(void *user, rn_context *context, const rn_array *band, int top,
                            const rn_merge_summary *summary) {
    job *j = user;
    j->writer.header.camera = &j->raws[summary->reference].info.camera;
    const rn_status status = rn_writer_band(context, &j->writer, band, top);
    if (status != RN_ERROR_INPUT) return status;
    return rn_fail(context, status, "%s: %s", j->paths[summary->reference], rn_message(context));
}

/* All headers are read first, so that a stray file is found before any work is done. */
static rn_status check_header(rn_context *context, job *j, int index) {
    const char *path = j->paths[index];
    const rn_raw_info *first = &j->raws[0].info, *info = &j->raws[index].info;
    char message[RN_MESSAGE_SIZE];
    RN_TRY(rn_probe_raw(context, path, &j->raws[index].info));
    if (rn_raw_require_bayer(info, path, message) != RN_OK)
        return rn_fail(context, RN_ERROR_UNSUPPORTED, "%s", message);
    if (rn_check_frame_size(context, info->width, info->height) != RN_OK)
        return rn_fail(context, RN_ERROR_UNSUPPORTED, "%s: %s", path, rn_message(context));
    if (strcmp(info->camera.make, first->camera.make) != 0 ||
        strcmp(info->camera.model, first->camera.model) != 0)
        return rn_fail(context, RN_ERROR_INPUT, "%s: from another camera (%s) than %s (%s)", path,
                       info->camera.unique_model, j->paths[0], first->camera.unique_model);
    if (info->width != first->width || info->height != first->height)
        return rn_fail(context, RN_ERROR_INPUT, "%s: of another size (%dx%d) than %s (%dx%d)", path,
                       info->width, info->height, j->paths[0], first->width, first->height);
    return RN_OK;
}

static rn_status run(rn_context *context, job *j, const rn_merge_options *options,
                     rn_merge_summary *summary) {
    bool turns = false;
    for (int i = 0; i < j->count; i++) {
        RN_TRY(check_header(context, j, i));
        turns |= rn_writer_turns(&j->writer, &j->raws[i].info.camera);
    }
    const rn_source source = {j->count, j->raws[0].info.width, j->raws[0].info.height, j, acquire,
                              release,  rn_raw_overhead()};
    const int width = rn_merge_side(source.width, options->scale),
              height = rn_merge_side(source.height, options->scale);
    RN_TRY(rn_writer_set_size(context, &j->writer, width, height));
    const size_t pixel = rn_writer_pixel_bytes(&j->writer);
    const rn_sink sink = {.type = RN_U16,
                          .user = j,
                          .write = write_band,
                          .bytes_per_pixel = pixel,
                          .bytes = turns ? pixel * (size_t)width * (size_t)height : 0};
    return rn_merge_stream(context, &source, options, &sink, summary);
}

rn_status rn_merge_files(rn_context *context, const char *const *paths, int count, const char *output,
                         const rn_merge_options *merge, const rn_write_options *write,
                         rn_merge_summary *summary) {
    const rn_merge_options chosen = merge ? *merge : rn_merge_defaults();
    if (!paths || !output || count < 1 || count > RN_MAX_FRAMES)
        return rn_fail(context, RN_ERROR_ARGUMENT, "a merge takes 1 to %d frames and an output",
                       RN_MAX_FRAMES);
    job j = {.paths = paths, .count = count, .raws = calloc((size_t)count, sizeof(rn_raw))};
    if (!j.raws) return rn_fail(context, RN_ERROR_MEMORY, "out of memory");
    rn_status status = rn_writer_open(context, &j.writer, output, write, paths, count);
    if (status == RN_OK) status = run(context, &j, &chosen, summary);
    status = rn_writer_end(context, &j.writer, status);
    free(j.raws);
    return status;
}
