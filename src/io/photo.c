/* Ordinary pictures, told apart by their first byte. */
#include "io/codec.h"
#include "io/files.h"

rn_status rn_create_photo(rn_context *context, uint32_t width, uint32_t height, int channels,
                          rn_array *pixels) {
    if ((uint64_t)width * height > RN_MAX_FRAME_PIXELS)
        return rn_fail(context, RN_ERROR_UNSUPPORTED, "%ux%u is over %d megapixels", width, height,
                       RN_MAX_FRAME_PIXELS / 1000000);
    return rn_array_create(context, RN_U8, RN_CPU, (int)width, (int)height, channels, pixels);
}

static rn_status decode(rn_context *context, FILE *file, rn_array *pixels) {
    const int first = getc(file);
    rewind(file);
    switch (first) {
    case 0x89: return rn_decode_png(context, file, pixels);
    case 0xff: return rn_decode_jpeg(context, file, pixels);
    case 'I':
    case 'M': return rn_decode_tiff(context, file, pixels);
    default: return rn_fail(context, RN_ERROR_INPUT, "not a PNG, JPEG or TIFF");
    }
}

rn_status rn_read_photo(rn_context *context, const char *path, rn_array *pixels) {
    char message[RN_MESSAGE_SIZE];
    FILE *file;
    if (!pixels) return rn_fail(context, RN_ERROR_ARGUMENT, "there is no array to fill");
    *pixels = (rn_array){0};
    rn_status status = rn_open_input(path, &file, message);
    if (status != RN_OK) return rn_fail(context, status, "%s", message);
    status = decode(context, file, pixels);
    fclose(file);
    if (status == RN_OK) return RN_OK;
    rn_array_destroy(context, pixels);
    return rn_fail(context, status == RN_ERROR_ARGUMENT ? RN_ERROR_INPUT : status, "%s: %s", path,
                   rn_message(context));
}
