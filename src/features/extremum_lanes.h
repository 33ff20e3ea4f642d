/* Whether a sample of the differences of Gaussians is a feature, and where exactly. */
#ifndef RN_FEATURES_EXTREMUM_LANES_H
#define RN_FEATURES_EXTREMUM_LANES_H

#include "core/typed.h"

typedef struct extremum {
    float offset[3]; /* x, y, level */
    float value;
} extremum;

/* A parabola through three samples, at t from the middle one. */
INLINE float parabola(const float *f, float t, float *slope) {
    const float linear = (f[2] - f[0]) * 0.5f, bend = (f[2] + f[0]) * 0.5f - f[1];
    *slope = linear + 2 * bend * t;
    return f[1] + (linear + bend * t) * t;
}

/* The value and gradient of the cube's interpolation by parabolas along each axis. */
INLINE float interpolate_cube(const float *cube, const float *at, float *gradient) {
    float rows[2][9], planes[3][3], unused;
    TIMES(i, 9) rows[0][i] = parabola(cube + 3 * i, at[0], &rows[1][i]);
    TIMES(i, 3) {
        planes[0][i] = parabola(&rows[0][3 * i], at[1], &planes[2][i]);
        planes[1][i] = parabola(&rows[1][3 * i], at[1], &unused);
    }
    TIMES(i, 2) gradient[i] = parabola(planes[i + 1], at[2], &unused);
    return parabola(planes[0], at[2], &gradient[2]);
}

/* Newton's first step is Lowe's quadratic fit. Later ones use the cube's corners too, and so give the same
 * place from either of two equal samples. */
INLINE bool fit_extremum(const float *cube, float edge, extremum *found) {
    const float *c = cube + 13;
    const float xx = c[1] + c[-1] - 2 * *c, yy = c[3] + c[-3] - 2 * *c, ss = c[9] + c[-9] - 2 * *c;
    const float xy = ((c[4] + c[-4]) - (c[2] + c[-2])) / 4, xs = ((c[10] + c[-10]) - (c[8] + c[-8])) / 4,
                ys = ((c[12] + c[-12]) - (c[6] + c[-6])) / 4;
    const float flat = xx * yy - xy * xy;
    if (!((xx + yy) * (xx + yy) < edge * flat)) return false;
    const float adjugate[3][3] = {{yy * ss - ys * ys, xs * ys - xy * ss, xy * ys - xs * yy},
                                  {xs * ys - xy * ss, xx * ss - xs * xs, xy * xs - xx * ys},
                                  {xy * ys - xs * yy, xy * xs - xx * ys, flat}};
    const float scale = 1 / (xx * adjugate[0][0] + xy * adjugate[0][1] + xs * adjugate[0][2]);
    float *at = found->offset;
    TIMES(i, 3) at[i] = 0;
    float before = INFINITY;
    KEEP_LOOP
    for (int step = 0; step < 8; step++) {
        float g[3], move[3], length = 0;
        found->value = interpolate_cube(cube, at, g);
        TIMES(i, 3) {
            move[i] = (adjugate[i][0] * g[0] + adjugate[i][1] * g[1] + adjugate[i][2] * g[2]) * scale;
            length += fabsf(move[i]);
        }
        if (step && !(length < before)) break;
        TIMES(i, 3) at[i] -= move[i];
        if ((before = length) < 0.005f) break;
    }
    return fabsf(at[0]) < 1 && fabsf(at[1]) < 1 && fabsf(at[2]) < 1;
}

/* `p` is in the middle one of three planes. Of equal samples the first counts. */
INLINE bool find_extremum(const float *p, int pitch, int plane, float edge, extremum *found) {
    const float middle = *p, to_one = 1 / middle;
    float cube[27], before = -INFINITY, after = -INFINITY;
    TIMES(i, 27) {
        const float sample = p[(i / 9 - 1) * plane + (i / 3 % 3 - 1) * pitch + (i % 3 - 1)];
        cube[i] = (sample - middle) * to_one;
        if (i < 13) before = rn_fmax(cube[i], before);
        if (i > 13) after = rn_fmax(cube[i], after);
    }
    if (before >= 0 || after > 0 || !fit_extremum(cube, edge, found)) return false;
    found->value = middle + middle * found->value;
    return true;
}

#endif
