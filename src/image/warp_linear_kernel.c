#define RESIDENT_TEAMS 6
enum { TAPS = 2 };
#include "image/warp_lanes.h"

INLINE void tap_weights(vf t, vf *weights) { weights[0] = 1.0f - t, weights[1] = t; }

KERNEL_BY_SHAPE(warp_linear, TILE_W, TILE_H) { warp_tile(a, tile, type, channels); }
