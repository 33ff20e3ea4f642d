/* From a card's frames to its bursts. */
#include <stdlib.h>
#include <string.h>

#include "core/try.h"
#include "io/files.h"
#include "io/folder.h"
#include "io/glimpse.h"

typedef struct shot {
    const rn_entry *entry;
    int camera;   /* the first of the shots that could be merged with this one */
    bool follows; /* soon after the one before, from its camera */
    bool compared;
    rn_glimpse *glimpse;
    rn_status status; /* of taking it */
} shot;

/* By camera, time and name. Clocks often count whole seconds. */
static int compare_shots(const void *one, const void *other) {
    const shot *a = one, *b = other;
    const double early = a->entry->info.camera.time, late = b->entry->info.camera.time;
    if (a->camera != b->camera) return a->camera - b->camera;
    return early != late ? (early > late) - (early < late) : (a->entry > b->entry) - (a->entry < b->entry);
}

static void sort_shots(shot *shots, int count) {
    char why[1];
    for (int i = 0; i < count; i++) {
        const rn_raw_info *info = &shots[i].entry->info;
        int camera =
            i && rn_inputs_match(&shots[i - 1].entry->info, info, why, sizeof why) ? shots[i - 1].camera : 0;
        while (camera < i && !rn_inputs_match(&shots[camera].entry->info, info, why, sizeof why)) camera++;
        shots[i].camera = camera;
    }
    qsort(shots, (size_t)count, sizeof *shots, compare_shots);
}

static size_t folder_length(const char *path) { return (size_t)(strrchr(path, '/') - path); }

/* Frames without a time must share a folder. */
static bool follows(const shot *before, const shot *after, double gap) {
    const rn_camera *early = &before->entry->info.camera, *late = &after->entry->info.camera;
    const char *one = before->entry->path, *other = after->entry->path;
    if (before->camera != after->camera) return false;
    if (early->time || late->time)
        return late->time - early->time <=
               gap +
                   (early->exposure_time > late->exposure_time ? early->exposure_time : late->exposure_time);
    return folder_length(one) == folder_length(other) && strncmp(one, other, folder_length(one)) == 0;
}

static void look(void *user, int64_t index) {
    shot *s = (shot *)user + index;
    if (s->compared) s->status = rn_take_glimpse(s->entry->path, s->glimpse);
}

/* The nearest shot from `from` on, by `step`, that is within the run and shows anything; NULL if there is
 * none. */
static const rn_glimpse *nearest(const shot *shots, int begin, int end, int from, int step, int skipped) {
    for (int i = from; i >= begin && i < end && (step < 0 || shots[i].follows); i += step)
        if (shots[i].glimpse->known && skipped-- == 0) return shots[i].glimpse;
    return NULL;
}

static bool alike(const rn_glimpse *one, const rn_glimpse *other) {
    return one && other && rn_same_scene(one, other);
}

static double time_of(const shot *s) { return s->entry->info.camera.time; }

/* One odd frame, as when someone walks past the lens, does not end a burst that goes on after it. A damaged
 * one goes with the neighbour that is nearer in time. */
static bool continues(const shot *shots, int count, int start, int i) {
    if (!shots[i].follows || i - start == RN_MAX_FRAMES) return false;
    const rn_glimpse *own = shots[i].glimpse, *last = nearest(shots, start, count, i - 1, -1, 0),
                     *next = nearest(shots, start, count, i + 1, 1, 0);
    if (!last || alike(last, next)) return true;
    if (!own->known)
        return !next ||
               time_of(&shots[i]) - time_of(&shots[i - 1]) <= time_of(&shots[i + 1]) - time_of(&shots[i]);
    return alike(last, own) || alike(nearest(shots, start, count, i - 1, -1, 1), own);
}

/* Copies of a file have its camera and time. */
static int drop_copies(shot *shots, int count) {
    int kept = 0;
    for (int i = 0; i < count; i++) {
        bool copy = false;
        for (int k = kept - 1;
             k >= 0 && !copy && time_of(&shots[i]) && time_of(&shots[k]) == time_of(&shots[i]); k--)
            copy = rn_same_bytes(shots[k].entry->path, shots[i].entry->path);
        if (!copy) shots[kept++] = shots[i];
    }
    return kept;
}

static rn_status group(rn_context *context, const rn_folder *folder, double gap, shot *shots,
                       rn_glimpse *glimpses, rn_listing *listing) {
    int count = 0;
    for (const rn_entry *entry = folder->entry; entry < folder->entry + folder->count; entry++) {
        if (entry->status != RN_OK)
            RN_TRY(rn_add_line(context, &listing->skipped, &listing->skipped_count, "%s", entry->failure));
        if (entry->status == RN_OK && !entry->info.is_result) shots[count++].entry = entry;
    }
    sort_shots(shots, count);
    count = drop_copies(shots, count);
    for (int i = 0; i < count; i++) {
        shots[i].glimpse = &glimpses[i];
        shots[i].follows = i && follows(&shots[i - 1], &shots[i], gap);
        if (shots[i].follows) shots[i - 1].compared = shots[i].compared = true;
    }
    rn_run_parallel(context, look, shots, count);
    for (int i = 0, start = 0; i < count; i++) {
        if (shots[i].status == RN_ERROR_MEMORY)
            return rn_fail(context, RN_ERROR_MEMORY, "%s: out of memory", shots[i].entry->path);
        if (!continues(shots, count, start, i)) listing->starts[listing->burst_count++] = start = i;
        RN_TRY(rn_add_line(context, &listing->paths, &listing->count, "%s", shots[i].entry->path));
    }
    listing->starts[listing->burst_count] = count;
    return RN_OK;
}

rn_status rn_find_bursts(rn_context *context, const char *path, const char *except, double gap,
                         rn_listing *listing) {
    if (listing) *listing = (rn_listing){0};
    if (!path || !listing || !(gap >= 0))
        return rn_fail(context, RN_ERROR_ARGUMENT, "a folder, a gap and a listing are needed");
    rn_folder folder;
    rn_status status = rn_read_folder(context, path, true, except, &folder);
    const size_t room = (size_t)folder.count + 1;
    shot *shots = calloc(room, sizeof *shots);
    rn_glimpse *glimpses = calloc(room, sizeof *glimpses);
    listing->starts = calloc(room, sizeof *listing->starts);
    if (status == RN_OK)
        status = shots && glimpses && listing->starts ? group(context, &folder, gap, shots, glimpses, listing)
                                                      : rn_fail(context, RN_ERROR_MEMORY, "out of memory");
    free(glimpses);
    free(shots);
    rn_folder_destroy(&folder);
    return status;
}
