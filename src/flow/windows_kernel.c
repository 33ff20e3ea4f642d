/* Each pixel states equations for its motion, about the flow that it has so far. A window sums their normal
 * equations, and its solution is the new flow of its centre. */
#define RESIDENT_TEAMS 3
#include "flow/windows_kernel.h"

#include "core/lanes_math.h"
#include "flow/planes_lanes.h"

#ifdef __CUDACC__
#include "image/cuda/across.h"
#else
#include "image/cpu/across.h"
#endif

enum {
    THREADS = 256,
    SPAN = PER_DEVICE(272, 64),
    HEIGHT = PER_DEVICE(60, 48),
    STAGED_ROWS = PER_DEVICE(2, 6), /* whose loads are in flight together */
    AHEAD = 2,                      /* rows that a CPU asks for early */
    TERMS = 5
};

#define RIDGE 0.02f /* beside weighted squares of slopes, which are below 1 */

typedef struct window_scratch {
    float terms[TERMS][HEIGHT][SPAN];
    float after[RUN * LANES + 32]; /* read with the last row, and not used */
    float taps[RN_MAX_FLOW_WINDOW + 1];
} window_scratch;

typedef struct equations {
    symmetric tensor;
    point pull;
} equations;

/* Adds "slope . (motion - from) = misfit". */
INLINE void add_equation(equations *sum, point slope, point from, vf misfit, vf weight) {
    const point weighted = scaled(slope, weight);
    add_slope(&sum->tensor, slope, weighted);
    sum->pull = plus(sum->pull, scaled(weighted, misfit + dot(slope, from)));
}

/* A strong edge counts no more than a clear one, and a pixel that does not fit counts less. */
INLINE vf weight_of(vm usable, vf slopes, vf misfits) {
    return pick(usable, quotient(splat(1.0f), 1.0f + slopes + misfits * 0.3f), 0.0f);
}

/* The first frame's slope stands for both frames'. */
INLINE void add_brightness(const fit_windows_args *a, float gain, int x, int y, vm inside, point flow,
                           equations *sum) {
    const rn_flow_pair *pair = &a->pair;
    const float *own = pair->first + y * pair->pitch + x;
    const between across = moved_by(lane_index(x), flow.x), down = moved_by(isplat(y), flow.y);
    prefetch_records(own, 1, AHEAD, pair->pitch);
    prefetch_records(pair->second + first(index_near(pair, across.index, down.index, 0)), 1, AHEAD,
                     pair->pitch);
    const vm usable = inside & is_comparable(pair, x, y, flow);
    const point slope =
        pick_point(usable, scaled(differences_at(own, pair->pitch), splat(gain / 2)), no_motion());
    const vf misfit = pick(usable, (load(own) - sample_second(pair, across, down)) * gain, 0.0f);
    add_equation(sum, slope, flow, misfit, weight_of(usable, dot(slope, slope), misfit * misfit));
}

INLINE vf high_bf16(vf word) { return bits_float(float_bits(word) & (int)0xffff0000U); }
INLINE vf low_bf16(vf word) { return bits_float((vi)((vu)float_bits(word) << 16)); }

/* A quadratic's slope changes by its Hessian times its motion. It models its surroundings itself, so the
 * second frame is read at a whole pixel. */
INLINE void add_quadratics(const fit_windows_args *a, float gain, int x, int y, vm inside, point flow,
                           equations *sum) {
    const rn_flow_pair *pair = &a->pair;
    const point whole = make_point(vround(flow.x), vround(flow.y));
    const vi column = moved_by(lane_index(x), whole.x).index, row = moved_by(isplat(y), whole.y).index;
    const vm usable = inside & is_comparable(pair, x, y, whole);
    prefetch_records(pair->first + 4 * (y * pair->pitch + x), 4, AHEAD, pair->pitch);
    prefetch_records(pair->second + 4 * first(index_near(pair, column, row, 0)), 4, AHEAD, pair->pitch);
    vf one[4], other[4];
    load_record(pair->first + 4 * (y * pair->pitch + x), 4, one);
    gather_record(pair->second, index_near(pair, column, row, 0), other);
#define USED(value) pick(usable, (value) * gain, 0.0f)
    const vf twist = USED((one[2] + other[2]) * 0.5f);
    const point rows[] = {{USED(high_bf16(one[3]) + high_bf16(other[3])), twist},
                          {twist, USED(low_bf16(one[3]) + low_bf16(other[3]))}};
    const point change = {USED(one[0] - other[0]), USED(one[1] - other[1])}, rest = minus(flow, whole);
#undef USED
    const point misfit = {change.x - dot(rows[0], rest), change.y - dot(rows[1], rest)};
    const vf weight = weight_of(usable, dot(rows[0], rows[0]) + dot(rows[1], rows[1]), dot(misfit, misfit));
    add_equation(sum, rows[0], whole, change.x, weight);
    add_equation(sum, rows[1], whole, change.y, weight);
}

/* The ridge pulls towards the window's mean flow, which is then the answer where nothing else is known. The
 * first rows are `kept` from the band above. */
