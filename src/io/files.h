/* Everything librensha-io asks of the file system. */
#ifndef RN_IO_FILES_H
#define RN_IO_FILES_H

#include <stdio.h>

#include "rensha/core.h"

/* Writes "path: cause" to a message of RN_MESSAGE_SIZE bytes, and returns `status`. */
rn_status rn_describe(char *message, rn_status status, const char *path, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* Opens a regular file that is not empty. */
rn_status rn_open_input(const char *path, FILE **file, char *message);

/* What follows a path's last slash. */
const char *rn_base_name(const char *path);

/* Finds two paths that are alike, or with `by_name` have one base name. *twins are NULL if there are none. */
rn_status rn_find_twins(rn_context *context, const char *const *paths, int count, bool by_name,
                        const char *twins[2]);

bool rn_exists(const char *path);
bool rn_is_folder(const char *path);

/* Whether two paths name one entry of one folder; it need not exist. */
bool rn_same_place(const char *one, const char *other);

/* Of a file's size and some of its bytes; 0 if it cannot be read. */
uint64_t rn_fingerprint(const char *path);
bool rn_same_bytes(const char *one, const char *other);

/* Makes a folder if it is not there; *made tells whether it had to. */
rn_status rn_make_folder(rn_context *context, const char *path, bool *made);

rn_status rn_check_not_input(rn_context *context, const char *path, const char *const *inputs, int count);

/* A file that gets its name only when it is whole. */
typedef struct rn_output {
    char *path, *temporary, *buffer;
    FILE *file;
    bool force;
    bool failed; /* and the message names it */
} rn_output;

/* Refuses a path that is one of the inputs, or that exists without `force`. Always end with rn_output_end. */
rn_status rn_output_open(rn_context *context, rn_output *output, const char *path, bool force,
                         const char *const *inputs, int input_count);

/* Reports a write that failed, by errno. */
rn_status rn_output_failed(rn_context *context, rn_output *output);

/* Closes the file early, to hold many at once. */
rn_status rn_output_close(rn_context *context, rn_output *output);

/* Gives the file its name if `status` is RN_OK, and removes it if not. Returns the final status. */
rn_status rn_output_end(rn_context *context, rn_output *output, rn_status status);

#endif
