/* For cases that use files. */
#ifndef RN_TESTS_FOLDER_H
#define RN_TESTS_FOLDER_H

#include "harness.h"
#include "rensha/io.h"

/* Empties the folder that in_folder() names files in. It is removed at exit. */
void fresh_folder(void);

/* The same, with the samples of formats.h in it. */
void fresh_samples(rn_context *context);

/* The path of a file there; valid for the next 64 calls. */
const char *in_folder(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* How many entries it has, hidden ones included. */
int files_in_folder(void);

/* A file of the real data, at $RENSHA_DATA or ../shared/data. Skips the case if it is absent. */
const char *real_data(const char *name);

/* The first `bytes` of a file, or all but the last -bytes. */
void copy_start(const char *from, const char *to, long bytes);

/* Runs a shell line in the folder, with `rensha` defined. It must end with this status and print these words;
 * a failure, in one line. */
void expect(const char *line, int status, const char *words);

/* Skips the case unless the program is installed. */
void need_program(const char *name);

/* A file in the folder by rn_read_raw: linear, in u16. */
rn_array read_picture(rn_context *context, const char *name);

/* A linear DNG as LibRaw reads it: u16, with black 0 and white 65535 checked. */
rn_array read_linear_dng(const char *path);

#endif
