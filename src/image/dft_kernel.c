/* Transforms of any length. A tile takes a few rows or columns into its scratch, where each is a lane, so
 * every butterfly is whole vectors and scalar twiddles whatever the length's factors. */
#include "image/dft_kernel.h"

#include "core/lanes.h"

enum {
    THREADS = 256,
    LINES = PER_DEVICE(LANES, 4),
    PITCH = 2 * LINES,
    CACHE_LINE = 64,
    FAR_POINTS = 1 << 19,
    SLOTS = PER_DEVICE(66600 / LANES, 1500), /* 533 KB of a stack, which holds 4096 points at 16 lanes */
    NEAR_POINTS = PER_DEVICE(3000 / LANES, 1 << 30) /* that stay in the nearest cache */
};

#include "image/dft_moves_lanes.h"

INLINE fft_lines lines_in(float *room, const rn_fft_plan *plan) {
    const fft_lines lines = {room, LINES, PITCH, LINES, plan->skew};
    return lines;
}

/* A splitting pass of any odd radix, by the method of butterfly_odd. */
INLINE void split_large(fft_lines lines, fft_pass pass) {
    const int radix = pass.radix, half = radix / 2;
    const ptrdiff_t step = (ptrdiff_t)fft_slot(lines, pass.span) * PITCH;
    const float *roots = pass.twiddles + 2 * radix * pass.span;
    FOR_TILE(i, block, pass.span * LINES, pass.blocks) {
        float *at = fft_start(lines, pass, block, i);
        const float *twiddles = pass.twiddles + i / LINES * 2 * radix;
        const vc start = fft_get(lines, at);
        vc sums[RN_FFT_MAX_RADIX / 2], differences[RN_FFT_MAX_RADIX / 2], total = start;
        for (int j = 0; j < half; j++) {
            const vc low = fft_get(lines, at + (j + 1) * step),
                     high = fft_get(lines, at + (radix - 1 - j) * step);
            sums[j] = plus(low, high), differences[j] = minus(low, high);
            total = plus(total, sums[j]);
        }
        fft_put(lines, at, total);
        for (int k = 1; k <= half; k++) {
            vc even = start, odd = complex_of(splat(0.0f), splat(0.0f));
            for (int j = 0, turn = k; j < half; j++, turn += turn + k < radix ? k : k - radix) {
                const vc root = table_entry(roots, turn);
                even = plus(even, scaled(sums[j], root.re)), odd = plus(odd, scaled(differences[j], root.im));
            }
            fft_put(lines, at + k * step, times(plus_i(even, odd), table_entry(twiddles, k)));
            fft_put(lines, at + (radix - k) * step,
                    times(minus_i(even, odd), table_entry(twiddles, radix - k)));
        }
    }
    SYNC();
}

/* The last pass has no twiddles, which the compiler is told by the constant. */
INLINE void run_radix(fft_lines lines, fft_pass pass, int radix, bool joins, fft_fetch *fetch) {
    pass.radix = radix;
    if (pass.span > 1) {
        fft_run_pass(lines, pass, joins, fetch);
    } else {
        pass.span = 1;
        fft_run_pass(lines, pass, joins, fetch);
    }
}

/* Runs the part of a stage that is due at the points from `first`. A stage with longer blocks than `near`
 * splits one when it is entered, and joins it when it is left. */
INLINE void run_stage(fft_lines lines, const rn_fft_stage *stage, int first, int near, bool joins,
                      fft_fetch *fetch) {
    const int block = stage->radix * stage->span;
    fft_pass pass = {stage->radix, stage->span, first, near / block, stage->twiddles};
    if (block > near) {
        pass.first = joins ? first + near - block : first, pass.blocks = 1;
        if (pass.first % block) return;
    }
    switch (stage->radix) {
    case 2: run_radix(lines, pass, 2, joins, fetch); break;
    case 3: run_radix(lines, pass, 3, joins, fetch); break;
    case 4: run_radix(lines, pass, 4, joins, fetch); break;
    case 5: run_radix(lines, pass, 5, joins, fetch); break;
    case 7: run_radix(lines, pass, 7, joins, fetch); break;
    case 8: run_radix(lines, pass, 8, joins, fetch); break;
    default:
        if (!joins) split_large(lines, pass); /* only convolutions join, and theirs are small */
    }
}

/* Depth first, so that all passes but the first few find their points in the nearest cache. */
INLINE void run_stages(fft_lines lines, const rn_fft_plan *plan, bool joins, fft_fetch *fetch) {
    int near = plan->points;
    for (int i = 0; near > NEAR_POINTS; i++) near = plan->stages[i].span;
    for (int first = 0; first < plan->points; first += near)
        for (int i = 0; i < plan->passes; i++)
            run_stage(lines, &plan->stages[joins ? plan->passes - 1 - i : i], first, near, joins, fetch);
}

OUT_OF_LINE void split(float *room, const rn_fft_plan *plan, fft_fetch fetch) {
    run_stages(lines_in(room, plan), plan, false, &fetch);
}

