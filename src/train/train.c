/* The loop of training. Every random choice follows from the seed and the step, so a checkpoint needs no more
 * than the parameters and the optimiser's state. */
#include <stdlib.h>
#include <zlib.h>

#include "core/system.h"
#include "train/run.h"
#include "train/update_kernel.h"

enum { VALIDATION_PATCHES = 256, WARM_UP = 500 };
enum { FOR_PARAMETERS, FOR_SPLIT, FOR_VALIDATION, FOR_TRAINING }; /* streams of the seed */

rn_train_options rn_train_defaults(rn_quality quality) {
    const bool best = quality == RN_QUALITY_BEST;
    return (rn_train_options){.layers = best ? 17 : 10,
                              .channels = best ? 96 : 32,
                              .activation = RN_PRELU,
                              .loss = best ? RN_LOSS_RMS : RN_LOSS_L1,
                              .steps = best ? 160000 : 400000,
                              .batch = 44,
                              .patch = 96,
                              .vivid = best ? 0 : 0.06,
                              .dim = best ? 0 : 0.14,
                              .validation = 0.05,
                              .checkpoint_seconds = 60};
}

static rn_status check(rn_context *context, const rn_train_options *o) {
    const struct {
        const char *name;
        double value, least, most;
        int multiple;
    } limits[] = {{"layers", o->layers, 2, RN_MAX_LAYERS, 0},
                  {"channels", o->channels, RN_BLOCK, RN_MAX_CHANNELS, RN_BLOCK},
                  {"activation", o->activation, RN_RELU, RN_PRELU, 0},
                  {"loss", o->loss, 0, RN_LOSS_MIX, 0},
                  {"optimiser", o->optimiser, 0, RN_SGD, 0},
                  {"schedule", o->schedule, 0, RN_SCHEDULE_CONSTANT, 0},
                  {"rate", o->rate, 0, 1000, 0},
                  {"steps", o->steps, 1, RN_MAX_STEPS, 0},
                  {"batch", o->batch, 1, RN_MAX_BATCH, 0},
                  {"patch", o->patch, 32, RN_MAX_PATCH, 32},
                  {"vivid", o->vivid, 0, 1, 0},
                  {"dim", o->dim, 0, 1, 0},
                  {"sensors", o->sensors, 0, RN_SENSORS_OTHER, 0},
                  {"validation", o->validation, 0, 0.5, 0},
                  {"report_steps", o->report_steps, 0, RN_MAX_STEPS, 0},
                  {"checkpoint_seconds", o->checkpoint_seconds, 0, 1e9, 0}};
    for (size_t i = 0; i < sizeof limits / sizeof *limits; i++) {
        RN_TRY(rn_check_range(context, limits[i].name, limits[i].value, limits[i].least, limits[i].most));
        if (limits[i].multiple && (int)limits[i].value % limits[i].multiple)
            return rn_fail(context, RN_ERROR_ARGUMENT, "%s is %g; use a multiple of %d", limits[i].name,
                           limits[i].value, limits[i].multiple);
    }
    if (o->report_steps && rn_ceil_div(o->steps, o->report_steps) > RN_MOST_REPORTS)
        return rn_fail(context, RN_ERROR_ARGUMENT, "a report every %d steps makes over %d", o->report_steps,
                       RN_MOST_REPORTS);
    if (o->start && o->start->shape.layer[o->start->shape.count - 1].activation != RN_LINEAR)
        return rn_fail(context, RN_ERROR_UNSUPPORTED,
                       "only a model whose last layer is linear can be trained");
    return RN_OK;
}

static uint64_t key_for(const rn_run *run, int purpose, int number) {
    return rn_stream((uint64_t)run->options.seed << 2 | (uint64_t)purpose, (uint64_t)number).state;
}

