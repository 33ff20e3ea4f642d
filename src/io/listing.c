/* From a command's paths to one burst's frames. */
#include <stdarg.h>
#include <stdlib.h>

#include "core/try.h"
#include "io/files.h"
#include "io/folder.h"

rn_status rn_add_line(rn_context *context, char ***list, int *count, const char *format, ...) {
    char **grown = realloc(*list, (size_t)(*count + 1) * sizeof *grown);
    if (grown) *list = grown;
    va_list arguments;
    va_start(arguments, format);
    const bool added = grown && vasprintf(&grown[*count], format, arguments) >= 0;
    va_end(arguments);
    *count += added;
    return added ? RN_OK : rn_fail(context, RN_ERROR_MEMORY, "out of memory");
}

void rn_listing_destroy(rn_listing *listing) {
    for (int i = 0; i < listing->count; i++) free(listing->paths[i]);
    for (int i = 0; i < listing->skipped_count; i++) free(listing->skipped[i]);
    free(listing->paths);
    free(listing->skipped);
    free(listing->starts);
    *listing = (rn_listing){0};
}

static bool belong_together(const rn_entry *one, const rn_entry *other) {
    char why[1];
    return one->info.is_result == other->info.is_result &&
           rn_inputs_match(&one->info, &other->info, why, sizeof why);
}

/* Rensha's own results count only where there is nothing else, and pictures only without two RAW files alike.
 */
static const rn_entry *find_commonest(const rn_folder *folder) {
    const rn_entry *best = NULL, *end = folder->entry + folder->count;
    int most = 0;
    for (const rn_entry *entry = folder->entry; entry < end; entry++) {
        if (best && belong_together(best, entry)) continue;
        int alike = 0;
        for (const rn_entry *other = entry; other < end; other++) alike += belong_together(entry, other);
        const int rank = entry->info.is_result ? 0 : entry->info.is_picture || alike < 2 ? 1 : 2;
        const int score = 2 * (rank * folder->count + alike) + !entry->info.is_picture;
        if (score > most) best = entry, most = score;
    }
    return best;
}

static rn_status list_folder(rn_context *context, const char *path, rn_folder *folder, rn_listing *listing) {
    RN_TRY(rn_read_folder(context, path, false, NULL, folder));
    for (const rn_entry *entry = folder->entry; entry < folder->entry + folder->count; entry++)
        if (entry->status != RN_OK) return rn_fail(context, entry->status, "%s", entry->failure);
    const rn_entry *usual = find_commonest(folder);
    if (!usual)
        return rn_fail(context, RN_ERROR_INPUT, "%s: no RAW, JPEG, PNG or TIFF file is directly in it", path);
    for (const rn_entry *entry = folder->entry; entry < folder->entry + folder->count; entry++) {
        char why[RN_MESSAGE_SIZE / 2];
        if (belong_together(usual, entry))
            RN_TRY(rn_add_line(context, &listing->paths, &listing->count, "%s", entry->path));
        else if (!entry->info.is_result && !rn_inputs_match(&usual->info, &entry->info, why, sizeof why))
            RN_TRY(rn_add_line(context, &listing->skipped, &listing->skipped_count, "%s: %s %s", entry->path,
                               why, usual->path));
    }
    return RN_OK;
}

rn_status rn_find_frames(rn_context *context, const char *const *paths, int count, rn_listing *listing) {
    if (listing) *listing = (rn_listing){0};
    if (!listing || (count && !paths))
        return rn_fail(context, RN_ERROR_ARGUMENT, "paths and a listing are needed");
    for (int i = 0; i < count; i++) {
        if (!paths[i]) return rn_fail(context, RN_ERROR_ARGUMENT, "a path is NULL");
        rn_folder folder = {0};
        const rn_status status = rn_is_folder(paths[i])
                                     ? list_folder(context, paths[i], &folder, listing)
                                     : rn_add_line(context, &listing->paths, &listing->count, "%s", paths[i]);
        rn_folder_destroy(&folder);
        RN_TRY(status);
    }
    return RN_OK;
}
