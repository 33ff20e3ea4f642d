/* The weights' gradient on tensor cores. A warp keeps all nine taps of one block of inputs and half of the
 * group's outputs, and sums over sixteen cells of a row in each product. The next piece of a strip is copied
 * to scratch meanwhile. */
#ifndef RN_TRAIN_CUDA_OUTER_PRODUCTS_H
#define RN_TRAIN_CUDA_OUTER_PRODUCTS_H

#define RESIDENT_TEAMS 2
#include "core/cuda/products.h"
#include "train/gradient_kernel.h"

enum {
    THREADS = 64 * RN_GROUP_BLOCKS,
    EIGHTS = RN_GROUP_BLOCKS /* of outputs */,
    PIECE = 16,
    SPAN = PIECE + 2
};

/* [eight channels][cell]; four more cells put a block's halves in different banks. */
typedef struct stage {
    uint4 values[2 * RN_GROUP_BLOCKS][SPAN * (RN_STRIP + 2) + 4],
        changes[2 * RN_GROUP_BLOCKS][PIECE * RN_STRIP + 4];
} stage;

/* Blocks past the tensor's last become zeros. */
template <int width, int height, int room>
INLINE void copy_cells(const rn_grid *grid, const void *tensor, int first_block, int blocks, int image,
                       int left, int top, uint4 (&to)[2 * RN_GROUP_BLOCKS][room]) {
    FOR_EACH(item, 2 * width * height) {
        const int cell = item / 2, half = item % 2, x = left + cell % width, y = top + cell / width;
        const bool inside = (unsigned)x < (unsigned)grid->pitch && (unsigned)y < (unsigned)grid->rows;
        const stored *from = (const stored *)tensor + rn_cell_at(grid, first_block, image, x, y) + half * 8;
        UNROLL
        for (int i = 0; i < RN_GROUP_BLOCKS; i++) {
            const bool real = inside && first_block + i < blocks;
            start_copy(&to[2 * i + half][cell], real ? from + rn_cell_at(grid, i, 0, 0, 0) : tensor, real);
        }
    }
}

INLINE void add_piece(const stage *s, int input, int first_eight, float (&sum)[EIGHTS][RN_TAPS][4]) {
    const int thread = threadIdx.x % 32;
    const uint4 *values = &s->values[2 * input + thread / 8 % 2][thread / 16 * 8 + thread % 8];
    uint4 change[RN_STRIP / 2][EIGHTS]; /* two rows in each */
    UNROLL
    for (int y = 0; y < RN_STRIP + 2; y++) {
        UNROLL
        for (int i = 0; i < EIGHTS; i++)
            if (y < RN_STRIP && y % 2 == 0)
                change[y / 2][i] = load_matrices<true>(&s->changes[first_eight + i][y * PIECE + thread]);
        UNROLL
        for (int dx = 0; dx < 3; dx++) {
            const uint4 value = load_matrices<true>(values + y * SPAN + dx);
            UNROLL
            for (int i = 0; i < 3 * EIGHTS; i++) {
                const int dy = i / EIGHTS, row = y - dy;
                if (row < 0 || row >= RN_STRIP) continue;
                const uint4 two = change[row / 2][i % EIGHTS];
                multiply_16x8(sum[i % EIGHTS][3 * dy + dx], value, row % 2 ? two.z : two.x,
                              row % 2 ? two.w : two.y);
            }
        }
    }
}

/* For one group of blocks, over strips `begin` to `end`. */
INLINE void add_outer_products(const gradient_args *a, int layer, int first_input, int first_output,
                               int begin, int end, float *gradient) {
    SCRATCH stage s[2];
    const int inputs = a->shape.layer[layer].inputs, outputs = a->shape.layer[layer].outputs;
    const int input = threadIdx.x / 32 % RN_GROUP_BLOCKS,
              first_eight = threadIdx.x / 32 / RN_GROUP_BLOCKS * EIGHTS;
    const int row = first_output * RN_BLOCK + first_eight * 8 + threadIdx.x % 4 * 2,
              column = (first_input + input) * RN_BLOCK + threadIdx.x % 32 / 4;
    const bool works = row < outputs && column < inputs;
    const int per_image = rn_ceil_div(a->grid.rows, RN_STRIP),
              pieces = (end - begin) * (a->grid.pitch / PIECE);
    int image = begin / per_image, top = begin % per_image * RN_STRIP, left = 0;
    float sum[EIGHTS][RN_TAPS][4] = {};
    for (int piece = 0; piece <= pieces; piece++) {
        finish_copies();
        if (piece < pieces) {
            stage *next = s + piece % 2;
            copy_cells<SPAN, RN_STRIP + 2>(&a->grid, a->values[layer], first_input, inputs / RN_BLOCK, image,
                                           left - 1, top - 1, next->values);
            copy_cells<PIECE, RN_STRIP>(&a->grid, a->changes[layer], first_output, outputs / RN_BLOCK, image,
                                        left, top, next->changes);
            if ((left += PIECE) == a->grid.pitch) left = 0, top += RN_STRIP;
            if (top >= a->grid.rows) top = 0, image++;
        }
        if (piece && works) add_piece(s + (piece - 1) % 2, input, first_eight, sum);
    }
    UNROLL
    for (int i = 0; i < EIGHTS * 4 * RN_TAPS; i++) {
        const int eight = i / (4 * RN_TAPS), k = i / RN_TAPS % 4, output = row + eight * 8 + k % 2;
        if (works && output < outputs)
            gradient[(output * inputs + column + k / 2 * 8) * RN_TAPS + i % RN_TAPS] =
                sum[eight][i % RN_TAPS][k];
    }
}

#endif
