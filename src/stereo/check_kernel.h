/* From each pixel's best match to a whole map. The forest's members are the valid pixels. */
#ifndef RN_STEREO_CHECK_KERNEL_H
#define RN_STEREO_CHECK_KERNEL_H

#include "image/forest_kernel.h"
#include "stereo/pair.h"

typedef struct check_matches_args {
    rn_pair pair;
    rn_forest forest;
    int *claims; /* a plane for the right image's keys; NULL to pass every match that lies in it */
    float *map;  /* a plane, with a vector's room before it */
} check_matches_args, smooth_matches_args, link_matches_args, fill_holes_args;

RN_DECLARE_KERNEL(check_matches);  /* launched 1 x the rows */
RN_DECLARE_KERNEL(smooth_matches); /* makes the map; over the pixels */
RN_DECLARE_KERNEL(link_matches);   /* over the places */
RN_DECLARE_KERNEL(fill_holes);     /* over the words */

#endif
