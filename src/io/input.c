/* Tells files apart by their content. */
#include "io/input.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "core/try.h"
#include "io/files.h"

enum { SMALL_TAG = 512 }; /* bytes: all that a frame's description needs */

/* Many RAW files are TIFFs whose first image is a thumbnail, and a damaged one must not pass for that. */
static bool is_plain_tiff(const char *start, const rn_tags *tags) {
    if (memcmp(start, "II+", 3) == 0 || memcmp(start, "MM\0+", 4) == 0) return true; /* BigTIFF */
    return (memcmp(start, "II*", 3) == 0 || memcmp(start, "MM\0*", 4) == 0) &&
           memcmp(start + 8, "CR\2", 3) != 0 && !rn_find_tag(tags, RN_MAIN, TIFFTAG_DNGVERSION) &&
           !rn_find_tag(tags, RN_MAIN, TIFFTAG_CFAPATTERN) &&
           rn_get_number(tags, RN_MAIN, TIFFTAG_SUBFILETYPE, 0) != FILETYPE_REDUCEDIMAGE &&
           rn_get_number(tags, RN_MAIN, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_CFA) < PHOTOMETRIC_CFA;
}

/* Some cameras' RAW files look plain, but LibRaw finds another image in them than the first. */
static bool hides_raw_image(const char *path, FILE *file, const rn_tags *tags, char *message) {
    rn_input trial = {0};
    const bool opens = *rn_get_text(tags, RN_MAIN, TIFFTAG_MAKE) &&
                       rn_open_raw(&trial, path, file, tags, RN_HEADER_ONLY, message) == RN_OK;
    rn_input_close(&trial);
    return opens && trial.info.width > rn_get_number(tags, RN_MAIN, TIFFTAG_IMAGEWIDTH, 0);
}

bool rn_is_picture(const char *path, FILE *file, const rn_tags *tags, char *message) {
    char start[12] = {0};
    if (fread(start, 1, sizeof start, file)) fseek(file, 0, SEEK_SET);
    return memcmp(start, "\x89PNG", 4) == 0 || memcmp(start, "\xff\xd8\xff", 3) == 0 ||
           (is_plain_tiff(start, tags) && !hides_raw_image(path, file, tags, message));
}

static rn_status open_file(rn_input *input, const char *path, FILE *file, const rn_tags *tags, bool linear,
                           rn_depth depth, char *message) {
    if (rn_find_tag(tags, RN_MAIN, TIFFTAG_DNGVERSION) &&
        rn_get_number(tags, RN_MAIN, TIFFTAG_SAMPLEFORMAT, 0) == SAMPLEFORMAT_IEEEFP)
        return rn_open_floats(input, path, file, tags, depth, message);
    if (!rn_is_picture(path, file, tags, message))
        return rn_open_raw(input, path, file, tags, depth, message);
    rn_decoding picture = {.depth = depth};
    const rn_status status = rn_open_picture(input, file, tags, linear, &picture);
    rn_decoding_destroy(&picture);
    return status == RN_OK ? RN_OK : rn_describe(message, status, path, "%s", picture.cause);
}

void rn_name_layout(rn_raw_info *info) {
    const rn_sensor *sensor = &info->sensor;
    const char *name = info->channels == 3   ? "full colour"
                       : sensor->period == 1 ? "monochrome"
                       : sensor->period == 4 ? "quad-Bayer"
                       : sensor->period == 6 ? "X-Trans"
                                             : "a mosaic";
    snprintf(info->layout, sizeof info->layout, "%s", sensor->period == 2 ? "...." : name);
    for (int i = 0; i < 4 && sensor->period == 2; i++) info->layout[i] = "RGB"[sensor->colour[i / 2][i % 2]];
}

