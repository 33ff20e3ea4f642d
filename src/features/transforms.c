#include <math.h>

#include "features/fit.h"

/* Twice the signed area of three of the points, on the `to` side or the other. */
static double area(const rn_pairing *p, int a, int b, int c, bool to) {
    return to ? (p[b].u - p[a].u) * (p[c].v - p[a].v) - (p[b].v - p[a].v) * (p[c].u - p[a].u)
              : (p[b].x - p[a].x) * (p[c].y - p[a].y) - (p[b].y - p[a].y) * (p[c].x - p[a].x);
}

/* Whether a triangle of targets is lower than this over its longest side. */
static bool is_thin(const rn_pairing *p, int a, int b, int c, double height) {
    const int corners[] = {a, b, c, a};
    double longest = 0;
    for (int i = 0; i < 3; i++) {
        const double u = p[corners[i]].u - p[corners[i + 1]].u, v = p[corners[i]].v - p[corners[i + 1]].v;
        longest = u * u + v * v > longest ? u * u + v * v : longest;
    }
    const double twice = area(p, a, b, c, true);
    return !(twice * twice > height * height * longest);
}

/* Three points as columns take the axes to them. Scaled by a fourth point's barycentric weights, they take
 * (1, 1, 1) to that too. */
bool rn_fit_sample(const rn_fitting *fitting, const rn_pairing *sample, rn_matrix *transform) {
    const rn_fit_model model = fitting->model;
    const double flat = 1e-7;
    for (int i = 0; i < (model == RN_FIT_AFFINE ? 1 : 4); i++)
        if (is_thin(sample, i, (i + 1) % 4, (i + 2) % 4, fitting->threshold)) return false;
    rn_matrix frames[2];
    for (int to = 0; to < 2; to++) {
        const double whole = area(sample, 0, 1, 2, to);
        if (!(fabs(whole) > flat)) return false;
        for (int i = 0; i < 3; i++) {
            const double weight =
                model == RN_FIT_AFFINE ? 1 : area(sample, 3, (i + 1) % 3, (i + 2) % 3, to) / whole;
            if (!(fabs(weight * whole) > flat) || (to && weight * frames[0].m[2][i] < 0)) return false;
            frames[to].m[0][i] = weight * (to ? sample[i].u : sample[i].x);
            frames[to].m[1][i] = weight * (to ? sample[i].v : sample[i].y);
            frames[to].m[2][i] = weight;
        }
    }
    *transform = rn_product(frames[1], rn_inverse(frames[0]));
    if (model == RN_FIT_AFFINE) transform->m[2][0] = transform->m[2][1] = 0, transform->m[2][2] = 1;
    return true;
}

/* Returns the inverse of the point's depth. */
static double project(const rn_matrix *transform, const rn_pairing *p, double *u, double *v) {
    const double (*m)[3] = transform->m, near = 1 / (m[2][0] * p->x + m[2][1] * p->y + m[2][2]);
    *u = (m[0][0] * p->x + m[0][1] * p->y + m[0][2]) * near,
    *v = (m[1][0] * p->x + m[1][1] * p->y + m[1][2]) * near;
    return near;
}

double rn_squared_error(const rn_matrix *transform, const rn_pairing *pairing) {
    double u, v;
    const double near = project(transform, pairing, &u, &v);
    const double error = (u - pairing->u) * (u - pairing->u) + (v - pairing->v) * (v - pairing->v);
    return near > 0 && error < INFINITY ? error : INFINITY;
}

enum { ENTRIES = 9 };

/* Elimination on the upper triangle of n normal equations; the answer replaces the last column. */
static bool solve(double system[ENTRIES][ENTRIES + 1], int n) {
    for (int i = 0; i < n; i++) {
        if (!(system[i][i] > 0)) return false;
        for (int row = i + 1; row < n; row++)
            for (int k = row; k <= ENTRIES; k++)
                system[row][k] -= system[i][row] / system[i][i] * system[i][k];
    }
    for (int i = n - 1; i >= 0; i--) {
        for (int k = i + 1; k < n; k++) system[i][ENTRIES] -= system[i][k] * system[k][ENTRIES];
        system[i][ENTRIES] /= system[i][i];
    }
    return true;
}

/* A homography's scale is free, which a slight ridge holds. */
bool rn_improve_fit(const rn_fitting *fitting, double reach, rn_matrix *transform) {
    const int n = fitting->model == RN_FIT_AFFINE ? 6 : ENTRIES;
    double system[ENTRIES][ENTRIES + 1] = {0}, trace = 0;
    for (int i = 0; i < fitting->count; i++) {
        const rn_pairing *p = rn_pairing_at(fitting, i);
        double room = 1 - rn_squared_error(transform, p) / (reach * reach);
        if (!(room > 0)) continue;
        room *= sqrt(p->weight);
        double u, v;
        const double w = project(transform, p, &u, &v) * room, x = p->x * w, y = p->y * w;
        const double across[] = {x, y, w, 0, 0, 0, -u * x, -u * y, -u * w, (p->u - u) * room};
        const double down[] = {0, 0, 0, x, y, w, -v * x, -v * y, -v * w, (p->v - v) * room};
        for (int row = 0; row < n; row++)
#pragma omp simd
            for (int k = 0; k <= ENTRIES; k++)
                system[row][k] += across[row] * across[k] + down[row] * down[k];
    }
    for (int i = 0; i < n; i++) trace += system[i][i];
    for (int i = 0; i < n; i++) system[i][i] += 1e-12 * trace;
    if (!solve(system, n)) return false;
    for (int i = 0; i < n; i++) transform->m[i / 3][i % 3] += system[i][ENTRIES];
    return true;
}
