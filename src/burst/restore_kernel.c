#include "burst/restore_lanes.h"

/* What the samples hold beyond the restored pixel, as far as noise can explain it. It is grey, as coloured
 * noise is no grain that anyone wants, and each sample's is scaled to green's, or it would show the mosaic.
 */
INLINE vf find_grain(const rn_cells *cells, int x, int y, const vf *z) {
    vf deviations = splat(0.0f), total = splat(NO_WEIGHT), noise[3];
    UNROLL
    for (int c = 0; c < 3; c++) {
        vf weight;
        const vf mean = read_mean(&cells->tone, &cells->sums, c, x, y, &weight);
        noise[c] = vsqrt(vmax(sample_variance(&cells->tone, c, z[c]), 1e-14f));
        deviations += (mean - z[c]) * weight / noise[c], total += weight;
    }
    const vf most = vsqrt(read_band(&cells->sums, RN_NEARNESS, x, y)) * 3.0f;
    return vclamp(deviations, -most, most) * noise[1] / total;
}

KERNEL(restore, CELLS_W, CELLS_H) {
    SCRATCH corrections shuffled;
    const rn_cells *cells = &a->cells;
    const rn_window own = {a->window.left + tile.x, a->window.top + tile.y, a->window.width - tile.x,
                           a->window.height - tile.y};
    shuffle_cells(cells, own, &shuffled);

    const int left = cells->left + 2 * own.left, top = cells->top + 2 * own.top, skipped = left < 0;
    const int right = rn_min(left + 2 * rn_min(own.width, CELLS_W), a->out.result.width);
    FOR_TILE(x, y, 2 * CELLS_W, 2 * CELLS_H) {
        const int column = left + skipped + x, row = top + y;
        if (column >= right || y >= 2 * own.height || row < a->out.top ||
            row >= a->out.top + a->out.result.height)
            continue;
        vf z[3];
        read_corrected(cells, &shuffled.channel[0][y][skipped + x], column, row, z);
        const vf grain = a->grain > 0 ? find_grain(cells, column, row, z) * a->grain : splat(0.0f);
        UNROLL
        for (int c = 0; c < 3; c++) z[c] += grain;
        emit_channels(&cells->tone, &a->out, column, row, right - column, z);
    }
}
