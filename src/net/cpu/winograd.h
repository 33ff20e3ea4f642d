/* 3x3 convolution on the CPU by Winograd's F(4x4, 3x3), as Lavin and Gray (2016) give it. A 6x6 patch of
 * the input makes 4x4 outputs with 36 products for each pair of channels, in place of 144. Lanes are
 * channels. */
#ifndef RN_NET_CPU_WINOGRAD_H
#define RN_NET_CPU_WINOGRAD_H

#include "core/lanes.h"
#include "net/convolve_kernel.h"

enum {
    THREADS = 1,
    TILE_W = 48,
    TILE_H = 8,
    PATCHES = TILE_W / 4 * TILE_H / 4,
    POINTS = 36,
    VECTORS = RN_BLOCK / LANES,
    BLOCK_STEP = PATCHES * RN_BLOCK,
    MOST_SUMS = LANES == 16  ? 24
                : LANES == 8 ? 12
                             : 8 /* that stay in registers */
};

/* The three transforms, along one axis. */
INLINE void transform_weights(const vf *g, int step, vf *out, int out_step) {
    const vf even = g[0] + g[2 * step], far = g[0] * (1.0f / 24) + g[2 * step] * (1.0f / 6);
    out[0] = g[0] * 0.25f;
    out[out_step] = (even + g[step]) * (-1.0f / 6);
    out[2 * out_step] = (even - g[step]) * (-1.0f / 6);
    out[3 * out_step] = far + g[step] * (1.0f / 12);
    out[4 * out_step] = far - g[step] * (1.0f / 12);
    out[5 * out_step] = g[2 * step];
}

INLINE void transform_input(const vf d[6], float *out, ptrdiff_t step) {
    const vf p = d[4] - d[2] * 4.0f, q = d[3] - d[1] * 4.0f, r = d[4] - d[2], s = d[3] - d[1];
    store(out, (d[0] - d[2]) * 4.0f + r);
    store(out + step, p + q);
    store(out + 2 * step, p - q);
    store(out + 3 * step, r + s * 2.0f);
    store(out + 4 * step, r - s * 2.0f);
    store(out + 5 * step, (d[5] - d[3]) - s * 4.0f);
}

INLINE void transform_output(const float *m, ptrdiff_t step, vf out[4]) {
    const vf p = load(m + step) + load(m + 2 * step), q = load(m + step) - load(m + 2 * step);
    const vf r = load(m + 3 * step) + load(m + 4 * step), s = load(m + 3 * step) - load(m + 4 * step);
    out[0] = load(m) + p + r;
    out[1] = q + s * 2.0f;
    out[2] = p + r * 4.0f;
    out[3] = q + s * 8.0f + load(m + 5 * step);
}

/* As [point][block of outputs][input][output]. */
INLINE void place_weights(float *arranged, int inputs, int outputs, int input, int output, const vf *taps) {
    vf rows[3 * 6], points[POINTS];
    for (int y = 0; y < 3; y++) transform_weights(taps + 3 * y, 1, rows + 6 * y, 1);
    for (int x = 0; x < 6; x++) transform_weights(rows + x, 6, points + x, 6);
    arranged += (output / RN_BLOCK * inputs + input) * RN_BLOCK + output % RN_BLOCK;
    for (int i = 0; i < POINTS; i++) store(arranged + i * inputs * outputs, points[i]);
}

/* One vector of channels of the patch whose corner is (x, y); `point` is the step between its points. */
INLINE void read_patch(const convolve_args *a, const float *from, int x, int y, float *to, ptrdiff_t point,
                       bool whole) {
    SCRATCH float rows[6][6][LANES];
    const ptrdiff_t pitch = (ptrdiff_t)a->grid.pitch * RN_BLOCK;
    vf d[6];
    UNROLL
    for (int j = 0; j < 6; j++) {
        UNROLL
        for (int i = 0; i < 6; i++)
            d[i] = whole || rn_window_holds(&a->known, x + i, y + j)
                       ? load(from + (y + j) * pitch + (x + i) * (ptrdiff_t)RN_BLOCK)
                       : splat(0.0f);
        transform_input(d, rows[j][0], LANES);
    }
    UNROLL
    for (int i = 0; i < 6; i++) {
        UNROLL
        for (int j = 0; j < 6; j++) d[j] = load(rows[j][i]);
        transform_input(d, to + i * point, 6 * point);
    }
}

/* One point's matrix product, for `blocks` blocks of outputs and as many patches at a time as fit. */
INLINE void multiply(const float *weights, const float *from, float *to, int inputs, int patches,
                     int blocks) {
    const int vectors = blocks * VECTORS, rows = rn_min(MOST_SUMS / vectors, PATCHES / 2);
    for (int patch = 0; patch < patches; patch += rows) {
        vf sum[MOST_SUMS];
        UNROLL
        for (int i = 0; i < rows * vectors; i++) sum[i] = splat(0.0f);
        const float *w = weights, *x = from + patch * RN_BLOCK;
        for (int block = 0; block < inputs; block += RN_BLOCK, x += BLOCK_STEP - RN_BLOCK) {
            _Pragma("GCC unroll 4") for (int k = 0; k < RN_BLOCK; k++, w += RN_BLOCK, x++) {
                vf weight[4];
                UNROLL
                for (int v = 0; v < vectors; v++)
                    weight[v] = load(w + v / VECTORS * inputs * RN_BLOCK + v % VECTORS * LANES);
                UNROLL
                for (int i = 0; i < rows * vectors; i++)
                    sum[i] += weight[i % vectors] * x[i / vectors * RN_BLOCK];
            }
        }
        UNROLL
        for (int i = 0; i < rows * vectors; i++)
            store(to + i % vectors / VECTORS * BLOCK_STEP + (patch + i / vectors) * RN_BLOCK +
                      i % VECTORS * LANES,
                  sum[i]);
    }
}

