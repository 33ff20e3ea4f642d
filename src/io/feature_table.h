/* Tables of features, corners and matches as text. */
#ifndef RN_IO_FEATURE_TABLE_H
#define RN_IO_FEATURE_TABLE_H

#include "io/files.h"
#include "rensha/feature_files.h"

/* A line for each row: its floats, and then its bytes if there are any. Both are packed, on the host. */
bool rn_print_rows(FILE *file, const rn_array *floats, const rn_array *bytes);

/* Refuses a picture's name, as when a wildcard follows -o. `path` may be NULL. */
rn_status rn_check_table_name(rn_context *context, const char *path);

/* Opens the options' output, if there is one. Always end with rn_end_table. */
rn_status rn_open_table(rn_context *context, const rn_feature_file_options *options,
                        const char *const *inputs, int input_count, rn_output *output);

/* Unless `status` is a failure, prints the rows to the output or the options' stream. */
rn_status rn_end_table(rn_context *context, const rn_feature_file_options *options, rn_output *output,
                       const rn_array *rows, rn_status status);

#endif