OUT_OF_LINE void join_inverse(float *room, const rn_fft_plan *plan) {
    run_stages(fft_exchanged(lines_in(room, plan)), plan, true, NULL);
}

/* Multiplies the first `count` points by a table's, and clears the others up to `end`. */
INLINE void weigh(fft_lines lines, const float *table, int count, int end) {
    FOR_TILE(x, i, LINES, end) {
        float *at = place_of(lines, NULL, i) + x;
        fft_put(lines, at,
                i < count ? times(fft_get(lines, at), table_entry(table, i))
                          : complex_of(splat(0.0f), splat(0.0f)));
    }
    SYNC();
}

INLINE void transform(float *room, const rn_fft_plan *plan, fft_fetch fetch) {
    const fft_lines lines = lines_in(room, plan);
    if (plan->chirp) weigh(lines, plan->chirp, plan->length, plan->points);
    split(room, plan, fetch);
    if (!plan->chirp) return;
    weigh(lines, plan->filter, plan->points, plan->points);
    join_inverse(room, plan);
    weigh(lines, plan->chirp, plan->length, plan->length);
}

/* Between the spectrum of a real row and that of its pairs read as complex points; forwards it doubles. Of
 * the two real frequencies, the way back reads no imaginary part. */
INLINE void untangle(fft_lines lines, const rn_fft_plan *plan, bool inverse) {
    const int *order = inverse ? NULL : plan->order;
    FOR_TILE(x, k, LINES, plan->length / 2 + 1) {
        float *low = place_of(lines, order, k) + x, *high = place_of(lines, order, plan->length - k) + x;
        vc a = fft_get(lines, low), b = fft_get(lines, k || inverse ? high : low);
        if (inverse && !k) a.im = b.im = splat(0.0f);
        const vc factor = table_entry(plan->halves, k), even = plus(a, conjugate(b));
        const vc odd = times(minus(a, conjugate(b)), inverse ? conjugate(factor) : factor);
        fft_put(lines, low, plus(even, odd));
        fft_put(lines, high, complex_of(even.re - odd.re, odd.im - even.im));
    }
    SYNC();
}

/* Gives a real row of odd length its imaginary parts, or its spectrum the other half. */
INLINE void fill_odd(fft_lines lines, int length, bool inverse) {
    FOR_TILE(x, k, LINES, length) {
        float *at = place_of(lines, NULL, k) + x;
        if (!inverse || !k)
            store(at + lines.to_im, splat(0.0f));
        else if (k > length / 2)
            fft_put(lines, at, conjugate(fft_get(lines, place_of(lines, NULL, length - k) + x)));
    }
    SYNC();
}

INLINE void turn_columns(fft_lines lines, const dft_lines_args *a, int first) {
    FOR_TILE(x, k, LINES, a->plan.length) {
        float *at = place_of(lines, a->plan.order, k) + x;
        fft_put(lines, at, times(fft_get(lines, at), root_of_unity(lane_index(first + x) * k, a->whole)));
    }
    SYNC();
}

INLINE float *first_line(const rn_dft_side *side, int line, int layer) {
    return side->data + layer * side->layer_step + line * (side->columns ? 2 : side->pitch);
}

/* In a row of the signal or of its spectrum. */
INLINE int floats_in_row(const dft_lines_args *a, bool spectrum) {
    if (a->kind == RN_DFT_ODD_REAL) return a->plan.length + spectrum;
    return 2 * a->plan.length + (a->kind == RN_DFT_EVEN_REAL && spectrum ? 2 : 0);
}

INLINE void take_lines(fft_lines lines, const dft_lines_args *a, float *from, int count) {
    if (a->from.columns)
        move_columns(lines, NULL, from, a->from.pitch, count, a->plan.length, true, 1);
    else if (a->kind == RN_DFT_ODD_REAL && !a->inverse)
        move_rows(lines, NULL, from, a->from.pitch, count, floats_in_row(a, false), false, true, 1);
    else
        move_rows(lines, NULL, from, a->from.pitch, count, floats_in_row(a, a->inverse), true, true, 1);
    SYNC();
    if (a->kind == RN_DFT_ODD_REAL) fill_odd(lines, a->plan.length, a->inverse);
    if (a->kind == RN_DFT_EVEN_REAL && a->inverse) untangle(lines, &a->plan, true);
}

INLINE void give_lines(fft_lines lines, const dft_lines_args *a, float *to, int count) {
    const int *order = a->plan.order;
    const bool doubles = a->kind == RN_DFT_EVEN_REAL && !a->inverse;
    const float scale = doubles ? a->scale / 2 : a->scale;
    if (doubles) untangle(lines, &a->plan, false);
    if (a->to.columns)
        move_columns(lines, order, to, a->to.pitch, count, a->plan.length, false, scale);
    else if (a->kind == RN_DFT_ODD_REAL && a->inverse)
        move_rows(lines, order, to, a->to.pitch, count, floats_in_row(a, false), false, false, scale);
    else
        move_rows(lines, order, to, a->to.pitch, count, floats_in_row(a, !a->inverse), true, false, scale);
    SYNC();
}

