#include "burst/landmarks_kernel.h"

#include "core/lanes.h"

enum { THREADS = 256, TILE_W = 1024 };

#define TOE 0.01f /* keeps the root from raising the noise of black */

KERNEL(root_of_luma, TILE_W, 1) {
    const ptrdiff_t first_pixel = (ptrdiff_t)tile.y * a->level.pitch + tile.x;
    FOR_LANES(x, rn_min(TILE_W, a->level.width - tile.x)) {
        const vf signal = (load_u16(a->luma + first_pixel + x) - RN_LUMA_ZERO) * (a->gain / RN_LUMA_RANGE);
        store(a->to + first_pixel + x, vsqrt(vmax(signal + TOE, 0.0f)));
    }
}