static rn_status overrule(rn_raw_info *info, const rn_read_options *options, const char *path,
                          char *message) {
    rn_sensor *sensor = &info->sensor;
    if (info->is_picture && !options->cfa && (options->has_black || options->white))
        return rn_describe(message, RN_ERROR_ARGUMENT, path,
                           "a picture has black and white levels only with --cfa");
    if (options->cfa) {
        const rn_sensor given = rn_sensor_mosaic(options->cfa, sensor->black[0][0], 0);
        if (!given.period)
            return rn_describe(message, RN_ERROR_ARGUMENT, options->cfa, "not a colour pattern");
        if ((strcasecmp(options->cfa, "RGB") == 0) != (info->channels == 3))
            return rn_describe(message, RN_ERROR_INPUT, path, "it has %s, which --cfa %s does not fit",
                               info->channels == 3 ? "three channels" : "one channel", options->cfa);
        if (given.period != sensor->period) memcpy(sensor->black, given.black, sizeof given.black);
        memcpy(sensor->colour, given.colour, sizeof given.colour);
        sensor->period = given.period;
    }
    if (options->has_black)
        memcpy(sensor->black, rn_sensor_mosaic("mono", options->black, 0).black, sizeof sensor->black);
    if (options->white) sensor->white = options->white;
    return RN_OK;
}

rn_status rn_input_open(rn_input *input, const char *path, const rn_read_options *options, rn_depth depth,
                        char *message) {
    *input = (rn_input){.top = input->top, .bottom = input->bottom};
    FILE *file;
    RN_TRY(rn_open_input(path, &file, message));
    rn_tags tags = {0};
    rn_read_tags(file, SMALL_TAG, &tags);
    const rn_status status =
        tags.out_of_memory ? rn_describe(message, RN_ERROR_MEMORY, path, "out of memory")
                           : open_file(input, path, file, &tags, options && options->cfa, depth, message);
    rn_tags_destroy(&tags);
    fclose(file);
    RN_TRY(status);
    if (options) RN_TRY(overrule(&input->info, options, path, message));
    rn_name_layout(&input->info);
    return RN_OK;
}

void rn_input_close(rn_input *input) {
    rn_close_raw(input);
    free(input->memory);
    input->memory = input->pixels.data = NULL;
}

bool rn_inputs_match(const rn_raw_info *first, const rn_raw_info *other, char *why, size_t size) {
    if (first->is_picture != other->is_picture)
        snprintf(why, size, "%s",
                 other->is_picture ? "a picture, unlike the RAW file" : "a RAW file, unlike the picture");
    else if (strcmp(first->camera.make, other->camera.make) != 0 ||
             strcmp(first->camera.model, other->camera.model) != 0)
        snprintf(why, size, "from another camera (%s, not %s) than", other->camera.unique_model,
                 first->camera.unique_model);
    else if (first->width != other->width || first->height != other->height)
        snprintf(why, size, "of another size (%dx%d, not %dx%d) than", other->width, other->height,
                 first->width, first->height);
    else if (strcmp(first->layout, other->layout) != 0)
        snprintf(why, size, "of another layout (%s, not %s) than", other->layout, first->layout);
    else
        return true;
    return false;
}

static rn_status read_frame(rn_context *context, const char *path, rn_depth depth, rn_raw_info *info,
                            rn_array *pixels) {
    char message[RN_MESSAGE_SIZE];
    rn_input input = {0};
    rn_status status = rn_input_open(&input, path, NULL, depth, message);
    if (status != RN_OK) rn_fail(context, status, "%s", message);
    if (status == RN_OK && pixels)
        status = rn_array_create(context, RN_U16, RN_CPU, input.info.width, input.info.height,
                                 input.info.channels, pixels);
    if (status == RN_OK && pixels) status = rn_copy(context, &input.pixels, pixels);
    if (info) *info = input.info;
    rn_input_close(&input);
    return status;
}

rn_status rn_probe_raw(rn_context *context, const char *path, rn_raw_info *info) {
    return read_frame(context, path, RN_HEADER_ONLY, info, NULL);
}

rn_status rn_read_raw(rn_context *context, const char *path, rn_raw_info *info, rn_array *pixels) {
    return read_frame(context, path, RN_WHOLE, info, pixels);
}
