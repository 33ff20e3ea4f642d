/* A JPEG, PNG or TIFF as a frame: linear, upright and in planes. One that holds a sensor's own values stays
 * as it is stored. */
#include <stdlib.h>

#include "core/try.h"
#include "io/input.h"
#include "io/orientation.h"

/* It is sRGB, or Adobe RGB if a camera says that it is not. */
bool rn_implied_space(const rn_decoding *picture, const rn_tags *tags, rn_space_info *space) {
    const bool adobe = rn_get_number(tags, RN_EXIF, EXIFTAG_COLORSPACE, 1) == 0xffff &&
                       *rn_get_text(tags, RN_MAIN, TIFFTAG_MAKE);
    const bool has_gamma = picture->gamma > 0.1 && picture->gamma < 10;
    *space = rn_describe_space(adobe ? RN_SPACE_ADOBE_RGB : RN_SPACE_SRGB);
    if (has_gamma) space->gamma = picture->gamma;
    return adobe || has_gamma;
}

static bool read_colour(const rn_decoding *picture, const rn_tags *tags, rn_colour_profile *colour, int codes,
                        uint16_t *light) {
    if (rn_read_icc(picture->icc, picture->icc_bytes, colour, codes, light)) return true;
    rn_space_info space;
    rn_implied_space(picture, tags, &space);
    rn_icc icc;
    return rn_make_icc(&space, &icc) && rn_read_icc(icc.bytes, icc.size, colour, codes, light);
}

/* In blocks, which keeps a turn within the cache. */
static void look_up(const rn_array *from, const uint16_t *light, int codes, const rn_array *to) {
    const int step = to->pixel_stride == 2 ? from->width : 32;
    const ptrdiff_t next = to->pixel_stride / 2, channels = from->channels;
    for (int left = 0; left < from->width; left += step) {
        const int right = left + step < from->width ? left + step : from->width;
        for (int i = 0; i < from->height * channels; i++) {
            const int y = i / from->channels, c = i % from->channels;
            const void *row = (const char *)from->data + y * from->row_stride;
            const uint16_t *own = light + (ptrdiff_t)c * codes;
            uint16_t *out = (uint16_t *)((char *)to->data + y * to->row_stride + c * to->channel_stride);
            if (from->type == RN_U8)
                for (int x = left; x < right; x++)
                    out[x * next] = own[((const uint8_t *)row)[x * channels + c]];
            else
                for (int x = left; x < right; x++)
                    out[x * next] = own[((const uint16_t *)row)[x * channels + c]];
        }
    }
}

static void describe(const rn_array *stored, const rn_tags *tags, int turn, float white, rn_raw_info *info) {
    *info = (rn_raw_info){.width = rn_transposes(turn) ? stored->height : stored->width,
                          .height = rn_transposes(turn) ? stored->width : stored->height,
                          .channels = stored->channels,
                          .sensor = rn_sensor_mosaic("mono", 0, white),
                          .is_picture = true};
    info->crop = (rn_box){0, 0, info->width, info->height};
    rn_read_exif(tags, info);
    rn_camera *camera = &info->camera;
    snprintf(camera->unique_model, sizeof camera->unique_model, "%s",
             *camera->model ? camera->model : "Unknown");
    camera->colour = rn_colour_profile_srgb(info->sensor.neutral);
}

rn_status rn_open_picture(rn_input *input, FILE *file, const rn_tags *tags, bool linear,
                          rn_decoding *picture) {
    RN_TRY(rn_decode_picture(file, picture));
    const int orientation = rn_read_orientation(tags, picture->orientation), turn = linear ? 1 : orientation;
    const int codes = picture->pixels.type == RN_U8 ? 256 : 65536;
    rn_raw_info *info = &input->info;
    describe(&picture->pixels, tags, turn, linear ? (float)codes - 1 : 65535, info);
    info->camera.orientation = linear ? orientation : 1;
    const size_t plane = (size_t)info->width * (size_t)info->height, table = 3 * (size_t)codes;
    const bool decoded = picture->depth != RN_HEADER_ONLY;
    uint16_t *light = input->memory =
        decoded ? rn_allocate((table + plane * (size_t)info->channels) * sizeof *light) : NULL;
    if ((decoded && !light) || (!linear && !read_colour(picture, tags, &info->camera.colour, codes, light)))
        return rn_picture_fails(picture, RN_ERROR_MEMORY, "out of memory");
    info->sensor.rendered = info->camera.colour.finished = !linear;
    input->overhead = table * sizeof *light;
    if (!decoded) return RN_OK;
    for (size_t i = 0; linear && i < table; i++) light[i] = (uint16_t)(i % (size_t)codes);
    input->pixels = rn_array_wrap(light + table, RN_U16, RN_CPU, info->width, info->height, 1);
    input->pixels.channels = info->channels, input->pixels.channel_stride = (int64_t)(plane * sizeof *light);
    const rn_array view = rn_as_stored(input->pixels, turn);
    look_up(&picture->pixels, light, codes, &view);
    return RN_OK;
}
