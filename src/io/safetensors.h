/* Safetensors files of halves and floats, whose metadata gives a format, its version and a checksum.
 * A failure's message names the file. */
#ifndef RN_IO_SAFETENSORS_H
#define RN_IO_SAFETENSORS_H

#include "io/files.h"

typedef struct rn_tensor {
    bool half;
    int rank, shape[4];
    const void *data; /* in a file that was read, it may be unaligned */
} rn_tensor;

/* Start from {0}, and always end with rn_tensors_free. */
typedef struct rn_tensors {
    const char *path;
    struct json_t *header;
    char *data;
    size_t bytes;
    bool failed; /* memory ran out while it was being filled */
} rn_tensors;

void rn_tensors_free(rn_tensors *file);
size_t rn_tensor_count(const rn_tensor *tensor);

/* Refuses any other format or version. */
rn_status rn_tensors_read(rn_context *context, rn_tensors *file, const char *path, const char *format,
                          int version);

/* A metadata entry, or "" if there is none. */
const char *rn_tensors_text(const rn_tensors *file, const char *key);
rn_status rn_tensors_find(rn_context *context, const rn_tensors *file, const char *name, rn_tensor *tensor);

void rn_tensors_start(rn_tensors *file, const char *format, int version);
void rn_tensors_note(rn_tensors *file, const char *key, const char *text);
void rn_tensors_note_number(rn_tensors *file, const char *key, int value);
void rn_tensors_add(rn_tensors *file, const char *name, const rn_tensor *tensor);
rn_status rn_tensors_write(rn_context *context, rn_tensors *file, const char *path, bool force);

#endif
