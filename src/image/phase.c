#include "image/dft.h"
#include "image/phase_kernel.h"
#include "rensha/fourier.h"
#include "rensha/pixels.h"
#include "rensha/reduce.h"

static void lay_out(rn_arena *arena, rn_phase_work *w) {
    const size_t rows = 2 * (size_t)w->height;
    w->planes = rn_arena_take(arena, rows * (size_t)w->width * sizeof(float));
    w->spectra = rn_arena_take(arena, rows * (size_t)(w->width / 2 + 1) * 2 * sizeof(float));
    w->weights = rn_arena_take(arena, (size_t)w->height * sizeof(float));
    w->moments = rn_arena_take(arena, 4 * sizeof(double));
    w->extremes = rn_arena_take(arena, RN_EXTREME_FIGURES * sizeof(double));
}

static rn_array figures(const rn_context *context, double *data, int count) {
    return rn_array_wrap(data, RN_F64, context->device, count, 1, 1);
}

static rn_status find_shift(rn_context *context, const rn_array *const images[2], const rn_phase_work *w) {
    const rn_array planes = rn_array_wrap(w->planes, RN_F32, context->device, w->width, 2 * w->height, 1);
    for (int i = 0; i < 2; i++) {
        const rn_array plane = rn_array_region(&planes, 0, i * w->height, w->image_width, w->image_height),
                       moments = figures(context, w->moments + 2 * i, 2);
        RN_TRY(rn_convert(context, images[i], &plane, 1, 0));
        if (!w->refines) RN_TRY(rn_mean_deviation(context, &plane, NULL, &moments));
    }
    RN_TRY(RN_LAUNCH(context, taper, w, w->width, w->height, 2));
    RN_TRY(rn_transform_planes(context, w->planes, w->spectra, w->width, w->height, 2, false));
    RN_TRY(RN_LAUNCH(context, whiten, w, 1, w->height, 1));
    RN_TRY(rn_transform_planes(context, w->planes, w->spectra, w->width, w->height, 1, true));
    const rn_array correlation = rn_array_region(&planes, 0, 0, w->width, w->height),
                   extremes = figures(context, w->extremes, RN_EXTREME_FIGURES);
    RN_TRY(rn_min_max(context, &correlation, NULL, &extremes));
    return RN_LAUNCH(context, fit_peak, w, 1, 1, 1);
}

/* The tapered images end in zeros, so they can be padded to a quick size. A taper that stays while the scene
 * moves pulls the shift towards zero, so it is found again under tapers that move with it. */
static rn_status run(rn_context *context, const rn_array *const images[2], const rn_array *result) {
    rn_phase_work w = {.image_width = images[0]->width,
                       .image_height = images[0]->height,
                       .width = rn_quick_length(images[0]->width),
                       .height = rn_quick_length(images[0]->height)};
    rn_arena arena = {0};
    lay_out(&arena, &w);
    RN_TRY(rn_open_arena(context, &arena));
    lay_out(&arena, &w);
    rn_array out;
    const bool overlaps = rn_array_overlap(result, images[0]) || rn_array_overlap(result, images[1]);
    RN_TRY(rn_stage_output(context, result, overlaps, &out));
    w.result = out.data;

    RN_TRY(find_shift(context, images, &w));
    w.refines = true;
    RN_TRY(find_shift(context, images, &w));
    return rn_unstage_output(context, &out, result);
}

rn_status rn_phase_correlate(rn_context *context, const rn_array *a, const rn_array *b,
                             const rn_array *result) {
    RN_TRY(rn_check_input(context, a, "a", RN_PIXEL_TYPES));
    RN_TRY(rn_array_check_size(context, a, "a", a->width, a->height, 1));
    RN_TRY(rn_check_shaped(context, b, "b", RN_PIXEL_TYPES, a->width, a->height, 1));
    RN_TRY(rn_check_shaped(context, result, "result", RN_ONLY(RN_F64), 3, 1, 1));
    return RN_WITH_SCRATCH(context, run(context, (const rn_array *[]){a, b}, result));
}
