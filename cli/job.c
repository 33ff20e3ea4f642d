/* Running one merge, on whichever device can. */
#include "job.h"

#include <stdlib.h>

static rn_status find_files(rn_context *context, cli_paths typed, rn_listing *found,
                            const char *const **paths, int *count) {
    const rn_status status = rn_find_frames(context, typed.paths, typed.count, found);
    *paths = (const char *const *)found->paths, *count = found->count;
    return status == RN_OK && found->skipped_count ? rn_fail(context, RN_ERROR_INPUT, "%s", found->skipped[0])
                                                   : status;
}

rn_status cli_prepare_job(rn_context *context, cli_job *job) {
    rn_status status = job->model_path ? rn_read_model(context, job->model_path, &job->model) : RN_OK;
    job->merge.model = job->model;
    if (status == RN_OK)
        status = find_files(context, job->darks, &job->dark_files, &job->read.darks, &job->read.dark_count);
    if (status == RN_OK)
        status = find_files(context, job->flats, &job->flat_files, &job->read.flats, &job->read.flat_count);
    return status;
}

void cli_end_job(cli_job *job) {
    rn_model_destroy(job->model);
    rn_listing_destroy(&job->dark_files);
    rn_listing_destroy(&job->flat_files);
    free(job->darks.paths);
    free(job->flats.paths);
}

rn_status cli_start_engine(const cli_job *job, cli_engine *engine) {
    *engine = (cli_engine){0};
    return cli_start_device(job->hardware, &engine->context, &engine->device);
}

static void give_up_gpu(cli_engine *engine, const char *why) {
    snprintf(engine->note, sizeof engine->note, "the CPU, as the GPU %s: %s", why, rn_message(engine->gpu));
    rn_context_destroy(engine->gpu);
    engine->gpu = NULL;
}

void cli_size_up(const cli_job *job, cli_engine *engine, const char *frame, int count) {
    const rn_box *crop = &job->write.crop;
    rn_raw_info raw;
    rn_device_info gpu;
    if (job->hardware.device != CLI_AUTO || rn_probe_raw(engine->context, frame, &raw) != RN_OK) return;
    const int width = crop->x1 ? crop->x1 - crop->x0 : raw.width,
              height = crop->x1 ? crop->y1 - crop->y0 : raw.height;
    if (rn_merge_favours_gpu(engine->context, width, height, count, &job->merge) &&
        cli_start_device((cli_hardware){CLI_CUDA, job->hardware.threads}, &engine->gpu, &gpu) != RN_OK)
        give_up_gpu(engine, "did not start");
}

/* A GPU that has less room than the budget gets a smaller one, and so works in bands. */
static rn_status merge_on(rn_context *context, const cli_job *job, cli_engine *engine, cli_result *result) {
    rn_merge_options options = job->merge;
    const rn_status status = rn_context_info(context, &engine->device);
    size_t room = 0;
    if (status == RN_OK && engine->device.device == RN_CUDA) rn_default_budget(context, &room);
    room += room / 2;
    if (room && options.memory > room) options.memory = room;
    result->summary = (rn_merge_summary){.frames = result->frames};
    return status != RN_OK ? status
                           : rn_merge_files_as(context, result->paths, result->count, &job->read,
                                               result->output, &options, &job->write, &result->summary);
}

rn_status cli_run_merge(const cli_job *job, cli_engine *engine, cli_result *result) {
    if (engine->gpu) {
        const rn_status status = merge_on(engine->gpu, job, engine, result);
        if (status != RN_ERROR_MEMORY && status != RN_ERROR_DEVICE)
            return rn_fail(engine->context, status, "%s", rn_message(engine->gpu));
        give_up_gpu(engine, status == RN_ERROR_MEMORY ? "lacks room" : "failed");
    }
    return merge_on(engine->context, job, engine, result);
}
