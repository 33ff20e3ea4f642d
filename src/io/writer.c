#include "io/writer.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "core/try.h"
#include "io/metadata.h"
#include "io/orientation.h"

enum { PREVIEW_SIDE = 768 };

rn_write_options rn_write_defaults(void) { return (rn_write_options){.render = rn_render_defaults()}; }

const rn_encoder *rn_find_encoder(const char *path) {
    static const struct {
        const char *extension;
        const rn_encoder *encoder;
    } formats[] = {{".dng", &rn_dng_encoder}, {".tif", &rn_tiff_encoder}, {".tiff", &rn_tiff_encoder},
                   {".png", &rn_png_encoder}, {".jpg", &rn_jpeg_encoder}, {".jpeg", &rn_jpeg_encoder}};
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension && i < sizeof formats / sizeof *formats; i++)
        if (strcasecmp(extension, formats[i].extension) == 0) return formats[i].encoder;
    return NULL;
}

rn_status rn_check_encodable(rn_context *context, const rn_encoder *encoder, const char *path, int width,
                             int height) {
    if (width <= encoder->max_side && height <= encoder->max_side &&
        (int64_t)width * height <= encoder->max_pixels)
        return RN_OK;
    return rn_fail(context, RN_ERROR_UNSUPPORTED, "%s: %dx%d is too large for this format", path, width,
                   height);
}

rn_status rn_writer_open(rn_context *context, rn_writer *writer, const char *path,
                         const rn_write_options *options, const char *const *inputs, int input_count) {
    const rn_write_options chosen = options ? *options : rn_write_defaults();
    const rn_encoder *encoder = rn_find_encoder(path);
    *writer = (rn_writer){.encoder = encoder, .render = chosen.render};
    if (!encoder)
        rn_fail(context, RN_ERROR_ARGUMENT, "%s: the name must end in .dng, .tif, .png or .jpg", path);
    else if (!encoder->rendered && chosen.render.space)
        rn_fail(context, RN_ERROR_ARGUMENT, "%s: a DNG keeps the camera's colour space", path);
    else if (encoder->type == RN_U8 && rn_describe_space(chosen.render.space).gamma == 1)
        rn_fail(context, RN_ERROR_ARGUMENT, "%s: a linear colour space needs the 16 bits of .tif or .png",
                path);
    else
        return rn_output_open(context, &writer->output, path, chosen.force, inputs, input_count);
    return RN_ERROR_ARGUMENT;
}

rn_status rn_writer_set_size(rn_context *context, rn_writer *writer, int width, int height) {
    const rn_encoder *encoder = writer->encoder;
    writer->width = width, writer->height = height;
    if (!encoder->rendered) writer->preview = rn_capture_of((rn_box){0, 0, width, height}, PREVIEW_SIDE);
    return rn_check_encodable(context, encoder, writer->output.path, width, height);
}

static bool turns(const rn_writer *writer, int orientation) {
    return writer->encoder->rendered && orientation != 1;
}

size_t rn_writer_pixel_bytes(const rn_writer *writer) { return writer->encoder->type == RN_U8 ? 3 : 6; }

size_t rn_writer_bytes(const rn_writer *writer, int orientation) {
    if (!turns(writer, orientation)) return rn_capture_bytes(&writer->preview);
    return rn_writer_pixel_bytes(writer) * (size_t)writer->width * (size_t)writer->height;
}

