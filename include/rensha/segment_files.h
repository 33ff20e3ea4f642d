/* Masks and regions of picture files, in librensha-io. docs/commands.md describes the files. */
#ifndef RENSHA_SEGMENT_FILES_H
#define RENSHA_SEGMENT_FILES_H

#include "rensha/cut.h"
#include "rensha/picture.h"
#include "rensha/segment.h"

/* The input is turned upright, and is never replaced. Each call ignores the fields that are not for it. */
typedef struct rn_segment_file_options {
    const char *input, *output;
    bool force; /* replace existing files; default false */
    rn_progress *progress;
    void *user;

    /* For rn_cutout_file and rn_skin_file. */
    bool alpha; /* write the picture on transparency, not the mask; default false */
    const int
        *box; /* x0, y0, x1, y1 of the object, or of a sample of skin that sets the range; default NULL */
    const char *strokes; /* a picture of the same size; default NULL */
    rn_cutout_options cutout;
    rn_skin_options skin;

    /* For rn_segment_file. */
    rn_mean_shift_options mean_shift;
    bool only_filter;   /* write the modes' colours, not the regions'; default false */
    const char *labels; /* a PNG of 16 bits, or a TIFF of floats; default NULL */
} rn_segment_file_options;

RN_API rn_segment_file_options rn_segment_file_defaults(void);

/* *count gets the mask's pixels, or the regions. */
RN_API rn_status rn_cutout_file(rn_context *context, const rn_segment_file_options *options, int *count);
RN_API rn_status rn_skin_file(rn_context *context, const rn_segment_file_options *options, int *count);
RN_API rn_status rn_segment_file(rn_context *context, const rn_segment_file_options *options, int *count);

#endif
