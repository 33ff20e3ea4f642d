#include "image/forest.h"
#include "rensha/segment.h"
#include "segment/merge_kernel.h"

rn_mean_shift_options rn_mean_shift_defaults(void) {
    return (rn_mean_shift_options){.radius = 10, .colour_radius = 10, .iterations = 5, .least_area = 20};
}

typedef struct job {
    rn_mean_shift_options options;
    rn_list *regions;
} job;

static rn_status seek(rn_context *context, const rn_view *image, const rn_mean_shift_options *options,
                      seek_modes_args *args) {
    const int radius = options->radius, rows = image->height + 2 * radius;
    /* An odd number of cache lines, with room for the places of a forest and for a vector beyond a window. */
    const int pitch = rn_round_up(image->width + 2 * radius + RN_MAX_LANES, 32) + 16;
    const int limit = options->colour_radius * options->colour_radius;
    *args = (seek_modes_args){{image->width, image->height, pitch, radius, .colour_limit = limit},
                              .iterations = options->iterations};
    rn_modes *m = &args->modes;
    RN_TRY(rn_view_as_bytes(context, image, &args->image));
    RN_TRY(rn_scratch_take(context, (size_t)pitch * (size_t)(rows + 2 * m->height) * sizeof(int),
                           (void **)&m->source));
    m->colours = m->source + (size_t)pitch * rows, m->places = m->colours + (size_t)pitch * m->height;
    m->source += radius * pitch + radius;
    RN_TRY(RN_LAUNCH(context, pad_colours, args, m->width + 2 * radius, rows, 1));
    return RN_LAUNCH(context, seek_modes, args, m->width, m->height, 1);
}

static rn_view view_of_words(const rn_modes *m, int *words, rn_type type) {
    return (rn_view){(uint8_t *)words, m->pitch * (int64_t)sizeof(int), 0, m->width,
                     m->height,        4 / rn_element_bytes(type),      1, type};
}

/* The modes' colours, with the image's alpha. */
static rn_status give_colours(rn_context *context, const seek_modes_args *args, const rn_view *out) {
    const rn_view words = view_of_words(&args->modes, args->modes.colours, RN_U8);
    const rn_array from = rn_array_of(context, &words), image = rn_array_of(context, &args->image),
                   to = rn_array_of(context, out);
    const int colours = out->channels < 3 ? 1 : 3;
    const rn_array parts[2][2] = {
        {rn_array_channels(&from, 0, colours), rn_array_channels(&to, 0, colours)},
        {rn_array_channels(&image, colours, 1), rn_array_channels(&to, colours, 1)}};
    for (int i = 0; i < 1 + out->channels - colours; i++)
        RN_TRY(rn_copy(context, &parts[i][0], &parts[i][1]));
    return RN_OK;
}

static rn_status filter(rn_context *context, const rn_view *image, const rn_view *out, const void *settings) {
    seek_modes_args args;
    RN_TRY(seek(context, image, &((const job *)settings)->options, &args));
    if (out[0].data) RN_TRY(give_colours(context, &args, &out[0]));
    const rn_view places = view_of_words(&args.modes, args.modes.places, RN_S16);
    const rn_array from = rn_array_of(context, &places), to = rn_array_of(context, &out[1]);
    return to.data ? rn_copy(context, &from, &to) : RN_OK;
}

static rn_status merge_small(rn_context *context, const link_modes_args *args) {
    const settle_forest_args settling = {args->forest, false};
    RN_TRY(RN_OVER_WORDS(context, clear_sums, args));
    RN_TRY(RN_OVER_WORDS(context, sum_colours, args));
    for (int least = 1;; least *= 2) {
        RN_TRY(RN_OVER_WORDS(context, average_colours, args));
        if (least >= args->least_area) return RN_OK;
        RN_TRY(RN_OVER_WORDS(context, choose_neighbours, args));
        RN_TRY(RN_OVER_WORDS(context, join_choices, args));
        RN_TRY(RN_OVER_WORDS(context, fold_regions, args));
        RN_TRY(RN_OVER_WORDS(context, settle_forest, &settling));
    }
}

static rn_status segment(rn_context *context, const rn_view *image, const rn_view *out,
                         const void *settings) {
    const job *j = settings;
    seek_modes_args sought;
    RN_TRY(seek(context, image, &j->options, &sought));
    link_modes_args args = {.modes = sought.modes,
                            .least_area = rn_min(j->options.least_area, image->width * image->height)};
    const rn_forest *forest = &args.forest;
    RN_TRY(rn_take_forest(context, image->width, image->height, true, &args.forest));
    RN_TRY(rn_scratch_take(context, (size_t)forest->words * RN_WORD_PIXELS * sizeof(rn_region),
                           (void **)&args.regions));
    RN_TRY(RN_OVER_PLACES(context, link_modes, &args));
    RN_TRY(rn_grow_forest(context, forest, true));
    RN_TRY(merge_small(context, &args));
    if (out[1].data) {
        const paint_regions_args painting = {*forest, view_of_words(&args.modes, args.modes.colours, RN_S32),
                                             forest->numbers};
        RN_TRY(RN_OVER_PLACES(context, paint_regions, &painting));
        RN_TRY(give_colours(context, &sought, &out[1]));
    }
    return rn_label_forest(context, forest, &out[0], j->regions);
}

static rn_status check(rn_context *context, const rn_array *image, const rn_array *colours,
                       const rn_mean_shift_options *options) {
    RN_TRY(rn_check_grid(context, image, "image", RN_PIXEL_TYPES));
    if (colours)
        RN_TRY(rn_check_shaped(context, colours, "colours", RN_ONLY(RN_U8), image->width, image->height,
                               image->channels));
    RN_TRY(rn_check_range(context, "radius", options->radius, 1, RN_MAX_SHIFT_RADIUS));
    RN_TRY(rn_check_range(context, "colour_radius", options->colour_radius, 0, 442));
    RN_TRY(rn_check_range(context, "iterations", options->iterations, 1, 100));
    return rn_check_range(context, "least_area", options->least_area, 0, INFINITY);
}

rn_status rn_mean_shift(rn_context *context, const rn_array *image, const rn_array *filtered,
                        const rn_array *modes, const rn_mean_shift_options *options) {
    const job j = {options ? *options : rn_mean_shift_defaults(), NULL};
    RN_TRY(check(context, image, filtered, &j.options));
    if (modes)
        RN_TRY(rn_check_shaped(context, modes, "modes", RN_ONLY(RN_S16), image->width, image->height, 2));
    return rn_run(context, &(rn_operands){{image}, {filtered, modes}, 0}, filter, &j);
}

rn_status rn_segment(rn_context *context, const rn_array *image, const rn_array *labels,
                     const rn_array *colours, rn_list *regions, const rn_mean_shift_options *options) {
    const job j = {options ? *options : rn_mean_shift_defaults(), regions};
    RN_TRY(check(context, image, colours, &j.options));
    RN_TRY(rn_check_plane(context, labels, "labels", RN_S32, image));
    RN_TRY(rn_check_regions(context, regions));
    return rn_run(context, &(rn_operands){{image}, {labels, colours}, 0}, segment, &j);
}
