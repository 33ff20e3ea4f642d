/* A fit's points in, and its verdict out. */
#include "features/fit.h"

#include <stdlib.h>

#include "image/call.h"
#include "rensha/pixels.h"

rn_fit_options rn_fit_defaults(void) { return (rn_fit_options){RN_FIT_HOMOGRAPHY, 3, 0.9999, 20000, 0}; }

static int compare_doubles(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* By medians of some points, so that wild ones do not squeeze the rest. Returns what it did. */
static rn_matrix normalise(rn_fitting *p, int side) {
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
    for (rn_pairing *own = p->pairings; own < p->pairings + p->count; own++) {
        double *x = side ? &own->u : &own->x, *y = side ? &own->v : &own->y;
        *x = (*x - middle[0]) * scale, *y = (*y - middle[1]) * scale;
    }
    if (side) p->threshold *= scale;
    return (rn_matrix){{{scale, 0, -scale * middle[0]}, {0, scale, -scale * middle[1]}, {0, 0, 1}}};
}

typedef struct cell {
    double place[2];
    int index;
} cell;

static int compare_cells(const void *a, const void *b) {
    const double *one = ((const cell *)a)->place, *other = ((const cell *)b)->place;
    return compare_doubles(one + (*one == *other), other + (*one == *other));
}

/* Many queries may match one row, and a map that collapses onto it would explain them all. Returns the number
 * of places, which are cells of the threshold's size. */
static int share_weights(rn_fitting *p, cell *cells) {
    for (int i = 0; i < p->count; i++) {
        const rn_pairing *own = &p->pairings[i];
        cells[i] = isfinite(own->u + own->v)
                       ? (cell){{floor(own->u / p->threshold), floor(own->v / p->threshold)}, i}
                       : (cell){{INFINITY, 0}, i};
    }
    qsort(cells, (size_t)p->count, sizeof *cells, compare_cells);
    int places = 0;
    for (int begin = 0, end = 0; begin < p->count; places++) {
        while (end < p->count && compare_cells(&cells[begin], &cells[end]) == 0) end++;
        for (const int sharing = end - begin; begin < end; begin++)
            p->pairings[cells[begin].index].weight = 1.0 / sharing;
    }
    return places;
}

/* Targets cover an area of about 2 pi, and three times as densely where they cluster. A fit has its own
 * sample, what falls within the threshold by chance, and the luck of the best among many samples. */
static bool is_significant(const rn_fitting *p, int places, double support) {
    const double chance = 1.5 * places * p->threshold * p->threshold;
    return support >= rn_sample_size(p->model) + 8 + 2 * chance + 4 * sqrt(chance);
}

/* The first two columns as doubles on the host, for free(). */
static rn_status fetch(rn_context *context, const rn_array *table, const char *name, double **values) {
    if (!table->height) return RN_OK;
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
                         rn_fitting *p) {
    for (int i = 0; i < p->count; i++) {
        const double *ends[2];
        for (int side = 0; side < 2; side++) {
            const double row = values[2] ? values[2][2 * i + side] : i;
            if (!values[side] || !(row >= 0 && row < tables[side]->height && row == floor(row)))
                return rn_fail(context, RN_ERROR_ARGUMENT, "pairs: row %d names point %.10g of %d", i, row,
                               tables[side]->height);
            ends[side] = values[side] + 2 * (ptrdiff_t)row;
        }
        p->pairings[i] = (rn_pairing){ends[0][0], ends[0][1], ends[1][0], ends[1][1], 1};
    }
    return RN_OK;
}

/* `flags` and `cells` have room for each match. */
static void solve(rn_fitting *p, const rn_fit_options *options, cell *cells, rn_fit *fit, uint8_t *flags) {
    const rn_matrix from = normalise(p, 0), to = normalise(p, 1);
    const int places = share_weights(p, cells);
    const rn_consensus best = rn_find_consensus(p, options);
    double sum = 0;
    for (int i = 0; i < p->count; i++) {
        const double error = best.inliers ? rn_squared_error(&best.transform, &p->pairings[i]) : INFINITY;
        sum += (flags[i] = error <= p->threshold * p->threshold) ? error : 0;
    }
    const rn_matrix m = rn_product(rn_inverse(to), rn_product(best.transform, from));
    const double last = m.m[2][2] ? m.m[2][2] : 1;
    *fit = (rn_fit){.inliers = best.inliers,
                    .error = best.inliers ? sqrt(sum / best.inliers) / to.m[0][0] : NAN,
                    .significant = is_significant(p, places, best.support)};
    for (int i = 0; i < 9; i++) fit->matrix[i] = best.inliers ? m.m[i / 3][i % 3] / last + 0.0 : NAN;
}

static rn_status fit_tables(rn_context *context, const rn_array *const *tables, double *const *values,
                            const rn_fit_options *options, rn_fit *fit, const rn_array *inliers) {
    const int count = tables[tables[2] ? 2 : 0]->height;
    if (!tables[2] && tables[1]->height != count)
        return rn_fail(context, RN_ERROR_ARGUMENT, "there are %d points on one side, but %d on the other",
                       count, tables[1]->height);
    if (inliers && count) RN_TRY(rn_check_shaped(context, inliers, "inliers", RN_ONLY(RN_U8), 1, count, 1));
    rn_fitting p = {calloc((size_t)count + 1, sizeof(rn_pairing) + sizeof(cell) + 1), count, options->model,
                    options->threshold, 1};
    if (!p.pairings) return rn_fail(context, RN_ERROR_MEMORY, "out of memory");
    cell *cells = (cell *)(p.pairings + count);
    const rn_array flags = rn_array_wrap(cells + count, RN_U8, RN_CPU, 1, count, 1);
    rn_status status = pair_up(context, tables, values, &p);
    if (status == RN_OK) solve(&p, options, cells, fit, flags.data);
    if (status == RN_OK && inliers && count) status = rn_copy(context, &flags, inliers);
    free(p.pairings);
    return status;
}

rn_status rn_fit_transform(rn_context *context, const rn_array *from, const rn_array *to,
                           const rn_array *pairs, const rn_fit_options *options, rn_fit *fit,
                           const rn_array *inliers) {
    const rn_fit_options chosen = options ? *options : rn_fit_defaults();
    if (!from || !to || !fit)
        return rn_fail(context, RN_ERROR_ARGUMENT, "two sets of points and a fit are needed");
    RN_TRY(rn_check_choice(context, "model", (int)chosen.model, RN_FIT_AFFINE));
    RN_TRY(rn_check_range(context, "threshold", chosen.threshold, 1e-9, 1e9));
    RN_TRY(rn_check_range(context, "confidence", chosen.confidence, 0, 1));
    RN_TRY(rn_check_range(context, "max_samples", chosen.max_samples, 1, INFINITY));
    const rn_array *const tables[] = {from, to, pairs};
    static const char *const names[] = {"from", "to", "pairs"};
    double *values[3] = {0};
    rn_status status = RN_OK;
    for (int i = 0; i < (pairs ? 3 : 2) && status == RN_OK; i++)
        status = fetch(context, tables[i], names[i], &values[i]);
    if (status == RN_OK) status = fit_tables(context, tables, values, &chosen, fit, inliers);
    for (int i = 0; i < 3; i++) free(values[i]);
    return status;
}
