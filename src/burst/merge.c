/* The merge's entry points, and its stages in order. */
#include "burst/merge.h"

#include <math.h>
#include <stdlib.h>

#include "core/array.h"

rn_merge_options rn_merge_defaults(void) {
    return (rn_merge_options){
        .scale = 1, .reference = RN_AUTO_REFERENCE, .quality = RN_QUALITY_STANDARD, .denoise = 1};
}

int rn_merge_side(int side, double scale) { return scale >= 1 && scale <= 3 ? (int)lround(side * scale) : 0; }

static const rn_model *model_for(const rn_merge_options *options) {
    if (options->quality == RN_QUALITY_FAST) return NULL;
    return options->model                        ? options->model
           : options->quality == RN_QUALITY_BEST ? &rn_best_model
                                                 : &rn_standard_model;
}

/* The figures are from docs/performance.md. Decoding and writing cost the same on both devices, and the GPU's
 * own work is small. */
bool rn_merge_favours_gpu(const rn_context *cpu, int width, int height, int count,
                          const rn_merge_options *given) {
    const rn_merge_options chosen = given ? *given : rn_merge_defaults(), *options = &chosen;
    const double gpu_start = 0.33, upload_per_sample = 0.3e-9, per_fine_sample = 4e-9, per_pixel = 20e-9;
    const double per_sample = options->quality == RN_QUALITY_BEST && count > 1 ? 35e-9
                              : options->quality                               ? 11e-9
                                                                               : 7e-9;
    const double per_weight = cpu->isa == RN_ISA_AMX ? 0.8e-12 : 2e-12;
    const rn_model *model = model_for(options);
    const double pixels = (double)width * height,
                 fine = options->scale > 1 ? options->scale * options->scale : 0;
    const double network = model ? rn_parameter_count(&model->shape) * per_weight * fmax(fine, 1) : 0;
    const double seconds =
        pixels * (count * (per_sample + fine * per_fine_sample) + (1 + fine / 2) * per_pixel + network);
    return seconds / pow(cpu->threads.count, 0.9) > gpu_start + pixels * count * upload_per_sample;
}

rn_status rn_merge_advance(rn_merge_state *m, double work) {
    m->work_done += work;
    return rn_ask_progress(m->context, m->options.progress, m->options.progress_user,
                           fmin(m->work_done / m->work, 1));
}

static rn_status check(rn_context *context, const rn_source *source, const rn_merge_options *options) {
    if (source->count < 1 || source->count > RN_MAX_FRAMES)
        return rn_fail(context, RN_ERROR_ARGUMENT, "%d frames; a burst has 1 to %d", source->count,
                       RN_MAX_FRAMES);
    RN_TRY(rn_check_frame_size(context, source->width, source->height));
    if (!rn_merge_side(1, options->scale))
        return rn_fail(context, RN_ERROR_ARGUMENT, "scale is %g; use 1 to 3", options->scale);
    if (options->reference < RN_AUTO_REFERENCE || options->reference >= source->count)
        return rn_fail(context, RN_ERROR_ARGUMENT, "reference is %d, but the frames are 0 to %d",
                       options->reference, source->count - 1);
    if ((unsigned)options->pairs > RN_PAIRS_ALL || (unsigned)options->quality > RN_QUALITY_BEST)
        return rn_fail(context, RN_ERROR_ARGUMENT, "unknown choice of pairs or quality");
    if (!(options->denoise >= 0 && options->denoise <= 1))
        return rn_fail(context, RN_ERROR_ARGUMENT, "denoise is %g; use 0 to 1", options->denoise);
    if (options->model && options->quality == RN_QUALITY_FAST)
        return rn_fail(context, RN_ERROR_ARGUMENT, "quality 'fast' uses no model");
    return RN_OK;
}

static rn_status run_stages(rn_merge_state *m) {
    RN_TRY(rn_merge_plan(m));
    RN_TRY(rn_inspect(m));
    if (!m->sink->write) return rn_cache_fetch_run(m, 0, 1, &(rn_batch){0}); /* which repairs it */
    if (m->sensor.period && !m->options.model && m->model == &rn_standard_model)
        m->model = &rn_standard_other_model;
    RN_TRY(rn_align(m));
    if (m->count > 1) {
        bool far_more;
        RN_TRY(rn_confirm_noise(m, &far_more));
        if (far_more) RN_TRY(rn_forget_motion(m)); /* it took noise for detail */
        if (far_more) RN_TRY(rn_align(m));
    }
    rn_settle_range(m);
    if (rn_realigns(m)) RN_TRY(rn_realign(m));
    RN_TRY(rn_make_bands(m));
    RN_TRY(rn_summarise(m));
    RN_TRY(rn_synchronize(m->context));
    return rn_merge_advance(m, m->work);
}

