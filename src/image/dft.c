/* Plans a transform as one or two sweeps over lines. Tables are made by a kernel in each call, which costs
 * little and leaves nothing for a captured graph to outlive. */
#include "image/dft.h"

#include "image/dft_kernel.h"
#include "image/spectrum_kernel.h"

enum {
    SKEW = 6, /* two last passes of radix 8 meet fft_lines' condition */
    NO_SKEW = 31,
    FEW_LINES = 4, /* so few rows leave most lanes idle, and each is folded into a rectangle instead */
    SHORTEST_FOLD = 256
};

int rn_quick_length(int least) {
    static const int odd_parts[] = {1, 3, 5, 7, 9, 15};
    int best = INT32_MAX;
    for (size_t i = 0; i < sizeof odd_parts / sizeof *odd_parts; i++) {
        int length = odd_parts[i];
        while (length < least) length *= 2;
        best = rn_min(best, length);
    }
    return best;
}

static void add_stage(rn_fft_plan *plan, int radix, int *left) {
    *left /= radix;
    plan->stages[plan->passes++] = (rn_fft_stage){radix, *left, NULL};
}

/* Fails if a prime factor is too large. Eights come last, where a pass needs no twiddles. */
static bool factorise(rn_fft_plan *plan, int points) {
    int left = points;
    plan->points = points, plan->passes = 0;
    for (int radix = 3; radix <= RN_FFT_MAX_RADIX && (left & (left - 1)); radix += 2)
        while (left % radix == 0) add_stage(plan, radix, &left);
    if (left & (left - 1)) return false;
    plan->skew = left >= 1 << SKEW ? SKEW : NO_SKEW;
    const int spare_twos = __builtin_ctz((unsigned)left) % 3;
    if (spare_twos) add_stage(plan, 1 << spare_twos, &left);
    while (left > 1) add_stage(plan, 8, &left);
    plan->slots = points + (points >> plan->skew) + 1;
    return true;
}

static float *take_complex(rn_arena *arena, int count) {
    return rn_arena_take(arena, (size_t)count * 2 * sizeof(float));
}

static void lay_out(rn_arena *arena, dft_lines_args *sweep, const rn_kernel *kernel) {
    rn_fft_plan *plan = &sweep->plan;
    for (rn_fft_stage *stage = plan->stages; stage < plan->stages + plan->passes; stage++)
        stage->twiddles = take_complex(arena, stage->radix * (stage->span + 1));
    plan->order = rn_arena_take(arena, (size_t)(plan->length + 1) * sizeof(int));
    if (sweep->kind == RN_DFT_EVEN_REAL) plan->halves = take_complex(arena, plan->length / 2 + 1);
    if (plan->points != plan->length)
        plan->chirp = take_complex(arena, plan->length), plan->filter = take_complex(arena, plan->points);
    if (plan->slots > kernel->tile_height)
        sweep->room = rn_arena_take(arena, (size_t)sweep->teams * (size_t)plan->slots *
                                               (size_t)kernel->tile_width * 2 * sizeof(float));
}

static rn_status run_sweeps(rn_context *context, dft_lines_args *sweeps, int count) {
    const rn_kernel *kernel = RN_KERNEL_FOR(context, dft_lines);
    rn_arena arena = {0};
    for (dft_lines_args *sweep = sweeps; sweep < sweeps + count; sweep++) {
        if (!factorise(&sweep->plan, sweep->plan.length))
            factorise(&sweep->plan, rn_quick_length(2 * sweep->plan.length - 1));
        sweep->teams = rn_ceil_div(sweep->lines, kernel->tile_width) * sweep->layers;
        if (sweep->plan.slots > kernel->tile_height)
            sweep->teams = rn_min(sweep->teams, rn_max(context->threads.count, 2 * context->multiprocessors));
        lay_out(&arena, sweep, kernel);
    }
    RN_TRY(rn_open_arena(context, &arena));
    dft_tables_args tables = {0};
    for (int i = 0; i < count; i++) {
        lay_out(&arena, &sweeps[i], kernel);
        tables.plans[i] = sweeps[i].plan, tables.rooms[i] = sweeps[i].room;
    }
    RN_TRY(RN_LAUNCH(context, dft_tables, &tables, count, 1, 1));
    for (int i = 0; i < count; i++)
        RN_TRY(RN_LAUNCH(context, dft_lines, &sweeps[i], sweeps[i].teams * kernel->tile_width, 1, 1));
    return RN_OK;
}

static rn_dft_side side_of(const rn_array *array, bool columns) {
    return (rn_dft_side){array->data, rn_float_pitch(array), rn_float_pitch(array) * array->height, columns};
}

static dft_lines_args sweep_of(const rn_transform *t, rn_dft_side from, rn_dft_side to, int length,
                               int lines) {
    return (dft_lines_args){.plan.length = length,
                            .from = from,
                            .to = to,
                            .inverse = t->inverse,
                            .lines = lines,
                            .layers = t->layers,
                            .scale = 1};
}

