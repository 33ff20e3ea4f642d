#include "burst/robustness_kernel.h"
#include "core/lanes.h"

enum { THREADS = 256, TILE_W = RN_MAP_SIDE };

KERNEL(tally, TILE_W, 1) {
    const int row = (2 * tile.y + 1) * a->level.height / (2 * a->height);
    if (row < a->from || row >= a->to) return;
    const uint8_t *masks = a->masks.data + (ptrdiff_t)(row - a->masks.top) * a->masks.pitch;
    FOR_EACH(x, a->width) {
        int sum = 0;
        for (int i = 0; i < a->frames; i++)
            sum += masks[i * a->masks.plane + (2 * x + 1) * a->level.width / (2 * a->width)];
        a->map[tile.y * a->width + x] += (float)sum / 255;
    }
}
