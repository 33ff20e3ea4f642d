#include "core/copy_kernel.h"

#include "core/lanes.h"

enum { THREADS = 256, SIDE = 32 }; /* square, so that a transposing copy stays in cache */

INLINE char *element_at(const rn_array *array, int x, int y, int channel) {
    return (char *)array->data + y * array->row_stride + x * array->pixel_stride +
           channel * array->channel_stride;
}

INLINE void copy_tile(const rearrange_args *a, rn_tile tile, int bytes) {
    FOR_EACH(i, SIDE * SIDE) {
        const int x = tile.x + i % SIDE, y = tile.y + i / SIDE;
        if (x >= a->to.width || y >= a->to.height) continue;
        for (int c = 0; c < a->to.channels; c++)
            memcpy(element_at(&a->to, x, y, c), element_at(&a->from, x, y, c), (size_t)bytes);
    }
}

KERNEL(rearrange, SIDE, SIDE) {
    switch (a->element) {
    case 1: copy_tile(a, tile, 1); break;
    case 2: copy_tile(a, tile, 2); break;
    case 4: copy_tile(a, tile, 4); break;
    default: copy_tile(a, tile, 8); break;
    }
}
