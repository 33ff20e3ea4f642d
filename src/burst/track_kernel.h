#ifndef RN_BURST_TRACK_KERNEL_H
#define RN_BURST_TRACK_KERNEL_H

#include "burst/match_kernel.h"

/* Offers each tile of one frame the shifts of the tiles round it, and those of the frame before. Launched
 * over the tiles of level 0. */
typedef struct track_args {
    rn_level level;
    rn_match_pair pair;   /* its field is written */
    const float *field;   /* what is known so far */
    const float *earlier; /* the field of the next frame towards the reference, or NULL */
    float pace;           /* this frame's distance from the reference over that frame's */
    bool judge;           /* whether a tile that still fits badly loses its information */
} track_args;
RN_DECLARE_KERNEL(track);

#endif
