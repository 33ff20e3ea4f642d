#include <png.h>
#include <zlib.h>

#include "io/codec.h"

static void give_up(png_structp png, png_const_charp message) {
    (void)message;
    png_longjmp(png, 1);
}

static void ignore(png_structp png, png_const_charp message) { (void)png, (void)message; }

static bool begin(void **state, FILE *file, const rn_header *header) {
    png_structp png = *state = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, give_up, ignore);
    png_infop info = png_create_info_struct(png);
    if (!info) return false;
    if (setjmp(png_jmpbuf(png))) {
        png_destroy_info_struct(png, &info);
        return false;
    }
    png_init_io(png, file);
    /* In 16-bit photographs longer matches are too rare to be worth the search. */
    png_set_filter(png, 0, PNG_FILTER_UP);
    png_set_compression_strategy(png, Z_RLE);
    png_set_IHDR(png, info, (png_uint_32)header->width, (png_uint_32)header->height, 16, PNG_COLOR_TYPE_RGB,
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_set_iCCP(png, info, "sRGB", PNG_COMPRESSION_TYPE_BASE, header->icc, header->icc_bytes);
    png_write_info(png, info);
    png_destroy_info_struct(png, &info);
    if (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__) png_set_swap(png);
    return true;
}

static bool write_row(void *state, void *row, int y) {
    (void)y;
    if (setjmp(png_jmpbuf((png_structp)state))) return false;
    png_write_row(state, row);
    return true;
}

static bool write_end(png_structp png) {
    if (setjmp(png_jmpbuf(png))) return false;
    png_write_end(png, NULL);
    return true;
}

static bool end(void *state, bool whole) {
    png_structp png = state;
    const bool written = whole && write_end(png);
    png_destroy_write_struct(&png, NULL);
    return written;
}

const rn_encoder rn_png_encoder = {RN_U16, true, PNG_USER_WIDTH_MAX, INT64_MAX, begin, write_row, end};

rn_status rn_decode_png(rn_context *context, FILE *file, rn_array *pixels) {
    const png_color black = {0};
    png_image image = {.version = PNG_IMAGE_VERSION};
    if (!png_image_begin_read_from_stdio(&image, file))
        return rn_fail(context, RN_ERROR_INPUT, "%s", image.message);
    image.format = PNG_FORMAT_RGB;
    image.flags |= PNG_IMAGE_FLAG_16BIT_sRGB;
    rn_status status = rn_create_photo(context, image.width, image.height, 3, pixels);
    if (status == RN_OK && !png_image_finish_read(&image, &black, pixels->data, 0, NULL))
        status = rn_fail(context, RN_ERROR_INPUT, "truncated or damaged (%s)", image.message);
    png_image_free(&image);
    return status;
}
