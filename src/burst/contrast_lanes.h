#ifndef RN_BURST_CONTRAST_LANES_H
#define RN_BURST_CONTRAST_LANES_H

#include "burst/reference_kernel.h"
#include "core/lanes.h"

/* Adds the first `count` lanes. Over the brightness, highlights do not drown the rest, and shot noise adds
 * the same to every frame. */
INLINE void add_contrasts(const uint16_t *luma, int pitch, int count, vf *sums) {
    const vf here = load_u16(luma), right = load_u16(luma + 1), below = load_u16(luma + pitch);
    const vf scale =
        pick(lane_index(0) < count,
             1.0f / (vmax(here + right + below - 3 * RN_LUMA_ZERO, 0.0f) + RN_LUMA_RANGE / 32), 0.0f);
    sums[RN_ACROSS] += square(right - here) * scale;
    sums[RN_DOWN] += square(below - here) * scale;
    sums[RN_TWISTS] += square(load_u16(luma + pitch + 1) - below - right + here) * scale;
}

#endif
