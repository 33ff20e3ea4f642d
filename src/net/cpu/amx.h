/* 3x3 convolution by AMX's bf16 matrix products. The input is staged cell after cell, so three taps side by
 * side are one run of values, and sixteen cells' runs one matrix. Tensors stay floats. */
#ifndef RN_NET_CPU_AMX_H
#define RN_NET_CPU_AMX_H

#include "net/cpu/winograd.h"

#define AMX __attribute__((target("amx-tile,amx-bf16,avx512bf16")))

enum { RUN = 32 /* values in a matrix's row */, MATRIX = RN_BLOCK * RUN, STAGED_W = TILE_W + 3 };

INLINE AMX void store_bf16(uint16_t *p, vf a) {
    const __m256bh rounded = _mm512_cvtneps_pbh(a);
    memcpy(p, &rounded, sizeof rounded);
}

INLINE int runs_in_row(int inputs) { return rn_ceil_div(3 * inputs, RUN); }

/* As [block of outputs][row of taps][pair of the row's values][output][2], with zeros to fill the last run.
 */
static AMX void place_bf16_weights(uint16_t *arranged, int inputs, int input, int output, const vf *taps) {
    const int length = runs_in_row(inputs) * RUN;
    for (int dy = 0; dy < 3; dy++) {
        for (int dx = 0, k = input; k < length; dx++, k += inputs) {
            uint16_t values[LANES];
            store_bf16(values, dx < 3 ? taps[3 * dy + dx] : splat(0.0f));
            uint16_t *pairs =
                arranged + ((output / RN_BLOCK * 3 + dy) * length + k / 2 * 2) * RN_BLOCK + k % 2;
            EACH_LANE(i) pairs[2 * (output % RN_BLOCK + i)] = values[i];
        }
    }
}

INLINE AMX void stage_cells(const convolve_args *a, int image, int left, int top, int width, int height,
                            uint16_t *staged) {
    const int inputs = a->inputs;
    for (int y = 0; y < height; y++) {
        const bool known = (unsigned)(top + y - a->known.top) < (unsigned)a->known.height;
        const int begin = rn_clamp(a->known.left - left, 0, width),
                  end = known ? rn_clamp(a->known.left + a->known.width - left, begin, width) : begin;
        uint16_t *row = staged + y * STAGED_W * inputs;
        memset(row, 0, (size_t)begin * inputs * sizeof *row);
        memset(row + end * inputs, 0, (size_t)(width + 1 - end) * inputs * sizeof *row);
        for (int block = 0; block < inputs / RN_BLOCK; block++) {
            const ptrdiff_t at = rn_cell_at(&a->grid, block, image, left, top + y);
            for (int x = begin; x < end; x++)
                FOR_LANES(c, RN_BLOCK)
                    store_bf16(row + x * inputs + block * RN_BLOCK + c,
                               load((const float *)a->from + at + x * RN_BLOCK + c));
        }
    }
}

/* Sixteen cells of two rows, for one block of outputs or two, as sums[block][row]. */
INLINE AMX void multiply_cells(const uint16_t *cells, const uint16_t *weights, int inputs, bool two_blocks,
                               float sums[2][2][RN_BLOCK][RN_BLOCK]) {
    const int runs = runs_in_row(inputs), row = STAGED_W * inputs;
    _tile_zero(0);
    _tile_zero(1);
    _tile_zero(2);
    _tile_zero(3);
    for (int dy = 0; dy < 3; dy++, cells += row) {
        for (int run = 0; run < runs; run++, weights += MATRIX) {
            _tile_loadd(4, cells + run * RUN, 2 * inputs);
            _tile_loadd(6, weights, 64);
            _tile_dpbf16ps(0, 4, 6);
            _tile_loadd(5, cells + row + run * RUN, 2 * inputs);
            _tile_dpbf16ps(1, 5, 6);
            if (!two_blocks) continue;
            _tile_loadd(7, weights + 3 * runs * MATRIX, 64);
            _tile_dpbf16ps(2, 4, 7);
            _tile_dpbf16ps(3, 5, 7);
        }
    }
    _tile_stored(0, sums[0][0], 64);
    _tile_stored(1, sums[0][1], 64);
    _tile_stored(2, sums[1][0], 64);
    _tile_stored(3, sums[1][1], 64);
}

INLINE void write_cells(const convolve_args *a, const float *sums, int channel, ptrdiff_t at, int count) {
    const float *residual = a->residual;
    float *to = a->to;
    FOR_LANES(c, RN_BLOCK) {
        const vf bias = load(a->bias + channel + c), slope = load(a->slope + channel + c);
        for (int i = c; i < count * RN_BLOCK; i += RN_BLOCK)
            store(to + at + i,
                  activate(load(sums + i) + (residual ? bias + load(residual + at + i) : bias), slope));
    }
}

/* Some compilers do not know that tile instructions touch memory. */
#define SETTLE(p) __asm__ volatile("" ::"r"(p) : "memory")

/* With a bias, and no gate. */
static AMX void convolve_bf16_column(const convolve_args *a, int image, int left, int top, int end) {
    static const struct {
        uint8_t palette, reserved[15];
        uint16_t bytes[16];
        uint8_t rows[16];
    } shapes = {1, {0}, {64, 64, 64, 64, 64, 64, 64, 64}, {16, 16, 16, 16, 16, 16, 16, 16}};
    static_assert(sizeof shapes == 64, "the layout that the processor reads");
    SCRATCH uint16_t staged[(TILE_H + 2) * STAGED_W * RN_MAX_CHANNELS];
    SCRATCH float sums[2][2][RN_BLOCK][RN_BLOCK];
    const int width = rn_min(TILE_W, a->window.left + a->window.width - left), blocks = a->outputs / RN_BLOCK;
    _tile_loadconfig(&shapes);
    for (; top < end; top += TILE_H) {
        const int height = rn_min(TILE_H, end - top);
        stage_cells(a, image, left - 1, top - 1, rn_round_up(width, RN_BLOCK) + 2, rn_round_up(height, 2) + 2,
                    staged);
        SETTLE(staged);
        for (int block = 0; block < blocks; block += 2) {
            const uint16_t *weights =
                (const uint16_t *)a->arranged + block * 3 * runs_in_row(a->inputs) * MATRIX;
            for (int y = 0; y < height; y += 2) {
                for (int x = 0; x < width; x += RN_BLOCK) {
                    multiply_cells(staged + (y * STAGED_W + x) * a->inputs, weights, a->inputs,
                                   block + 1 < blocks, sums);
                    SETTLE(sums);
                    for (int i = 0; i < 4; i++)
                        if (block + i / 2 < blocks && y + i % 2 < height)
                            write_cells(a, sums[i / 2][i % 2][0], (block + i / 2) * RN_BLOCK,
                                        rn_cell_at(&a->grid, block + i / 2, image, left + x, top + y + i % 2),
                                        rn_min(RN_BLOCK, width - x));
                    SETTLE(sums);
                }
            }
        }
    }
    _tile_release();
}

#endif
