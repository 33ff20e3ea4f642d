/* A tile's iterations on the GPU, in registers. A thread has two columns of a few rows. Its neighbours across
 * are in its warp, and those above and below pass through scratch. */
#ifndef RN_FLOW_CUDA_SWEEPS_H
#define RN_FLOW_CUDA_SWEEPS_H

#include "flow/relax_lanes.h"

enum { WARPS = 16, THREADS = WARPS * WARP, SPAN = 2 * WARP, TALL = 4 * WARPS, SHORT = 2 * WARPS };

/* Gives the number of pixels that still move. */
INLINE float sweep_tile(const sweep *s, int n, int iterations, int height) {
    SCRATCH float2 duals_above[3][WARPS + 1][WARP], ahead_below[3][WARPS + 1][WARP];
    const int rows = height / WARPS, warp = threadIdx.x / WARP, lane = own_lane();
    const int x = s->left + 2 * lane, top = s->top + warp * rows;
    cell cells[TALL / WARPS][2];
    TIMES(y, rows)
        TIMES(k, 2) load_cell(s, n, x + k, top + y, &cells[y][k]);
    if (warp == 0)
        TIMES(i, n) duals_above[i][0][lane] = ahead_below[i][WARPS][lane] = {0, 0};

    KEEP_LOOP
    for (int iteration = 0; iteration < iterations; iteration++) {
        vf beyond[2][3];
        TIMES(i, n)
            duals_above[i][warp + 1][lane] = {cells[rows - 1][0].of[i].down, cells[rows - 1][1].of[i].down};
        SYNC();
        TIMES(i, n) beyond[0][i] = duals_above[i][warp][lane].x, beyond[1][i] = duals_above[i][warp][lane].y;
        TIMES(y, rows)
            TIMES(k, 2) {
                vf left[3], above[3];
                TIMES(i, n) {
                    left[i] = k ? cells[y][0].of[i].across : __shfl_up_sync(~0U, cells[y][1].of[i].across, 1);
                    if (!k && !lane) left[i] = 0;
                    above[i] = y ? cells[rn_max(y - 1, 0)][k].of[i].down : beyond[k][i];
                }
                step_primal(s, n, left, above, &cells[y][k]);
            }
        TIMES(i, n) ahead_below[i][warp][lane] = {cells[0][0].of[i].ahead, cells[0][1].of[i].ahead};
        SYNC();
        TIMES(i, n)
            beyond[0][i] = ahead_below[i][warp + 1][lane].x, beyond[1][i] = ahead_below[i][warp + 1][lane].y;
        TIMES(y, rows)
            TIMES(k, 2) {
                vf right[3], below[3];
                TIMES(i, n) {
                    right[i] =
                        k ? __shfl_down_sync(~0U, cells[y][0].of[i].ahead, 1) : cells[y][1].of[i].ahead;
                    below[i] = y + 1 < rows ? cells[rn_min(y + 1, rows - 1)][k].of[i].ahead : beyond[k][i];
                }
                step_dual(n, right, below, dual_step(x + k, s->width), dual_step(top + y, s->height),
                          &cells[y][k]);
            }
    }
    vf moving = 0;
    TIMES(y, rows)
        TIMES(k, 2) moving += store_cell(s, n, x + k, top + y, &cells[y][k]);
    return team_sum(moving);
}

#endif
