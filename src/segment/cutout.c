/* An object from a box: colours and cuts in turn, on the box and a margin. A large one is reduced for that,
 * and a last cut at the full size decides the pixels near the boundary. */
#include <stdlib.h>

#include "core/box.h"
#include "rensha/cut.h"
#include "rensha/filter.h"
#include "segment/palette.h"
#include "segment/solve.h"

enum { WORKING_PIXELS = 400000, LEAST_MARGIN = 16 };

rn_cutout_options rn_cutout_defaults(void) { return (rn_cutout_options){.rounds = 5, .smoothness = 50}; }

typedef struct job {
    rn_cutout_options options;
    rn_window box, region;
    rn_palette *palette;
} job;

static rn_status mark(rn_context *context, const job *j, const rn_view *strokes, const rn_array *states,
                      bool guessed) {
    const mark_states_args args = {rn_view_of(states), *strokes, j->region, j->box, guessed};
    return RN_LAUNCH(context, mark_states, &args, states->width, states->height, 1);
}

static rn_status build(rn_context *context, const rn_array *image, const rn_array *states, double smoothness,
                       weigh_edges_args *args) {
    *args = (weigh_edges_args){
        .image = rn_view_of(image), .states = rn_view_of(states), .smoothness = (float)smoothness};
    const rn_grid *grid = &args->grid;
    RN_TRY(rn_take_grid(context, image->width, image->height, 8, &args->grid));
    const size_t bytes = (size_t)grid->pitch * (size_t)grid->height * sizeof(int);
    RN_TRY(rn_scratch_take(context, bytes + sizeof(uint64_t), (void **)&args->terminals));
    args->contrast = (uint64_t *)((char *)args->terminals + bytes);
    RN_TRY(rn_clear(context, args->contrast, sizeof(uint64_t)));
    RN_TRY(RN_LAUNCH(context, measure_contrast, args, grid->pitch, grid->height, 1));
    return RN_LAUNCH(context, weigh_edges, args, grid->pitch, grid->height, 1);
}

static rn_status cut(rn_context *context, const job *j, weigh_edges_args *args, int round) {
    const rn_cutout_options *options = &j->options;
    RN_TRY(rn_ask_progress(context, options->progress, options->user, (double)round / (options->rounds + 1)));
    memcpy(args->mixtures, j->palette->mixtures, sizeof args->mixtures);
    RN_TRY(RN_LAUNCH(context, weigh_colours, args, args->grid.pitch, args->grid.height, 1));
    return rn_solve_grid(context, &args->grid, true);
}

/* Replaces the states by the sides. */
static rn_status iterate(rn_context *context, const job *j, const rn_array *image, const rn_array *states) {
    weigh_edges_args args;
    RN_TRY(build(context, image, states, j->options.smoothness, &args));
    RN_TRY(rn_start_palette(context, image, states,
                            j->box.width < j->region.width || j->box.height < j->region.height, j->palette));
    const rn_array sides = rn_sides_of(context, &args.grid);
    for (int round = 0; round < j->options.rounds; round++) {
        if (round) RN_TRY(rn_refit_palette(context, &sides, j->palette));
        RN_TRY(cut(context, j, &args, round));
    }
    return rn_copy(context, &sides, states);
}

static rn_status cut_reduced(rn_context *context, const job *j, const rn_array *image, const rn_view *strokes,
                             const rn_array *states, double reduction) {
    const int width = (int)ceil(image->width / reduction), height = (int)ceil(image->height / reduction);
    rn_array small, small_states;
    RN_TRY(rn_scratch_array(context, RN_U8, width, height, image->channels, &small));
    RN_TRY(rn_scratch_array(context, RN_U8, width, height, 1, &small_states));
    RN_TRY(rn_resize(context, image, &small, &(rn_resize_options){.interpolation = RN_INTERPOLATE_AREA}));
    RN_TRY(mark(context, j, strokes, &small_states, false));
    RN_TRY(RN_WITH_SCRATCH(context, iterate(context, j, &small, &small_states)));
    RN_TRY(rn_box_blur(context, &small_states, &small_states, 3, 3, NULL));
    return rn_resize(context, &small_states, states, NULL);
}

static rn_status body(rn_context *context, const rn_view *in, const rn_view *out, const void *settings) {
    const job *j = settings;
    const rn_window *r = &j->region;
    const rn_array whole = rn_array_of(context, in), mask = rn_array_of(context, out);
    const rn_array part = rn_array_region(&whole, r->left, r->top, r->width, r->height);
    const rn_array result = rn_array_region(&mask, r->left, r->top, r->width, r->height);
    rn_view bytes = rn_view_of(&part);
    rn_array states;
    RN_TRY(rn_view_as_bytes(context, &bytes, &bytes));
    RN_TRY(rn_scratch_array(context, RN_U8, r->width, r->height, 1, &states));
    const rn_array image = rn_array_of(context, &bytes);

    const double reduction = sqrt((double)r->width * r->height / WORKING_PIXELS);
    rn_array sides = states;
    if (reduction <= 1.25) {
        RN_TRY(mark(context, j, &in[1], &states, false));
        RN_TRY(iterate(context, j, &image, &states));
    } else {
        weigh_edges_args args;
        RN_TRY(RN_WITH_SCRATCH(context, cut_reduced(context, j, &image, &in[1], &states, reduction)));
        RN_TRY(mark(context, j, &in[1], &states, true));
        RN_TRY(build(context, &image, &states, j->options.smoothness, &args));
        RN_TRY(cut(context, j, &args, j->options.rounds));
        sides = rn_sides_of(context, &args.grid);
    }
    const rn_array strokes = rn_array_of(context, &in[1]);
    RN_TRY(strokes.data ? rn_threshold(context, &strokes, &mask, RN_THRESHOLD_BINARY, RN_OBJECT - 1, 255)
                        : rn_fill(context, &mask, &(double){0}));
    return rn_copy(context, &sides, &result);
}

rn_status rn_cutout(rn_context *context, const rn_array *image, const int *box, const rn_array *strokes,
                    const rn_array *mask, const rn_cutout_options *options) {
    job j = {.options = options ? *options : rn_cutout_defaults()};
    RN_TRY(rn_check_grid(context, image, "image", RN_PIXEL_TYPES));
    RN_TRY(rn_check_plane(context, strokes, "strokes", RN_U8, image));
    RN_TRY(rn_check_shaped(context, mask, "mask", RN_ONLY(RN_U8), image->width, image->height, 1));
    RN_TRY(rn_check_range(context, "rounds", j.options.rounds, 1, 100));
    RN_TRY(rn_check_range(context, "smoothness", j.options.smoothness, 0, 10000));
    RN_TRY(rn_clip_box(context, image, box ? box : (const int[]){0, 0, image->width, image->height}, &j.box));
    const rn_window b = j.box;
    const int margin = rn_max(LEAST_MARGIN, (int)(sqrt((double)b.width * b.height) / 10));
    const int grown[] = {b.left - margin, b.top - margin, b.left + b.width + margin,
                         b.top + b.height + margin};
    RN_TRY(rn_clip_box(context, image, grown, &j.region));
    if (!(j.palette = malloc(sizeof *j.palette))) return rn_fail(context, RN_ERROR_MEMORY, "out of memory");
    const rn_status status = rn_run(context, &(rn_operands){{image, strokes}, {mask}, 0}, body, &j);
    free(j.palette);
    return status;
}
