/* How the network's outputs become pixels, in a merge and in training alike. */
#ifndef RN_BURST_RESTORE_LANES_H
#define RN_BURST_RESTORE_LANES_H

#include "burst/finish_lanes.h"
#include "burst/restore_kernel.h"

#define OUTPUT_UNIT 0.25f /* of the inputs' unit */

enum { THREADS = 256, CELLS_W = PER_DEVICE(64, 32), CELLS_H = 8 };

/* What to add to each channel of the pixels of CELLS_W x CELLS_H cells. */
typedef struct corrections {
    float channel[3][2 * CELLS_H][2 * CELLS_W], padding[1];
} corrections;

/* The pixel shuffle: each of a cell's pixels has one output for all channels, then one for each. */
INLINE void shuffle_cells(const rn_cells *cells, rn_window window, corrections *to) {
    FOR_TILE(x, y, CELLS_W, CELLS_H) {
        if (x >= window.width || y >= window.height) continue;
        const ptrdiff_t at = rn_cell_at(&cells->grid, 0, cells->image, window.left + x, window.top + y);
        const vf unit = load(cells->units + at / RN_BLOCK) * OUTPUT_UNIT;
        vf v[RN_BLOCK];
        load_block((const stored *)cells->corrections + at, v);
        UNROLL
        for (int i = 0; i < 6; i++) {
            const vf *row = v + i / 3 * 8;
            store_zipped(&to->channel[i % 3][2 * y + i / 3][2 * x], (row[0] + row[1 + i % 3]) * unit,
                         (row[4] + row[5 + i % 3]) * unit);
        }
    }
    SYNC();
}

/* `correction` points into the first channel of some corrections. */
INLINE void read_corrected(const rn_cells *cells, const float *correction, int x, int y, vf *z) {
    vf picture[RN_PICTURE_PLANES];
    UNROLL
    for (int i = 0; i < RN_PICTURE_PLANES; i++) picture[i] = read_band(&cells->base, i, x, y);
    to_channels(&cells->tone, picture, z);
    UNROLL
    for (int c = 0; c < 3; c++) z[c] += load(correction + c * 4 * CELLS_W * CELLS_H);
}

#endif
