/* Random sample consensus with a truncated quadratic cost. Each sample that is the best so far is polished.
 */
#include "features/fit.h"

#include <stdlib.h>

#include "features/list.h"
#include "rensha/pixels.h"

typedef struct problem {
    rn_pairing *pairings;
    int count;
    rn_fit_model model;
    double threshold;
    rn_matrix normal[2]; /* from the caller's coordinates, on each side */
} problem;

typedef struct trial {
    rn_matrix transform;
    double cost;
    int inliers;
} trial;

rn_fit_options rn_fit_defaults(void) { return (rn_fit_options){RN_FIT_HOMOGRAPHY, 3, 0.9999, 20000, 0}; }

/* SplitMix64. */
static int draw(uint64_t *state, int count) {
    uint64_t bits = *state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return (int)(((bits ^ bits >> 31) >> 32) * (uint64_t)count >> 32);
}

static trial judge(const problem *p, const rn_matrix *transform) {
    const double most = p->threshold * p->threshold;
    trial t = {*transform, 0, 0};
    for (int i = 0; i < p->count; i++) {
        const double error = rn_squared_error(transform, &p->pairings[i]);
        t.cost += error < most ? error : most, t.inliers += error <= most;
    }
    return t;
}

/* Looks at random matches until the evidence is against as many inliers as the best has (Wald's test). */
static bool is_hopeless(const problem *p, const rn_matrix *transform, const trial *best, uint64_t *state) {
    const double good = 0.7 * best->inliers / p->count, chance = good / 4;
    double odds = 1;
    for (int i = 0; i < p->count / 4 && odds > 1e-2; i++) {
        const bool agrees =
            rn_squared_error(transform, &p->pairings[draw(state, p->count)]) <= p->threshold * p->threshold;
        odds *= agrees ? chance / good : (1 - chance) / (1 - good);
        if (odds > 1e3) return true;
    }
    return false;
}

/* A wide reach first gathers the inliers that a small sample's errors put outside. */
static trial polish(const problem *p, trial start) {
    static const double reaches[] = {4, 3, 2, 1.5, 1.5, 1.5};
    rn_matrix transform = start.transform;
    for (size_t i = 0; i < sizeof reaches / sizeof *reaches; i++)
        if (!rn_improve_fit(p->pairings, p->count, p->model, reaches[i] * p->threshold, &transform))
            return start;
    const trial polished = judge(p, &transform);
    return polished.cost < start.cost ? polished : start;
}

static trial search(const problem *p, const rn_fit_options *options) {
    const int size = rn_sample_size(p->model);
    uint64_t state = options->seed;
    trial best = {.cost = INFINITY};
    double best_unpolished = INFINITY, needed = options->max_samples;
    for (int tried = 0; p->count >= size && tried < needed; tried++) {
        int chosen[4];
        rn_pairing sample[4];
        for (int i = 0; i < size;) {
            sample[i] = p->pairings[chosen[i] = draw(&state, p->count)];
            bool is_new = true;
            for (int k = 0; k < i; k++) is_new &= chosen[k] != chosen[i];
            i += is_new;
        }
        rn_matrix transform;
        if (!rn_fit_sample(sample, p->model, &transform) ||
            (best.inliers && is_hopeless(p, &transform, &best, &state)))
            continue;
        trial own = judge(p, &transform);
        if (own.cost >= best_unpolished || own.inliers < size) continue;
        best_unpolished = own.cost;
        own = polish(p, own);
        if (own.cost >= best.cost) continue;
        best = own;
        const double all_inliers = pow((double)best.inliers / p->count, size);
        needed = fmin(log1p(-options->confidence) / log1p(-fmin(all_inliers, 0.5)), options->max_samples);
    }
    return best;
}

