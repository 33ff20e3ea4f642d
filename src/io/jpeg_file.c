#include <setjmp.h>
#include <stdlib.h>

#include "core/try.h"
#include "io/codec.h"

#include <jerror.h>
#include <jpeglib.h>

enum { FULL_COLOUR_QUALITY = 90 }; /* from here on colour keeps its resolution */

/* libjpeg would print and exit. */
typedef struct guard {
    struct jpeg_error_mgr errors;
    jmp_buf escape;
} guard;

static void give_up(j_common_ptr jpeg) { longjmp(((guard *)jpeg->err)->escape, 1); }

/* Missing data is only a warning to libjpeg, which paints the rest grey. */
static void on_message(j_common_ptr jpeg, int level) {
    if (level < 0 && (jpeg->err->msg_code == JWRN_JPEG_EOF || jpeg->err->msg_code == JWRN_HIT_MARKER))
        give_up(jpeg);
}

static struct jpeg_error_mgr *start_guard(guard *g) {
    jpeg_std_error(&g->errors);
    g->errors.error_exit = give_up;
    g->errors.emit_message = on_message;
    return &g->errors;
}

typedef struct encoding {
    guard guard;
    struct jpeg_compress_struct jpeg;
    char *exif;
} encoding;

static void write_exif(j_compress_ptr jpeg, const char *exif, size_t size) {
    const char name[] = "Exif\0";
    jpeg_write_m_header(jpeg, JPEG_APP0 + 1, (unsigned)(sizeof name + size));
    for (size_t i = 0; i < sizeof name + size; i++)
        jpeg_write_m_byte(jpeg, i < sizeof name ? name[i] : exif[i - sizeof name]);
}

static bool begin(void **state, FILE *file, const rn_header *header) {
    encoding *e = *state = calloc(1, sizeof *e);
    if (!e) return false;
    size_t exif_bytes = 0;
    if (header->tags && !rn_encode_exif(header->tags, &e->exif, &exif_bytes)) return false;
    e->jpeg.err = start_guard(&e->guard);
    if (setjmp(e->guard.escape)) return false;
    jpeg_create_compress(&e->jpeg);
    jpeg_stdio_dest(&e->jpeg, file);
    e->jpeg.image_width = (JDIMENSION)header->width;
    e->jpeg.image_height = (JDIMENSION)header->height;
    e->jpeg.input_components = header->channels;
    e->jpeg.in_color_space = header->channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(&e->jpeg);
    const int quality = header->quality ? header->quality : RN_JPEG_QUALITY;
    jpeg_set_quality(&e->jpeg, quality, TRUE);
    if (quality >= FULL_COLOUR_QUALITY)
        e->jpeg.comp_info[0].h_samp_factor = e->jpeg.comp_info[0].v_samp_factor = 1;
    e->jpeg.write_JFIF_header = !header->tags; /* EXIF takes its place */
    jpeg_start_compress(&e->jpeg, TRUE);
    if (header->tags) write_exif(&e->jpeg, e->exif, exif_bytes);
    if (header->icc_bytes) jpeg_write_icc_profile(&e->jpeg, header->icc, (unsigned)header->icc_bytes);
    return true;
}

static bool write_row(void *state, void *row, int y) {
    (void)y;
    encoding *e = state;
    if (setjmp(e->guard.escape)) return false;
    return jpeg_write_scanlines(&e->jpeg, (JSAMPROW[]){row}, 1) == 1;
}

static bool write_end(encoding *e) {
    if (setjmp(e->guard.escape)) return false;
    jpeg_finish_compress(&e->jpeg);
    return true;
}

static bool end(void *state, bool whole) {
    encoding *e = state;
    if (!e) return false;
    const bool written = whole && write_end(e);
    jpeg_destroy_compress(&e->jpeg);
    free(e->exif);
    free(e);
    return written;
}

const rn_encoder rn_jpeg_encoder = {RN_U8, true, JPEG_MAX_DIMENSION, INT64_MAX, begin, write_row, end};

bool rn_encode_jpeg(const rn_array *srgb, char **bytes, size_t *size) {
    *bytes = NULL, *size = 0;
    FILE *stream = open_memstream(bytes, size);
    if (!stream) return false;
    void *state = NULL;
    bool written =
        begin(&state, stream, &(rn_header){.width = srgb->width, .height = srgb->height, .channels = 3});
    for (int y = 0; y < srgb->height && written; y++)
        written = write_row(state, (char *)srgb->data + y * srgb->row_stride, y);
    written = end(state, written);
    return fclose(stream) == 0 && written;
}

static void read_icc(j_decompress_ptr jpeg, rn_decoding *picture) {
    JOCTET *icc;
    unsigned size;
    if (jpeg_read_icc_profile(jpeg, &icc, &size)) picture->icc = icc, picture->icc_bytes = size;
}

static rn_status decode(j_decompress_ptr jpeg, FILE *file, rn_decoding *picture) {
    if (setjmp(((guard *)jpeg->err)->escape)) {
        jpeg->err->format_message((j_common_ptr)jpeg, picture->cause);
        return RN_ERROR_INPUT;
    }
    jpeg_create_decompress(jpeg);
    jpeg_stdio_src(jpeg, file);
    jpeg_save_markers(jpeg, JPEG_APP0 + 2, 0xffff);
    jpeg_read_header(jpeg, TRUE);
    read_icc(jpeg, picture);
    if (jpeg->num_components > 3) return rn_picture_fails(picture, RN_ERROR_UNSUPPORTED, "a CMYK JPEG");
    while (picture->depth == RN_GLIMPSE && jpeg->scale_denom < 8 &&
           jpeg->image_width / jpeg->scale_denom > 256)
        jpeg->scale_denom *= 2;
    jpeg_calc_output_dimensions(jpeg);
    RN_TRY(rn_size_picture(picture, RN_U8, jpeg->output_width, jpeg->output_height, jpeg->output_components));
    const rn_array *pixels = &picture->pixels;
    if (pixels->data) jpeg_start_decompress(jpeg);
    while (pixels->data && jpeg->output_scanline < jpeg->output_height)
        jpeg_read_scanlines(
            jpeg, (JSAMPROW[]){(JSAMPROW)pixels->data + jpeg->output_scanline * pixels->row_stride}, 1);
    return RN_OK;
}

rn_status rn_decode_jpeg(FILE *file, rn_decoding *picture) {
    guard g;
    struct jpeg_decompress_struct jpeg = {.err = start_guard(&g)};
    const rn_status status = decode(&jpeg, file, picture);
    jpeg_destroy_decompress(&jpeg);
    return status;
}