/* The next tile's columns; or its rows, and the place for this one's. Small arrays are near enough already.
 */
INLINE fft_fetch fetch_for(const dft_lines_args *a, const float *from, const float *to) {
    const uintptr_t pitch = (uintptr_t)a->from.pitch * sizeof(float), wide = 2 * LINES * sizeof(float);
    const uintptr_t beside = (uintptr_t)from + 2 * wide - 1, below = (uintptr_t)from + LINES * pitch;
    const fft_fetch columns = {beside, beside + a->plan.length * pitch, pitch,
                               wide > CACHE_LINE ? -(uintptr_t)CACHE_LINE : 0},
                    rows = {below, below + LINES * pitch, CACHE_LINE, (uintptr_t)to - below},
                    nothing = {0, 0, 0, 0};
    return (int64_t)a->lines * a->plan.length < FAR_POINTS ? nothing : a->from.columns ? columns : rows;
}

KERNEL(dft_lines, LINES, SLOTS) {
    SCRATCH float scratch[SLOTS * PITCH];
    const int team = tile.x / LINES, groups = rn_ceil_div(a->lines, LINES);
    float *room = a->room ? a->room + (ptrdiff_t)team * a->plan.slots * PITCH : scratch;
    const fft_lines plain = lines_in(room, &a->plan), lines = a->inverse ? fft_exchanged(plain) : plain;
    for (int group = team; group < groups * a->layers; group += a->teams) {
        const int first = group % groups * LINES, layer = group / groups;
        float *from = first_line(&a->from, first, layer), *to = first_line(&a->to, first, layer);
        take_lines(lines, a, from, a->lines - first);
        transform(room, &a->plan, fetch_for(a, from, to));
        if (a->whole) turn_columns(plain, a, first);
        give_lines(lines, a, to, a->lines - first);
    }
}

/* Frequency k = q0 + r0 (q1 + r1 ...) ends at q0 span0 + q1 span1 ... */
INLINE void make_order(fft_lines lines, const rn_fft_plan *plan) {
    if (LEADER) plan->order[0] = 0, plan->order[plan->length] = fft_slot(lines, plan->length);
    SYNC();
    for (int i = 0, known = 1; i < plan->passes; known *= plan->stages[i++].radix) {
        for (int q = 1; q < plan->stages[i].radix; q++)
            FOR_EACH(k, known) plan->order[q * known + k] = plan->order[k] + q * plan->stages[i].span;
        SYNC();
    }
    FOR_EACH(k, plan->length) plan->order[k] = fft_slot(lines, plan->order[k]);
}

/* The chirp is exp(-pi i k^2 / length), and the filter the spectrum of its conjugate, at both signs of k. */
INLINE void make_convolution(float *room, const rn_fft_plan *plan) {
    const fft_lines lines = lines_in(room, plan);
    const int length = plan->length, points = plan->points;
    FOR_EACH(k, length + 1) plan->order[k] = fft_slot(lines, k);
    FOR_EACH(k, length) plan->filter[k] = (float)((int64_t)k * k % (2 * length));
    SYNC();
    FOR_LANES(k, length)
        store_complex(plan->chirp + 2 * k, length - k,
                      root_of_unity(to_int(load_some(plan->filter + k, 1, length - k)), 2 * length));
    SYNC();
    FOR_TILE(x, i, LINES, points) {
        const int k = rn_min(i, points - i);
        fft_put(lines, place_of(lines, NULL, i) + x,
                scaled(conjugate(table_entry(plan->chirp, k < length ? k : 0)),
                       splat(k < length ? 1 / (float)points : 0.0f)));
    }
    SYNC();
    const fft_fetch nothing = {0, 0, 0, 0};
    split(room, plan, nothing);
    FOR_EACH(i, points) {
        const float *point = place_of(lines, NULL, i);
        plan->filter[2 * i] = point[0], plan->filter[2 * i + 1] = point[lines.to_im];
    }
}

KERNEL(dft_tables, 1, 1) {
    SCRATCH float scratch[SLOTS * PITCH];
    const rn_fft_plan *plan = &a->plans[tile.x];
    for (int i = 0; i < plan->passes; i++) {
        const rn_fft_stage *stage = &plan->stages[i];
        float *roots = stage->twiddles + 2 * stage->radix * stage->span;
        fft_make_twiddles(stage->twiddles, stage->radix, stage->span);
        FOR_LANES(q, stage->radix > 8 ? stage->radix : 0)
            store_complex(roots + 2 * q, stage->radix - q, root_of_unity(lane_index(q), stage->radix));
    }
    const int halves = plan->halves ? plan->length / 2 + 1 : 0;
    FOR_LANES(k, halves) {
        const vc root = root_of_unity(lane_index(k), 2 * plan->length);
        store_complex(plan->halves + 2 * k, halves - k, complex_of(root.im, -root.re));
    }
    float *room = a->rooms[tile.x] ? a->rooms[tile.x] : scratch;
    if (plan->chirp)
        make_convolution(room, plan);
    else
        make_order(lines_in(room, plan), plan);
}
