/* Takes an image in bands, renders it if the format asks for that, and encodes it. */
#ifndef RN_IO_WRITER_H
#define RN_IO_WRITER_H

#include "io/capture.h"
#include "io/codec.h"
#include "io/files.h"

typedef struct rn_writer {
    rn_output output;
    const rn_encoder *encoder;
    rn_render_options render;
    int width, height; /* as stored by the camera */
    /* The caller sets these before the first band. Its tags stand over those that the writer would add. */
    rn_camera camera;
    rn_tags tags;
    bool is_frame; /* a sensor's own values, of which no preview can be made */

    rn_header header;
    rn_icc icc;
    void *state;
    rn_array rows; /* on the host: one band, or the whole image if it must be turned */
    rn_capture preview;
} rn_writer;

/* Chooses the format by the extension, and opens the output. Always end with rn_writer_end. */
rn_status rn_writer_open(rn_context *context, rn_writer *writer, const char *path,
                         const rn_write_options *options, const char *const *inputs, int input_count);

rn_status rn_writer_set_size(rn_context *context, rn_writer *writer, int width, int height);

/* The host memory that it takes once, and for each pixel of a band. */
size_t rn_writer_bytes(const rn_writer *writer, int orientation);
size_t rn_writer_pixel_bytes(const rn_writer *writer);

/* Bands come from the top down. A DNG is of floats if they are. */
rn_status rn_writer_band(rn_context *context, rn_writer *writer, const rn_array *band, int top);

/* Completes and closes the file, which has yet to get its name. */
rn_status rn_writer_finish(rn_context *context, rn_writer *writer);

/* As rn_output_end. */
rn_status rn_writer_end(rn_context *context, rn_writer *writer, rn_status status);

#endif
