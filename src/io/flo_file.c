/* Middlebury's .flo: "PIEH", the width and the height, then x and y for each pixel, all little-endian. */
#include <string.h>

#include "io/floats_file.h"
#include "rensha/flow_files.h"

typedef struct header {
    char magic[4];
    int32_t width, height;
} header;

static rn_status read_file(rn_context *context, const char *path, FILE *file, rn_array *flow) {
    header h;
    if (fread(&h, sizeof h, 1, file) != 1 || memcmp(h.magic, "PIEH", 4) != 0)
        return rn_fail(context, RN_ERROR_INPUT, "%s: is not a .flo file", path);
    return rn_read_rest(context, &rn_flo_format, path, file, h.width, h.height, flow);
}

static bool print(FILE *file, const rn_array *flow) {
    const header h = {{'P', 'I', 'E', 'H'}, flow->width, flow->height};
    return fwrite(&h, sizeof h, 1, file) == 1 &&
           fwrite(flow->data, (size_t)flow->row_stride * (size_t)flow->height, 1, file) == 1;
}

const rn_floats_format rn_flo_format = {".flo", "a flow", 2, read_file, print};

rn_status rn_read_flow(rn_context *context, const char *path, rn_array *flow) {
    return rn_read_floats(context, &rn_flo_format, path, flow);
}

rn_status rn_write_flow(rn_context *context, const char *path, const rn_array *flow,
                        const rn_save_options *options) {
    return rn_write_floats(context, &rn_flo_format, path, flow, options);
}
