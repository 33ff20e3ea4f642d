#include "rensha/stereo_files.h"

#include <stdlib.h>

#include "core/try.h"
#include "io/alpha.h"
#include "io/codec.h"
#include "io/floats_file.h"
#include "io/outcome.h"
#include "io/scene.h"
#include "rensha/image.h"

static rn_status make_grey(rn_context *context, rn_array *pixels) {
    if (pixels->channels == 1) return RN_OK;
    const rn_array colour = *pixels;
    *pixels = rn_array_wrap(pixels->data, pixels->type, RN_CPU, pixels->width, pixels->height, 1);
    return rn_to_grey(context, &colour, pixels, RN_RGB);
}

static rn_status match(rn_context *context, const char *const *paths, rn_picture *pair,
                       const rn_stereo_options *options, rn_outcome *outcome, double *matched) {
    rn_array *left = &pair[0].pixels, *right = &pair[1].pixels, *map = &outcome->pictures[0].pixels,
             *valid = &outcome->pictures[1].pixels;
    RN_TRY(rn_check_outcome(context, outcome));
    RN_TRY(rn_read_scene_pair(context, paths, pair));
    RN_TRY(rn_check_grid_size(context, paths[0], left->width, left->height));
    RN_TRY(rn_fit_scene(context, paths[1], right, paths[0], left));
    const bool grey = rn_is_grey(left) || rn_is_grey(right);
    for (int i = 0; grey && i < 2; i++) RN_TRY(make_grey(context, &pair[i].pixels));
    RN_TRY(rn_new_pixels(context, RN_F32, left->width, left->height, 1, map));
    RN_TRY(rn_new_pixels(context, RN_U8, left->width, left->height, 1, valid));
    RN_TRY(rn_ask_progress(context, outcome->save.progress, outcome->save.progress_user, 0));
    RN_TRY(rn_stereo(context, left, right, map, valid, options));
    double sum;
    const rn_array figure = rn_array_wrap(&sum, RN_F64, RN_CPU, 1, 1, 1);
    RN_TRY(rn_sum(context, valid, NULL, &figure));
    if (matched) *matched = sum / 255 / valid->width / valid->height;
    if (outcome->first_is_map) return RN_OK;

    const rn_array values = *map;
    *map = (rn_array){0};
    rn_status status = rn_new_pixels(context, RN_U8, values.width, values.height, 3, map);
    if (status == RN_OK)
        status = rn_draw_disparity(context, &values, map, rn_max(options->least, 1 - values.width),
                                   rn_min(options->least + options->disparities, values.width) - 1);
    free(values.data);
    return status;
}

rn_status rn_stereo_files(rn_context *context, const char *left, const char *right, const char *output,
                          const char *valid, const rn_stereo_options *options, const rn_save_options *save,
                          double *matched) {
    if (!left || !right || !output)
        return rn_fail(context, RN_ERROR_ARGUMENT, "two pictures and an output are needed");
    const char *const paths[] = {left, right};
    const rn_stereo_options chosen = options ? *options : rn_stereo_defaults(RN_STEREO_SGM);
    rn_outcome outcome = {{output, valid},
                          .first_is_map = rn_names_floats(&rn_pfm_format, output),
                          .save = save ? *save : rn_save_defaults()};
    const rn_encoder *encoder = rn_find_encoder(output);
    if (!outcome.first_is_map && (!encoder || !encoder->rendered))
        return rn_fail(context, RN_ERROR_ARGUMENT, "%s: the name must end in .pfm, .png, .jpg or .tif",
                       output);
    for (int i = 0; i < 2 && outcome.paths[i]; i++)
        RN_TRY(rn_check_not_input(context, outcome.paths[i], paths, 2));
    rn_picture pair[2] = {0};
    const rn_status status = match(context, paths, pair, &chosen, &outcome, matched);
    rn_picture_destroy(&pair[0]), rn_picture_destroy(&pair[1]);
    return rn_end_outcome(context, &outcome, status);
}
