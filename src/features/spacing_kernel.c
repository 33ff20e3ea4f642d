/* Keeps the corners that going through them from the strongest would keep. */
#include "features/corners_kernel.h"
#include "image/items_lanes.h"

enum { THREADS = 128 };

INLINE bool is_too_near(const space_corners_args *a, const rn_item *corner, int x, int y) {
    const int across = x - (int)corner->word[2], down = y - (int)corner->word[1];
    return (int64_t)across * across + (int64_t)down * down < a->too_near;
}

#ifdef __CUDACC__
#include "features/cuda/spacing.h"
#else
#include "features/cpu/spacing.h"
#endif

KERNEL(map_corners, GRID_TILE, 1) { map_corners(a, tile); }

KERNEL(space_corners, GRID_TILE, 1) {
    (void)tile;
    space_corners(a);
}
