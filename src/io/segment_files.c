#include "rensha/segment_files.h"

#include <stdlib.h>

#include "core/box.h"
#include "core/try.h"
#include "io/alpha.h"
#include "io/codec.h"
#include "io/outcome.h"
#include "io/scene.h"
#include "io/strokes.h"
#include "rensha/image.h"

rn_segment_file_options rn_segment_file_defaults(void) {
    return (rn_segment_file_options){
        .cutout = rn_cutout_defaults(), .skin = rn_skin_defaults(), .mean_shift = rn_mean_shift_defaults()};
}

typedef struct job {
    const rn_segment_file_options *options;
    rn_picture picture, flattened; /* the second only if the first has alpha */
    const rn_array *scene;
    rn_array planes[2]; /* for free() */
    rn_outcome outcome;
    int count;
} job;

static rn_status new_like(rn_context *context, const job *j, rn_type type, int channels, rn_array *pixels) {
    return rn_new_pixels(context, type, j->scene->width, j->scene->height, channels, pixels);
}

static void pass_profile(job *j) {
    j->outcome.pictures->icc = j->picture.icc, j->outcome.pictures->icc_bytes = j->picture.icc_bytes;
    j->picture.icc = NULL;
}

/* What is cut away becomes zeros, so that the file does not still hold it. */
static rn_status apply_mask(rn_context *context, job *j, const rn_array *mask) {
    const rn_array *pixels = &j->picture.pixels;
    rn_array *result = &j->outcome.pictures->pixels, *ones = &j->planes[1];
    free(ones->data), *ones = (rn_array){0};
    RN_TRY(new_like(context, j, pixels->type, 1, ones));
    RN_TRY(rn_convert(context, mask, ones, 1.0 / 255, 0));
    RN_TRY(new_like(context, j, pixels->type, pixels->channels + !rn_has_alpha(pixels), result));
    for (int c = 0; c < result->channels; c++) {
        const rn_array from = rn_array_channels(pixels, c, 1), to = rn_array_channels(result, c, 1);
        RN_TRY(from.data ? rn_arithmetic(context, &from, ones, &to, RN_MULTIPLY)
                         : rn_convert(context, ones, &to, rn_white_of(to.type), 0));
    }
    pass_profile(j);
    return RN_OK;
}

/* The mask is the first plane. What was transparent is no part of it. */
static rn_status give_mask(rn_context *context, job *j) {
    const rn_array *pixels = &j->picture.pixels;
    rn_array *mask = &j->planes[0], *shown = &j->planes[1];
    if (rn_has_alpha(pixels)) {
        const rn_array alpha = rn_array_channels(pixels, pixels->channels - 1, 1);
        if (!shown->data) RN_TRY(new_like(context, j, RN_U8, 1, shown));
        RN_TRY(rn_in_range(context, &alpha, shown, &(double){1e-30}, &(double){INFINITY}));
        RN_TRY(rn_arithmetic(context, mask, shown, mask, RN_MINIMUM));
    }
    double sum;
    const rn_array figure = rn_array_wrap(&sum, RN_F64, RN_CPU, 1, 1, 1);
    RN_TRY(rn_sum(context, mask, NULL, &figure));
    j->count = (int)(sum / 255);
    if (j->options->alpha) return apply_mask(context, j, mask);
    j->outcome.pictures->pixels = *mask, mask->data = NULL;
    return RN_OK;
}

static rn_status cut_out(rn_context *context, job *j) {
    const rn_segment_file_options *options = j->options;
    rn_cutout_options cutout = options->cutout;
    cutout.progress = options->progress, cutout.user = options->user;
    if (options->strokes)
        RN_TRY(rn_read_strokes(context, options->strokes, options->input, j->scene, &j->planes[1]));
    RN_TRY(new_like(context, j, RN_U8, 1, j->planes));
    RN_TRY(rn_cutout(context, j->scene, options->box, options->strokes ? &j->planes[1] : NULL, j->planes,
                     &cutout));
    return give_mask(context, j);
}

static rn_status find_skin(rn_context *context, job *j) {
    const int *box = j->options->box;
    rn_skin_options skin = j->options->skin;
    if (rn_is_grey(j->scene))
        return rn_fail(context, RN_ERROR_INPUT, "%s: is grey, and skin is found by its colour",
                       j->options->input);
    if (box) {
        rn_window inside;
        RN_TRY(rn_clip_box(context, j->scene, box, &inside));
        const rn_array sample =
            rn_array_region(j->scene, inside.left, inside.top, inside.width, inside.height);
        RN_TRY(rn_skin_range(context, &sample, &skin.range));
    }
    RN_TRY(new_like(context, j, RN_U8, 1, j->planes));
    RN_TRY(rn_skin_mask(context, j->scene, j->planes, &skin));
    return give_mask(context, j);
}

