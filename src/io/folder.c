#include "io/folder.h"

#include <ctype.h>
#include <errno.h>
#include <fts.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "core/try.h"

#define DIGITS "0123456789"

/* A name comes before the longer ones that begin with it. */
static int rank(char letter) { return letter == '.' ? 0 : tolower((unsigned char)letter); }

/* Numbers by their value and letters in any case; ties by bytes. */
static int compare_naturally(const FTSENT **one, const FTSENT **other) {
    const char *a = (*one)->fts_name, *b = (*other)->fts_name;
    while (*a && *b) {
        if (!isdigit((unsigned char)*a) || !isdigit((unsigned char)*b)) {
            const int difference = rank(*a++) - rank(*b++);
            if (difference) return difference;
            continue;
        }
        a += strspn(a, "0"), b += strspn(b, "0");
        const size_t length = strspn(a, DIGITS), other_length = strspn(b, DIGITS);
        const int difference = length != other_length ? (length > other_length) - (length < other_length)
                                                      : strncmp(a, b, length);
        if (difference) return difference;
        a += length, b += length;
    }
    return *a || *b ? (*a != 0) - (*b != 0) : strcmp((*one)->fts_name, (*other)->fts_name);
}

static bool has_ending(const char *path, const char *endings) {
    const char *dot = strrchr(path, '.');
    char word[8];
    return dot && snprintf(word, sizeof word, "%s ", dot) < (int)sizeof word && strcasestr(endings, word);
}

/* What a file holds decides whether it is a frame. Its name only decides whether one that fails is worth a
 * word. */
static bool is_named_as_frame(const char *path) {
    return has_ending(
        path, ".jpg .jpeg .png .tif .tiff .dng .3fr .arw .cr2 .cr3 .crw .dcr .erf .fff .iiq .kdc .mef .mos "
              ".mrw .nef .nrw .orf .pef .raf .raw .rw2 .rwl .sr2 .srf .srw .x3f ");
}

static void probe(void *user, int64_t index) {
    rn_entry *entry = &((rn_folder *)user)->entry[index];
    char message[RN_MESSAGE_SIZE];
    rn_input input = {0};
    entry->status = rn_input_open(&input, entry->path, NULL, RN_HEADER_ONLY, message);
    rn_input_close(&input);
    entry->info = input.info;
    if (entry->status == RN_OK || !is_named_as_frame(entry->path)) return;
    if (!(entry->failure = strdup(message))) entry->status = RN_ERROR_MEMORY;
}

/* Pixel phones end a pair's names differently, from ".RAW-" on. */
static size_t stem_length(const char *path) {
    const char *name = strrchr(path, '/'), *dot = strstr(name, ".RAW-");
    if (!dot) dot = strrchr(name, '.');
    return dot ? (size_t)(dot - path) : strlen(path);
}

/* Natural order keeps the files of one name together. */
static bool has_raw_twin(const rn_folder *folder, int index) {
    const char *path = folder->entry[index].path;
    const size_t stem = stem_length(path);
    for (int step = -1; step <= 1; step += 2) {
        for (int i = index + step;
             i >= 0 && i < folder->count && strncasecmp(folder->entry[i].path, path, stem) == 0; i += step) {
            const rn_entry *other = &folder->entry[i];
            if (other->status == RN_OK && !other->info.is_picture && !other->info.is_result &&
                (stem_length(other->path) == stem || strlen(other->path) == stem))
                return true;
        }
    }
    return false;
}

static void keep_frames(rn_folder *folder) {
    for (int i = 0; i < folder->count; i++)
        if (folder->entry[i].status == RN_OK && folder->entry[i].info.is_picture && has_raw_twin(folder, i))
            folder->entry[i].status = RN_ERROR_UNSUPPORTED;
    int kept = 0;
    for (const rn_entry *entry = folder->entry; entry < folder->entry + folder->count; entry++) {
        if (entry->status == RN_OK || entry->failure)
            folder->entry[kept++] = *entry;
        else
            free(entry->path);
    }
    folder->count = kept;
}

static rn_status add(rn_context *context, rn_folder *folder, const char *path) {
    rn_entry *grown = realloc(folder->entry, (size_t)(folder->count + 1) * sizeof *grown);
    if (grown) folder->entry = grown;
    char *copy = grown ? strdup(path) : NULL;
    if (!copy) return rn_fail(context, RN_ERROR_MEMORY, "out of memory");
    grown[folder->count++] = (rn_entry){.path = copy};
    return RN_OK;
}

/* A .THM file is a JPEG, but only a video's thumbnail. */
static rn_status walk(rn_context *context, FTS *tree, bool descend, const struct stat *except,
                      rn_folder *folder) {
    for (FTSENT *at; (at = fts_read(tree));) {
        const bool top = at->fts_level == FTS_ROOTLEVEL, hidden = !top && at->fts_name[0] == '.';
        if (at->fts_info == FTS_D && !top &&
            (hidden || !descend ||
             (at->fts_statp->st_ino == except->st_ino && at->fts_statp->st_dev == except->st_dev)))
            fts_set(tree, at, FTS_SKIP);
        if (top && at->fts_info != FTS_D && at->fts_info != FTS_DP)
            return rn_fail(context, RN_ERROR_INPUT, "%s: %s", at->fts_path,
                           strerror(at->fts_errno ? at->fts_errno : ENOTDIR));
        if ((at->fts_info == FTS_F || at->fts_info == FTS_SLNONE) && !hidden &&
            !has_ending(at->fts_name, ".thm "))
            RN_TRY(add(context, folder, at->fts_path));
    }
    return RN_OK;
}

rn_status rn_read_folder(rn_context *context, const char *path, bool descend, const char *except,
                         rn_folder *folder) {
    *folder = (rn_folder){0};
    struct stat excepted = {0};
    if (except) stat(except, &excepted);
    FTS *tree = fts_open((char *[]){(char *)path, NULL}, FTS_LOGICAL | FTS_NOCHDIR, compare_naturally);
    if (!tree) return rn_fail(context, RN_ERROR_INPUT, "%s: %s", path, strerror(errno));
    const rn_status status = walk(context, tree, descend, &excepted, folder);
    fts_close(tree);
    RN_TRY(status);
    rn_run_parallel(context, probe, folder, folder->count);
    for (const rn_entry *entry = folder->entry; entry < folder->entry + folder->count; entry++)
        if (entry->status == RN_ERROR_MEMORY)
            return rn_fail(context, entry->status, "%s: out of memory", entry->path);
    keep_frames(folder);
    return RN_OK;
}

void rn_folder_destroy(rn_folder *folder) {
    for (int i = 0; i < folder->count; i++) free(folder->entry[i].path), free(folder->entry[i].failure);
    free(folder->entry);
    *folder = (rn_folder){0};
}
