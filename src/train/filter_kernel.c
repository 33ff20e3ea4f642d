#include "train/filter_kernel.h"

#include "core/lanes.h"

enum { THREADS = 256, TILE = 32, SPAN = TILE + 2 * RN_MAX_RADIUS };

INLINE vf apply(const float *taps, int radius, const float *p, int step) {
    vf sum = load(p) * taps[0];
    for (int i = 1; i <= radius; i++) sum += (load(p - i * step) + load(p + i * step)) * taps[i];
    return sum;
}

KERNEL(filter, TILE, TILE) {
    SCRATCH float known[SPAN][SPAN], across[SPAN][TILE];
    const rn_filter *filter = &a->filters[tile.z / a->planes_each];
    const int radius = filter->radius, side = a->side;
    const ptrdiff_t plane = (ptrdiff_t)tile.z * side * side;
    FOR_TILE(x, y, SPAN, TILE + 2 * radius) {
        const int column = tile.x + x - RN_MAX_RADIUS, row = tile.y + y - radius;
        const bool inside = column >= 0 && column < side && row >= 0 && row < side;
        store(&known[y][x], inside ? load(a->from + plane + row * side + column) : splat(0.0f));
    }
    SYNC();
    FOR_TILE(x, y, TILE, TILE + 2 * radius)
        store(&across[y][x], apply(filter->tap, radius, &known[y][x + RN_MAX_RADIUS], 1));
    SYNC();
    FOR_TILE(x, y, TILE, TILE)
        store(a->to + plane + (tile.y + y) * side + tile.x + x,
              apply(filter->tap, radius, &across[y + radius][x], TILE));
}