static rn_status merge(rn_context *context, const rn_source *source, const rn_merge_options *options,
                       const rn_sink *sink, const rn_array *result, rn_merge_summary *summary) {
    rn_merge_state m = {
        .context = context, .source = source, .sink = sink, .result = result, .options = *options};
    m.count = source->count;
    m.model = model_for(options);
    m.sensor = (rn_sensor_layout){.width = source->width, .height = source->height};
    m.summary = (rn_merge_summary){.width = rn_merge_side(source->width, options->scale),
                                   .height = rn_merge_side(source->height, options->scale),
                                   .reference = options->reference,
                                   .frames = summary ? summary->frames : NULL,
                                   .saturation = 1};
    m.enlarging = m.summary.width != source->width || m.summary.height != source->height;
    m.work = source->count * (1.5 + rn_band_work(&m) + (rn_realigns(&m) ? 2 * RN_DRAFTS : 0));

    const int mark = rn_scratch_mark(context);
    const rn_status status = run_stages(&m);
    if (status != RN_OK) rn_synchronize(context); /* the caller may free its frames next */
    rn_cache_empty(&m);
    free(m.slots);
    free(m.pairs);
    free(m.members);
    free(m.host_blocks);
    if (summary && status == RN_OK) *summary = m.summary;
    return rn_scratch_rewind(context, mark, status);
}

static rn_status check_result_type(rn_context *context, rn_type type) {
    if (type == RN_U16 || type == RN_F32) return RN_OK;
    return rn_fail(context, RN_ERROR_ARGUMENT, "the result must be u16 or f32");
}

rn_status rn_merge_stream(rn_context *context, const rn_source *source, const rn_merge_options *options,
                          const rn_sink *sink, rn_merge_summary *summary) {
    const rn_merge_options chosen = options ? *options : rn_merge_defaults();
    if (!source || !source->acquire || !sink || !sink->write)
        return rn_fail(context, RN_ERROR_ARGUMENT, "a source and a sink are needed");
    RN_TRY(check(context, source, &chosen));
    RN_TRY(check_result_type(context, sink->type));
    return merge(context, source, &chosen, sink, NULL, summary);
}

static rn_status acquire_from_array(void *user, int index, rn_frame *frame, char *message) {
    (void)message;
    *frame = ((const rn_frame *)user)[index];
    return RN_OK;
}

static rn_status write_to_array(void *user, rn_context *context, const rn_array *band, int top,
                                const rn_merge_summary *summary) {
    (void)summary;
    const rn_array rows = rn_array_region(user, 0, top, band->width, band->height);
    return rn_copy(context, band, &rows);
}

rn_status rn_merge(rn_context *context, const rn_frame *frames, int count, const rn_merge_options *options,
                   const rn_array *result, rn_merge_summary *summary) {
    const rn_merge_options chosen = options ? *options : rn_merge_defaults();
    if (!frames || count < 1) return rn_fail(context, RN_ERROR_ARGUMENT, "there are no frames");
    const rn_source source = {.count = count,
                              .width = frames->pixels.width,
                              .height = frames->pixels.height,
                              .user = (void *)frames,
                              .acquire = acquire_from_array,
                              .full_colour = frames->pixels.channels == 3};
    RN_TRY(check(context, &source, &chosen));
    RN_TRY(rn_array_check_size(context, result, "result", rn_merge_side(source.width, chosen.scale),
                               rn_merge_side(source.height, chosen.scale), 3));
    RN_TRY(check_result_type(context, result->type));
    for (int i = 0; i < count; i++)
        if (rn_array_overlap(&frames[i].pixels, result))
            return rn_fail(context, RN_ERROR_ARGUMENT, "the result overlaps frame %d", i);
    const rn_sink sink = {.type = result->type, .user = (void *)result, .write = write_to_array};
    const bool in_place = result->device == context->device && rn_array_is_dense(result);
    return merge(context, &source, &chosen, &sink, in_place ? result : NULL, summary);
}

rn_status rn_repair_frame(rn_context *context, const rn_frame *frame, int *defects) {
    if (!frame || !defects) return rn_fail(context, RN_ERROR_ARGUMENT, "a frame and a count are needed");
    const rn_array *pixels = &frame->pixels;
    const rn_source source = {
        1, pixels->width, pixels->height, (void *)frame, acquire_from_array, .writable = true};
    const rn_merge_options options = {.scale = 1};
    rn_merge_summary summary = {0};
    RN_TRY(check(context, &source, &options));
    if (pixels->device != context->device || !rn_array_is_dense(pixels))
        return rn_fail(context, RN_ERROR_ARGUMENT, "the frame must be dense, and on the context's device");
    RN_TRY(merge(context, &source, &options, &(rn_sink){.type = RN_U16}, NULL, &summary));
    *defects = summary.defects;
    return RN_OK;
}