static dft_lines_args across(const rn_transform *t, const rn_array *from, const rn_array *to) {
    const int width = rn_transform_width(t);
    const rn_dft_kind kind = from->channels == to->channels ? RN_DFT_COMPLEX
                             : width % 2                    ? RN_DFT_ODD_REAL
                                                            : RN_DFT_EVEN_REAL;
    dft_lines_args sweep = sweep_of(t, side_of(from, false), side_of(to, false),
                                    kind == RN_DFT_EVEN_REAL ? width / 2 : width, from->height);
    sweep.kind = kind, sweep.scale = t->scale;
    return sweep;
}

static dft_lines_args down(const rn_transform *t, const rn_array *from, const rn_array *to) {
    return sweep_of(t, side_of(from, true), side_of(to, true), from->height, from->width);
}

/* Each complex row is read as a rectangle of `height` rows. Its columns are transformed and turned, and then
 * its rows, which are written as columns. */
static rn_status run_folded(rn_context *context, const rn_transform *t, const rn_array *from,
                            const rn_array *to, int height) {
    const int length = from->width, width = length / height;
    rn_array between;
    RN_TRY(rn_scratch_array(context, RN_F32, length, from->height, 2, &between));
    const rn_dft_side source = {from->data, 2 * width, rn_float_pitch(from), true},
                      columns = {between.data, 2 * width, 2 * length, true},
                      rows = {between.data, 2 * width, 2 * length, false},
                      result = {to->data, 2 * height, rn_float_pitch(to), true};
    dft_lines_args sweeps[] = {sweep_of(t, source, columns, height, width),
                               sweep_of(t, rows, result, width, height)};
    sweeps[0].whole = length, sweeps[1].scale = t->scale;
    sweeps[0].layers = sweeps[1].layers = from->height;
    return run_sweeps(context, sweeps, 2);
}

static rn_status run_folded_real(rn_context *context, const rn_transform *t, int height) {
    rn_array full;
    RN_TRY(rn_scratch_array(context, RN_F32, rn_transform_width(t), t->from.height, 2, &full));
    if (t->inverse) {
        RN_TRY(rn_complete_spectrum(context, &t->from, &full, true));
    } else {
        const real_part_args widen = {rn_view_of(&t->from), rn_view_of(&full), true};
        RN_TRY(RN_LAUNCH(context, real_part, &widen, full.width, full.height, 1));
    }
    RN_TRY(run_folded(context, t, &full, &full, height));
    full.width = t->to.width;
    if (!t->inverse) return rn_copy(context, &full, &t->to);
    const real_part_args narrow = {rn_view_of(&t->to), rn_view_of(&full), false};
    return RN_LAUNCH(context, real_part, &narrow, full.width, full.height, 1);
}

/* The height of the squarest rectangle that a line folds into. */
static int fold_of(int length) {
    int height = length < SHORTEST_FOLD ? 1 : (int)sqrt(length);
    while (length % height) height--;
    return height;
}

/* The method does not depend on the layers, whose number may follow that of the threads. */
static rn_status run_rows(rn_context *context, rn_transform t) {
    const int fold = t.from.height <= FEW_LINES ? fold_of(rn_transform_width(&t)) : 1;
    t.from.height *= t.layers, t.to.height *= t.layers, t.layers = 1;
    if (fold > 1 && t.from.channels != t.to.channels) return run_folded_real(context, &t, fold);
    if (fold > 1) return run_folded(context, &t, &t.from, &t.to, fold);
    dft_lines_args sweep = across(&t, &t.from, &t.to);
    return run_sweeps(context, &sweep, 1);
}

static rn_status run(rn_context *context, const rn_transform *t) {
    bool done = false;
    RN_TRY(rn_try_cufft(context, t, &done));
    if (done) return RN_OK;
    if (t->rows || t->from.height == 1) return run_rows(context, *t);
    if (t->to.channels == 2) {
        dft_lines_args sweeps[] = {across(t, &t->from, &t->to), down(t, &t->to, &t->to)};
        return run_sweeps(context, sweeps, 2);
    }
    rn_array between = t->from;
    if (!t->consumes)
        RN_TRY(rn_scratch_array(context, RN_F32, between.width, between.height * t->layers, 2, &between));
    between.height = t->from.height;
    dft_lines_args sweeps[] = {down(t, &t->from, &between), across(t, &between, &t->to)};
    return run_sweeps(context, sweeps, 2);
}

rn_status rn_run_transform(rn_context *context, const rn_transform *transform) {
    return RN_WITH_SCRATCH(context, run(context, transform));
}

rn_status rn_transform_planes(rn_context *context, float *planes, float *spectra, int width, int height,
                              int count, bool inverse) {
    const rn_array real = rn_array_wrap(planes, RN_F32, context->device, width, height, 1),
                   half = rn_array_wrap(spectra, RN_F32, context->device, width / 2 + 1, height, 2);
    const rn_transform forwards = {real, half, count, false, false, false, 1},
                       backwards = {
                           half, real, count, false, true, true, (float)(1 / ((double)width * height))};
    return rn_run_transform(context, inverse ? &backwards : &forwards);
}

rn_status rn_complete_spectrum(rn_context *context, const rn_array *half, const rn_array *full, bool rows) {
    const complete_spectrum_args args = {rn_view_of(half), rn_view_of(full), rows};
    return RN_LAUNCH(context, complete_spectrum, &args, full->width / 2 + 1, full->height, 1);
}
