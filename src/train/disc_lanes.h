#ifndef RN_TRAIN_DISC_LANES_H
#define RN_TRAIN_DISC_LANES_H

#include "core/lanes.h"
#include "train/compose_kernel.h"

/* 0 to 1 across an edge; `inside` is in widths of it. */
INLINE vf ramp(vf inside) { return vclamp(inside + 0.5f, 0.0f, 1.0f); }

INLINE vf in_disc(const rn_disc *disc, vf x, vf y) {
    return ramp((disc->radius - vsqrt(square(x - disc->x) + square(y - disc->y))) * disc->sharpness);
}

#endif
