#include "io/files.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "core/try.h"

enum { BUFFER_BYTES = 1 << 19 }; /* with the usual 4 KB, system calls take most of the time */

rn_status rn_describe(char *message, rn_status status, const char *path, const char *format, ...) {
    const int longest = RN_MESSAGE_SIZE * 2 / 3, length = (int)strlen(path); /* the cause must fit too */
    const int used = snprintf(message, RN_MESSAGE_SIZE, "%s%s: ", length > longest ? "..." : "",
                              path + (length > longest ? length - longest : 0));
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message + used, (size_t)(RN_MESSAGE_SIZE - used), format, arguments);
    va_end(arguments);
    return status;
}

rn_status rn_open_input(const char *path, FILE **file, char *message) {
    struct stat about;
    if (!path) return rn_describe(message, RN_ERROR_ARGUMENT, "input", "the path is NULL");
    if (stat(path, &about) != 0) return rn_describe(message, RN_ERROR_INPUT, path, "%s", strerror(errno));
    if (S_ISDIR(about.st_mode)) return rn_describe(message, RN_ERROR_INPUT, path, "a folder, not a file");
    if (!S_ISREG(about.st_mode)) return rn_describe(message, RN_ERROR_INPUT, path, "not a regular file");
    if (about.st_size == 0) return rn_describe(message, RN_ERROR_INPUT, path, "the file is empty");
    *file = fopen(path, "rbe");
    return *file ? RN_OK : rn_describe(message, RN_ERROR_INPUT, path, "%s", strerror(errno));
}

const char *rn_base_name(const char *path) { return strrchr(path, '/') ? strrchr(path, '/') + 1 : path; }

