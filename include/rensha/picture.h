/* Ordinary pictures, in librensha-io: PNG, JPEG and TIFF files with their values as they are stored.
 *
 * A picture is grey, grey and alpha, RGB or RGBA, and alpha is straight. White is 255 in u8, 65535 in u16 and
 * 1 in floats. Every write goes to a temporary name first, so a failure leaves nothing behind. */
#ifndef RENSHA_PICTURE_H
#define RENSHA_PICTURE_H

#include "rensha/crop.h"

typedef struct rn_picture {
    rn_array pixels;
    void *icc; /* the colour profile, or NULL */
    size_t icc_bytes;
} rn_picture;

typedef struct rn_save_options {
    int quality;               /* of a JPEG, 1 to 100; default 95. Below 90 colour has half the resolution */
    bool force;                /* replace existing files; default false */
    const char *const *inputs; /* files that are never replaced, even by force; default none */
    int input_count;
    rn_progress *progress; /* may be NULL */
    void *progress_user;
} rn_save_options;

RN_API rn_save_options rn_save_defaults(void);

/* Decodes a file, told by its content, into packed host pixels of u8, u16 or f32, turned upright. A palette
 * becomes RGB or RGBA. After a failure the picture is all zero. */
RN_API rn_status rn_read_picture(rn_context *context, const char *path, rn_picture *picture);

/* Calls free() on the pixels' data and the profile, either of which the caller may take first and set to
 * NULL, and zeroes the picture. */
RN_API void rn_picture_destroy(rn_picture *picture);

/* Writes u8, u16, f16 or f32, in any layout and on either device, as .png, .jpg, .jpeg, .tif or .tiff. A TIFF
 * takes floats as f32, and a PNG as u16. A JPEG takes all as u8, and lays alpha over white. `options` may be
 * NULL. */
RN_API rn_status rn_write_picture(rn_context *context, const char *path, const rn_picture *picture,
                                  const rn_save_options *options);

/* rn_resize and rn_warp_perspective for the pixels of pictures, on the host. The last of two or four channels
 * is alpha, by which colours are weighted, so that what is transparent does not tint its neighbours. */
RN_API rn_status rn_resize_with_alpha(rn_context *context, const rn_array *source,
                                      const rn_array *destination, const rn_resize_options *options);
RN_API rn_status rn_warp_with_alpha(rn_context *context, const rn_array *source, const rn_array *destination,
                                    const double *matrix, const rn_warp_options *options);

#endif