static rn_status give_labels(rn_context *context, job *j) {
    const char *path = j->options->labels;
    const bool floats = rn_find_encoder(path) == &rn_tiff_encoder;
    if (j->count > (floats ? 1 << 24 : UINT16_MAX))
        return rn_fail(context, RN_ERROR_OUTPUT,
                       "%s: cannot number %d regions; a PNG takes 65535, and a TIFF 16777216", path,
                       j->count);
    RN_TRY(new_like(context, j, floats ? RN_F32 : RN_U16, 1, &j->outcome.pictures[1].pixels));
    return rn_convert(context, j->planes, &j->outcome.pictures[1].pixels, 1, 0);
}

/* Colours are those of the scene, and alpha is the picture's. */
static rn_status find_regions(rn_context *context, job *j) {
    const rn_segment_file_options *options = j->options;
    const rn_array *pixels = &j->picture.pixels;
    rn_array *result = &j->outcome.pictures->pixels;
    RN_TRY(new_like(context, j, RN_U8, pixels->channels, result));
    const rn_array colours = rn_array_channels(result, 0, j->scene->channels);
    const rn_array alpha[] = {rn_array_channels(pixels, colours.channels, 1),
                              rn_array_channels(result, colours.channels, 1)};
    if (alpha->data) RN_TRY(rn_convert(context, &alpha[0], &alpha[1], 255 / rn_white_of(pixels->type), 0));
    pass_profile(j);
    if (options->only_filter) return rn_mean_shift(context, j->scene, &colours, NULL, &options->mean_shift);

    rn_list regions = {0};
    if (options->labels) RN_TRY(new_like(context, j, RN_S32, 1, j->planes));
    RN_TRY(rn_segment(context, j->scene, options->labels ? j->planes : NULL, &colours, &regions,
                      &options->mean_shift));
    j->count = regions.count;
    rn_list_destroy(&regions);
    return options->labels ? give_labels(context, j) : RN_OK;
}

static rn_status read_input(rn_context *context, job *j) {
    const char *path = j->options->input;
    j->scene = &j->picture.pixels;
    RN_TRY(rn_check_outcome(context, &j->outcome));
    RN_TRY(rn_read_picture(context, path, &j->picture));
    RN_TRY(rn_check_grid_size(context, path, j->scene->width, j->scene->height));
    if (rn_has_alpha(j->scene)) {
        j->scene = &j->flattened.pixels;
        RN_TRY(rn_read_scene(context, path, true, &j->flattened));
    }
    return rn_ask_progress(context, j->options->progress, j->options->user, 0);
}

static rn_status run(rn_context *context, const rn_segment_file_options *options,
                     rn_status (*work)(rn_context *, job *), int *count) {
    if (!options || !options->input) return rn_fail(context, RN_ERROR_ARGUMENT, "an input is needed");
    const char *const inputs[] = {options->input, options->strokes};
    job j = {options, .outcome = {{options->output, work == find_regions ? options->labels : NULL},
                                  .save = rn_save_defaults()}};
    rn_save_options *save = &j.outcome.save;
    save->force = options->force, save->progress = options->progress, save->progress_user = options->user;
    save->inputs = inputs, save->input_count = options->strokes ? 2 : 1;
    rn_status status = read_input(context, &j);
    if (status == RN_OK) status = work(context, &j);
    rn_picture_destroy(&j.picture), rn_picture_destroy(&j.flattened), free(j.planes[0].data),
        free(j.planes[1].data);
    if (count) *count = j.count;
    return rn_end_outcome(context, &j.outcome, status);
}

rn_status rn_cutout_file(rn_context *context, const rn_segment_file_options *options, int *count) {
    return run(context, options, cut_out, count);
}

rn_status rn_skin_file(rn_context *context, const rn_segment_file_options *options, int *count) {
    return run(context, options, find_skin, count);
}

rn_status rn_segment_file(rn_context *context, const rn_segment_file_options *options, int *count) {
    if (options && options->labels &&
        (options->only_filter || rn_find_encoder(options->labels) == &rn_jpeg_encoder))
        return rn_fail(context, RN_ERROR_ARGUMENT, "%s: %s", options->labels,
                       options->only_filter ? "filtering alone makes no labels"
                                            : "a JPEG would change the labels; use .png or .tif");
    return run(context, options, find_regions, count);
}
