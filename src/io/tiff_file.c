#include "io/tiff_file.h"

#include "core/try.h"

/* libtiff would print. An error's text goes to the context, if there is one. */
static int __attribute__((format(printf, 4, 0)))
keep_message(TIFF *tiff, void *context, const char *module, const char *format, va_list arguments) {
    (void)tiff, (void)module;
    char text[256];
    vsnprintf(text, sizeof text, format, arguments);
    if (context) rn_fail(context, RN_ERROR_INPUT, "%s", text);
    return 1;
}

/* The file stays the caller's: end with TIFFCleanup. */
static TIFF *open_quietly(FILE *file, const char *mode, rn_context *context) {
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    if (!options) return NULL;
    TIFFOpenOptionsSetErrorHandlerExtR(options, keep_message, context);
    TIFFOpenOptionsSetWarningHandlerExtR(options, keep_message, NULL);
    fflush(file); /* moves the descriptor to where the stream is */
    TIFF *tiff = TIFFFdOpenExt(fileno(file), "TIFF", mode, options);
    TIFFOpenOptionsFree(options);
    return tiff;
}

TIFF *rn_tiff_begin(FILE *file, const rn_header *header, int photometric) {
    const int samples = header->sensor ? 1 : 3, strip_bytes = 1 << 19;
    TIFF *tiff = open_quietly(file, "w", NULL);
    if (!tiff) return NULL;
    TIFFSetField(tiff, TIFFTAG_SUBFILETYPE, 0);
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, header->width);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, header->height);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 16);
    TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, samples);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, photometric);
    TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    TIFFSetField(tiff, TIFFTAG_COMPRESSION, COMPRESSION_NONE);
    TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, 1 + strip_bytes / (2 * samples * header->width));
    TIFFSetField(tiff, TIFFTAG_XRESOLUTION, 300.0);
    TIFFSetField(tiff, TIFFTAG_YRESOLUTION, 300.0);
    TIFFSetField(tiff, TIFFTAG_RESOLUTIONUNIT, RESUNIT_INCH);
    TIFFSetField(tiff, TIFFTAG_SOFTWARE, "Rensha " RN_VERSION);
    if (*header->camera->make) TIFFSetField(tiff, TIFFTAG_MAKE, header->camera->make);
    if (*header->camera->model) TIFFSetField(tiff, TIFFTAG_MODEL, header->camera->model);
    return tiff;
}

bool rn_tiff_write_row(void *state, void *row, int y) {
    return TIFFWriteScanline(state, row, (uint32_t)y, 0) == 1;
}

bool rn_tiff_end(void *state, bool whole) {
    if (!state) return false;
    const bool written = whole && TIFFFlush(state);
    TIFFCleanup(state);
    return written;
}

static bool begin(void **state, FILE *file, const rn_header *header) {
    *state = rn_tiff_begin(file, header, PHOTOMETRIC_RGB);
    return *state && TIFFSetField(*state, TIFFTAG_ICCPROFILE, header->icc_bytes, header->icc);
}

const rn_encoder rn_tiff_encoder = {
    RN_U16, true, RN_MAX_SIDE, RN_TIFF_MAX_PIXELS, begin, rn_tiff_write_row, rn_tiff_end};

static rn_status decode(rn_context *context, TIFF *tiff, rn_array *packed, rn_array *pixels) {
    uint32_t width = 0, height = 0;
    TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &width);
    TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &height);
    RN_TRY(rn_create_photo(context, width, height, 4, packed));
    if (!TIFFReadRGBAImageOriented(tiff, width, height, packed->data, ORIENTATION_TOPLEFT, 1))
        return RN_ERROR_INPUT;
    RN_TRY(rn_create_photo(context, width, height, 3, pixels));
    const uint32_t *from = packed->data;
    uint8_t(*to)[3] = pixels->data;
    for (size_t i = 0; i < (size_t)width * height; i++)
        to[i][0] = (uint8_t)TIFFGetR(from[i]), to[i][1] = (uint8_t)TIFFGetG(from[i]),
        to[i][2] = (uint8_t)TIFFGetB(from[i]);
    return RN_OK;
}

rn_status rn_decode_tiff(rn_context *context, FILE *file, rn_array *pixels) {
    TIFF *tiff = open_quietly(file, "rm", context);
    if (!tiff) return RN_ERROR_INPUT;
    rn_array packed = {0};
    const rn_status status = decode(context, tiff, &packed, pixels);
    rn_array_destroy(context, &packed);
    TIFFCleanup(tiff);
    return status;
}
