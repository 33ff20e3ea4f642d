/* A merge's result that is held in memory. */
#include <math.h>
#include <stdlib.h>

#include "core/kernel.h"
#include "core/try.h"
#include "io/heritage.h"
#include "io/orientation.h"

enum { BAND_ROWS = 256 };

/* A path that leads nowhere is left NULL: it has nothing to protect. */
static void note_inputs(rn_origin *origin, const char *const *paths, int count) {
    for (int i = 0; i < count; i++) origin->inputs[origin->input_count++] = realpath(paths[i], NULL);
}

rn_status rn_make_origin(rn_context *context, const rn_frames *frames, const rn_framing *framing,
                         rn_merged *merged) {
    const rn_read_options *read = &frames->options;
    const size_t count = (size_t)frames->path_count + (size_t)rn_max(read->dark_count, 0) +
                         (size_t)rn_max(read->flat_count, 0);
    rn_origin *origin = merged->origin = calloc(1, sizeof *origin + count * sizeof(char *));
    if (!origin || !(merged->summary.frames = calloc(count, sizeof(rn_frame_summary))))
        return rn_fail(context, RN_ERROR_MEMORY, "out of memory");
    origin->framing = *framing;
    origin->written.width = framing->written.x1 - framing->written.x0;
    origin->written.height = framing->written.y1 - framing->written.y0;
    note_inputs(origin, frames->paths, frames->path_count);
    note_inputs(origin, read->darks, read->dark_count);
    note_inputs(origin, read->flats, read->flat_count);
    return RN_OK;
}

static rn_status check_merged(rn_context *context, const rn_merged *merged) {
    const rn_array *pixels = merged ? &merged->pixels : NULL;
    if (!pixels || !pixels->data || pixels->width < 1 || pixels->height < 1 || pixels->channels != 3 ||
        (pixels->type != RN_U16 && pixels->type != RN_F32) || !(merged->summary.headroom > 0))
        return rn_fail(context, RN_ERROR_ARGUMENT,
                       "a result is three channels of u16 or f32, and their summary");
    if (merged->camera.orientation < 1 || merged->camera.orientation > 8)
        return rn_fail(context, RN_ERROR_ARGUMENT, "orientation is %d; use 1 to 8",
                       merged->camera.orientation);
    return RN_OK;
}

/* `codes`, if it has data, takes each band as u16 first. */
static rn_status write_bands(rn_context *context, rn_writer *writer, const rn_array *pixels,
                             const rn_array *codes) {
    for (int top = 0; top < pixels->height; top += BAND_ROWS) {
        const int rows = rn_min(BAND_ROWS, pixels->height - top);
        const rn_array band = rn_array_region(pixels, 0, top, pixels->width, rows);
        const rn_array coded = rn_array_region(codes, 0, 0, pixels->width, rows);
        if (coded.data) RN_TRY(rn_convert(context, &band, &coded, 65535, 0));
        RN_TRY(rn_writer_band(context, writer, coded.data ? &coded : &band, top));
    }
    return RN_OK;
}

static rn_status write_result(rn_context *context, rn_writer *writer, const rn_merged *merged,
                              rn_array *codes) {
    const rn_origin *origin = merged->origin;
    const bool is_dng = !writer->encoder->rendered;
    const rn_array *pixels = origin && is_dng ? &origin->written : &merged->pixels;
    RN_TRY(rn_writer_set_size(context, writer, pixels->width, pixels->height));
    rn_bequeath(origin ? &origin->heritage : &(rn_heritage){0}, &merged->camera,
                origin ? &origin->framing : NULL, merged->summary.headroom, writer);
    if (is_dng && pixels->type == RN_F32 && merged->summary.headroom <= RN_DNG_HEADROOM)
        RN_TRY(rn_array_create(context, RN_U16, RN_CPU, pixels->width, BAND_ROWS, 3, codes));
    RN_TRY(write_bands(context, writer, pixels, codes));
    return rn_finish_result(context, writer, &merged->summary);
}

rn_status rn_write_merged(rn_context *context, const char *path, const rn_merged *merged,
                          const rn_write_options *options) {
    RN_TRY(check_merged(context, merged));
    if (!path) return rn_fail(context, RN_ERROR_ARGUMENT, "there is no path to write to");
    const rn_origin *origin = merged->origin;
    rn_writer writer;
    rn_array codes = {0};
    rn_status status =
        rn_writer_open(context, &writer, path, options, origin ? (const char *const *)origin->inputs : NULL,
                       origin ? origin->input_count : 0);
    if (status == RN_OK) status = write_result(context, &writer, merged, &codes);
    rn_array_destroy(context, &codes);
    return rn_writer_end(context, &writer, status);
}

rn_status rn_render_merged(rn_context *context, const rn_merged *merged, const rn_render_options *options,
                           const rn_array *picture) {
    RN_TRY(check_merged(context, merged));
    if (!picture || !picture->data) return rn_fail(context, RN_ERROR_ARGUMENT, "picture: no data");
    const rn_render_options chosen = options ? *options : rn_render_defaults();
    rn_colour_profile colour = merged->camera.colour;
    colour.baseline_exposure += log2f(rn_shown_headroom(&chosen, merged->summary.headroom));
    const rn_array stored = rn_as_stored(*picture, merged->camera.orientation);
    return rn_render(context, &merged->pixels, &colour, &chosen, &stored);
}

void rn_merged_destroy(rn_merged *merged) {
    rn_origin *origin = merged->origin;
    if (origin) {
        for (int i = 0; i < origin->input_count; i++) free(origin->inputs[i]);
        rn_tags_destroy(&origin->heritage.tags);
        free(origin->written.data);
        free(merged->summary.frames);
        free(origin);
    }
    *merged = (rn_merged){0};
}
