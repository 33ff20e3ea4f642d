#define RESIDENT_TEAMS 6
enum { TAPS = 4 };
#include "image/warp_lanes.h"

INLINE void tap_weights(vf t, vf *weights) {
    TIMES(i, TAPS) weights[i] = keys_cubic(t, i, SHARP_CUBIC);
}

KERNEL_BY_SHAPE(warp_cubic, TILE_W, TILE_H) { warp_tile(a, tile, type, channels); }
