/* A small file of each format, as Rensha writes it, and the calls that read one. The fuzzer uses them too. */
#ifndef RN_TESTS_FORMATS_H
#define RN_TESTS_FORMATS_H

#include "rensha/core.h"

typedef struct file_format {
    const char *parser, *sample; /* a name, and a file that write_samples makes */
    /* *digest gets a checksum of what was read. */
    rn_status (*read)(rn_context *context, const char *path, unsigned long *digest);
    bool knows_its_end; /* so that a part of it is never taken for a whole */
} file_format;

extern const file_format formats[]; /* the last has no parser */

rn_status write_samples(rn_context *context, const char *empty_folder);

#endif
