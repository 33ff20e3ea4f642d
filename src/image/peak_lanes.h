#ifndef RN_IMAGE_PEAK_LANES_H
#define RN_IMAGE_PEAK_LANES_H

#include "core/lanes.h"

/* Moves to the top of a parabola through three values, and returns the height gained. */
INLINE float climb(float before, float at, float after, float *position) {
    const float offset = 0.5f * (after - before) / fmaxf(2 * at - before - after, 1e-6f);
    *position += offset;
    return 0.25f * (after - before) * offset;
}

#endif
