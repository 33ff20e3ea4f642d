/* Arithmetic in floats or doubles. Types and the step are chosen for several runs at once, in registers, so
 * the code grows with their sum and not their product. */
#ifndef RN_IMAGE_ARITHMETIC_LANES_H
#define RN_IMAGE_ARITHMETIC_LANES_H

#include "core/ahead.h"
#include "core/numbers.h"
#include "image/arithmetic_kernel.h"

enum {
    THREADS = 256,
    RUNS = PER_DEVICE(1, sizeof(number) == 4 && LANES == 16 ? 4 : 2),
    VECTORS = RUNS * RUN,
    APART = RUN * PER_DEVICE(NUMBERS, SPREAD), /* from one run to the next */
    TILE_W = PER_DEVICE(8192, THREADS *VECTORS)
};

typedef struct constants {
    vn k[3];
    bool keeps[2], integral;
} constants;

INLINE vn skipping_nan(vn best, vn x, vn y) { return n_pick(n_abs(y) >= n_zero(), best, x); }

INLINE vn scaled(const constants *c, vn x) { return x * c->k[0] + c->k[1]; }

INLINE void compute(int step, const constants *c, vn *x, const vn *y) {
#define EACH(value) \
    TIMES(i, VECTORS) x[i] = (value)
    const vn *k = c->k;
    switch (step) {
    case RN_ADD: EACH(x[i] + y[i]); break;
    case RN_SUBTRACT: EACH(x[i] - y[i]); break;
    case RN_MULTIPLY: EACH(x[i] * y[i]); break;
    case RN_DIVIDE:
        EACH(n_divide(x[i], y[i]));
        if (c->integral) EACH(n_pick(y[i] == n_zero(), n_zero(), x[i]));
        break;
    case RN_DIFFERENCE: EACH(n_abs(x[i] - y[i])); break;
    case RN_MINIMUM: EACH(skipping_nan(n_min(x[i], y[i]), x[i], y[i])); break;
    case RN_MAXIMUM: EACH(skipping_nan(n_max(x[i], y[i]), x[i], y[i])); break;
    case RN_STEP_SCALE: EACH(scaled(c, x[i])); break;
    case RN_STEP_FILL: EACH(y[i]); break;
    case RN_STEP_WEIGH: EACH(x[i] * k[0] + (y[i] * k[1] + k[2])); break;
    case RN_STEP_CLAMP: EACH(n_pick(x[i] < k[0], k[0], n_pick(x[i] > k[1], k[1], x[i]))); break;
    case RN_STEP_THRESHOLD:
        EACH(n_pick(x[i] > k[0], c->keeps[0] ? x[i] : k[1], c->keeps[1] ? x[i] : k[2]));
        break;
    default:
        EACH(n_pick(x[i] - (y[i] - k[0]) > (n_abs(x[i]) + n_abs(k[0])) * (number)1e-5, k[1], k[2]));
        break;
    }
#undef EACH
}

INLINE void load_runs(const uint8_t *row, rn_type type, int x, bool plain, int count, vn *v) {
    BY_NUMBER_TYPE(
        type, known, TIMES(n, RUNS) {
            const uint8_t *p = row + (ptrdiff_t)(x + n * APART) * rn_element_bytes(known);
            if (plain) look_ahead(p, APART * rn_element_bytes(known));
            load_numbers(p, known, plain, count - n * APART, v + n * RUN);
        });
}

INLINE void store_runs(uint8_t *row, rn_type type, int x, bool plain, int count, const vn *v) {
    BY_NUMBER_TYPE(
        type, known, TIMES(n, RUNS) {
            uint8_t *p = row + (ptrdiff_t)(x + n * APART) * rn_element_bytes(known);
            if (plain) look_ahead(p, APART * rn_element_bytes(known));
            store_numbers(p, known, plain, count - n * APART, v + n * RUN);
        });
}

typedef struct rows {
    const uint8_t *a, *b;
    uint8_t *to;
    rn_type types[3];
    int length, step, period;
    const number *pattern; /* b from element 0 on, if it is absent */
} rows;

INLINE void do_strip(const rows *r, const constants *c, int x, bool plain) {
    vn a[VECTORS] = {0}, b[VECTORS];
    if (r->a) load_runs(r->a, r->types[0], x, plain, r->length - x, a);
    if (r->b) {
        load_runs(r->b, r->types[1], x, plain, r->length - x, b);
    } else if (r->period == 1) {
        TIMES(i, VECTORS) b[i] = n_splat(r->pattern[0]);
    } else {
        TIMES(n, RUNS)
            memcpy(b + n * RUN, r->pattern + (r->period == 3 ? (unsigned)(x + n * APART) % 3 : 0),
                   RUN * sizeof *b);
    }
    compute(r->step, c, a, b);
    store_runs(r->to, r->types[2], x, plain, r->length - x, a);
}

/* Conversions are the most used and the lightest, so on a CPU each has a loop of its own. Gives where its
 * whole runs end. */
INLINE int convert_runs(const rows *r, const constants *c, int x, int end, rn_type from, rn_type to) {
    for (; x + APART <= end; x += APART) {
        const uint8_t *p = r->a + (ptrdiff_t)x * rn_element_bytes(from);
        uint8_t *result = r->to + (ptrdiff_t)x * rn_element_bytes(to);
        vn v[RUN];
        look_ahead(p, APART * rn_element_bytes(from)), look_ahead(result, APART * rn_element_bytes(to));
        load_numbers(p, from, true, 0, v);
        TIMES(i, RUN) v[i] = scaled(c, v[i]);
        store_numbers(result, to, true, 0, v);
    }
    return x;
}

INLINE void do_row(const rows *r, const constants *c, int left, bool aligned) {
    const int end = rn_min(left + TILE_W, r->length);
    if (LANES > 4 && sizeof(number) == 4 && r->step == RN_STEP_SCALE)
        BY_NUMBER_TYPE(r->types[0], from,
                       BY_NUMBER_TYPE(r->types[2], to, left = convert_runs(r, c, left, end, from, to)))
    FOR_STRIPS(run, PER_DEVICE(rn_ceil_div(end - left, APART) * LANES, TILE_W / RUN), RUNS) {
        const int x = left + run / LANES * RUN * NUMBERS;
        if (aligned && x + (RUNS - 1) * APART + RUN * NUMBERS <= r->length)
            do_strip(r, c, x, true);
        else if (x < r->length)
            do_strip(r, c, x, false);
    }
}

NUMBERS_KERNEL(arithmetic, TILE_W, 1) {
    SCRATCH number pattern[RUN * NUMBERS + 2];
    if (!a->b.data) {
        FOR_EACH(i, a->period > 1 ? RUN * NUMBERS + 2 : 1)
            pattern[i] = (number)a->each[tile.z + i % a->period];
        SYNC();
    }
    rows r = {a->a.data ? rn_view_row(&a->a, tile.y, tile.z) : NULL,
              a->b.data ? rn_view_row(&a->b, tile.y, tile.z) : NULL,
              rn_view_row(&a->to, tile.y, tile.z),
              {a->a.type, a->b.type, a->to.type},
              rn_row_elements(&a->to),
              a->step,
              a->period,
              pattern};
    const constants c = {{n_splat(a->k[0]), n_splat(a->k[1]), n_splat(a->k[2])},
                         {a->keeps[0], a->keeps[1]},
                         !rn_is_float(a->to.type)};
    do_row(&r, &c, tile.x,
           runs_are_plain(r.a, 0, r.types[0]) && runs_are_plain(r.b, 0, r.types[1]) &&
               runs_are_plain(r.to, 0, r.types[2]));
}

#endif
