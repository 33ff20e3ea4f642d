#include "burst/noise_fit.h"

#include <math.h>

enum { LEAST_SAMPLES = 4, ROUNDS = 10 };

#define TINY 1e-12

typedef struct line {
    double a, b, typical;
} line;

typedef struct points {
    int count;
    float signal[2 * RN_MAX_NOISE_BLOCKS], variance[2 * RN_MAX_NOISE_BLOCKS];
} points;

/* A block of pure noise scatters by about 15% round the truth. Detail can only raise it, so the weight falls
 * more quickly above the line than below, where only a clipped floor or smoothing in the camera can put one.
 * `width` starts wide, so that the line sinks to the lower edge from wherever it began. */
static line refit(const points *p, line was, float width) {
    float w = 0, ws = 0, wss = 0, wv = 0, wsv = 0, plain = 0, plain_s = 0;
    const float a = (float)was.a, b = (float)(was.b + TINY), above = 1 / (width * width),
                below = above * 0.5f;
#pragma omp simd reduction(+ : w, ws, wss, wv, wsv, plain, plain_s)
    for (int i = 0; i < p->count; i++) {
        const float s = p->signal[i], v = p->variance[i], inverse = 1 / (a * s + b), excess = v * inverse - 1;
        const float doubt = 1 + excess * excess * (excess > 0 ? above : below), trust = 1 / (doubt * doubt);
        const float weight = trust * inverse * inverse;
        w += weight, ws += weight * s, wss += weight * s * s, wv += weight * v, wsv += weight * s * v;
        plain += trust, plain_s += trust * s;
    }
    if (!(w > 0 && plain > 0)) return was;
    /* Where the signal hardly varies, the slope leans to a line through zero: shot noise. */
    const double mean_s = ws / w, mean_v = wv / w, lean = 0.001 * wss / w + TINY;
    const double through_zero = mean_v / fmax(mean_s, 1e-3), steepest = mean_v / (mean_s + TINY) * 0.99;
    const double slope =
        (wsv / w - mean_s * mean_v + lean * through_zero) / (wss / w - mean_s * mean_s + lean);
    const double kept = fmin(fmax(slope, 0), steepest);
    return (line){kept, mean_v - kept * mean_s, plain_s / plain};
}

/* The lower quartile of variance / (signal + knee), to an eighth of an octave. A float's top bits are its
 * logarithm, so a histogram of them needs no sort. */
static double lower_quartile(const points *p, float knee) {
    enum { SHIFT = 20, BINS = 1 << (31 - SHIFT) };
    uint16_t histogram[BINS] = {0};
    union {
        float number;
        uint32_t bits;
    } ratio;
    for (int i = 0; i < p->count; i++) {
        ratio.number = p->variance[i] / (p->signal[i] + knee);
        histogram[(ratio.bits >> SHIFT) % BINS]++;
    }
    uint32_t bin = 0;
    for (int seen = histogram[0]; 4 * seen < p->count;) seen += histogram[++bin];
    ratio.bits = bin << SHIFT;
    return ratio.number;
}

static line fit_line(const points *p) {
    const float knee = 0.02f;
    const double slope = lower_quartile(p, knee);
    line fitted = {slope, slope * knee, 0};
    for (int round = 0; round < ROUNDS; round++) fitted = refit(p, fitted, round < 3 ? 1.0f : 0.6f);
    return fitted;
}

bool rn_fit_noise(const rn_noise_sample *samples, int count, rn_noise *noise, float typical[3]) {
    line lines[3];
    int fitted = -1;
    bool enough[3];
    for (int c = 0; c < 3; c++) {
        points p;
        p.count = 0;
        for (int i = 0; i < count; i++) {
            for (int site = 0; site < 4; site++) {
                if ((site + 1) / 2 != c || !(samples[i].variance[site] >= 0)) continue;
                p.signal[p.count] = fmaxf(samples[i].signal[site], 0);
                p.variance[p.count++] = samples[i].variance[site];
            }
        }
        enough[c] = p.count >= (LEAST_SAMPLES < count ? LEAST_SAMPLES : count);
        if (enough[c]) lines[fitted = c] = fit_line(&p);
    }
    if (fitted < 0) return false;
    for (int c = 0; c < 3; c++) { /* a channel that is clipped or black throughout takes another's line */
        const line *chosen = &lines[enough[c] ? c : fitted];
        noise->a[c] = (float)chosen->a, noise->b[c] = (float)chosen->b, typical[c] = (float)chosen->typical;
    }
    return true;
}

float rn_quiet_whiteness(const rn_noise_sample *samples, int count, const rn_noise *noise) {
    const float most = 2; /* of a block's variance over the fit, and of its whiteness */
    float sum = 1, blocks = 1;
    for (const rn_noise_sample *s = samples; s < samples + count; s++)
        if (s->whiteness >= 0 && s->variance[1] < most * (noise->a[1] * fmaxf(s->signal[1], 0) + noise->b[1]))
            sum += fminf(s->whiteness, most), blocks++;
    return sum / blocks;
}
