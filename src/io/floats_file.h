/* What .flo and PFM share: a header, and then plain floats. */
#ifndef RN_IO_FLOATS_FILE_H
#define RN_IO_FLOATS_FILE_H

#include "io/files.h"
#include "rensha/picture.h"

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "floats are read as they lie");

typedef struct rn_floats_format {
    const char *ending, *content; /* such as ".flo" and "a flow" */
    int channels;
    rn_status (*read)(rn_context *context, const char *path, FILE *file, rn_array *floats);
    bool (*print)(FILE *file, const rn_array *packed);
} rn_floats_format;

extern const rn_floats_format rn_flo_format, rn_pfm_format;

bool rn_names_floats(const rn_floats_format *format, const char *path);

/* For a format's reader: the rest of the file, which must be of just that size. */
rn_status rn_read_rest(rn_context *context, const rn_floats_format *format, const char *path, FILE *file,
                       int width, int height, rn_array *floats);

/* Writes floats that are packed on the host. */
rn_status rn_print_floats(rn_context *context, const rn_floats_format *format, rn_output *output,
                          const rn_array *packed);

/* The public calls. */
rn_status rn_read_floats(rn_context *context, const rn_floats_format *format, const char *path,
                         rn_array *floats);
rn_status rn_write_floats(rn_context *context, const rn_floats_format *format, const char *path,
                          const rn_array *floats, const rn_save_options *options);

#endif
