#include "segment/mixture.h"

#include <math.h>
#include <string.h>

typedef struct moments {
    double count, mean[3], covariance[3][3];
} moments;

static void measure(const rn_sample *samples, int count, moments *parts) {
    memset(parts, 0, RN_GAUSSIANS * sizeof *parts);
    for (const rn_sample *s = samples; s < samples + count; s++) {
        moments *m = &parts[s->part];
        const double r = s->rgb[0], g = s->rgb[1], b = s->rgb[2];
        m->count++, m->mean[0] += r, m->mean[1] += g, m->mean[2] += b;
        m->covariance[0][0] += r * r, m->covariance[1][0] += g * r, m->covariance[1][1] += g * g;
        m->covariance[2][0] += b * r, m->covariance[2][1] += b * g, m->covariance[2][2] += b * b;
    }
    for (moments *m = parts; m < parts + RN_GAUSSIANS; m++)
        for (int i = 0; m->count && i < 3; i++) {
            m->mean[i] /= m->count;
            for (int j = 0; j <= i; j++)
                m->covariance[j][i] = m->covariance[i][j] =
                    m->covariance[i][j] / m->count - m->mean[i] * m->mean[j];
        }
}

/* The triangle is the inverse of the covariance's Cholesky factor. A level of noise keeps that from
 * vanishing. */
static void fit(const rn_sample *samples, int count, rn_mixture *mixture) {
    moments parts[RN_GAUSSIANS];
    measure(samples, count, parts);
    mixture->count = 0;
    for (const moments *m = parts; m < parts + RN_GAUSSIANS; m++) {
        if (!m->count) continue;
        const double (*v)[3] = m->covariance, a = sqrt(v[0][0] + 1), b = v[1][0] / a, d = v[2][0] / a;
        const double c = sqrt(v[1][1] + 1 - b * b), e = (v[2][1] - d * b) / c,
                     f = sqrt(v[2][2] + 1 - d * d - e * e);
        const double inverse[] = {1 / a,        -b / (a * c), 1 / c, (b * e - c * d) / (a * c * f),
                                  -e / (c * f), 1 / f};
        rn_gaussian *g = &mixture->parts[mixture->count++];
        for (int i = 0; i < 3; i++) g->mean[i] = (float)m->mean[i];
        for (int i = 0; i < 6; i++) g->triangle[i] = (float)(inverse[i] * sqrt(0.5));
        g->base = (float)log(a * c * f * count / m->count);
    }
}

/* By powers of the covariance, from its widest colour. Gives the variance along the axis. */
static double longest_axis(const moments *m, double *axis) {
    const double (*v)[3] = m->covariance;
    const int widest = v[0][0] >= fmax(v[1][1], v[2][2]) ? 0 : v[1][1] >= v[2][2] ? 1 : 2;
    double length = 0;
    for (int i = 0; i < 3; i++) axis[i] = i == widest;
    for (int power = 0; power < 16; power++) {
        double next[3];
        for (int i = 0; i < 3; i++) next[i] = v[i][0] * axis[0] + v[i][1] * axis[1] + v[i][2] * axis[2];
        length = sqrt(next[0] * next[0] + next[1] * next[1] + next[2] * next[2]);
        for (int i = 0; length > 0 && i < 3; i++) axis[i] = next[i] / length;
    }
    return length;
}

/* Splits the widest part across its longest axis, again and again (Orchard and Bouman 1991). */
void rn_start_mixture(rn_sample *samples, int count, rn_mixture *mixture) {
    for (int i = 0; i < count; i++) samples[i].part = 0;
    for (int fresh = 1; fresh < RN_GAUSSIANS; fresh++) {
        moments parts[RN_GAUSSIANS];
        double axes[RN_GAUSSIANS][3], most = -1;
        int split = 0;
        measure(samples, count, parts);
        for (int k = 0; k < fresh; k++) {
            const double variance = longest_axis(&parts[k], axes[k]);
            if (variance > most) most = variance, split = k;
        }
        for (rn_sample *s = samples; s < samples + count; s++) {
            double along = 0;
            for (int c = 0; c < 3; c++) along += (s->rgb[c] - parts[split].mean[c]) * axes[split][c];
            s->part = ((s->part == split) & (along > 0)) ? fresh : s->part;
        }
    }
    fit(samples, count, mixture);
}

float rn_mixture_cost(const rn_mixture *mixture, rn_sample *sample) {
    float least = INFINITY;
    int part = 0;
    for (int k = 0; k < mixture->count; k++) {
        const float cost = RN_GAUSSIAN_COST(&mixture->parts[k], sample->rgb);
        part = cost < least ? k : part, least = rn_fmin(cost, least);
    }
    sample->part = part;
    return least;
}

void rn_refit_mixture(rn_sample *samples, int count, rn_mixture *mixture) {
    for (int i = 0; i < count; i++) rn_mixture_cost(mixture, &samples[i]);
    fit(samples, count, mixture);
}
