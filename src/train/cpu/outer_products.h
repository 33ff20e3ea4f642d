/* The weights' gradient on the CPU: for each tap, the sum over cells of change x input. Lanes are outputs. */
#ifndef RN_TRAIN_CPU_OUTER_PRODUCTS_H
#define RN_TRAIN_CPU_OUTER_PRODUCTS_H

#include "core/lanes.h"
#include "train/gradient_kernel.h"

enum { THREADS = 1, VECTORS = RN_BLOCK / LANES, SUMS = LANES == 16 ? 16 : 8, INPUTS = SUMS / VECTORS };

/* `values` and `changes` point to an image of one block each. */
INLINE void add_strip(const rn_grid *grid, const float *values, const float *changes, int top, int tap,
                      float total[RN_BLOCK][RN_BLOCK]) {
    const int dx = tap % 3 - 1, dy = tap / 3 - 1, left = dx < 0, right = grid->pitch - (dx > 0);
    const int bottom = rn_min(top + RN_STRIP, grid->rows - (dy > 0));
    for (int input = 0; input < RN_BLOCK; input += INPUTS) {
        vf sum[SUMS];
        UNROLL
        for (int i = 0; i < SUMS; i++) sum[i] = load(total[input] + i * LANES);
        for (int y = rn_max(top, -dy); y < bottom; y++) {
            const float *change = changes + (y * grid->pitch + left) * RN_BLOCK,
                        *value = values + ((y + dy) * grid->pitch + left + dx) * RN_BLOCK + input;
            for (int x = left; x < right; x++, change += RN_BLOCK, value += RN_BLOCK) {
                UNROLL
                for (int i = 0; i < SUMS; i++)
                    sum[i] += load(change + i % VECTORS * LANES) * value[i / VECTORS];
            }
        }
        UNROLL
        for (int i = 0; i < SUMS; i++) store(total[input] + i * LANES, sum[i]);
    }
}

/* For one group of blocks, over strips `begin` to `end`. */
INLINE void add_outer_products(const gradient_args *a, int layer, int first_input, int first_output,
                               int begin, int end, float *gradient) {
    const int inputs = a->shape.layer[layer].inputs, outputs = a->shape.layer[layer].outputs;
    const int per_image = rn_ceil_div(a->grid.rows, RN_STRIP);
    for (int pair = 0; pair < RN_GROUP_BLOCKS * RN_GROUP_BLOCKS; pair++) {
        const int input = first_input + pair % RN_GROUP_BLOCKS,
                  output = first_output + pair / RN_GROUP_BLOCKS;
        if (input * RN_BLOCK >= inputs || output * RN_BLOCK >= outputs) continue;
        SCRATCH float total[RN_TAPS][RN_BLOCK][RN_BLOCK] = {0};
        for (int strip = begin; strip < end; strip++)
            for (int tap = 0; tap < RN_TAPS; tap++)
                add_strip(
                    &a->grid,
                    (const float *)a->values[layer] + rn_cell_at(&a->grid, input, strip / per_image, 0, 0),
                    (const float *)a->changes[layer] + rn_cell_at(&a->grid, output, strip / per_image, 0, 0),
                    strip % per_image * RN_STRIP, tap, total[tap]);
        for (int o = 0; o < RN_BLOCK; o++)
            for (int i = 0; i < RN_BLOCK * RN_TAPS; i++)
                gradient[((output * RN_BLOCK + o) * inputs + input * RN_BLOCK) * RN_TAPS + i] =
                    total[i % RN_TAPS][i / RN_TAPS][o];
    }
}

#endif
