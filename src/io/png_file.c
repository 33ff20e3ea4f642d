#include <png.h>
#include <stdlib.h>
#include <zlib.h>

#include "core/try.h"
#include "io/codec.h"

static void give_up(png_structp png, png_const_charp message) {
    rn_decoding *picture = png_get_error_ptr(png);
    if (picture) snprintf(picture->cause, sizeof picture->cause, "truncated or damaged (%s)", message);
    png_longjmp(png, 1);
}

static void ignore(png_structp png, png_const_charp message) { (void)png, (void)message; }

static bool write_start(void **state, FILE *file, const rn_header *header, char *exif, size_t exif_bytes) {
    png_structp png = *state = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, give_up, ignore);
    png_infop info = png_create_info_struct(png);
    if (!info) return false;
    if (setjmp(png_jmpbuf(png))) {
        png_destroy_info_struct(png, &info);
        return false;
    }
    png_init_io(png, file);
    /* In photographs longer matches are too rare to be worth the search. */
    png_set_filter(png, 0, PNG_FILTER_UP);
    png_set_compression_strategy(png, Z_RLE);
    const int kind =
        (header->channels > 2 ? PNG_COLOR_MASK_COLOR : 0) | (header->channels % 2 ? 0 : PNG_COLOR_MASK_ALPHA);
    png_set_IHDR(png, info, (png_uint_32)header->width, (png_uint_32)header->height,
                 header->type == RN_U8 ? 8 : 16, kind, PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
                 PNG_FILTER_TYPE_DEFAULT);
    /* libpng would refuse the sRGB profile that most JPEGs carry, and any other that it finds fault with. */
    png_set_option(png, PNG_SKIP_sRGB_CHECK_PROFILE, PNG_OPTION_ON);
    png_set_benign_errors(png, 1);
    if (header->icc_bytes)
        png_set_iCCP(png, info, "ICC", PNG_COMPRESSION_TYPE_BASE, header->icc,
                     (png_uint_32)header->icc_bytes);
    if (exif) png_set_eXIf_1(png, info, (png_uint_32)exif_bytes, (png_bytep)exif);
    png_write_info(png, info);
    png_destroy_info_struct(png, &info);
    if (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__) png_set_swap(png);
    return true;
}

static bool begin(void **state, FILE *file, const rn_header *header) {
    char *exif = NULL;
    size_t size = 0;
    const bool begun = (!header->tags || rn_encode_exif(header->tags, &exif, &size)) &&
                       write_start(state, file, header, exif, size);
    free(exif);
    return begun;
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

static rn_status read_colour(png_structp png, png_infop info, rn_decoding *picture) {
    png_charp name;
    png_bytep icc;
    png_uint_32 size;
    double exponent;
    if (png_get_iCCP(png, info, &name, NULL, &icc, &size)) RN_TRY(rn_keep_icc(picture, icc, size));
    if (png_get_gAMA(png, info, &exponent) &&
        (exponent < 0.44 || exponent > 0.47)) /* 1 / 2.2 stands for sRGB */
        picture->gamma = 1 / exponent;
    return RN_OK;
}

static rn_status decode(png_structp png, png_infop info, FILE *file, rn_decoding *picture) {
    if (setjmp(png_jmpbuf(png))) return RN_ERROR_INPUT;
    png_init_io(png, file);
    png_set_option(png, PNG_SKIP_sRGB_CHECK_PROFILE, PNG_OPTION_ON);
    png_read_info(png, info);
    RN_TRY(read_colour(png, info, picture));
    png_set_expand(png);
    if (!picture->keep_all) png_set_strip_alpha(png);
    if (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__) png_set_swap(png);
    const int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    RN_TRY(rn_size_picture(picture, png_get_bit_depth(png, info) == 16 ? RN_U16 : RN_U8,
                           png_get_image_width(png, info), png_get_image_height(png, info),
                           png_get_channels(png, info)));
    const rn_array *pixels = &picture->pixels;
    for (int i = 0; pixels->data && i < passes * pixels->height; i++)
        png_read_row(png, (png_bytep)pixels->data + i % pixels->height * pixels->row_stride, NULL);
    return RN_OK;
}

rn_status rn_decode_png(FILE *file, rn_decoding *picture) {
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, picture, give_up, ignore);
    png_infop info = png_create_info_struct(png);
    const rn_status status =
        info ? decode(png, info, file, picture) : rn_picture_fails(picture, RN_ERROR_MEMORY, "out of memory");
    png_destroy_read_struct(&png, &info, NULL);
    return status;
}
