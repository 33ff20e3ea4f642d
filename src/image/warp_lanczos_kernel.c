enum { TAPS = 8 };
#include "image/warp_lanes.h"

/* All the taps share the sine of their distance but for its sign, so it cancels. */
INLINE void tap_weights(vf t, vf *weights) {
    const vf inside = vclamp(t, 1e-12f, 1 - 0x1p-24f);
    vf sum = splat(0.0f);
    TIMES(i, TAPS) {
        const vf distance = inside - (float)(i - BEFORE);
        weights[i] = small_sinc(distance * 0.25f) / (i % 2 ? distance : -distance);
        sum += weights[i];
    }
    const vf scale = 1.0f / sum;
    TIMES(i, TAPS) weights[i] *= scale;
}

KERNEL_BY_SHAPE(warp_lanczos, TILE_W, TILE_H) { warp_tile(a, tile, type, channels); }
