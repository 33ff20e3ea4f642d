/* What each file format provides. An encoder's calls return false on failure, with errno set if the system
 * refused; a decoder's cause goes to the context. */
#ifndef RN_IO_CODEC_H
#define RN_IO_CODEC_H

#include <stdio.h>

#include "rensha/io.h"

typedef struct rn_header {
    int width, height;
    const rn_camera *camera;
    const rn_sensor *sensor; /* for a mosaic; otherwise NULL, and there are three channels */
    bool noise_profile;      /* whether to record the sensor's */
    const void *icc;
    uint32_t icc_bytes;
} rn_header;

typedef struct rn_encoder {
    rn_type type;
    bool rendered; /* upright sRGB, not camera RGB */
    int max_side;
    int64_t max_pixels;
    bool (*begin)(void **state, FILE *file, const rn_header *header);
    bool (*write_row)(void *state, void *row, int y);
    bool (*end)(void *state, bool whole); /* also frees the state, which may be NULL */
} rn_encoder;

extern const rn_encoder rn_dng_encoder, rn_tiff_encoder, rn_png_encoder, rn_jpeg_encoder;

/* Each makes *pixels, three channels of u8, by rn_create_photo; the caller destroys it even on failure. */
rn_status rn_decode_png(rn_context *context, FILE *file, rn_array *pixels);
rn_status rn_decode_jpeg(rn_context *context, FILE *file, rn_array *pixels);
rn_status rn_decode_tiff(rn_context *context, FILE *file, rn_array *pixels);
rn_status rn_create_photo(rn_context *context, uint32_t width, uint32_t height, int channels,
                          rn_array *pixels);

#endif
