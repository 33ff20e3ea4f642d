/* A run's files: its checkpoint, its log and its model. docs/training.md gives their formats. */
#include <stdlib.h>
#include <string.h>

#include "core/half.h"
#include "io/model_file.h"
#include "train/run.h"

enum { VERSION = 1, SETTINGS = 17, REPORT_COLUMNS = 6, PARTS = 3 };
static const char format[] = "rensha-checkpoint",
                  log_header[] = "step,rate,loss,psnr,validation_loss,validation_psnr\n";

/* All that decides the model, by the names of the command's options. */
typedef struct settings {
    struct {
        const char *name;
        char key[48], text[32];
    } entry[SETTINGS];
} settings;

static settings list_settings(const rn_run *run) {
    static const char *const losses[] = {"rms", "l1", "l2", "ms-ssim", "mix"},
                             *const optimisers[] = {"muon", "adam", "sgd"},
                             *const schedules[] = {"cosine", "linear", "constant"};
    const rn_train_options *o = &run->options;
    const struct {
        const char *name, *word;
        double number;
    } values[SETTINGS] = {{"layers", NULL, o->layers},
                          {"channels", NULL, o->channels},
                          {"activation", rn_activation_names[o->activation], 0},
                          {"from", NULL, run->start_checksum},
                          {"loss", losses[o->loss], 0},
                          {"optimiser", optimisers[o->optimiser], 0},
                          {"schedule", schedules[o->schedule], 0},
                          {"rate", NULL, o->rate},
                          {"steps", NULL, o->steps},
                          {"batch", NULL, o->batch},
                          {"patch", NULL, o->patch},
                          {"vivid", NULL, o->vivid},
                          {"dim", NULL, o->dim},
                          {"sensors", o->sensors ? "other" : "", 0}, /* no note means Bayer */
                          {"validation", NULL, o->validation},
                          {"seed", NULL, o->seed},
                          {"photos", NULL, run->photos_checksum}};
    settings s;
    for (int i = 0; i < SETTINGS; i++) {
        s.entry[i].name = values[i].name;
        snprintf(s.entry[i].key, sizeof s.entry[i].key, "training.%s", values[i].name);
        if (values[i].word)
            snprintf(s.entry[i].text, sizeof s.entry[i].text, "%s", values[i].word);
        else
            snprintf(s.entry[i].text, sizeof s.entry[i].text, values[i].number < 1 ? "%.6g" : "%.10g",
                     values[i].number);
    }
    return s;
}

static void note_settings(const rn_run *run, rn_tensors *file) {
    const settings s = list_settings(run);
    for (int i = 0; i < SETTINGS; i++)
        if (*s.entry[i].text) rn_tensors_note(file, s.entry[i].key, s.entry[i].text);
}

static rn_status check_settings(const rn_run *run, const rn_tensors *file) {
    const settings s = list_settings(run);
    for (int i = 0; i < SETTINGS; i++) {
        const char *name = s.entry[i].name;
        const char *saved = rn_tensors_text(file, s.entry[i].key);
        if (strcmp(saved, s.entry[i].text) == 0) continue;
        if (strcmp(name, "photos") == 0 || strcmp(name, "from") == 0)
            return rn_fail(run->context, RN_ERROR_INPUT, "%s: its run had %s", file->path,
                           *name == 'p' ? "other photos" : "another model to start from");
        return rn_fail(run->context, RN_ERROR_INPUT, "%s: its run had %s %.40s, not %s", file->path, name,
                       *saved ? saved : "bayer", *s.entry[i].text ? s.entry[i].text : "bayer");
    }
    return RN_OK;
}

/* Finds out before any work whether a file could be written. */
static rn_status try_output(rn_context *context, const char *path, bool force) {
    rn_output output;
    const rn_status status = rn_output_open(context, &output, path, force, NULL, 0);
    rn_output_end(context, &output, RN_ERROR_CANCELLED);
    return status;
}

static bool is_log(const char *path) {
    char line[sizeof log_header], message[RN_MESSAGE_SIZE];
    FILE *file;
    if (rn_open_input(path, &file, message) != RN_OK) return false;
    const bool found = fgets(line, sizeof line, file) && strcmp(line, log_header) == 0;
    fclose(file);
    return found;
}

rn_status rn_check_outputs(const rn_run *run) {
    const rn_train_options *o = &run->options;
    if (o->resume && !rn_exists(run->checkpoint))
        return rn_fail(run->context, RN_ERROR_INPUT, "%s: there is no such checkpoint to resume from",
                       run->checkpoint);
    if (!o->resume && !o->force && rn_exists(run->checkpoint))
        return rn_fail(run->context, RN_ERROR_OUTPUT,
                       "%s: exists; --resume goes on from it, and --force starts again", run->checkpoint);
    if (o->log && (rn_same_place(o->log, run->output) || rn_same_place(o->log, run->checkpoint)))
        return rn_fail(run->context, RN_ERROR_ARGUMENT, "%s: the log needs a file of its own", o->log);
    RN_TRY(try_output(run->context, run->output, o->force));
    RN_TRY(try_output(run->context, run->checkpoint, true));
    return o->log ? try_output(run->context, o->log, o->force || (o->resume && is_log(o->log))) : RN_OK;
}

/* The state on the device. */
typedef struct part {
    const char *name;
    void *memory;
    int floats;
} part;

static part part_of(const rn_learner *l, int index) {
    const part parts[PARTS] = {{"parameters", l->net.parameters, l->count},
                               {"moments", l->moments, 2 * l->count},
                               {"running", l->running, sizeof(rn_running) / sizeof(float)}};
    return parts[index];
}