static __attribute__((noinline)) void multiply_point(const float *weights, const float *from, float *to,
                                                     int inputs, int outputs, int patches) {
    for (int left = outputs / RN_BLOCK, blocks; left > 0; left -= blocks) {
        blocks = VECTORS > 1 ? 1 : left == 4 ? 2 : rn_min(left, 3);
        if (blocks == 3)
            multiply(weights, from, to, inputs, patches, 3);
        else if (blocks == 2)
            multiply(weights, from, to, inputs, patches, 2);
        else
            multiply(weights, from, to, inputs, patches, 1);
        weights += blocks * inputs * RN_BLOCK, to += blocks * BLOCK_STEP;
    }
}

/* `at` is the place in the tensors of the patch's first output; `plain` promises 4x4 of them and no gate. */
INLINE void write_patch(const convolve_args *a, const float *from, ptrdiff_t point, int channel, ptrdiff_t at,
                        int width, int height, bool plain) {
    SCRATCH float rows[4][6][LANES];
    const vf bias = a->bias ? load(a->bias + channel) : splat(0.0f), slope = load(a->slope + channel);
    const float *residual = a->residual, *gate = plain ? NULL : a->gate;
    float *to = a->to;
    vf y[4];
    UNROLL
    for (int i = 0; i < 6; i++) {
        transform_output(from + i * point, 6 * point, y);
        UNROLL
        for (int j = 0; j < 4; j++) store(rows[j][i], y[j]);
    }
    for (int j = 0; j < (plain ? 4 : height); j++, at += (ptrdiff_t)a->grid.pitch * RN_BLOCK) {
        transform_output(rows[j][0], LANES, y);
        UNROLL
        for (int i = 0; i < 4; i++) {
            if (!plain && i >= width) break;
            const ptrdiff_t cell = at + i * RN_BLOCK;
            const vf sum = y[i] + (residual ? bias + load(residual + cell) : bias);
            store(to + cell, gate ? pick(load(gate + cell) > 0.0f, sum, sum * slope)
                                  : vmax(sum, 0.0f) + vmin(sum, 0.0f) * slope);
        }
    }
}

INLINE void convolve_cells(const convolve_args *a, int image, int left, int top) {
    /* Point i's inputs lie in slot i + 1, and its products replace those of the point before. */
    SCRATCH float slots[(POINTS + 1) * (RN_MAX_CHANNELS * PATCHES + RN_BLOCK)];
    const ptrdiff_t point =
        rn_max(a->inputs, a->outputs) * PATCHES + RN_BLOCK; /* padded against cache conflicts */
    const int right = rn_min(left + TILE_W, a->window.left + a->window.width),
              bottom = rn_min(top + TILE_H, a->window.top + a->window.height);
    const int patches = rn_ceil_div(right - left, 4) * rn_ceil_div(bottom - top, 4);

    for (int block = 0; block < a->inputs / RN_BLOCK; block++) {
        const float *from = (const float *)a->from + rn_cell_at(&a->grid, block, image, 0, 0);
        float *to = slots + point + block * BLOCK_STEP;
        for (int y = top - 1; y < bottom - 1; y += 4) {
            for (int x = left - 1; x < right - 1; x += 4, to += RN_BLOCK) {
                const bool whole =
                    rn_window_holds(&a->known, x, y) && rn_window_holds(&a->known, x + 5, y + 5);
                for (int c = 0; c < RN_BLOCK; c += LANES) {
                    if (whole)
                        read_patch(a, from + c, x, y, to + c, point, true);
                    else
                        read_patch(a, from + c, x, y, to + c, point, false);
                }
            }
        }
    }
    for (int i = 0; i < POINTS; i++)
        multiply_point((const float *)a->arranged + i * a->inputs * a->outputs, slots + (i + 1) * point,
                       slots + i * point, a->inputs, a->outputs, patches);
    for (int block = 0; block < a->outputs / RN_BLOCK; block++) {
        const float *from = slots + block * BLOCK_STEP;
        for (int y = top; y < bottom; y += 4) {
            for (int x = left; x < right; x += 4, from += RN_BLOCK) {
                const ptrdiff_t at = rn_cell_at(&a->grid, block, image, x, y);
                for (int c = 0; c < RN_BLOCK; c += LANES) {
                    if (x + 4 <= right && y + 4 <= bottom && !a->gate)
                        write_patch(a, from + c, point, block * RN_BLOCK + c, at + c, 4, 4, true);
                    else
                        write_patch(a, from + c, point, block * RN_BLOCK + c, at + c, right - x,
                                    rn_min(bottom - y, 4), false);
                }
            }
        }
    }
}

INLINE void convolve_column(const convolve_args *a, int image, int left, int top, int bottom) {
    for (; top < bottom; top += TILE_H) convolve_cells(a, image, left, top);
}

#endif
