/* Fast Fourier transforms of lines that lie side by side in a tile's scratch, one in each lane.
 *
 * A transform is a few passes in place. Splitting passes, from the longest span down, take points in order
 * and leave frequencies with their digits reversed. Joining passes, from the shortest span up, do the same
 * transform from that order back to the natural one. Exchanging the parts of input and output inverts either.
 */
#ifndef RN_IMAGE_FFT_LANES_H
#define RN_IMAGE_FFT_LANES_H

#include "image/complex_lanes.h"

/* Point i of line x is at re[fft_slot(i) * pitch + x], and its other part `to_im` further. A slot is left
 * empty after every 2^skew, which keeps long spans from meeting in one set of the cache. Each span must be a
 * multiple of that, or its block a divisor. */
typedef struct fft_lines {
    float *re;
    int to_im, pitch, count, skew;
} fft_lines;

enum { FFT_NO_SKEW = 31 };

/* Memory that a CPU fetches a little of at each butterfly, so that waiting for it and computing overlap. */
typedef struct fft_fetch {
    uintptr_t next, end, step;
    uintptr_t second; /* another run lies so far from the first */
} fft_fetch;

/* Butterflies of `radix` points that are `span` apart, in `blocks` runs of radix * span points. */
typedef struct fft_pass {
    int radix, span, first, blocks;
    const float *twiddles; /* from fft_make_twiddles */
} fft_pass;

INLINE int fft_slot(fft_lines lines, int point) { return point + (point >> lines.skew); }

INLINE fft_lines fft_exchanged(fft_lines lines) {
    const fft_lines other = {lines.re + lines.to_im, -lines.to_im, lines.pitch, lines.count, lines.skew};
    return other;
}

INLINE vc fft_get(fft_lines lines, const float *at) { return complex_of(load(at), load(at + lines.to_im)); }
INLINE void fft_put(fft_lines lines, float *at, vc a) { store(at, a.re), store(at + lines.to_im, a.im); }

/* Hides a pointer's origin. A CPU's compiler would keep each address of a butterfly, and spill for them. */
INLINE float *unknown(float *p) {
#ifndef __CUDACC__
    __asm__ volatile("" : "+r"(p));
#endif
    return p;
}

/* Writes radix * span complex factors. */
INLINE void fft_make_twiddles(float *twiddles, int radix, int span) {
    FOR_LANES(i, radix * span) {
        const vi arm = remainder_of(lane_index(i), radix);
        const vi butterfly = to_int(to_float(lane_index(i) - arm) * (1 / (float)radix) + 0.5f);
        store_complex(twiddles + 2 * (ptrdiff_t)i, radix * span - i,
                      root_of_unity(arm * butterfly, radix * span));
    }
}

INLINE void butterfly_4(vc *a, vc *b, vc *c, vc *d) {
    const vc sum = plus(*a, *c), difference = minus(*a, *c), odd_sum = plus(*b, *d), odd = minus(*b, *d);
    *a = plus(sum, odd_sum), *b = minus_i(difference, odd);
    *c = minus(sum, odd_sum), *d = plus_i(difference, odd);
}

INLINE void butterfly_8(vc *v) {
    vc e0 = v[0], e1 = v[2], e2 = v[4], e3 = v[6], o0 = v[1], o1 = v[3], o2 = v[5], o3 = v[7];
    butterfly_4(&e0, &e1, &e2, &e3);
    butterfly_4(&o0, &o1, &o2, &o3);
    o1 = scaled(minus_i(o1, o1), splat(0.707106781f));
    o3 = scaled(plus_i(o3, o3), splat(0.707106781f));
    v[0] = plus(e0, o0), v[4] = minus(e0, o0), v[1] = plus(e1, o1), v[5] = minus(e1, o1);
    v[2] = minus_i(e2, o2), v[6] = plus_i(e2, o2), v[3] = minus(e3, o3), v[7] = plus(e3, o3);
}

