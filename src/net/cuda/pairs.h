/* Two narrow layers in one pass through memory. A team walks down a strip, a warp to sixteen columns. Each
 * row that arrives adds to the three rows of sums that it touches, and so completes one. The first layer's
 * goes to scratch, where the second layer takes it up in the next turn. Both layers' weights stay in scratch.
 */
#ifndef RN_NET_CUDA_PAIRS_H
#define RN_NET_CUDA_PAIRS_H

#include "net/cuda/tensor_cores.h"

enum {
    PAIR_BLOCKS = RN_PAIR_CHANNELS / RN_BLOCK,
    STRIP = 64,            /* columns; each layer spoils one on either side */
    ROW_PITCH = STRIP + 4, /* with a column on either side, and no bank conflicts */
    AHEAD = 3              /* rows on their way from memory */
};

typedef uint4 strip_row[2 * PAIR_BLOCKS][ROW_PITCH];              /* [eight channels][1 + column] */
typedef uint4 pair_weights[PAIR_BLOCKS][3][3 * PAIR_BLOCKS * 32]; /* [block of inputs][dx][as the sums] */
typedef float row_sums[1][3 * PAIR_BLOCKS][8];                    /* the blocks of three rows, from the top */

typedef struct pair_stage {
    pair_weights weights[2];
    strip_row input[AHEAD + 1], middle[2];
    float bias[2][RN_PAIR_CHANNELS], slope[2][RN_PAIR_CHANNELS];
} pair_stage;

/* Places are counted in cells, which fit an int. */
typedef struct walk {
    int left;
    rn_window own;          /* the part of the result that it makes; columns count from `left` */
    int corner, next_block; /* the place of the strip's first column in row 0, and the step between blocks */
    row_sums first, second;
} walk;

INLINE void fetch_parameters(const convolve_args *layer, pair_stage *s, int index) {
    FOR_EACH(i, PAIR_BLOCKS * PAIR_BLOCKS * RN_TAPS * 32) {
        const int tap = i / 32 % RN_TAPS, blocks = i / 32 / RN_TAPS;
        const int column = (2 - tap / 3) * PAIR_BLOCKS + blocks % PAIR_BLOCKS;
        start_copy<true>(&s->weights[index][blocks / PAIR_BLOCKS][tap % 3][column * 32 + i % 32],
                         (const uint4 *)layer->arranged + i, true);
    }
    FOR_EACH(i, RN_PAIR_CHANNELS) s->bias[index][i] = layer->bias[i], s->slope[index][i] = layer->slope[i];
}

INLINE void fetch_row(const convolve_args *layer, pair_stage *s, const walk *w, int y) {
    const int half = threadIdx.x % 2, column = threadIdx.x / 2;
    const bool real = rn_window_holds(&layer->known, w->left + column, y);
    const int place = real ? w->corner + y * layer->grid.pitch + column : 0;
    UNROLL
    for (int block = 0; block < PAIR_BLOCKS; block++)
        start_copy(&s->input[y & AHEAD][2 * block + half][1 + column],
                   (const uint4 *)layer->from + (2 * (place + block * w->next_block) + half), real);
    group_copies();
}

/* Completes the top row of sums. */
INLINE void add_row(const strip_row row, const pair_weights weights, row_sums &sums) {
    const uint4 *cells = &row[threadIdx.x % 32 / 16][threadIdx.x / 32 * 16 + threadIdx.x % 16];
    uint4 shifted[3 * PAIR_BLOCKS];
    UNROLL
    for (int i = 0; i < 3 * PAIR_BLOCKS; i++)
        shifted[i] = load_matrices<false>(cells + i / 3 * 2 * ROW_PITCH + i % 3);
    begin_team_products();
    UNROLL
    for (int i = 0; i < 3 * PAIR_BLOCKS; i++) team_products(sums, &shifted[i], weights[i / 3][i % 3]);
    end_team_products(sums);
}

/* Hands `take` the activated top row, and moves the others up. The new bottom row is the bias and what `take`
 * returns. A thread has four channels of each block, in two columns. */
template <typename taker>
INLINE void roll(row_sums &sums, const float *bias, const float *slope, taker take) {
    UNROLL
    for (int block = 0; block < PAIR_BLOCKS; block++) {
        const float4 own_bias = own_channels(bias, block), own_slope = own_channels(slope, block);
        UNROLL
        for (int i = 0; i < 2; i++) {
            float *top = &sums[0][block][2 * i], *next = &sums[0][PAIR_BLOCKS + block][2 * i],
                  *bottom = &sums[0][2 * PAIR_BLOCKS + block][2 * i];
            bend(top, own_slope, four_of(top));
            const float4 start =
                take(pack_four(top), block, threadIdx.x / 32 * 16 + threadIdx.x % 32 / 4 + 8 * i);
            set_four(top, four_of(next)), set_four(next, four_of(bottom)), set_four(bottom, own_bias);
            add_four(bottom, start);
        }
    }
}

INLINE uint2 *own_halves(strip_row row, int block, int column) {
    return (uint2 *)&row[2 * block + threadIdx.x % 4 / 2][1 + column] + threadIdx.x % 2;
}

/* Takes in row y of the input. That completes row y - 1 between the layers, and row y - 3 of the result. */
INLINE void advance(const convolve_pair_args *a, pair_stage *s, walk *w, int y) {
    const convolve_args *second = &a->layer[1];
    await_copies<AHEAD - 1>();
    SYNC();
    fetch_row(&a->layer[0], s, w, y + AHEAD);

    add_row(s->input[y & AHEAD], s->weights[0], w->first);
    roll(w->first, s->bias[0], s->slope[0], [&](uint2 halves, int block, int column) {
        const bool real = rn_window_holds(&second->known, w->left + column, y - 1);
        *own_halves(s->middle[y & 1], block, column) = real ? halves : uint2{};
        return float4{};
    });

    add_row(s->middle[~y & 1], s->weights[1], w->second);
    const int row = w->corner + (y - 3) * second->grid.pitch;
    roll(w->second, s->bias[1], s->slope[1], [&](uint2 halves, int block, int column) {
        const int place = row + block * w->next_block + column;
        if (rn_window_holds(&w->own, column, y - 3))
            ((uint2 *)second->to)[4 * place + (int)threadIdx.x % 4] = halves;
        return unpack_four(second->residual ? *own_halves(s->input[y & AHEAD], block, column) : uint2{});
    });
}

KERNEL_WITH_SCRATCH(convolve_pair, STRIP - 4, 1, pair_stage) {
    pair_stage *s = LARGE_SCRATCH(pair_stage);
    const rn_window *window = &a->layer[1].window;
    const rn_grid *grid = &a->layer[1].grid;
    const int top = tile.y * a->rows;
    walk w = {window->left + tile.x - 2,
              {2, window->top + top, rn_min(STRIP - 4, window->width - tile.x),
               rn_min(a->rows, window->height - top)}};
    w.corner = (int)(rn_cell_at(grid, 0, tile.z, w.left, 0) / RN_BLOCK);
    w.next_block = (int)(rn_cell_at(grid, 1, 0, 0, 0) / RN_BLOCK);
    UNROLL
    for (int i = 0; i < 2; i++) fetch_parameters(&a->layer[i], s, i);
    for (int i = 0; i < AHEAD; i++) fetch_row(&a->layer[0], s, &w, w.own.top - 2 + i);
    finish_copies();
    roll(w.first, s->bias[0], s->slope[0], [](uint2, int, int) { return float4{}; });
    for (int y = w.own.top - 2; y < w.own.top + w.own.height + 3; y++) advance(a, s, &w, y);
    await_copies<0>();
}

#endif
