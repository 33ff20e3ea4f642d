#include "io/feature_table.h"

#include <locale.h>

#include "core/try.h"
#include "io/codec.h"

/* printf would take longer over descriptors than finding them does. */
static void print_bytes(FILE *file, const uint8_t *bytes, int count) {
    char text[4 * RN_SIFT_LENGTH], *at = text;
    for (int i = 0; i < count; i++) {
        *at++ = ' ';
        *at = (char)('0' + bytes[i] / 100), at += bytes[i] >= 100;
        *at = (char)('0' + bytes[i] / 10 % 10), at += bytes[i] >= 10;
        *at++ = (char)('0' + bytes[i] % 10);
    }
    fwrite(text, 1, (size_t)(at - text), file);
}

bool rn_print_rows(FILE *file, const rn_array *floats, const rn_array *bytes) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    if (!plain) return false;
    locale_t before = uselocale(plain);
    for (int y = 0; y < floats->height; y++) {
        const float *row = (const float *)((const char *)floats->data + y * floats->row_stride);
        for (int x = 0; x < floats->width; x++) fprintf(file, x ? " %.7g" : "%.7g", row[x]);
        if (bytes) print_bytes(file, (const uint8_t *)bytes->data + y * bytes->row_stride, bytes->width);
        fputc('\n', file);
    }
    uselocale(before);
    freelocale(plain);
    return !ferror(file);
}

rn_status rn_check_table_name(rn_context *context, const char *path) {
    return path && rn_find_encoder(path)
               ? rn_fail(context, RN_ERROR_ARGUMENT, "%s: is a picture's name, but the output is text", path)
               : RN_OK;
}

rn_status rn_open_table(rn_context *context, const rn_feature_file_options *options,
                        const char *const *inputs, int input_count, rn_output *output) {
    *output = (rn_output){0};
    if (!options->output) return RN_OK;
    RN_TRY(rn_check_not_input(context, options->output, inputs, input_count));
    RN_TRY(rn_check_table_name(context, options->output));
    return rn_output_open(context, output, options->output, options->force, inputs, input_count);
}

rn_status rn_end_table(rn_context *context, const rn_feature_file_options *options, rn_output *output,
                       const rn_array *rows, rn_status status) {
    if (status == RN_OK) status = rn_ask_progress(context, options->progress, options->user, 1);
    FILE *file = options->output ? output->file : options->stream;
    if (status == RN_OK && file && !rn_print_rows(file, rows, NULL))
        status = options->output ? rn_output_failed(context, output)
                                 : rn_fail(context, RN_ERROR_OUTPUT, "cannot write the results");
    return options->output ? rn_output_end(context, output, status) : status;
}
