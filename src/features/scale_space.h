/* An image's scale space, made in as many passes as its memory needs. */
#ifndef RN_FEATURES_SCALE_SPACE_H
#define RN_FEATURES_SCALE_SPACE_H

#include "features/levels_kernel.h"
#include "features/sort.h"
#include "rensha/features.h"

typedef struct rn_scale_space {
    rn_context *context;
    rn_view image;
    double white;
    int64_t most_pixels;  /* in a pass, as the memory allows */
    int64_t largest_pass; /* pixels */
    int passes;
    rn_sheet octaves[RN_MAX_SHEETS]; /* whole; those below the image's size have their bases */
    char *pass_memory;
    int made;                /* the pass that is in memory; -1 before the first */
    sift_levels_args levels; /* its sheets. The caller sets what concerns extrema */
} rn_scale_space;

/* Plans the passes and takes their scratch. */
rn_status rn_open_scale_space(rn_context *context, const rn_view *image, const rn_sift_options *options,
                              rn_scale_space *space);

/* Makes a pass's sheets, unless they are there. */
rn_status rn_make_sheets(rn_scale_space *space, int pass);

#endif