static int compare_paths(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static int compare_names(const void *a, const void *b) {
    return strcmp(rn_base_name(*(const char *const *)a), rn_base_name(*(const char *const *)b));
}

rn_status rn_find_twins(rn_context *context, const char *const *paths, int count, bool by_name,
                        const char *twins[2]) {
    int (*const compare)(const void *, const void *) = by_name ? compare_names : compare_paths;
    twins[0] = twins[1] = NULL;
    const char **sorted = (const char **)malloc((size_t)count * sizeof *sorted);
    if (!sorted) return rn_fail(context, RN_ERROR_MEMORY, "out of memory");
    memcpy((void *)sorted, (const void *)paths, (size_t)count * sizeof *sorted);
    qsort((void *)sorted, (size_t)count, sizeof *sorted, compare);
    for (int i = 1; i < count && !twins[0]; i++)
        if (compare((const void *)&sorted[i - 1], (const void *)&sorted[i]) == 0)
            twins[0] = sorted[i - 1], twins[1] = sorted[i];
    free((void *)sorted);
    return RN_OK;
}

bool rn_exists(const char *path) {
    struct stat about;
    return lstat(path, &about) == 0;
}

bool rn_is_folder(const char *path) {
    struct stat about;
    return stat(path, &about) == 0 && S_ISDIR(about.st_mode);
}

/* Returns the last part of a path, or NULL if its folder cannot be found. */
static const char *find_folder(const char *path, struct stat *about) {
    const char *slash = strrchr(path, '/');
    char *folder = slash ? strndup(path, (size_t)(slash + 1 - path)) : strdup(".");
    const bool found = folder && stat(folder, about) == 0;
    free(folder);
    return !found ? NULL : slash ? slash + 1 : path;
}

bool rn_same_place(const char *one, const char *other) {
    struct stat a, b;
    one = find_folder(one, &a), other = find_folder(other, &b);
    return one && other && a.st_dev == b.st_dev && a.st_ino == b.st_ino && strcmp(one, other) == 0;
}

uint64_t rn_fingerprint(const char *path) {
    unsigned char bytes[4096];
    FILE *file = fopen(path, "rbe");
    if (!file) return 0;
    const long size = fseek(file, 0, SEEK_END) == 0 ? ftell(file) : 0;
    const size_t read = fseek(file, size / 2, SEEK_SET) == 0 ? fread(bytes, 1, sizeof bytes, file) : 0;
    fclose(file);
    return (uint64_t)size << 32 | crc32(0, bytes, (unsigned)read);
}

bool rn_same_bytes(const char *one, const char *other) {
    char a[1 << 14], b[sizeof a];
    FILE *files[] = {fopen(one, "rbe"), fopen(other, "rbe")};
    bool same = files[0] && files[1];
    for (size_t size = sizeof a; same && size == sizeof a;) {
        size = fread(a, 1, sizeof a, files[0]);
        same = fread(b, 1, sizeof b, files[1]) == size && memcmp(a, b, size) == 0;
    }
    for (int i = 0; i < 2; i++)
        if (files[i]) fclose(files[i]);
    return same;
}

rn_status rn_make_folder(rn_context *context, const char *path, bool *made) {
    *made = mkdir(path, 0777) == 0;
    if (*made || errno == EEXIST) return RN_OK;
    return rn_fail(context, RN_ERROR_OUTPUT, "%s: cannot make the folder: %s", path, strerror(errno));
}

rn_status rn_output_failed(rn_context *context, rn_output *output) {
    const int error = errno; // NOLINT(clang-analyzer-unix.Errno): a stream's earlier failure set it
    output->failed = true;
    return rn_fail(context, error == ENOMEM ? RN_ERROR_MEMORY : RN_ERROR_OUTPUT, "%s: cannot write: %s",
                   output->path, strerror(error ? error : EIO));
}

static rn_status check_replaceable(rn_context *context, const rn_output *output) {
    struct stat about;
    if (stat(output->path, &about) == 0 && !S_ISREG(about.st_mode))
        return rn_fail(context, RN_ERROR_OUTPUT, "%s: exists, and is not a regular file", output->path);
    if (output->force || !rn_exists(output->path)) return RN_OK;
    return rn_fail(context, RN_ERROR_OUTPUT, "%s: exists already; --force replaces it", output->path);
}

rn_status rn_check_not_input(rn_context *context, const char *path, const char *const *inputs, int count) {
    struct stat target, input;
    if (stat(path, &target) != 0)
        return errno == ENAMETOOLONG ? rn_fail(context, RN_ERROR_OUTPUT, "%s: %s", path, strerror(errno))
                                     : RN_OK;
    for (int i = 0; i < count; i++)
        if (inputs[i] && stat(inputs[i], &input) == 0 && input.st_dev == target.st_dev &&
            input.st_ino == target.st_ino)
            return rn_fail(context, RN_ERROR_ARGUMENT, "%s: is an input, which is never replaced", path);
    return RN_OK;
}

rn_status rn_output_open(rn_context *context, rn_output *output, const char *path, bool force,
                         const char *const *inputs, int input_count) {
    *output = (rn_output){.path = strdup(path), .force = force};
    if (!output->path) return rn_fail(context, RN_ERROR_MEMORY, "out of memory");
    RN_TRY(rn_check_not_input(context, path, inputs, input_count));
    RN_TRY(check_replaceable(context, output));
    /* In the same folder, so that renaming is one step; hidden, and short however long the name is. */
    const char *slash = strrchr(path, '/');
    const int folder = slash ? (int)(slash + 1 - path) : 0;
    /* Each name starts from its own number, so that thousands can wait in one folder. */
    for (unsigned attempt = (unsigned)crc32(0, (const Bytef *)path, (unsigned)strlen(path));; attempt++) {
        char *name;
        if (asprintf(&name, "%.*s.rensha-%ld-%u.part", folder, path, (long)getpid(), attempt) < 0)
            return rn_fail(context, RN_ERROR_MEMORY, "out of memory");
        output->file = fopen(name, "w+bxe");
        const int error = errno;
        if (output->file) {
            struct stat old; /* a private file stays private */
            if (stat(path, &old) == 0) fchmod(fileno(output->file), old.st_mode & 0777);
            output->temporary = name;
            output->buffer = malloc(BUFFER_BYTES);
            if (output->buffer) setvbuf(output->file, output->buffer, _IOFBF, BUFFER_BYTES);
            return RN_OK;
        }
        free(name);
        errno = error;
        if (error != EEXIST) return rn_output_failed(context, output);
    }
}

rn_status rn_output_close(rn_context *context, rn_output *output) {
    FILE *file = output->file;
    output->file = NULL;
    if (!file) return RN_OK;
    const bool failed = ferror(file);
    const rn_status status = fclose(file) != 0 || failed ? rn_output_failed(context, output) : RN_OK;
    free(output->buffer);
    output->buffer = NULL;
    return status;
}

rn_status rn_output_end(rn_context *context, rn_output *output, rn_status status) {
    if (status == RN_OK) status = rn_output_close(context, output);
    if (status == RN_OK) status = check_replaceable(context, output); /* it may have appeared meanwhile */
    if (status == RN_OK && rename(output->temporary, output->path) != 0)
        status = rn_output_failed(context, output);
    if (output->file) fclose(output->file);
    if (status != RN_OK && output->temporary) remove(output->temporary);
    free(output->buffer);
    free(output->temporary);
    free(output->path);
    *output = (rn_output){0};
    return status;
}
