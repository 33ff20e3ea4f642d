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

/* GCC would otherwise load a value anew for each use, or copy it to the stack. */
INLINE vf load_once(const float *p) {
    vf value = load(p);
#ifdef X86
    __asm__("" : "+v"(value));
#endif
    return value;
}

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

INLINE void transform_input(const float *in, int in_step, float *out, ptrdiff_t step) {
    vf d[6];
    UNROLL
    for (int i = 0; i < 6; i++) d[i] = load_once(in + i * in_step);
    const vf p = d[4] - d[2] * 4.0f, q = d[3] - d[1] * 4.0f, r = d[4] - d[2], s = d[3] - d[1];
    store(out, (d[0] - d[2]) * 4.0f + r);
    store(out + step, p + q);
    store(out + 2 * step, p - q);
    store(out + 3 * step, r + s * 2.0f);
    store(out + 4 * step, r - s * 2.0f);
    store(out + 5 * step, (d[5] - d[3]) - s * 4.0f);
}

INLINE void transform_output(const float *in, ptrdiff_t step, vf out[4]) {
    vf m[6];
    UNROLL
    for (int i = 0; i < 6; i++) m[i] = load_once(in + i * step);
    const vf p = m[1] + m[2], q = m[1] - m[2], r = m[3] + m[4], s = m[3] - m[4];
    out[0] = m[0] + p + r;
    out[1] = q + s * 2.0f;
    out[2] = p + r * 4.0f;
    out[3] = q + s * 8.0f + m[5];
}

/* As [point][block of outputs][input][output]. */
INLINE void place_weights(float *arranged, int inputs, int outputs, int input, int output, const vf *taps) {
    vf rows[3 * 6], points[POINTS];
    for (int y = 0; y < 3; y++) transform_weights(taps + 3 * y, 1, rows + 6 * y, 1);
    for (int x = 0; x < 6; x++) transform_weights(rows + x, 6, points + x, 6);
    arranged += (output / RN_BLOCK * inputs + input) * RN_BLOCK + output % RN_BLOCK;
    for (int i = 0; i < POINTS; i++) store(arranged + i * inputs * outputs, points[i]);
}

/* One block of a patch, whose rows are `pitch` apart; `point` is the step between its points. These functions
 * stand alone and keep their loops: unrolled into one, compilers run out of registers. */
static __attribute__((noinline)) void read_patch(const float *from, ptrdiff_t pitch, float *to,
                                                 ptrdiff_t point) {
    SCRATCH float rows[6][6][RN_BLOCK];
    KEEP_LOOP
    for (int j = 0; j < 6; j++, from += pitch) {
        UNROLL
        for (int c = 0; c < RN_BLOCK; c += LANES)
            transform_input(from + c, RN_BLOCK, &rows[j][0][c], RN_BLOCK);
    }
    KEEP_LOOP
    for (int i = 0; i < 6; i++, to += point) {
        UNROLL
        for (int c = 0; c < RN_BLOCK; c += LANES)
            transform_input(&rows[0][i][c], 6 * RN_BLOCK, to + c, 6 * point);
    }
}

/* The same where the patch, with its corner at (x, y), passes the edge of what is known. */
INLINE void read_edge_patch(const convolve_args *a, const float *from, int x, int y, float *to,
                            ptrdiff_t point) {
    SCRATCH float padded[POINTS][RN_BLOCK];
    for (int i = 0; i < POINTS; i++) {
        const bool known = rn_window_holds(&a->known, x + i % 6, y + i / 6);
        FOR_LANES(c, RN_BLOCK)
            store(padded[i] + c,
                  known ? load(from + rn_cell_at(&a->grid, 0, 0, x + i % 6, y + i / 6) + c) : splat(0.0f));
    }
    read_patch(padded[0], 6 * RN_BLOCK, to, point);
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

INLINE vf activate(vf sum, vf slope) { return vmax(sum, 0.0f) + vmin(sum, 0.0f) * slope; }

/* `plain` promises a width of 4 and no gate. */
INLINE void write_rows(const convolve_args *a, float rows[4][6][RN_BLOCK], int channel, ptrdiff_t at,
                       int width, int height, bool plain) {
    const float *residual = a->residual, *gate = plain ? NULL : a->gate, *biases = a->bias,
                *slopes = a->slope;
    float *to = a->to;
    const ptrdiff_t pitch = (ptrdiff_t)a->grid.pitch * RN_BLOCK;
    KEEP_LOOP
    for (int j = 0; j < height; j++, at += pitch) {
        UNROLL
        for (int c = 0; c < RN_BLOCK; c += LANES) {
            const vf bias = biases ? load(biases + channel + c) : splat(0.0f),
                     slope = load(slopes + channel + c);
            vf y[4];
            transform_output(&rows[j][0][c], RN_BLOCK, y);
            UNROLL
            for (int i = 0; i < 4; i++) {
                if (!plain && i >= width) break;
                const ptrdiff_t cell = at + i * RN_BLOCK + c;
                const vf sum = y[i] + (residual ? bias + load(residual + cell) : bias);
                store(to + cell,
                      gate ? pick(load(gate + cell) > 0.0f, sum, sum * slope) : activate(sum, slope));
            }
        }
    }
}

/* One block of a patch. `at` is the place of its first output in the tensors. */
static __attribute__((noinline)) void write_patch(const convolve_args *a, const float *from, ptrdiff_t point,
                                                  int channel, ptrdiff_t at, int width, int height) {
    SCRATCH float rows[4][6][RN_BLOCK];
    KEEP_LOOP
    for (int i = 0; i < 6; i++, from += point) {
        UNROLL
        for (int c = 0; c < RN_BLOCK; c += LANES) {
            vf y[4];
            transform_output(from + c, 6 * point, y);
            UNROLL
            for (int j = 0; j < 4; j++) store(&rows[j][i][c], y[j]);
        }
    }
    if (width >= 4 && !a->gate)
        write_rows(a, rows, channel, at, 4, height, true);
    else
        write_rows(a, rows, channel, at, width, height, false);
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
                if (rn_window_holds(&a->known, x, y) && rn_window_holds(&a->known, x + 5, y + 5))
                    read_patch(from + rn_cell_at(&a->grid, 0, 0, x, y), rn_cell_at(&a->grid, 0, 0, 0, 1), to,
                               point);
                else
                    read_edge_patch(a, from, x, y, to, point);
            }
        }
    }
    for (int i = 0; i < POINTS; i++)
        multiply_point((const float *)a->arranged + i * a->inputs * a->outputs, slots + (i + 1) * point,
                       slots + i * point, a->inputs, a->outputs, patches);
    for (int block = 0; block < a->outputs / RN_BLOCK; block++) {
        const float *from = slots + block * BLOCK_STEP;
        for (int y = top; y < bottom; y += 4) {
            for (int x = left; x < right; x += 4, from += RN_BLOCK)
                write_patch(a, from, point, block * RN_BLOCK, rn_cell_at(&a->grid, block, image, x, y),
                            right - x, rn_min(bottom - y, 4));
        }
    }
}

INLINE void convolve_column(const convolve_args *a, int image, int left, int top, int bottom) {
    for (; top < bottom; top += TILE_H) convolve_cells(a, image, left, top);
}

#endif
