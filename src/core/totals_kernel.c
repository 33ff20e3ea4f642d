#include "core/totals_kernel.h"

#include "core/lanes.h"

enum { THREADS = 256 };

KERNEL(add_totals, 1, 1) {
    const float *parts = a->parts + (ptrdiff_t)tile.z * a->count;
    vf sum = splat(0.0f);
    FOR_LANES(i, a->count) sum += load_some(parts + i, 1, a->count - i);
    const float total = team_sum(sum);
    if (LEADER) a->totals[tile.z] += total;
}
