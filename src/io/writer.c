#include "io/writer.h"

#include <errno.h>
#include <lcms2.h>
#include <string.h>
#include <strings.h>

#include "core/try.h"

rn_write_options rn_write_defaults(void) { return (rn_write_options){.render = rn_render_defaults()}; }

rn_status rn_writer_open(rn_context *context, rn_writer *writer, const char *path,
                         const rn_write_options *options, const char *const *inputs, int input_count) {
    static const struct {
        const char *extension;
        const rn_encoder *encoder;
    } formats[] = {{".dng", &rn_dng_encoder}, {".tif", &rn_tiff_encoder}, {".tiff", &rn_tiff_encoder},
                   {".png", &rn_png_encoder}, {".jpg", &rn_jpeg_encoder}, {".jpeg", &rn_jpeg_encoder}};
    const rn_write_options chosen = options ? *options : rn_write_defaults();
    *writer = (rn_writer){.render = chosen.render};
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension && i < sizeof formats / sizeof *formats; i++)
        if (strcasecmp(extension, formats[i].extension) == 0) writer->encoder = formats[i].encoder;
    if (writer->encoder)
        return rn_output_open(context, &writer->output, path, chosen.force, inputs, input_count);
    rn_fail(context, RN_ERROR_ARGUMENT, "%s: the name must end in .dng, .tif, .png or .jpg", path);
    return RN_ERROR_ARGUMENT;
}

rn_status rn_writer_set_size(rn_context *context, rn_writer *writer, int width, int height) {
    const rn_encoder *encoder = writer->encoder;
    writer->header.width = width;
    writer->header.height = height;
    if (width <= encoder->max_side && height <= encoder->max_side &&
        (int64_t)width * height <= encoder->max_pixels)
        return RN_OK;
    return rn_fail(context, RN_ERROR_UNSUPPORTED, "%s: %dx%d is too large for this format",
                   writer->output.path, width, height);
}

size_t rn_writer_pixel_bytes(const rn_writer *writer) { return writer->encoder->type == RN_U8 ? 3 : 6; }

bool rn_writer_turns(const rn_writer *writer, const rn_camera *camera) {
    return writer->encoder->rendered && camera->orientation != 1;
}

/* The view of an upright image in which pixels lie as the sensor has them. */
static rn_array as_stored(rn_array image, int orientation) {
    const bool transposed = orientation >= 5;
    if (orientation == 2 || orientation == 3 || orientation == 6 || orientation == 7) {
        image.data = (char *)image.data + (image.width - 1) * image.pixel_stride;
        image.pixel_stride = -image.pixel_stride;
    }
    if (orientation == 3 || orientation == 4 || orientation == 7 || orientation == 8) {
        image.data = (char *)image.data + (image.height - 1) * image.row_stride;
        image.row_stride = -image.row_stride;
    }
    if (!transposed) return image;
    rn_array view = image;
    view.width = image.height, view.row_stride = image.pixel_stride;
    view.height = image.width, view.pixel_stride = image.row_stride;
    return view;
}

static bool make_srgb_profile(uint8_t *bytes, uint32_t *size) {
    const uint8_t date[] = {2000 >> 8, 2000 & 0xff, 0, 1, 0, 1, 0, 0, 0, 0, 0, 0};
    const int date_offset = 24;
    cmsHPROFILE profile = cmsCreate_sRGBProfile();
    const uint32_t room = *size;
    const bool saved = profile && cmsSaveProfileToMem(profile, NULL, size) && *size <= room &&
                       cmsSaveProfileToMem(profile, bytes, size);
    if (profile) cmsCloseProfile(profile);
    memcpy(bytes + date_offset, date, sizeof date); /* the same input gives the same bytes */
    return saved;
}

