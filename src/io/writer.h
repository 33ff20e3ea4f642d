/* Takes an image in bands, renders it if the format asks for that, and encodes it. */
#ifndef RN_IO_WRITER_H
#define RN_IO_WRITER_H

#include "io/codec.h"
#include "io/files.h"

typedef struct rn_writer {
    rn_output output;
    const rn_encoder *encoder;
    rn_render_options render;
    rn_header header; /* the caller sets its size, camera and sensor before the first band */
    void *state;
    rn_array rows; /* on the host: one band, or the whole image if it must be turned */
} rn_writer;

/* Chooses the format by the extension, and opens the output. Always end with rn_writer_end. */
rn_status rn_writer_open(rn_context *context, rn_writer *writer, const char *path,
                         const rn_write_options *options, const char *const *inputs, int input_count);

rn_status rn_writer_set_size(rn_context *context, rn_writer *writer, int width, int height);

/* The host memory that each pixel of `rows` takes. */
size_t rn_writer_pixel_bytes(const rn_writer *writer);

/* Whether an image from this camera is held whole. */
bool rn_writer_turns(const rn_writer *writer, const rn_camera *camera);

/* Bands come from the top down, and none is taller than the first. The last one completes the file. */
rn_status rn_writer_band(rn_context *context, rn_writer *writer, const rn_array *band, int top);

/* As rn_output_end. */
rn_status rn_writer_end(rn_context *context, rn_writer *writer, rn_status status);

#endif
