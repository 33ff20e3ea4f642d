/* Features as COLMAP imports them. A few pictures at a time are decoded, and then written, side by side. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "core/kernel.h"
#include "core/try.h"
#include "io/aide.h"
#include "io/feature_table.h"
#include "io/scene.h"

enum { GROUP = 8 };

typedef struct entry {
    const char *path;
    rn_context *context; /* of one thread, which also keeps the cause of a failure */
    rn_status status;
    rn_output output;
    rn_picture picture;
    rn_list features;
} entry;

typedef struct job {
    rn_context *context;
    const char *const *paths;
    int count, failures;
    rn_status last_failure;
    bool to_folder;
    rn_feature_file_options options;
    rn_picture mask;
    entry entries[GROUP];
} job;

static rn_status check_names(const job *j) {
    const char *twins[2];
    RN_TRY(rn_find_twins(j->context, j->paths, j->count, true, twins));
    if (!twins[0]) return RN_OK;
    return rn_fail(j->context, RN_ERROR_ARGUMENT,
                   "%s and %s have one name; give each folder a call and an output of its own", twins[0],
                   twins[1]);
}

static rn_status open_entry(const job *j, entry *e) {
    char *path;
    if (asprintf(&path, j->to_folder ? "%s/%s.txt" : "%s", j->options.output, rn_base_name(e->path)) < 0)
        return rn_fail(e->context, RN_ERROR_MEMORY, "out of memory");
    const char *const inputs[] = {e->path, j->options.mask};
    const rn_status status = rn_output_open(e->context, &e->output, path, j->options.force, inputs, 2);
    free(path);
    return status == RN_OK ? rn_read_scene(e->context, e->path, false, &e->picture) : status;
}

static void read_entry(void *user, int64_t index) {
    job *j = user;
    j->entries[index].status = open_entry(j, &j->entries[index]);
}

/* COLMAP's first pixel has its centre at (0.5, 0.5), and its lines have no response. */
static void write_entry(void *user, int64_t index) {
    entry *e = &((job *)user)->entries[index];
    if (e->status != RN_OK) return;
    rn_array keypoints = e->features.arrays[RN_KEYPOINTS];
    for (int i = 0; i < keypoints.height; i++) {
        float *keypoint = (float *)keypoints.data + (ptrdiff_t)i * RN_KEYPOINT_COLUMNS;
        keypoint[RN_KEYPOINT_X] += 0.5f, keypoint[RN_KEYPOINT_Y] += 0.5f;
    }
    keypoints.width = RN_KEYPOINT_RESPONSE;
    fprintf(e->output.file, "%d %d\n", keypoints.height, RN_SIFT_LENGTH);
    e->status = rn_print_rows(e->output.file, &keypoints, &e->features.arrays[RN_DESCRIPTORS])
                    ? rn_output_close(e->context, &e->output)
                    : rn_output_failed(e->context, &e->output);
}

static void close_entry(job *j, entry *e, rn_status status) {
    char *written = e->output.path ? strdup(e->output.path) : NULL;
    e->status = rn_output_end(e->context, &e->output, e->status == RN_OK ? status : e->status);
    if (e->status != RN_OK) j->failures++, j->last_failure = e->status;
    if (status == RN_OK && j->count == 1 && e->status != RN_OK)
        rn_fail(j->context, e->status, "%s", rn_message(e->context));
    else if (status == RN_OK && j->options.report)
        j->options.report(j->options.user,
                          e->status != RN_OK ? rn_message(e->context)
                          : written          ? written
                                             : e->path,
                          e->status == RN_OK ? e->features.count : -1);
    free(written);
    rn_picture_destroy(&e->picture);
    rn_list_destroy(&e->features);
}

static rn_status do_group(job *j, int first, int count) {
    for (int i = 0; i < count; i++)
        j->entries[i] = (entry){j->paths[first + i], .context = j->entries[i].context};
    rn_run_parallel(j->context, read_entry, j, count);
    rn_status status = RN_OK;
    for (int i = 0; i < count && status == RN_OK; i++) {
        entry *e = &j->entries[i];
        const rn_array *mask = NULL;
        if (e->status == RN_OK)
            e->status = rn_fit_mask(e->context, j->options.mask, &j->mask, e->path, &e->picture, &mask);
        if (e->status == RN_OK)
            status = rn_sift(j->context, &e->picture.pixels, mask, &j->options.sift, &e->features);
        if (status == RN_OK)
            status = rn_ask_progress(j->context, j->options.progress, j->options.user,
                                     (double)(first + i + 1) / j->count);
    }
    if (status == RN_OK) rn_run_parallel(j->context, write_entry, j, count);
    for (int i = 0; i < count; i++) close_entry(j, &j->entries[i], status);
    return status;
}

static rn_status run(job *j, bool *made_folder) {
    rn_device_info device;
    RN_TRY(rn_context_info(j->context, &device));
    RN_TRY(check_names(j));
    RN_TRY(rn_read_mask(j->context, j->options.mask, false, &j->mask));
    const int group = rn_min(rn_min(device.threads, j->count), GROUP);
    for (int i = 0; i < group; i++) RN_TRY(rn_make_aide(j->context, &j->entries[i].context));
    if (j->to_folder) RN_TRY(rn_make_folder(j->context, j->options.output, made_folder));
    if (j->to_folder && !rn_is_folder(j->options.output))
        return rn_fail(j->context, RN_ERROR_OUTPUT, "%s: exists, and is not a folder", j->options.output);
    for (int first = 0; first < j->count; first += group)
        RN_TRY(do_group(j, first, rn_min(group, j->count - first)));
    if (!j->failures || j->count == 1) return j->last_failure;
    return rn_fail(j->context, j->last_failure, "%d of %d pictures failed", j->failures, j->count);
}

rn_status rn_sift_files(rn_context *context, const char *const *paths, int count,
                        const rn_feature_file_options *options) {
    if (!paths || count < 1 || !options || !options->output)
        return rn_fail(context, RN_ERROR_ARGUMENT, "pictures and an output are needed");
    job j = {context, paths, count, .options = *options};
    j.options.sift.describe = true, j.options.sift.type = RN_U8;
    const char *extension = strrchr(options->output, '.');
    j.to_folder = !extension || strcasecmp(extension, ".txt") != 0 || rn_is_folder(options->output);
    if (!j.to_folder && count > 1)
        return rn_fail(context, RN_ERROR_ARGUMENT, "%s: one file holds one picture's features; name a folder",
                       options->output);
    bool made_folder = false;
    const rn_status status = run(&j, &made_folder);
    if (status != RN_OK && made_folder) remove(options->output); /* if it is still empty */
    for (int i = 0; i < GROUP; i++) rn_context_destroy(j.entries[i].context);
    rn_picture_destroy(&j.mask);
    return status;
}
