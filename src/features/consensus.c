/* Random sample consensus with a truncated quadratic cost. The best sample so far is polished. */
#include <math.h>

#include "core/kernel.h"
#include "core/random.h"
#include "features/fit.h"

enum {
    DRAWS_PER_SAMPLE = 10, /* at most; the others determine no transform, and cost little */
    MOST_SEARCHED = 2048,  /* matches; the rest count only in the last polish */
    BLOCK = 32
};

/* The matches in a random order, for a quick look. Those after the last are NaN. */
typedef struct shuffled {
    float x[MOST_SEARCHED], y[MOST_SEARCHED], u[MOST_SEARCHED], v[MOST_SEARCHED];
} shuffled;

static int draw(rn_random *state, int count) { return (int)((rn_bits(state) >> 32) * (uint64_t)count >> 32); }

static void draw_sample(const rn_fitting *f, int among, rn_random *state, rn_pairing *sample) {
    int chosen[4];
    for (int i = 0; i < rn_sample_size(f->model);) {
        sample[i] = *rn_pairing_at(f, chosen[i] = draw(state, among));
        bool is_new = true;
        for (int k = 0; k < i; k++) is_new &= chosen[k] != chosen[i];
        i += is_new;
    }
}

static rn_consensus judge(const rn_fitting *f, const rn_matrix *transform) {
    const double most = f->threshold * f->threshold;
    rn_consensus own = {.transform = *transform};
    for (int i = 0; i < f->count; i++) {
        const rn_pairing *p = rn_pairing_at(f, i);
        const double error = rn_squared_error(transform, p);
        own.cost += p->weight * (error < most ? error : most);
        if (error <= most) own.support += p->weight, own.inliers++;
    }
    return own;
}

static void shuffle(const rn_fitting *f, rn_random *state, shuffled *s) {
    for (int i = 0; i < rn_round_up(f->count, BLOCK); i++) s->x[i] = s->y[i] = s->u[i] = s->v[i] = NAN;
    for (int i = 0; i < f->count; i++) {
        const rn_pairing *p = rn_pairing_at(f, i);
        const int k = draw(state, i + 1);
        s->x[i] = s->x[k], s->y[i] = s->y[k], s->u[i] = s->u[k], s->v[i] = s->v[k];
        s->x[k] = (float)p->x, s->y[k] = (float)p->y, s->u[k] = (float)p->u, s->v[k] = (float)p->v;
    }
}

/* Counts a block at a time, and gives up when the count is well short of half the best's. A small sample's
 * errors put many inliers outside the threshold, so twice that counts. */
static bool is_hopeless(const rn_fitting *f, const shuffled *s, const rn_matrix *transform, double support) {
    float m[9];
    for (int i = 0; i < 9; i++) m[i] = (float)transform->m[i / 3][i % 3];
    const float reach = fmaxf((float)(4 * f->threshold * f->threshold), 1e-8f);
    int near = 0;
    for (int first = 0; first < f->count; first += BLOCK) {
#pragma omp simd reduction(+ : near)
        for (int i = first; i < first + BLOCK; i++) {
            const float depth = m[6] * s->x[i] + m[7] * s->y[i] + m[8];
            const float u = m[0] * s->x[i] + m[1] * s->y[i] + m[2] - s->u[i] * depth,
                        v = m[3] * s->x[i] + m[4] * s->y[i] + m[5] - s->v[i] * depth;
            near += u * u + v * v <= reach * depth * depth;
        }
        const double expected = 0.5 * support * rn_min(first + BLOCK, f->count) / f->count;
        if (near < expected && (expected - near) * (expected - near) > 6 * expected) return true;
    }
    return near < 0.5 * support || near < rn_min((int)support + 1, rn_sample_size(f->model) + 2);
}

/* A wide reach first gathers the inliers that a small sample's errors put outside. */
static rn_consensus polish(const rn_fitting *f, rn_consensus start) {
    static const double reaches[] = {6, 4, 3, 2, 1.5, 1.5, 1.5};
    rn_matrix transform = start.transform;
    for (size_t i = 0; i < sizeof reaches / sizeof *reaches; i++)
        if (!rn_improve_fit(f, reaches[i] * f->threshold, &transform)) return start;
    const rn_consensus polished = judge(f, &transform);
    return polished.cost < start.cost ? polished : start;
}

/* Matches tend to come best first, so one sample in four is of the first few: 16, 32 ... of them. Only the
 * others count towards the confidence. */
static rn_consensus search(const rn_fitting *f, const rn_fit_options *options) {
    const int size = rn_sample_size(f->model);
    rn_random state = {options->seed};
    shuffled s;
    shuffle(f, &state, &s);
    rn_consensus best = {.cost = INFINITY};
    double best_unpolished = INFINITY, needed = INFINITY;
    int64_t first_few = 16;
    int judged = 0;
    double total = 0;
    for (int i = 0; i < f->count; i++) total += rn_pairing_at(f, i)->weight;
    for (int64_t drawn = 0;
         f->count >= size && 0.75 * (double)drawn < needed && judged < options->max_samples &&
         drawn < (int64_t)DRAWS_PER_SAMPLE * options->max_samples;
         drawn++) {
        rn_pairing sample[4];
        draw_sample(f, drawn % 4 || first_few >= f->count ? f->count : (int)first_few, &state, sample);
        if (drawn % 4 == 0) first_few = 2 * first_few < f->count ? 2 * first_few : 16;
        rn_matrix transform;
        if (!rn_fit_sample(f, sample, &transform)) continue;
        judged++;
        if (best.inliers && is_hopeless(f, &s, &transform, best.support)) continue;
        rn_consensus own = judge(f, &transform);
        if (own.cost >= best_unpolished || own.inliers < size) continue;
        best_unpolished = own.cost;
        own = polish(f, own);
        if (own.cost >= best.cost) continue;
        best = own;
        needed = log1p(-options->confidence) / log1p(-fmin(pow(best.support / total, size), 0.5));
    }
    return best;
}

rn_consensus rn_find_consensus(const rn_fitting *fitting, const rn_fit_options *options) {
    rn_fitting some = *fitting;
    some.stride = rn_max(rn_ceil_div(fitting->count, MOST_SEARCHED), 1);
    some.count = rn_ceil_div(fitting->count, some.stride);
    const rn_consensus best = search(&some, options);
    return some.stride > 1 && best.inliers ? polish(fitting, judge(fitting, &best.transform)) : best;
}
