#include "io/frames.h"

#include <stdlib.h>

#include "core/try.h"
#include "io/files.h"

typedef struct probe {
    rn_status status;
    uint64_t fingerprint;
    char message[RN_MESSAGE_SIZE];
} probe;

typedef struct probing {
    rn_frames *frames;
    probe *probes;
} probing;

static void probe_one(void *user, int64_t i) {
    const probing *job = user;
    const char *path = job->frames->paths[i];
    rn_input *input = &job->frames->input[i];
    probe *p = &job->probes[i];
    p->status = rn_input_open(input, path, &job->frames->options, RN_HEADER_ONLY, p->message);
    rn_input_close(input);
    if (p->status == RN_OK) p->fingerprint = rn_fingerprint(path);
}

static rn_status admit(rn_context *context, rn_frames *f, const probe *probes, int index) {
    const char *path = f->paths[index];
    const rn_raw_info *info = &f->input[index].info;
    char why[RN_MESSAGE_SIZE / 2];
    if (probes[index].status != RN_OK)
        return rn_fail(context, probes[index].status, "%s", probes[index].message);
    if (rn_check_frame_size(context, info->width, info->height) != RN_OK)
        return rn_fail(context, RN_ERROR_UNSUPPORTED, "%s: %s", path, rn_message(context));
    if (!rn_inputs_match(&f->input[0].info, info, why, sizeof why))
        return rn_fail(context, RN_ERROR_INPUT, "%s: %s %s", path, why, f->paths[0]);
    int frame = 0;
    while (frame < f->count && !(probes[f->path_of[frame]].fingerprint == probes[index].fingerprint &&
                                 rn_same_bytes(rn_frame_path(f, frame), path)))
        frame++;
    f->frame_of[index] = frame;
    if (frame == f->count) f->input[frame] = f->input[index], f->path_of[f->count++] = index;
    return RN_OK;
}

rn_status rn_frames_open(rn_context *context, rn_frames *f, const char *const *paths, int count,
                         const rn_read_options *options) {
    *f = (rn_frames){.paths = paths,
                     .path_count = count,
                     .options = options ? *options : (rn_read_options){0},
                     .frame_of = calloc((size_t)count, sizeof(int)),
                     .path_of = calloc((size_t)count, sizeof(int)),
                     .input = calloc((size_t)count, sizeof(rn_input))};
    probing job = {f, calloc((size_t)count, sizeof(probe))};
    if (!f->frame_of || !f->path_of || !f->input || !job.probes) {
        free(job.probes);
        return rn_fail(context, RN_ERROR_MEMORY, "out of memory");
    }
    rn_run_parallel(context, probe_one, &job, count);
    rn_status status = RN_OK;
    for (int i = 0; i < count && status == RN_OK; i++) status = admit(context, f, job.probes, i);
    free(job.probes);
    f->region = (rn_box){0, 0, f->input->info.width, f->input->info.height};
    return status;
}

rn_status rn_frames_read_masters(rn_context *context, rn_frames *f) {
    if (f->options.flat_count > 0 && !(f->flat = malloc(sizeof *f->flat)))
        return rn_fail(context, RN_ERROR_MEMORY, "out of memory");
    return rn_read_masters(context, &f->options, &f->input->info, f->paths[0], &f->masters, f->flat);
}

static rn_status acquire(void *user, int index, rn_frame *frame, char *message) {
    rn_frames *f = user;
    const char *path = rn_frame_path(f, index);
    rn_input *input = &f->input[index];
    const rn_raw_info probed = input->info;
    if (!f->masters.bytes) input->top = f->region.y0, input->bottom = f->region.y1;
    rn_status status = rn_input_open(input, path, &f->options, f->repairs ? RN_REPAIRED : RN_WHOLE, message);
    if (status == RN_OK && !rn_inputs_match(&probed, &input->info, message, RN_MESSAGE_SIZE))
        status = rn_describe(message, RN_ERROR_INPUT, path, "its pixels do not fit its header");
    if (status != RN_OK) {
        rn_input_close(input);
        f->failed = true;
        return status;
    }
    rn_apply_masters(&f->masters, input);
    const rn_box *r = &f->region;
    *frame = (rn_frame){rn_array_region(&input->pixels, r->x0, r->y0, r->x1 - r->x0, r->y1 - r->y0),
                        input->info.sensor, path};
    return RN_OK;
}

static void release(void *user, int index) { rn_input_close(&((rn_frames *)user)->input[index]); }

rn_source rn_frames_source(rn_frames *f) {
    const rn_raw_info *info = &f->input->info;
    const int width = f->region.x1 - f->region.x0, height = f->region.y1 - f->region.y0;
    const size_t outside = (size_t)info->width * (size_t)info->height - (size_t)width * (size_t)height;
    return (rn_source){.count = f->count,
                       .width = width,
                       .height = height,
                       .user = f,
                       .acquire = acquire,
                       .release = release,
                       .frame_overhead = f->input->overhead + 2 * (size_t)info->channels * outside,
                       .full_colour = info->channels == 3,
                       .writable = true};
}

void rn_frames_close(rn_frames *f) {
    rn_masters_destroy(&f->masters);
    free(f->flat);
    free(f->frame_of);
    free(f->path_of);
    free(f->input);
}