static void split_photos(rn_run *run) {
    rn_photos *all = &run->photos;
    rn_random r = rn_stream(key_for(run, FOR_SPLIT, 0), 0);
    const int held = rn_min((int)ceil(run->options.validation * all->count - 1e-9), all->count - 1);
    for (int i = 0; i < held; i++) {
        const int other = i + rn_below(&r, all->count - i);
        const rn_photo photo = all->photo[i];
        all->photo[i] = all->photo[other], all->photo[other] = photo;
    }
    run->validation = (rn_photos){held, all->photo};
    run->training = (rn_photos){all->count - held, all->photo + held};
}

/* Returns how many were too low. */
static int raise_slopes(const rn_shape *shape, float *parameters) {
    int raised = 0;
    for (int l = 0; l < shape->count; l++) {
        float *end = parameters + rn_first_parameter(shape, l + 1);
        for (float *slope = end - shape->layer[l].outputs;
             slope < end && shape->layer[l].activation == RN_PRELU; slope++)
            if (*slope < RN_LEAST_SLOPE) *slope = RN_LEAST_SLOPE, raised++;
    }
    return raised;
}

static rn_status start_learner(rn_run *run) {
    rn_train_options *o = &run->options;
    const rn_shape shape = o->start ? o->start->shape : rn_plan_shape(o->layers, o->channels, o->activation);
    float *parameters = o->start ? rn_model_parameters(o->start)
                                 : rn_fresh_parameters(&shape, key_for(run, FOR_PARAMETERS, 0));
    if (o->start && parameters) {
        const int raised = raise_slopes(&shape, parameters);
        if (raised)
            rn_notice(o, "Raised %d slopes to %g, the least that training allows", raised, RN_LEAST_SLOPE);
        o->layers = shape.count, o->channels = shape.layer[0].outputs,
        o->activation = shape.layer[0].activation;
        run->start_checksum = (uint32_t)crc32_z(0, (const Bytef *)parameters,
                                                (size_t)rn_parameter_count(&shape) * sizeof(float));
    }
    /* A longer run wants a lower rate, and so does one that has less to learn. */
    const double rate = (o->optimiser == RN_SGD ? 6 : 0.002) * pow(fmin(6000.0 / o->steps, 1), 0.25);
    if (o->rate == 0) o->rate = (float)(o->start ? rate / 10 : rate);
    if (!o->report_steps) o->report_steps = rn_ceil_div(o->steps, 50);
    const rn_status status =
        rn_learner_start(run->context, &run->learner, &shape, parameters, o->batch, o->patch, o->loss);
    run->learner.patches.sensors = o->sensors;
    run->learner.patches.vivid = (float)o->vivid, run->learner.patches.dim = (float)o->dim;
    free(parameters);
    return status;
}

static float rate_at(const rn_train_options *o, int step) {
    const double done = (double)step / o->steps, rise = fmin((step + 1) / fmin(WARM_UP, o->steps / 20.0), 1);
    const double fall[] = {[RN_SCHEDULE_COSINE] = (1 + cos(M_PI * done)) / 2,
                           [RN_SCHEDULE_LINEAR] = 1 - done,
                           [RN_SCHEDULE_CONSTANT] = 1};
    return (float)(o->rate * rise * fall[o->schedule]);
}

static rn_status take_tally(rn_context *context, float *tally, float *loss, float *psnr) {
    float sums[RN_TALLY_SIZE];
    RN_TRY(rn_download(context, sums, tally, sizeof sums));
    const float batches = sums[RN_TALLY_BATCHES] > 0 ? sums[RN_TALLY_BATCHES] : NAN;
    *loss = sums[RN_TALLY_LOSS] / batches, *psnr = sums[RN_TALLY_PSNR] / batches;
    return rn_clear(context, tally, sizeof sums);
}

