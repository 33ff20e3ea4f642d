/* Disparities of picture files, in librensha-io. docs/commands.md describes the files. */
#ifndef RENSHA_STEREO_FILES_H
#define RENSHA_STEREO_FILES_H

#include "rensha/picture.h"
#include "rensha/stereo.h"

/* PFM of one channel. Reading gives packed host pixels, top row first, for free(). Writing takes one channel
 * of f32 in any layout and on either device, and `options` may be NULL. */
RN_API rn_status rn_read_disparity(rn_context *context, const char *path, rn_array *disparity);
RN_API rn_status rn_write_disparity(rn_context *context, const char *path, const rn_array *disparity,
                                    const rn_save_options *options);

/* `output` is PFM, or by a picture's name is painted over the range that was searched. `valid` is NULL or a
 * picture for the validity mask, and *matched gets the part of the pixels that is valid. The pair is turned
 * upright, and is never replaced. The last three arguments may be NULL. */
RN_API rn_status rn_stereo_files(rn_context *context, const char *left, const char *right, const char *output,
                                 const char *valid, const rn_stereo_options *options,
                                 const rn_save_options *save, double *matched);

#endif