static void put_dng_tags(rn_writer *writer) {
    rn_tags *tags = &writer->tags;
    rn_colour_profile colour = writer->camera.colour;
    colour.baseline_exposure += writer->render.exposure;
    rn_put_colour(&colour, tags);
    rn_put_text(tags, RN_MAIN, TIFFTAG_UNIQUECAMERAMODEL,
                *writer->camera.unique_model ? writer->camera.unique_model : "Unknown");
    RN_PUT(tags, RN_MAIN, TIFFTAG_ORIENTATION, TIFF_SHORT, writer->camera.orientation);
    const bool has_opcodes =
        rn_find_tag(tags, RN_MAIN, RN_TAG_OPCODES_2) || rn_find_tag(tags, RN_MAIN, RN_TAG_OPCODES_3);
    int version = 4;
    for (int i = 0; i < tags->count; i++) version = tags->tag[i].id >= RN_TAG_GAIN_TABLE ? 6 : version;
    RN_PUT(tags, RN_MAIN, TIFFTAG_DNGVERSION, TIFF_BYTE, 1, version, 0, 0);
    RN_PUT(tags, RN_MAIN, TIFFTAG_DNGBACKWARDVERSION, TIFF_BYTE, 1,
           writer->header.floating ? 4
           : has_opcodes           ? 3
                                   : 1,
           0, 0);
    if (!rn_find_tag(tags, RN_MAIN, TIFFTAG_PHOTOMETRIC))
        RN_PUT(tags, RN_MAIN, TIFFTAG_PHOTOMETRIC, TIFF_SHORT, RN_LINEAR_RAW);
    /* Black is 0: some readers ignore it in a linear DNG. */
    const double white = writer->header.floating ? 1 : 65535;
    if (!rn_find_tag(tags, RN_MAIN, TIFFTAG_WHITELEVEL))
        rn_put_numbers(tags, RN_MAIN, TIFFTAG_WHITELEVEL, TIFF_LONG, (uint32_t)writer->header.channels,
                       (double[]){white, white, white});
}

static void put_picture_tags(rn_writer *writer) {
    rn_tags *tags = &writer->tags;
    RN_PUT(tags, RN_MAIN, TIFFTAG_ORIENTATION, TIFF_SHORT, 1);
    RN_PUT(tags, RN_EXIF, EXIFTAG_COLORSPACE, TIFF_SHORT, writer->render.space == RN_SPACE_SRGB ? 1 : 0xffff);
    rn_put_tag(tags, RN_EXIF, EXIFTAG_FLASHPIXVERSION, TIFF_UNDEFINED, 4, "0100");
    if (writer->encoder == &rn_tiff_encoder) return;
    RN_PUT(tags, RN_MAIN, TIFFTAG_YCBCRPOSITIONING, TIFF_SHORT, YCBCRPOSITION_CENTERED);
    RN_PUT(tags, RN_EXIF, EXIFTAG_COMPONENTSCONFIGURATION, TIFF_UNDEFINED, 1, 2, 3, 0);
    RN_PUT(tags, RN_EXIF, EXIFTAG_PIXELXDIMENSION, TIFF_LONG, writer->header.width);
    RN_PUT(tags, RN_EXIF, EXIFTAG_PIXELYDIMENSION, TIFF_LONG, writer->header.height);
}

static void put_tags(rn_writer *writer) {
    rn_tags *tags = &writer->tags;
    rn_put_exif(&writer->camera, tags);
    rn_put_text(tags, RN_MAIN, TIFFTAG_SOFTWARE,
                writer->is_frame ? "Simulated by " RN_SOFTWARE : RN_SOFTWARE);
    RN_PUT(tags, RN_MAIN, TIFFTAG_XRESOLUTION, TIFF_RATIONAL, 300);
    RN_PUT(tags, RN_MAIN, TIFFTAG_YRESOLUTION, TIFF_RATIONAL, 300);
    RN_PUT(tags, RN_MAIN, TIFFTAG_RESOLUTIONUNIT, TIFF_SHORT, RESUNIT_INCH);
    (writer->encoder->rendered ? put_picture_tags : put_dng_tags)(writer);
}

static rn_status begin(rn_context *context, rn_writer *writer, const rn_array *band) {
    rn_camera *camera = &writer->camera;
    if (camera->orientation < 1 || camera->orientation > 8)
        return rn_fail(context, RN_ERROR_ARGUMENT, "orientation is %d; use 1 to 8", camera->orientation);
    /* Rendering a pixel checks the profile and the options, for a DNG too. */
    uint16_t pixel[3] = {0};
    const rn_array trial = rn_array_wrap(pixel, RN_U16, RN_CPU, 1, 1, 3);
    RN_TRY(rn_render(context, &trial, &camera->colour, &writer->render, &trial));
    RN_TRY(rn_set_white_balance(context, &writer->render.white_balance, &camera->colour));
    const bool rendered = writer->encoder->rendered, across = rendered && rn_transposes(camera->orientation);
    writer->header = (rn_header){.width = across ? writer->height : writer->width,
                                 .height = across ? writer->width : writer->height,
                                 .channels = band->channels,
                                 .type = writer->encoder->type,
                                 .floating = !rendered && band->type == RN_F32,
                                 .tags = &writer->tags,
                                 .icc = writer->icc.bytes};
    put_tags(writer);
    const rn_space_info space = rn_describe_space(writer->render.space);
    if (writer->tags.out_of_memory || (rendered && !rn_make_icc(&space, &writer->icc)))
        return rn_fail(context, RN_ERROR_MEMORY, "out of memory");
    writer->header.icc_bytes = writer->icc.size;
    errno = 0;
    if (writer->encoder->begin(&writer->state, writer->output.file, &writer->header)) return RN_OK;
    return rn_output_failed(context, &writer->output);
}

