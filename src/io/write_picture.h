/* The steps of rn_write_picture, for encoding several at once. */
#ifndef RN_IO_WRITE_PICTURE_H
#define RN_IO_WRITE_PICTURE_H

#include "io/codec.h"
#include "io/files.h"
#include "rensha/picture.h"

typedef struct rn_saving {
    rn_output output;
    const rn_encoder *encoder;
    rn_header header;
    rn_array rows; /* as the encoder takes them: the picture's own, or those in `memory` */
    void *memory;
    int error; /* the errno of a failure to encode */
} rn_saving;

/* The picture must last until it is encoded. Always go on to rn_saving_close, and then rn_output_end. */
rn_status rn_saving_open(rn_context *context, rn_saving *saving, const char *path, const rn_picture *picture,
                         const rn_save_options *options);

/* Runs on any thread. `progress` may be NULL. */
void rn_saving_encode(rn_saving *saving, rn_progress *progress, void *user);

/* The same for several, side by side. */
void rn_savings_encode(rn_context *context, rn_saving *savings, int count);

/* Returns `status`, or else how the encoding went. */
rn_status rn_saving_close(rn_context *context, rn_saving *saving, rn_status status);

#endif
