/* PFM: "Pf", the width, the height and a scale as text, then the rows from the bottom up. A negative scale
 * means little-endian, and its size is not applied. */
#include <stdlib.h>
#include <string.h>

#include "core/try.h"
#include "io/floats_file.h"
#include "rensha/stereo_files.h"

static rn_status read_file(rn_context *context, const char *path, FILE *file, rn_array *map) {
    char kind[2], sides[2][10], scale[32];
    int end = EOF;
    if (fscanf(file, "P%1[fF] %9[0-9] %9[0-9] %31[-+.0-9eE]", kind, sides[0], sides[1], scale) == 4)
        end = fgetc(file);
    if (end == '\r') end = fgetc(file);
    if (end != '\n' && end != ' ') return rn_fail(context, RN_ERROR_INPUT, "%s: is not a PFM file", path);
    if (*kind == 'F')
        return rn_fail(context, RN_ERROR_INPUT, "%s: has colour, and a disparity map has one channel", path);
    const int width = (int)strtol(sides[0], NULL, 10), height = (int)strtol(sides[1], NULL, 10);
    RN_TRY(rn_read_rest(context, &rn_pfm_format, path, file, width, height, map));
    for (int y = 0; y <= (height - 1) / 2; y++) {
        uint32_t *upper = (uint32_t *)map->data + (size_t)y * width,
                 *lower = (uint32_t *)map->data + (size_t)(height - 1 - y) * width;
        for (int x = 0; x < width; x++) {
            const uint32_t one = upper[x], other = lower[x];
            upper[x] = *scale == '-' ? other : __builtin_bswap32(other);
            lower[x] = *scale == '-' ? one : __builtin_bswap32(one);
        }
    }
    return RN_OK;
}

static bool print(FILE *file, const rn_array *map) {
    bool written = fprintf(file, "Pf\n%d %d\n-1.0\n", map->width, map->height) > 0;
    for (int y = map->height - 1; written && y >= 0; y--)
        written = fwrite((char *)map->data + y * map->row_stride, (size_t)map->row_stride, 1, file) == 1;
    return written;
}

const rn_floats_format rn_pfm_format = {".pfm", "a disparity map", 1, read_file, print};

rn_status rn_read_disparity(rn_context *context, const char *path, rn_array *disparity) {
    return rn_read_floats(context, &rn_pfm_format, path, disparity);
}

rn_status rn_write_disparity(rn_context *context, const char *path, const rn_array *disparity,
                             const rn_save_options *options) {
    return rn_write_floats(context, &rn_pfm_format, path, disparity, options);
}