static rn_status fill_checkpoint(const rn_run *run, rn_tensors *file, float *buffer) {
    rn_tensors_note_number(file, "step", run->step);
    note_settings(run, file);
    for (int i = 0; i < PARTS; i++) {
        const part p = part_of(&run->learner, i);
        RN_TRY(rn_download(run->context, buffer, p.memory, (size_t)p.floats * sizeof(float)));
        rn_tensors_add(file, p.name, &(rn_tensor){false, 1, {p.floats}, buffer});
    }
    for (int i = 0; i < run->report_count; i++) {
        const rn_train_report *r = &run->reports[i];
        const float row[REPORT_COLUMNS] = {(float)r->step,     r->rate,           r->loss, r->psnr,
                                           r->validation_loss, r->validation_psnr};
        memcpy(buffer + i * REPORT_COLUMNS, row, sizeof row);
    }
    rn_tensors_add(file, "reports", &(rn_tensor){false, 2, {run->report_count, REPORT_COLUMNS}, buffer});
    return rn_tensors_write(run->context, file, run->checkpoint, true);
}

rn_status rn_write_checkpoint(const rn_run *run) {
    float *buffer =
        malloc((size_t)rn_max(2 * run->learner.count, RN_MOST_REPORTS * REPORT_COLUMNS) * sizeof *buffer);
    if (!buffer) return rn_fail(run->context, RN_ERROR_MEMORY, "out of memory");
    rn_tensors file;
    rn_tensors_start(&file, format, VERSION);
    const rn_status status = fill_checkpoint(run, &file, buffer);
    rn_tensors_free(&file);
    free(buffer);
    return status;
}

static rn_status use_checkpoint(rn_run *run, const rn_tensors *file) {
    RN_TRY(check_settings(run, file));
    rn_tensor tensor;
    char *end;
    const long step = strtol(rn_tensors_text(file, "step"), &end, 10);
    RN_TRY(rn_tensors_find(run->context, file, "reports", &tensor));
    bool sound = !*end && end != rn_tensors_text(file, "step") && step >= 0 && step <= run->options.steps &&
                 !tensor.half && tensor.rank == 2 && tensor.shape[0] <= RN_MOST_REPORTS &&
                 tensor.shape[1] == REPORT_COLUMNS;
    for (int i = 0; sound && i < tensor.shape[0]; i++) {
        float row[REPORT_COLUMNS];
        memcpy(row, (const char *)tensor.data + i * sizeof row, sizeof row);
        run->reports[i] = (rn_train_report){
            (int)rn_fclamp(row[0], 0, RN_MAX_STEPS), row[1], row[2], row[3], row[4], row[5]};
    }
    run->step = (int)step, run->report_count = tensor.shape[0];
    for (int i = 0; i < PARTS && sound; i++) {
        const part p = part_of(&run->learner, i);
        RN_TRY(rn_tensors_find(run->context, file, p.name, &tensor));
        sound = !tensor.half && rn_tensor_count(&tensor) == (size_t)p.floats;
        if (sound) RN_TRY(rn_upload(run->context, p.memory, tensor.data, (size_t)p.floats * sizeof(float)));
    }
    return sound ? RN_OK
                 : rn_fail(run->context, RN_ERROR_INPUT, "%s: damaged: it does not fit its own settings",
                           file->path);
}

rn_status rn_read_checkpoint(rn_run *run) {
    rn_tensors file;
    rn_status status = rn_tensors_read(run->context, &file, run->checkpoint, format, VERSION);
    if (status == RN_OK) status = use_checkpoint(run, &file);
    rn_tensors_free(&file);
    return status;
}

/* The whole log is written each time, so a resumed run's has no row twice. */
rn_status rn_write_log(const rn_run *run) {
    if (!run->options.log) return RN_OK;
    rn_output output;
    const rn_status status = rn_output_open(run->context, &output, run->options.log, true, NULL, 0);
    if (status == RN_OK) fputs(log_header, output.file);
    for (int i = 0; status == RN_OK && i < run->report_count; i++) {
        const rn_train_report *r = &run->reports[i];
        fprintf(output.file, "%d,%.6g,%.6g,%.3f,", r->step, r->rate, r->loss, r->psnr);
        if (isnan(r->validation_loss))
            fputs(",\n", output.file);
        else
            fprintf(output.file, "%.6g,%.3f\n", r->validation_loss, r->validation_psnr);
    }
    return rn_output_end(run->context, &output, status);
}

rn_status rn_write_model(const rn_run *run) {
    const rn_learner *l = &run->learner;
    float *parameters = malloc((size_t)l->count * sizeof *parameters);
    if (!parameters) return rn_fail(run->context, RN_ERROR_MEMORY, "out of memory");
    rn_tensors file = {0};
    rn_status status =
        rn_download(run->context, parameters, l->net.parameters, (size_t)l->count * sizeof *parameters);
    for (int i = 0; status == RN_OK && i < l->count; i++)
        if (!(fabsf(parameters[i]) <= RN_HALF_MAX))
            status = rn_fail(run->context, RN_ERROR_INPUT, "training diverged; use a lower rate");
    if (status == RN_OK) status = rn_store_model(run->context, &file, &l->shape, parameters);
    if (status == RN_OK) note_settings(run, &file);
    if (status == RN_OK) status = rn_tensors_write(run->context, &file, run->output, run->options.force);
    rn_tensors_free(&file);
    free(parameters);
    return status;
}
