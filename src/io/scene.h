/* Pictures as features are sought in them, and tables of the results. */
#ifndef RN_IO_SCENE_H
#define RN_IO_SCENE_H

#include "io/files.h"
#include "rensha/feature_files.h"

/* rn_read_picture, which may leave a picture as it is stored. */
rn_status rn_read_turned_picture(rn_context *context, const char *path, bool upright, rn_picture *picture);

/* An opaque picture within the features' limits. */
rn_status rn_read_scene(rn_context *context, const char *path, bool upright, rn_picture *picture);

/* One channel of u8. Without a path, a picture without data. */
rn_status rn_read_mask(rn_context *context, const char *path, bool upright, rn_picture *mask);

/* Gives NULL for a mask without data, and refuses one of another size. */
rn_status rn_fit_mask(rn_context *context, const char *mask_path, const rn_picture *mask, const char *path,
                      const rn_picture *picture, const rn_array **fitted);

/* A line for each row: its floats, and then its bytes if there are any. Both are packed, on the host. */
bool rn_print_rows(FILE *file, const rn_array *floats, const rn_array *bytes);

/* Opens the options' output, if there is one. Always end with rn_end_table. */
rn_status rn_open_table(rn_context *context, const rn_feature_file_options *options,
                        const char *const *inputs, int input_count, rn_output *output);

/* Unless `status` is a failure, prints the rows to the output or the options' stream. */
rn_status rn_end_table(rn_context *context, const rn_feature_file_options *options, rn_output *output,
                       const rn_array *rows, rn_status status);

/* The two pictures side by side, with a line for each row of x and y in both. */
rn_status rn_draw_matches(rn_context *context, const rn_picture *pictures, const rn_array *rows,
                          rn_picture *drawing);

#endif