static rn_status begin(rn_context *context, rn_writer *writer, const rn_array *band) {
    rn_header header = writer->header;
    if (header.camera->orientation < 1 || header.camera->orientation > 8)
        return rn_fail(context, RN_ERROR_ARGUMENT, "orientation is %d; use 1 to 8",
                       header.camera->orientation);
    /* Rendering a pixel checks the profile and the options, for a DNG too. */
    uint16_t pixel[3] = {0};
    const rn_array trial = rn_array_wrap(pixel, RN_U16, RN_CPU, 1, 1, 3);
    RN_TRY(rn_render(context, &trial, &header.camera->colour, &writer->render, &trial));
    rn_camera exposed = *header.camera;
    exposed.colour.baseline_exposure += writer->render.exposure;
    header.camera = &exposed;
    const bool turns = rn_writer_turns(writer, header.camera);
    if (turns && header.camera->orientation >= 5)
        header.width = writer->header.height, header.height = writer->header.width;
    uint8_t icc[4096];
    header.icc = icc;
    header.icc_bytes = sizeof icc;
    if (writer->encoder->rendered && !make_srgb_profile(icc, &header.icc_bytes))
        return rn_fail(context, RN_ERROR_MEMORY, "out of memory");
    errno = 0;
    if (!writer->encoder->begin(&writer->state, writer->output.file, &header))
        return rn_output_failed(context, &writer->output);
    return rn_array_create(context, writer->encoder->type, RN_CPU, header.width,
                           turns ? header.height : band->height, band->channels, &writer->rows);
}

static rn_status encode(rn_context *context, rn_writer *writer, const rn_array *rows, int top, bool last) {
    bool written = true;
    errno = 0;
    for (int y = 0; y < rows->height && written; y++)
        written =
            writer->encoder->write_row(writer->state, (char *)rows->data + y * rows->row_stride, top + y);
    if (written && last) {
        written = writer->encoder->end(writer->state, true);
        writer->state = NULL;
    }
    if (!written) return rn_output_failed(context, &writer->output);
    if (last) rn_array_destroy(context, &writer->rows);
    return last ? rn_output_close(context, &writer->output) : RN_OK;
}

rn_status rn_writer_band(rn_context *context, rn_writer *writer, const rn_array *band, int top) {
    if (top == 0) RN_TRY(begin(context, writer, band));
    const rn_camera *camera = writer->header.camera;
    const bool turns = rn_writer_turns(writer, camera), last = top + band->height == writer->header.height;
    const rn_array whole = turns ? as_stored(writer->rows, camera->orientation) : writer->rows;
    const rn_array place = rn_array_region(&whole, 0, turns ? top : 0, band->width, band->height);
    RN_TRY(writer->encoder->rendered ? rn_render(context, band, &camera->colour, &writer->render, &place)
                                     : rn_copy(context, band, &place));
    if (!turns) return encode(context, writer, &place, top, last);
    return last ? encode(context, writer, &writer->rows, 0, true) : RN_OK;
}

rn_status rn_writer_end(rn_context *context, rn_writer *writer, rn_status status) {
    if (writer->state) writer->encoder->end(writer->state, false);
    writer->state = NULL;
    rn_array_destroy(context, &writer->rows);
    return rn_output_end(context, &writer->output, status);
}

rn_status rn_write_image(rn_context *context, const char *path, const rn_array *camera_rgb,
                         const rn_camera *camera, const rn_write_options *options) {
    if (!path || !camera || !camera_rgb || camera_rgb->type != RN_U16 || camera_rgb->channels != 3)
        return rn_fail(context, RN_ERROR_ARGUMENT,
                       "writing takes a path, a camera and three channels of u16");
    if (camera_rgb->width < 1 || camera_rgb->height < 1)
        return rn_fail(context, RN_ERROR_ARGUMENT, "the image has no pixels");
    rn_writer writer;
    rn_status status = rn_writer_open(context, &writer, path, options, NULL, 0);
    if (status == RN_OK) status = rn_writer_set_size(context, &writer, camera_rgb->width, camera_rgb->height);
    writer.header.camera = camera;
    if (status == RN_OK) status = rn_writer_band(context, &writer, camera_rgb, 0);
    return rn_writer_end(context, &writer, status);
}