static rn_status report(rn_run *run) {
    rn_learner *l = &run->learner;
    const rn_train_options *o = &run->options;
    /* The same patches each time, and never more work than a quarter of the steps between reports. */
    const int batches = rn_min(rn_ceil_div(VALIDATION_PATCHES, o->batch), rn_ceil_div(o->report_steps, 2));
    for (int i = 0; i < batches && run->validation.count; i++) {
        RN_TRY(rn_make_patches(run->context, &l->patches, &run->validation, key_for(run, FOR_VALIDATION, i)));
        RN_TRY(rn_learner_judge(l, l->validation_tally, false));
    }
    rn_train_report r = {.step = run->step, .rate = rate_at(o, run->step - 1)};
    RN_TRY(take_tally(run->context, l->running->tally, &r.loss, &r.psnr));
    RN_TRY(take_tally(run->context, l->validation_tally, &r.validation_loss, &r.validation_psnr));
    if (!(r.psnr > 0))
        return rn_fail(run->context, RN_ERROR_INPUT, "training diverged by step %d; use a lower rate",
                       r.step);
    run->report_count = rn_min(run->report_count + 1, RN_MOST_REPORTS);
    run->reports[run->report_count - 1] = r;
    if (o->report) o->report(o->user, &r);
    return rn_write_log(run);
}

static rn_status take_steps(rn_run *run) {
    rn_learner *l = &run->learner;
    const rn_train_options *o = &run->options;
    for (double saved = rn_system_seconds(); run->step < o->steps;) {
        RN_TRY(rn_make_patches(run->context, &l->patches, &run->training,
                               key_for(run, FOR_TRAINING, run->step)));
        RN_TRY(rn_learner_judge(l, l->running->tally, true));
        RN_TRY(rn_learner_update(l, o->optimiser, rate_at(o, run->step), run->step));
        run->step++;
        if (run->step % o->report_steps == 0 || run->step == o->steps) RN_TRY(report(run));
        const bool go_on = !o->progress || o->progress(o->user, (double)run->step / o->steps);
        if (go_on && rn_system_seconds() - saved < o->checkpoint_seconds) continue;
        RN_TRY(rn_write_checkpoint(run));
        if (!go_on)
            return rn_fail(run->context, RN_ERROR_CANCELLED,
                           "cancelled at step %d; --resume goes on from there", run->step);
        saved = rn_system_seconds();
    }
    return RN_OK;
}

static rn_status train(rn_run *run, const char *const *paths, int count) {
    RN_TRY(rn_check_outputs(run));
    RN_TRY(start_learner(run));
    RN_TRY(rn_photos_read(run->context, paths, count, run->output, &run->options, &run->photos));
    run->photos_checksum = rn_photos_checksum(&run->photos);
    split_photos(run);
    if (run->options.resume) RN_TRY(rn_read_checkpoint(run));
    rn_notice(&run->options, "%d parameters; %d photo%s to train on and %d to validate; from step %d of %d",
              run->learner.count, run->training.count, run->training.count == 1 ? "" : "s",
              run->validation.count, run->step, run->options.steps);
    RN_TRY(rn_write_log(run));
    RN_TRY(take_steps(run));
    const rn_status status = rn_write_model(run);
    if (status == RN_OK) remove(run->checkpoint);
    if (status == RN_ERROR_OUTPUT) rn_write_checkpoint(run); /* the last minutes' work may yet be saved */
    return status;
}

rn_status rn_train(rn_context *context, const char *const *paths, int count, const char *output,
                   const rn_train_options *options) {
    rn_run run = {.context = context,
                  .options = options ? *options : rn_train_defaults(RN_QUALITY_STANDARD),
                  .output = output};
    bool named = paths && count > 0 && output && *output;
    for (int i = 0; named && i < count; i++) named = paths[i];
    if (!named) return rn_fail(context, RN_ERROR_ARGUMENT, "training takes photos and an output");
    RN_TRY(check(context, &run.options));
    if (asprintf(&run.checkpoint, "%s.checkpoint", output) < 0)
        return rn_fail(context, RN_ERROR_MEMORY, "out of memory");
    run.reports = malloc(RN_MOST_REPORTS * sizeof *run.reports);
    const rn_status status =
        run.reports ? train(&run, paths, count) : rn_fail(context, RN_ERROR_MEMORY, "out of memory");
    rn_learner_stop(&run.learner);
    rn_photos_free(context, &run.photos);
    free(run.reports);
    free(run.checkpoint);
    return status;
}