static rn_status encode(rn_context *context, rn_writer *writer, const rn_array *rows, int top) {
    errno = 0;
    for (int y = 0; y < rows->height; y++)
        if (!writer->encoder->write_row(writer->state, (char *)rows->data + y * rows->row_stride, top + y))
            return rn_output_failed(context, &writer->output);
    return RN_OK;
}

static rn_status make_room(rn_context *context, rn_writer *writer, int rows) {
    if (writer->rows.height >= rows) return RN_OK;
    rn_array_destroy(context, &writer->rows);
    return rn_array_create(context, writer->header.floating ? RN_F32 : writer->encoder->type, RN_CPU,
                           writer->header.width, rows, writer->header.channels, &writer->rows);
}

rn_status rn_writer_band(rn_context *context, rn_writer *writer, const rn_array *band, int top) {
    if (top == 0) RN_TRY(begin(context, writer, band));
    const rn_camera *camera = &writer->camera;
    const bool whole = turns(writer, camera->orientation), rendered = writer->encoder->rendered;
    if (!rendered && !writer->is_frame) RN_TRY(rn_capture_band(context, &writer->preview, band, top));
    if (!rendered && band->device == RN_CPU && band->pixel_stride == band->channels * band->channel_stride &&
        band->channel_stride == (band->type == RN_F32 ? 4 : 2) && (uintptr_t)band->data % 4 == 0 &&
        band->row_stride % band->channel_stride == 0)
        return encode(context, writer, band, top);
    RN_TRY(make_room(context, writer, whole ? writer->header.height : band->height));
    const rn_array rows = whole ? rn_as_stored(writer->rows, camera->orientation) : writer->rows;
    const rn_array place = rn_array_region(&rows, 0, whole ? top : 0, band->width, band->height);
    RN_TRY(rendered ? rn_render(context, band, &camera->colour, &writer->render, &place)
                    : rn_copy(context, band, &place));
    return whole ? RN_OK : encode(context, writer, &place, top);
}

static rn_status write_end(rn_context *context, rn_writer *writer, rn_array *preview) {
    if (turns(writer, writer->camera.orientation)) RN_TRY(encode(context, writer, &writer->rows, 0));
    if (writer->preview.pixels.data) {
        RN_TRY(
            rn_capture_render(context, &writer->preview, &writer->camera.colour, writer->render, 1, preview));
        writer->header.preview = preview;
    }
    errno = 0;
    const bool written = writer->encoder->end(writer->state, true);
    writer->state = NULL;
    return written ? rn_output_close(context, &writer->output) : rn_output_failed(context, &writer->output);
}

rn_status rn_writer_finish(rn_context *context, rn_writer *writer) {
    rn_array preview = {0};
    const rn_status status = write_end(context, writer, &preview);
    free(preview.data);
    writer->header.preview = NULL;
    rn_array_destroy(context, &writer->rows);
    rn_tags_destroy(&writer->tags);
    return status;
}

rn_status rn_writer_end(rn_context *context, rn_writer *writer, rn_status status) {
    if (writer->state) writer->encoder->end(writer->state, false);
    writer->state = NULL;
    rn_array_destroy(context, &writer->rows);
    rn_capture_destroy(&writer->preview);
    rn_tags_destroy(&writer->tags);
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
    writer.camera = *camera;
    if (status == RN_OK) status = rn_writer_band(context, &writer, camera_rgb, 0);
    if (status == RN_OK) status = rn_writer_finish(context, &writer);
    return rn_writer_end(context, &writer, status);
}
