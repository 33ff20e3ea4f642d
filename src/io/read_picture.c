#include <stdlib.h>

#include "core/try.h"
#include "io/alpha.h"
#include "io/files.h"
#include "io/input.h"
#include "io/orientation.h"
#include "io/scene.h"
#include "rensha/pixels.h"

enum { SMALL_TAG = 512 }; /* bytes */

void rn_picture_destroy(rn_picture *picture) {
    if (!picture) return;
    free(picture->pixels.data);
    free(picture->icc);
    *picture = (rn_picture){0};
}

/* Decoded CMYK is RGB, which its profile does not describe. A space that the file only implies gets one. */
static rn_status take_profile(rn_decoding *decoded, const rn_tags *tags, rn_picture *picture) {
    rn_space_info space;
    rn_icc made;
    if (!decoded->icc && rn_implied_space(decoded, tags, &space))
        RN_TRY(rn_make_icc(&space, &made) ? rn_keep_icc(decoded, made.bytes, made.size)
                                          : rn_picture_fails(decoded, RN_ERROR_MEMORY, "out of memory"));
    if (!rn_icc_fits(decoded->icc, decoded->icc_bytes, decoded->pixels.channels)) return RN_OK;
    picture->icc = decoded->icc, picture->icc_bytes = decoded->icc_bytes;
    decoded->icc = NULL;
    return RN_OK;
}

static rn_status straighten_alpha(rn_context *context, const rn_array *pixels) {
    rn_array weighted;
    rn_status status =
        rn_new_pixels(context, RN_F32, pixels->width, pixels->height, pixels->channels, &weighted);
    if (status == RN_OK) status = rn_convert(context, pixels, &weighted, 1, 0);
    if (status == RN_OK) status = rn_unpremultiply(context, &weighted, pixels);
    free(weighted.data);
    return status;
}

static rn_status take_pixels(rn_context *context, rn_array *stored, int orientation, rn_array *pixels) {
    const rn_type type = stored->type == RN_F16 || stored->type == RN_F64 ? RN_F32 : stored->type;
    if (orientation == 1 && type == stored->type) {
        *pixels = *stored, stored->data = NULL;
        return RN_OK;
    }
    const bool across = rn_transposes(orientation);
    RN_TRY(rn_new_pixels(context, type, across ? stored->height : stored->width,
                         across ? stored->width : stored->height, stored->channels, pixels));
    const rn_array view = rn_as_stored(*pixels, orientation);
    return type == stored->type ? rn_copy(context, stored, &view) : rn_convert(context, stored, &view, 1, 0);
}

static rn_status read_file(rn_context *context, const char *path, FILE *file, const rn_tags *tags,
                           bool upright, rn_decoding *decoded, rn_picture *picture) {
    char message[RN_MESSAGE_SIZE];
    /* A TIFF decoder would find a RAW file's thumbnail. */
    const bool is_raw =
        (rn_find_tag(tags, RN_MAIN, TIFFTAG_DNGVERSION) || *rn_get_text(tags, RN_MAIN, TIFFTAG_MAKE)) &&
        !rn_is_picture(path, file, tags, message);
    rn_status status =
        is_raw ? rn_picture_fails(decoded, RN_ERROR_INPUT,
                                  "not a PNG, JPEG or TIFF; 'rensha develop' makes one of a RAW file")
               : rn_decode_picture(file, decoded);
    if (status == RN_OK) status = take_profile(decoded, tags, picture);
    if (status != RN_OK)
        return rn_fail(context, rn_describe(message, status, path, "%s", decoded->cause), "%s", message);
    RN_TRY(take_pixels(context, &decoded->pixels,
                       upright ? rn_read_orientation(tags, decoded->orientation) : 1, &picture->pixels));
    return decoded->premultiplied ? straighten_alpha(context, &picture->pixels) : RN_OK;
}

rn_status rn_read_turned_picture(rn_context *context, const char *path, bool upright, rn_picture *picture) {
    if (picture) *picture = (rn_picture){0};
    if (!path || !picture)
        return rn_fail(context, RN_ERROR_ARGUMENT, "reading takes a path and a picture to fill");
    char message[RN_MESSAGE_SIZE];
    FILE *file;
    rn_status status = rn_open_input(path, &file, message);
    if (status != RN_OK) return rn_fail(context, status, "%s", message);
    rn_tags tags = {0};
    rn_decoding decoded = {.depth = RN_WHOLE, .keep_all = true};
    rn_read_tags(file, SMALL_TAG, &tags);
    status = tags.out_of_memory ? rn_fail(context, RN_ERROR_MEMORY, "out of memory")
                                : read_file(context, path, file, &tags, upright, &decoded, picture);
    rn_decoding_destroy(&decoded);
    rn_tags_destroy(&tags);
    fclose(file);
    if (status != RN_OK) rn_picture_destroy(picture);
    return status;
}

rn_status rn_read_picture(rn_context *context, const char *path, rn_picture *picture) {
    return rn_read_turned_picture(context, path, true, picture);
}
