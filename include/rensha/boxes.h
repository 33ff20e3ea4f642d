/* Boxes from a table, and their crops as files, in librensha-io. docs/commands.md describes the files. */
#ifndef RENSHA_BOXES_H
#define RENSHA_BOXES_H

#include "rensha/picture.h"

#define RN_MAX_BOXES 1000000

/* Reads CSV into a row of x0, y0, x1, y1 in f64 for each box, as rn_crop_resize takes them. The data is for
 * free(), and is NULL after a failure. */
RN_API rn_status rn_read_boxes(rn_context *context, const char *path, rn_array *boxes);

/* Refuses boxes that the calls below would. `path` starts the message. */
RN_API rn_status rn_check_boxes(rn_context *context, const char *path, const rn_picture *picture,
                                const rn_array *boxes);

typedef struct rn_crop_file_options {
    rn_crop_options crop; /* pictures take no order, scale, mean or deviation */
    rn_save_options save;
    int width, height;     /* default 0: each box's own size, rounded; a batch needs them */
    const char *extension; /* of pictures; default NULL: "png", or "tif" for floats */
    /* Only for a batch: */
    rn_type type;     /* u8, f16 or f32 (default) */
    int channels;     /* default 0: the picture's */
    bool interleaved; /* N x H x W x C; default false: N x C x H x W */
} rn_crop_file_options;

RN_API rn_crop_file_options rn_crop_file_defaults(void);

/* These take a picture on the host, and boxes as rn_read_boxes gives them. They write all or nothing. */

/* Writes 0000.png and so on into `folder`, which it makes if need be, with the picture's depth, alpha and
 * profile. `options` may be NULL. */
RN_API rn_status rn_write_crops(rn_context *context, const char *folder, const rn_picture *picture,
                                const rn_array *boxes, const rn_crop_file_options *options);

/* Writes one NumPy .npy file. Alpha is a channel like any other. */
RN_API rn_status rn_write_crop_batch(rn_context *context, const char *path, const rn_picture *picture,
                                     const rn_array *boxes, const rn_crop_file_options *options);

#endif
