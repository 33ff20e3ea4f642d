/* 3x3 convolution on tensor cores. Sixteen cells of a row times sixteen inputs are one matrix, and each tap's
 * weights another. A warp makes four rows and up to 48 outputs, so a matrix of cells serves three taps. The
 * next sixteen inputs, or the next tile's first, are copied to scratch meanwhile. */
#ifndef RN_NET_CUDA_TENSOR_CORES_H
#define RN_NET_CUDA_TENSOR_CORES_H

#define RESIDENT_TEAMS RN_CONVOLVING_TEAMS
#include "core/cuda/products.h"
#include "net/convolve_kernel.h"

enum {
    THREADS = 128,
    TILE_W = 16,
    TILE_H = 16,
    WARP_ROWS = 4,
    SPAN = TILE_W + 2,
    COPY_ROWS = 3,
    MOST_BLOCKS = 3
};

typedef struct stage {
    uint4 cells[2][SPAN * (TILE_H + 2)]; /* [half of the block]: no bank conflicts at any column */
    uint4 weights[RN_TAPS * MOST_BLOCKS * 32];
} stage;

/* As [block of inputs][block of outputs][tap][the operand's 256 halves]. Outputs are shuffled so that each
 * thread's sums are four neighbouring channels. */
INLINE void place_weights(stored *arranged, int, int outputs, int input, int output, const vf *taps) {
    const int o = output % RN_BLOCK, column = o / 2 % 2 * 8 + o / 4 * 2 + o % 2;
    arranged += (input / RN_BLOCK * (outputs / RN_BLOCK) + output / RN_BLOCK) * RN_TAPS * 256;
    UNROLL
    for (int tap = 0; tap < RN_TAPS; tap++)
        arranged[tap * 256 + operand_index(input % RN_BLOCK, column)] = (stored)pack_halves(taps[tap], 0);
}

/* Of a block of a cell, a thread has four channels, and their sums are v[0], v[1], v[4] and v[5]. */
INLINE float4 own_channels(const float *values, int block) {
    return ((const float4 *)values)[block * 4 + threadIdx.x % 4];
}
INLINE float4 four_of(const float *v) { return {v[0], v[1], v[4], v[5]}; }
INLINE void set_four(float *v, float4 a) { v[0] = a.x, v[1] = a.y, v[4] = a.z, v[5] = a.w; }
INLINE void add_four(float *v, float4 a) { v[0] += a.x, v[1] += a.y, v[4] += a.z, v[5] += a.w; }
INLINE uint2 pack_four(const float *v) { return {pack_halves(v[0], v[1]), pack_halves(v[4], v[5])}; }

INLINE float4 unpack_four(uint2 halves) {
    float v[6];
    unpack_halves(halves.x, v), unpack_halves(halves.y, v + 4);
    return four_of(v);
}

INLINE void bend(float *v, float4 slope, float4 gate) {
    v[0] *= gate.x > 0 ? 1 : slope.x, v[1] *= gate.y > 0 ? 1 : slope.y;
    v[4] *= gate.z > 0 ? 1 : slope.z, v[5] *= gate.w > 0 ? 1 : slope.w;
}

/* Some blocks of outputs of one tile. */
typedef struct job {
    int image, left, top, output;
} job;

template <int blocks> INLINE void fill(const convolve_args *a, stage *s, job j, int input) {
    const int half = threadIdx.x % 2, cell = threadIdx.x / 2, x = j.left - 1 + cell % SPAN,
              y = j.top - 1 + cell / SPAN;
    const stored *from = (const stored *)a->from + rn_cell_at(&a->grid, input, j.image, x, y) + half * 8;
    UNROLL
    for (int row = 0; row < TILE_H + 2; row += COPY_ROWS) {
        const bool real = rn_window_holds(&a->known, x, y + row);
        if (cell < COPY_ROWS * SPAN)
            start_copy(&s->cells[half][row * SPAN + cell],
                       real ? from + row * a->grid.pitch * RN_BLOCK : a->from, real);
    }
    const uint4 *weights =
        (const uint4 *)a->arranged + (input * (a->outputs / RN_BLOCK) + j.output) * RN_TAPS * 32;
    UNROLL
    for (int i = 0; i < 3 * blocks; i++) {
        const int block = i / 3, tap = i % 3 * 3 + threadIdx.x / 32, thread = threadIdx.x % 32;
        if (threadIdx.x < 96)
            start_copy<true>(&s->weights[(tap * blocks + block) * 32 + thread],
                             weights + (block * RN_TAPS + tap) * 32 + thread, true);
    }
}

