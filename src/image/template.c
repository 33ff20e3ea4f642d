/* Cuts the image into blocks that stay in a cache, and correlates them directly or by their spectra. */
#include "image/dft.h"
#include "image/template_kernel.h"

enum {
    MOST_DIRECT = 100,      /* pixels of a template */
    DIRECT_WIDTH = 512,     /* of a block */
    DIRECT_HEIGHT = 48,     /* of the places in it */
    LEAST_SIDE = 128,       /* of a block that is transformed */
    BATCH_POINTS = 1 << 16, /* for each thread or multiprocessor */
    MOST_BLOCKS = 4096
};

/* The length at which the blocks along one side cost least. */
static int block_side(int image, int pattern) {
    const int places = image - pattern + 1;
    int best = rn_quick_length(rn_min(rn_max(pattern, LEAST_SIDE), image));
    double least = INFINITY;
    for (int side = best;; side = rn_quick_length(side + 1)) {
        const double cost = (double)rn_ceil_div(places, side - pattern + 1) * side * (log2(side) + 2);
        if (cost < least) least = cost, best = side;
        if (side >= image) return best;
    }
}

static float *take_floats(rn_arena *arena, size_t count) {
    return rn_arena_take_padded(arena, count, sizeof(float));
}

static void lay_out(rn_context *context, rn_arena *arena, rn_template_work *w, size_t batch) {
    const size_t channels = (size_t)w->image.channels, width = (size_t)w->width,
                 plane = width * (size_t)w->height;
    const size_t spectrum = 2 * (width / 2 + 1) * (size_t)w->height;
    w->facts = rn_arena_take(arena, sizeof *w->facts);
    w->taps = take_floats(arena, channels * (size_t)w->taps_rows * (size_t)w->taps_pitch);
    w->blocks = take_floats(arena, batch * channels * plane + RN_TEMPLATE_ROWS * width);
    if (w->direct) return;
    const size_t strips = (size_t)rn_ceil_div(w->step_y, RN_KERNEL_FOR(context, score_windows)->tile_height);
    w->levels = take_floats(arena, batch * channels);
    w->taps_spectra = take_floats(arena, channels * spectrum);
    w->spectra = take_floats(arena, batch * channels * spectrum);
    w->products = channels == 1 ? w->spectra : take_floats(arena, batch * spectrum);
    w->cross = take_floats(arena, batch * plane);
    w->room =
        rn_arena_take_padded(arena, batch * strips * channels * RN_TEMPLATE_ROOM * width, sizeof(double));
}

static rn_status correlate_blocks(rn_context *context, const rn_template_work *w, int blocks) {
    const int channels = w->image.channels;
    const int runs = (int)(((int64_t)(w->width / 2 + 1) * w->height - 1) / RN_TEMPLATE_RUN + 1);
    RN_TRY(
        rn_transform_planes(context, w->blocks, w->spectra, w->width, w->height, blocks * channels, false));
    RN_TRY(RN_LAUNCH(context, multiply_blocks, w, 1, runs, blocks));
    RN_TRY(rn_transform_planes(context, w->cross, w->products, w->width, w->height, blocks, true));
    return RN_LAUNCH(context, score_windows, w, 1, w->step_y, blocks);
}

static rn_status score(rn_context *context, rn_template_work *w) {
    const int channels = w->image.channels;
    const int blocks = w->across * rn_ceil_div(w->scores.height, w->step_y);
    const int64_t fit = (int64_t)BATCH_POINTS * rn_max(context->threads.count, context->multiprocessors) /
                        ((int64_t)w->width * w->height);
    const int batch = rn_clamp((int)fmin((double)fit, MOST_BLOCKS), 1, blocks);
    rn_arena arena = {0};
    lay_out(context, &arena, w, (size_t)batch);
    RN_TRY(rn_open_arena(context, &arena));
    lay_out(context, &arena, w, (size_t)batch);

    if (!w->direct) RN_TRY(rn_clear(context, w->taps, sizeof(float) * channels * w->width * w->height));
    RN_TRY(RN_LAUNCH(context, measure_pattern, w, 1, 1, 1));
    if (!w->direct)
        RN_TRY(rn_transform_planes(context, w->taps, w->taps_spectra, w->width, w->height, channels, false));
    for (w->first = 0; w->first < blocks; w->first += batch) {
        const int count = rn_min(batch, blocks - w->first);
        if (!w->direct) RN_TRY(RN_LAUNCH(context, level_blocks, w, channels, 1, count));
        RN_TRY(RN_LAUNCH(context, cut_blocks, w, w->width, w->height, count));
        RN_TRY(w->direct ? RN_LAUNCH(context, score_directly, w, w->step_x, w->step_y, count)
                         : correlate_blocks(context, w, count));
    }
    return RN_OK;
}

static rn_status run(rn_context *context, const rn_array *image, const rn_array *pattern,
                     const rn_array *scores, rn_match_method method) {
    rn_template_work w = {.method = method,
                          .direct = (int64_t)pattern->width * pattern->height <= MOST_DIRECT};
    RN_TRY(rn_stage_output(context, scores, false, &w.scores));
    RN_TRY(rn_stage_input(context, image, rn_array_overlap(image, &w.scores), &w.image));
    RN_TRY(rn_stage_input(context, pattern, false, &w.pattern)); /* it is read before any score is written */
    w.width = w.direct ? rn_min(image->width, DIRECT_WIDTH) : block_side(image->width, pattern->width);
    w.height = w.direct ? rn_min(image->height, DIRECT_HEIGHT + pattern->height - 1)
                        : block_side(image->height, pattern->height);
    w.step_x = rn_min(w.width - pattern->width + 1, scores->width);
    w.step_y = rn_min(w.height - pattern->height + 1, scores->height);
    w.across = rn_ceil_div(scores->width, w.step_x);
    w.taps_pitch = w.direct ? pattern->width : w.width, w.taps_rows = w.direct ? pattern->height : w.height;
    RN_TRY(score(context, &w));
    return rn_unstage_output(context, &w.scores, scores);
}

rn_status rn_match_template(rn_context *context, const rn_array *image, const rn_array *pattern,
                            const rn_array *scores, rn_match_method method) {
    RN_TRY(rn_check_input(context, image, "image", RN_PIXEL_TYPES));
    RN_TRY(rn_array_check(context, pattern, "template"));
    RN_TRY(rn_check_shaped(context, pattern, "template", RN_ONLY(image->type), pattern->width,
                           pattern->height, image->channels));
    if (pattern->width > image->width || pattern->height > image->height)
        return rn_fail(context, RN_ERROR_ARGUMENT, "template: %dx%d does not fit in the image's %dx%d",
                       pattern->width, pattern->height, image->width, image->height);
    RN_TRY(rn_check_shaped(context, scores, "scores", RN_ONLY(RN_F32), image->width - pattern->width + 1,
                           image->height - pattern->height + 1, 1));
    RN_TRY(rn_check_choice(context, "method of matching", (int)method, RN_MATCH_CORRELATION_COEFFICIENT));
    return RN_WITH_SCRATCH(context, run(context, image, pattern, scores, method));
}