INLINE void stage(const fit_windows_args *a, const rn_window *area, int kept, bool quadratics,
                  window_scratch *s) {
    const float gain = pair_gain(&a->pair);
    const int radius = a->window / 2;
    const int columns = area->width + 2 * radius, rows = area->height + 2 * radius - kept;
    FOR_TILE(column, run, SPAN, rn_ceil_div(rows, STAGED_ROWS)) {
        if (column >= columns) continue;
        const int x = area->left - radius + column, top = area->top - radius + kept + run * STAGED_ROWS;
        point flows[STAGED_ROWS];
        TIMES(k, STAGED_ROWS) flows[k] = load_flow(&a->from, lane_index(x), top + k);
        TIMES(k, STAGED_ROWS) {
            const int y = rn_clamp(top + k, 0, a->pair.height - 1);
            const vm inside = isplat(y) == top + k;
            prefetch_records(field_at(&a->from, 2, x, y), 2, AHEAD, a->pair.pitch);
            equations sum = {{0}, scaled(flows[k], splat(RIDGE))};
            const bool counts = LANES == 1 || y == top + k;
            if (counts && quadratics) add_quadratics(a, gain, x, y, inside, flows[k], &sum);
            if (counts && !quadratics) add_brightness(a, gain, x, y, inside, flows[k], &sum);
            const vf terms[] = {sum.tensor.xx, sum.tensor.xy, sum.tensor.yy, sum.pull.x, sum.pull.y};
            TIMES(i, TERMS) store(&s->terms[i][kept + run * STAGED_ROWS + k][column], terms[i]);
        }
    }
}

INLINE void add_down(const float *p, const float *taps, int n, vf *sums) {
    vf column[RN_WINDOW_ROWS + 3];
    TIMES(i, RN_WINDOW_ROWS - 1 + n) column[i] = load(p + i * SPAN);
    TIMES(i, n)
        TIMES(y, RN_WINDOW_ROWS) sums[y] += column[y + i] * taps[i];
}

/* In place: a column belongs to one thread. */
INLINE void sum_down(const rn_window *area, int window, window_scratch *s) {
    FOR_TILE(x, term, SPAN, TERMS) {
        if (x >= area->width + window - 1) continue;
        KEEP_LOOP
        for (int y = 0; y < area->height; y += RN_WINDOW_ROWS) {
            float *p = &s->terms[term][y][x];
            vf sums[RN_WINDOW_ROWS] = {0};
            int i = 0;
            KEEP_LOOP
            for (; i + 4 < window; i += 4) add_down(p + i * SPAN, s->taps + i, 4, sums);
            if (window - i == 1)
                add_down(p + i * SPAN, s->taps + i, 1, sums);
            else
                add_down(p + i * SPAN, s->taps + i, 3, sums);
            TIMES(k, RN_WINDOW_ROWS) store(p + k * SPAN, sums[k]);
        }
    }
}

INLINE void solve_across(const fit_windows_args *a, const rn_window *area, const window_scratch *s) {
    const float most = RN_MAX_FLOW_SIDE;
    FOR_AREA(run, two, rn_ceil_div(area->width, RUN), area->height / 2) {
        vf sums[TERMS][2][RUN] = {0};
        TIMES(i, TERMS) add_across(&s->terms[i][2 * two][run * RUN], SPAN, 1, s->taps, 0, a->window, sums[i]);
        TIMES(j, 2)
            TIMES(k, RUN) {
                const int x = run * RUN + k * LANES, y = area->top + 2 * two + j;
                if (x >= area->width || y >= a->pair.height) continue;
                prefetch_records(field_at(&a->to, 2, area->left + x, y), 2, AHEAD, a->to.stride / 8);
                const symmetric tensor = {sums[0][j][k], sums[1][j][k], sums[2][j][k]};
                const point flow = solve_2x2(tensor, RIDGE, make_point(sums[3][j][k], sums[4][j][k]));
                store_flow(&a->to, area->left + x, y, area->width - x,
                           make_point(vclamp(flow.x, -most, most), vclamp(flow.y, -most, most)));
            }
    }
}

#ifdef __CUDACC__
KERNEL_WITH_SCRATCH(fit_windows, SPAN, HEIGHT, window_scratch) {
    window_scratch *s = LARGE_SCRATCH(window_scratch);
#else
KERNEL(fit_windows, SPAN, HEIGHT) {
    SCRATCH window_scratch s[1];
#endif
    const int top = tile.y / HEIGHT * a->rows,
              rows = rn_min(a->rows, rn_round_up(a->pair.height - top, RN_WINDOW_ROWS));
    const int left = tile.x / SPAN * a->columns, columns = rn_min(a->columns, a->pair.width - left);
    FOR_ITEMS(i, RN_MAX_FLOW_WINDOW + 1) s->taps[i] = a->taps[i];
    for (int done = 0; done < PER_DEVICE(rows, 1); done += PER_DEVICE(a->band, 1)) {
        const rn_window area = {left, top + done, columns, rn_min(a->band, rows - done)};
        const int kept = LANES > 1 && done ? a->window - 1 : 0;
        TIMES(i, TERMS)
            FOR_TILE(x, y, PER_DEVICE(columns + kept, SPAN), kept)
                store(&s->terms[i][y][x], load(&s->terms[i][a->band + y][x]));
        if (a->quadratics)
            stage(a, &area, kept, true, s);
        else
            stage(a, &area, kept, false, s);
        SYNC();
        sum_down(&area, a->window, s);
        SYNC();
        solve_across(a, &area, s);
    }
}