/* For 3, 5 and 7. Points j and radix - j enter as their sum and difference, which halves the products. */
INLINE void butterfly_odd(vc *v, int radix) {
    const float cosines[3][3] = {
        {-0.5f}, {0.309016994f, -0.809016994f}, {0.623489802f, -0.222520934f, -0.900968868f}};
    const float sines[3][3] = {
        {0.866025404f}, {0.951056516f, 0.587785252f}, {0.781831482f, 0.974927912f, 0.433883739f}};
    const int half = radix / 2;
    const vc start = v[0];
    vc sums[3], differences[3];
    UNROLL
    for (int j = 0; j < half; j++) {
        sums[j] = plus(v[j + 1], v[radix - 1 - j]), differences[j] = minus(v[j + 1], v[radix - 1 - j]);
        v[0] = plus(v[0], sums[j]);
    }
    UNROLL
    for (int k = 1; k <= half; k++) {
        vc even = start, odd = start;
        UNROLL
        for (int j = 0; j < half; j++) {
            const int turn = (j + 1) * k % radix, root = rn_min(turn, radix - turn) - 1;
            const vc term =
                scaled(differences[j], splat(sines[half - 1][root] * (turn > half ? -1.0f : 1.0f)));
            even = plus(even, scaled(sums[j], splat(cosines[half - 1][root])));
            odd = j ? plus(odd, term) : term;
        }
        v[k] = minus_i(even, odd), v[radix - k] = plus_i(even, odd);
    }
}

INLINE void butterfly(vc *v, int radix) {
    if (radix == 2) {
        const vc sum = plus(v[0], v[1]);
        v[1] = minus(v[0], v[1]), v[0] = sum;
    } else if (radix == 4) {
        butterfly_4(v, v + 1, v + 2, v + 3);
    } else if (radix == 8) {
        butterfly_8(v);
    } else {
        butterfly_odd(v, radix);
    }
}

/* Where a butterfly starts; `i` counts the lanes of a block's butterflies. */
INLINE float *fft_start(fft_lines lines, fft_pass pass, int block, int i) {
    const int point =
        pass.first + block * pass.radix * pass.span + (int)((unsigned)i / (unsigned)lines.count);
    return lines.re + (ptrdiff_t)fft_slot(lines, point) * lines.pitch + (unsigned)i % (unsigned)lines.count;
}

INLINE void fft_fetch_some(fft_fetch *fetch, int radix) {
    const int lines = PER_DEVICE(fetch && fetch->next < fetch->end, false) ? radix / 3 : 0;
    UNROLL
    for (int i = 0; i < lines; i++, fetch->next += fetch->step)
        prefetch(NULL, (ptrdiff_t)fetch->next), prefetch(NULL, (ptrdiff_t)(fetch->next + fetch->second));
}

/* The radix is a constant: 2, 3, 4, 5, 7 or 8. `fetch` may be NULL. */
INLINE void fft_run_pass(fft_lines lines, fft_pass pass, bool joins, fft_fetch *fetch) {
    const ptrdiff_t step = (ptrdiff_t)fft_slot(lines, pass.span) * lines.pitch;
    FOR_TILE(i, block, pass.span * lines.count, pass.blocks) {
        float *from = unknown(fft_start(lines, pass, block, i)), *to = unknown(from);
        const float *twiddles =
            pass.twiddles + (size_t)((unsigned)i / (unsigned)lines.count) * 2 * pass.radix;
        fft_fetch_some(fetch, pass.radix);
        vc v[8];
        UNROLL
        for (int q = 0; q < pass.radix; q++, from = unknown(from + step)) {
            v[q] = fft_get(lines, from);
            if (joins && q && pass.span > 1) v[q] = times(v[q], table_entry(twiddles, q));
        }
        butterfly(v, pass.radix);
        UNROLL
        for (int q = 0; q < pass.radix; q++, to = unknown(to + step))
            fft_put(lines, to, !joins && q && pass.span > 1 ? times(v[q], table_entry(twiddles, q)) : v[q]);
    }
    SYNC();
}

#endif