template <int blocks> INLINE void add_products(const stage *s, float (&sum)[WARP_ROWS][blocks][8]) {
    const int thread = threadIdx.x % 32;
    const uint4 *cells = &s->cells[thread / 16][threadIdx.x / 32 * WARP_ROWS * SPAN + thread % 16];
    UNROLL
    for (int dx = 0; dx < 3; dx++) {
        uint4 rows[WARP_ROWS + 2];
        UNROLL
        for (int y = 0; y < WARP_ROWS + 2; y++) rows[y] = load_matrices<false>(cells + y * SPAN + dx);
        begin_team_products();
        UNROLL
        for (int dy = 0; dy < 3; dy++)
            team_products(sum, rows + dy, &s->weights[(3 * dy + dx) * blocks * 32]);
        end_team_products(sum);
    }
}

/* Has the tile's part of a tensor on its way from memory by the time it is read. */
template <int blocks> INLINE void foresee(const convolve_args *a, const void *tensor, job j) {
    const int x = j.left + threadIdx.x % 8 * 2, y = j.top + threadIdx.x / 8;
    if (!tensor || !rn_window_holds(&a->window, x, y)) return;
    UNROLL
    for (int i = 0; i < blocks; i++)
        prefetch((const stored *)tensor + rn_cell_at(&a->grid, j.output + i, j.image, x, y));
}

/* A thread has four channels of eight cells: two in each of its warp's rows. */
template <int blocks> INLINE void finish(const convolve_args *a, job j, float (&sum)[WARP_ROWS][blocks][8]) {
    const int x = j.left + threadIdx.x % 32 / 4, y = j.top + threadIdx.x / 32 * WARP_ROWS,
              channel = threadIdx.x % 4 * 4;
    const int width = a->window.left + a->window.width - x, height = a->window.top + a->window.height - y;
    UNROLL
    for (int block = 0; block < blocks; block++) {
        const ptrdiff_t corner = rn_cell_at(&a->grid, j.output + block, j.image, x, y) + channel;
        const float4 slope = own_channels(a->slope, j.output + block);
        const auto each_cell = [&](const void *tensor, auto visit) {
            UNROLL
            for (int i = 0; i < 2 * WARP_ROWS; i++)
                visit(&sum[i / 2][block][i % 2 * 2],
                      (uint2 *)((stored *)tensor + corner + i / 2 * a->grid.pitch * RN_BLOCK) + i % 2 * 32,
                      i % 2 * 8 < width && i / 2 < height);
        };
        const auto read = [](const uint2 *p, bool inside) { return unpack_four(inside ? *p : uint2{}); };
        if (a->residual)
            each_cell(a->residual, [&](float *v, uint2 *p, bool inside) { add_four(v, read(p, inside)); });
        if (a->gate)
            each_cell(a->gate, [&](float *v, uint2 *p, bool inside) { bend(v, slope, read(p, inside)); });
        else
            each_cell(a->to, [&](float *v, uint2 *, bool) { bend(v, slope, four_of(v)); });
        each_cell(a->to, [&](float *v, uint2 *p, bool inside) {
            if (inside) *p = pack_four(v);
        });
    }
}

template <int blocks> INLINE void run_jobs(const convolve_args *a, stage *s, job j, int bottom) {
    const int steps = a->inputs / RN_BLOCK;
    int turn = 0;
    fill<blocks>(a, s, j, 0);
    while (j.top < bottom) {
        job next = j;
        if ((next.output += blocks) * RN_BLOCK == a->outputs) next.output = 0, next.top += TILE_H;
        foresee<blocks>(a, a->residual, j);
        foresee<blocks>(a, a->gate, j);
        float sum[WARP_ROWS][blocks][8];
        UNROLL
        for (int i = 0; i < blocks; i++) {
            const float4 bias = a->bias ? own_channels(a->bias, j.output + i) : float4{};
            UNROLL
            for (int k = 0; k < 2 * WARP_ROWS; k++) set_four(&sum[k / 2][i][k % 2 * 2], bias);
        }
        for (int step = 1; step <= steps; step++, turn ^= 1) {
            finish_copies();
            if (step < steps || next.top < bottom)
                fill<blocks>(a, s + (turn ^ 1), step < steps ? j : next, step < steps ? step : 0);
            add_products<blocks>(s + turn, sum);
        }
        finish<blocks>(a, j, sum);
        j = next;
    }
}

INLINE void convolve_column(const convolve_args *a, int image, int left, int top, int bottom) {
    SCRATCH stage s[2];
    const job first = {image, left, top, 0};
    if (a->outputs % (3 * RN_BLOCK) == 0)
        run_jobs<3>(a, s, first, bottom);
    else if (a->outputs % (2 * RN_BLOCK) == 0)
        run_jobs<2>(a, s, first, bottom);
    else
        run_jobs<1>(a, s, first, bottom);
}

#endif
