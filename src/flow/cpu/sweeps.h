/* A tile's iterations on the CPU. Each follows the one before at a distance of one row, so that only a few
 * rows are alive at once, and stay in the cache. */
#ifndef RN_FLOW_CPU_SWEEPS_H
#define RN_FLOW_CPU_SWEEPS_H

#include "flow/relax_lanes.h"

enum { THREADS = 1, SPAN = 144, TALL = 160, SHORT = 80, VECTORS = SPAN / LANES, RING = RN_FUSED + 1 };

INLINE vf shifted(vf low, vf high, int by) {
    const vf both[] = {low, high};
    return permute_many(both, 2, lane_index(by));
}

/* The primal step of a row, and then the dual step of the row above. */
INLINE void relax_row(const sweep *s, int n, int y, int vectors, const vf *steps_x, cell *restrict row,
                      cell *restrict upper) {
    const vf step_y = dual_step(isplat(y - 1), s->height);
    vf before[3] = {0};
    for (int v = 0; v < vectors; v++) {
        vf left[3], above[3], right[3], below[3];
        TIMES(i, n) {
            left[i] = shifted(before[i], row[v].of[i].across, LANES - 1), before[i] = row[v].of[i].across;
            above[i] = upper[v].of[i].down;
        }
        step_primal(s, n, left, above, &row[v]);
        TIMES(i, n)
            right[i] = shifted(upper[v].of[i].ahead, upper[v + 1].of[i].ahead, 1),
            below[i] = row[v].of[i].ahead;
        step_dual(n, right, below, steps_x[v], step_y, &upper[v]);
    }
}

/* Gives the number of pixels that still move. */
INLINE float sweep_tile(const sweep *s, int n, int iterations, int height) {
    cell ring[RING][VECTORS + 1];
    vf steps_x[VECTORS], moving = splat(0.0f);
    const int vectors = rn_min(rn_ceil_div(s->width - s->left, LANES), VECTORS),
              rows = rn_min(s->height - s->top, height);
    for (int v = 0; v < vectors; v++) steps_x[v] = dual_step(lane_index(s->left + v * LANES), s->width);
    memset(ring[RING - 1], 0, sizeof *ring);
    for (int i = 0; i < RING; i++) memset(&ring[i][vectors], 0, sizeof(cell));
    for (int front = 0; front < s->end_y - s->top + iterations; front++) {
        for (int v = 0; front <= rows && v < vectors; v++)
            load_cell(s, n, s->left + v * LANES, s->top + front, &ring[front % RING][v]);
        for (int y = rn_min(front, rows); y > front - iterations && y >= 0; y--)
            relax_row(s, n, s->top + y, vectors, steps_x, ring[y % RING], ring[(y + RING - 1) % RING]);
        for (int v = 0, y = front - iterations; y >= 0 && v < vectors; v++)
            moving += store_cell(s, n, s->left + v * LANES, s->top + y, &ring[y % RING][v]);
    }
    return team_sum(moving);
}

#endif
