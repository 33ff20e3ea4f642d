#ifndef RN_BURST_WARP_KERNEL_H
#define RN_BURST_WARP_KERNEL_H

#include "burst/planes.h"

/* Takes a frame's global motion out of one level of its luma. Launched over the aligned plane, apron
 * included, a layer a frame. */
typedef struct align_luma_args {
    rn_level level;
    const uint16_t
        *reference; /* its aligned plane, shown where the frame ends; NULL repeats the frame's edge */
    const uint16_t *luma[RN_BATCH];
    uint16_t *aligned[RN_BATCH];
    const rn_motion *motion[RN_BATCH];
    float ceiling[RN_BATCH];
} align_luma_args;
RN_DECLARE_KERNEL(align_luma);

RN_INLINE int rn_aligned_side(int side) { return rn_max(side, RN_TILE) + 2 * RN_APRON; }

#endif
