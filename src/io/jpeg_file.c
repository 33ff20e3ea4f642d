#include <setjmp.h>
#include <stdlib.h>

#include "core/try.h"
#include "io/codec.h"

#include <jerror.h>
#include <jpeglib.h>

enum { QUALITY = 95 };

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
} encoding;

static bool begin(void **state, FILE *file, const rn_header *header) {
    encoding *e = *state = calloc(1, sizeof *e);
    if (!e) return false;
    e->jpeg.err = start_guard(&e->guard);
    if (setjmp(e->guard.escape)) return false;
    jpeg_create_compress(&e->jpeg);
    jpeg_stdio_dest(&e->jpeg, file);
    e->jpeg.image_width = (JDIMENSION)header->width;
    e->jpeg.image_height = (JDIMENSION)header->height;
    e->jpeg.input_components = 3;
    e->jpeg.in_color_space = JCS_RGB;
    jpeg_set_defaults(&e->jpeg);
    jpeg_set_quality(&e->jpeg, QUALITY, TRUE);
    e->jpeg.comp_info[0].h_samp_factor = e->jpeg.comp_info[0].v_samp_factor =
        1; /* colour at full resolution */
    jpeg_start_compress(&e->jpeg, TRUE);
    jpeg_write_icc_profile(&e->jpeg, header->icc, header->icc_bytes);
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
    free(e);
    return written;
}

const rn_encoder rn_jpeg_encoder = {RN_U8, true, JPEG_MAX_DIMENSION, INT64_MAX, begin, write_row, end};

static rn_status decode(rn_context *context, struct jpeg_decompress_struct *jpeg, FILE *file,
                        rn_array *pixels) {
    if (setjmp(((guard *)jpeg->err)->escape)) {
        char text[JMSG_LENGTH_MAX];
        jpeg->err->format_message((j_common_ptr)jpeg, text);
        return rn_fail(context, RN_ERROR_INPUT, "%s", text);
    }
    jpeg_create_decompress(jpeg);
    jpeg_stdio_src(jpeg, file);
    jpeg_read_header(jpeg, TRUE);
    jpeg->out_color_space = JCS_RGB;
    RN_TRY(rn_create_photo(context, jpeg->image_width, jpeg->image_height, 3, pixels));
    jpeg_start_decompress(jpeg);
    while (jpeg->output_scanline < jpeg->output_height)
        jpeg_read_scanlines(
            jpeg, (JSAMPROW[]){(JSAMPROW)pixels->data + jpeg->output_scanline * pixels->row_stride}, 1);
    return RN_OK;
}

rn_status rn_decode_jpeg(rn_context *context, FILE *file, rn_array *pixels) {
    guard g;
    struct jpeg_decompress_struct jpeg = {.err = start_guard(&g)};
    const rn_status status = decode(context, &jpeg, file, pixels);
    jpeg_destroy_decompress(&jpeg);
    return status;
}
