/* Middlebury's .flo: "PIEH", the width and the height, then x and y for each pixel, all little-endian. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "core/try.h"
#include "io/alpha.h"
#include "io/flo_file.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a .flo file is read as it lies");

typedef struct header {
    char magic[4];
    int32_t width, height;
} header;

static rn_status read_file(rn_context *context, const char *path, FILE *file, rn_array *flow) {
    header h;
    struct stat about;
    if (fread(&h, sizeof h, 1, file) != 1 || memcmp(h.magic, "PIEH", 4) != 0 ||
        fstat(fileno(file), &about) != 0)
        return rn_fail(context, RN_ERROR_INPUT, "%s: is not a .flo file", path);
    if (h.width < 1 || h.height < 1 || h.width > RN_MAX_SIDE || h.height > RN_MAX_SIDE)
        return rn_fail(context, RN_ERROR_INPUT, "%s: claims a size of %dx%d", path, h.width, h.height);
    const int64_t bytes = (int64_t)h.width * h.height * 2 * (int64_t)sizeof(float);
    if (about.st_size - (int64_t)sizeof h != bytes)
        return rn_fail(context, RN_ERROR_INPUT, "%s: has %lld bytes, but a flow of %dx%d has %lld", path,
                       (long long)about.st_size, h.width, h.height, (long long)bytes + (long long)sizeof h);
    RN_TRY(rn_new_pixels(context, RN_F32, h.width, h.height, 2, flow));
    return fread(flow->data, (size_t)bytes, 1, file) == 1
               ? RN_OK
               : rn_fail(context, RN_ERROR_INPUT, "%s: cannot be read", path);
}

rn_status rn_read_flow(rn_context *context, const char *path, rn_array *flow) {
    if (!flow) return rn_fail(context, RN_ERROR_ARGUMENT, "an array for the flow is needed");
    *flow = (rn_array){0};
    char message[RN_MESSAGE_SIZE];
    FILE *file;
    rn_status status = rn_open_input(path, &file, message);
    if (status != RN_OK) return rn_fail(context, status, "%s", message);
    status = read_file(context, path, file, flow);
    fclose(file);
    if (status != RN_OK) free(flow->data), *flow = (rn_array){0};
    return status;
}

rn_status rn_print_flow(rn_context *context, const rn_output *output, const rn_array *flow) {
    const header h = {{'P', 'I', 'E', 'H'}, flow->width, flow->height};
    const bool written =
        fwrite(&h, sizeof h, 1, output->file) == 1 &&
        fwrite(flow->data, (size_t)flow->row_stride * (size_t)flow->height, 1, output->file) == 1;
    return written ? RN_OK : rn_output_failed(context, output);
}

rn_status rn_write_flow(rn_context *context, const char *path, const rn_array *flow,
                        const rn_save_options *options) {
    if (!path || !flow) return rn_fail(context, RN_ERROR_ARGUMENT, "writing takes a path and a flow");
    if (!rn_names_flow(path))
        return rn_fail(context, RN_ERROR_ARGUMENT, "%s: the name must end in .flo", path);
    if (flow->type != RN_F32 || flow->channels != 2 || flow->width < 1 || flow->height < 1)
        return rn_fail(context, RN_ERROR_ARGUMENT, "%s: a flow must have pixels, of two channels of f32",
                       path);
    const rn_save_options chosen = options ? *options : rn_save_defaults();
    rn_output output;
    rn_array packed = {0};
    rn_status status =
        rn_output_open(context, &output, path, chosen.force, chosen.inputs, chosen.input_count);
    if (status == RN_OK) status = rn_new_pixels(context, RN_F32, flow->width, flow->height, 2, &packed);
    if (status == RN_OK) status = rn_copy(context, flow, &packed);
    if (status == RN_OK) status = rn_print_flow(context, &output, &packed);
    free(packed.data);
    return rn_output_end(context, &output, status);
}