static int compare_doubles(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* By medians of some points, so that wild ones do not squeeze the rest. */
static void normalise(problem *p, int side) {
    enum { MOST = 63 };
    double values[3][MOST] = {0}, middle[3];
    int count = 0;
    for (int i = 0; i < p->count; i += rn_ceil_div(p->count, MOST)) {
        const rn_pairing *own = &p->pairings[i];
        values[0][count] = side ? own->u : own->x, values[1][count] = side ? own->v : own->y;
        count += isfinite(values[0][count] + values[1][count]) != 0;
    }
    for (int axis = 0; axis < 3; axis++) {
        for (int i = 0; axis == 2 && i < count; i++)
            values[2][i] = hypot(values[0][i] - middle[0], values[1][i] - middle[1]);
        double sorted[MOST];
        memcpy(sorted, values[axis], sizeof sorted);
        qsort(sorted, (size_t)count, sizeof *sorted, compare_doubles);
        middle[axis] = count ? sorted[count / 2] : 0;
    }
    const double scale = middle[2] > 0 ? 1 / middle[2] : 1;
    p->normal[side] =
        (rn_matrix){{{scale, 0, -scale * middle[0]}, {0, scale, -scale * middle[1]}, {0, 0, 1}}};
    for (rn_pairing *own = p->pairings; own < p->pairings + p->count; own++) {
        double *x = side ? &own->u : &own->x, *y = side ? &own->v : &own->y;
        *x = (*x - middle[0]) * scale, *y = (*y - middle[1]) * scale;
    }
    if (side) p->threshold *= scale;
}

/* The first two columns as doubles on the host, for free(). */
static rn_status fetch(rn_context *context, const rn_array *table, const char *name, double **values) {
    if (table && !table->height) return RN_OK;
    RN_TRY(rn_array_check(context, table, name));
    if (table->width < 2 || table->channels > 1)
        return rn_fail(context, RN_ERROR_ARGUMENT, "%s: each row needs two columns or more, in one channel",
                       name);
    const rn_array two = rn_array_region(table, 0, 0, 2, table->height);
    const rn_array doubles = rn_array_wrap(*values = malloc(2 * (size_t)table->height * sizeof(double)),
                                           RN_F64, RN_CPU, 2, table->height, 1);
    return *values ? rn_convert(context, &two, &doubles, 1, 0)
                   : rn_fail(context, RN_ERROR_MEMORY, "out of memory");
}

static rn_status pair_up(rn_context *context, const rn_array *const *tables, double *const *values,
                         problem *p) {
    p->count = tables[tables[2] ? 2 : 0]->height;
    if (!tables[2] && tables[1]->height != p->count)
        return rn_fail(context, RN_ERROR_ARGUMENT, "there are %d points on one side, but %d on the other",
                       p->count, tables[1]->height);
    if (!(p->pairings = calloc((size_t)p->count + 1, sizeof *p->pairings)))
        return rn_fail(context, RN_ERROR_MEMORY, "out of memory");
    for (int i = 0; i < p->count; i++) {
        const double *ends[2];
        for (int side = 0; side < 2; side++) {
            const double row = tables[2] ? values[2][2 * i + side] : i;
            if (!(row >= 0 && row < tables[side]->height && row == floor(row)))
                return rn_fail(context, RN_ERROR_ARGUMENT, "pairs: row %d names point %.10g of %d", i, row,
                               tables[side]->height);
            ends[side] = values[side] + 2 * (ptrdiff_t)row;
        }
        p->pairings[i] = (rn_pairing){ends[0][0], ends[0][1], ends[1][0], ends[1][1]};
    }
    return RN_OK;
}

static rn_status report(rn_context *context, const problem *p, const trial *best, rn_fit *fit,
                        const rn_array *inliers) {
    const rn_array flags = rn_array_wrap(malloc((size_t)p->count + 1), RN_U8, RN_CPU, 1, p->count, 1);
    if (!flags.data) return rn_fail(context, RN_ERROR_MEMORY, "out of memory");
    double sum = 0;
    for (int i = 0; i < p->count; i++) {
        const double error = best->inliers ? rn_squared_error(&best->transform, &p->pairings[i]) : INFINITY;
        sum += (((uint8_t *)flags.data)[i] = error <= p->threshold * p->threshold) ? error : 0;
    }
    const rn_matrix m = rn_product(rn_inverse(p->normal[1]), rn_product(best->transform, p->normal[0]));
    const double last = m.m[2][2] ? m.m[2][2] : 1;
    *fit = (rn_fit){.inliers = best->inliers,
                    .error = best->inliers ? sqrt(sum / best->inliers) / p->normal[1].m[0][0] : NAN};
    for (int i = 0; i < 9; i++) fit->matrix[i] = best->inliers ? m.m[i / 3][i % 3] / last + 0.0 : NAN;
    const rn_status status = inliers && p->count ? rn_copy(context, &flags, inliers) : RN_OK;
    free(flags.data);
    return status;
}

rn_status rn_fit_transform(rn_context *context, const rn_array *from, const rn_array *to,
                           const rn_array *pairs, const rn_fit_options *options, rn_fit *fit,
                           const rn_array *inliers) {
    const rn_fit_options chosen = options ? *options : rn_fit_defaults();
    if (!fit) return rn_fail(context, RN_ERROR_ARGUMENT, "a fit is needed for the result");
    RN_TRY(rn_check_choice(context, "model", (int)chosen.model, RN_FIT_AFFINE));
    RN_TRY(rn_check_range(context, "threshold", chosen.threshold, 1e-9, 1e9));
    RN_TRY(rn_check_range(context, "confidence", chosen.confidence, 0, 1));
    RN_TRY(rn_check_range(context, "max_samples", chosen.max_samples, 1, INFINITY));
    const rn_array *const tables[] = {from, to, pairs};
    static const char *const names[] = {"from", "to", "pairs"};
    double *values[3] = {0};
    problem p = {.model = chosen.model, .threshold = chosen.threshold};
    rn_status status = RN_OK;
    for (int i = 0; i < (pairs ? 3 : 2) && status == RN_OK; i++)
        status = fetch(context, tables[i], names[i], &values[i]);
    if (status == RN_OK) status = pair_up(context, tables, values, &p);
    if (status == RN_OK && inliers && p.count)
        status = rn_check_shaped(context, inliers, "inliers", RN_ONLY(RN_U8), 1, p.count, 1);
    if (status == RN_OK) {
        normalise(&p, 0), normalise(&p, 1);
        const trial best = search(&p, &chosen);
        status = report(context, &p, &best, fit, inliers);
    }
    for (int i = 0; i < 3; i++) free(values[i]);
    free(p.pairings);
    return status;
}
