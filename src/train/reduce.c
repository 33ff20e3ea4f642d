/* Makes pictures small enough to be sharp at every pixel, and free of a camera's demosaicing and noise. */
#include <math.h>

#include "core/kernel.h"
#include "core/try.h"
#include "train/photos.h"

enum { LONGEST_SIDE = 2048, LEAST_RAW_FACTOR = 4 };

static int factor_for(const rn_array *pixels) {
    return rn_ceil_div(rn_max(pixels->width, pixels->height), LONGEST_SIDE);
}

static rn_status create_planes(rn_context *context, int width, int height, rn_array *planes) {
    return rn_array_create(context, RN_U16, RN_CPU, rn_max(width, 1), 3 * rn_max(height, 1), 1, planes);
}

rn_status rn_reduce_photo(rn_context *context, const rn_array *rgb, rn_array *planes) {
    const int factor = factor_for(rgb), width = rgb->width / factor, height = rgb->height / factor;
    RN_TRY(create_planes(context, width, height, planes));
    uint16_t *to = planes->data;
    for (int row = 0; row < 3 * height; row++) {
        const uint8_t *from =
            (const uint8_t *)rgb->data + row % height * factor * rgb->row_stride + row / height;
        for (int x = 0; x < width; x++) {
            int64_t sum = 0;
            for (int j = 0; j < factor; j++)
                for (int i = 0; i < factor; i++) sum += from[j * rgb->row_stride + (x * factor + i) * 3];
            *to++ = (uint16_t)(sum * 257 / (factor * factor));
        }
    }
    return RN_OK;
}

/* The balanced mean of one colour over a square of quads. Its samples sit off the quads' centres, so the
 * first and last of each row and column are weighted to bring all colours to one place. */
static float mean_of_quads(const rn_array *mosaic, const rn_sensor *sensor, int colour, int left, int top,
                           int side) {
    float sum = 0, total = 0;
    for (int y = top - 1; y <= top + side; y++) {
        const uint16_t *row = (const uint16_t *)((const char *)mosaic->data + y * mosaic->row_stride);
        const float down = rn_fmin((float)rn_min(y - top, top + side - 1 - y) * 0.5f + 0.75f, 1);
        for (int x = left - 1; x <= left + side; x++) {
            if (sensor->colour[y % 2][x % 2] != colour) continue;
            const float weight =
                down * rn_fmin((float)rn_min(x - left, left + side - 1 - x) * 0.5f + 0.75f, 1);
            const float black = sensor->black[y % 2][x % 2];
            sum += weight * ((float)row[x] - black) / (sensor->white - black), total += weight;
        }
    }
    return sum / (total * sensor->neutral[colour]);
}

rn_status rn_reduce_raw(rn_context *context, const rn_array *mosaic, const rn_sensor *sensor,
                        rn_array *planes) {
    const int side = rn_max(rn_round_up(factor_for(mosaic), 2), LEAST_RAW_FACTOR);
    const int width = (mosaic->width - 4) / side, height = (mosaic->height - 4) / side;
    RN_TRY(create_planes(context, width, height, planes));
    uint16_t *to = planes->data;
    for (int row = 0; row < 3 * height; row++) {
        for (int x = 0; x < width; x++) {
            const float light = rn_fclamp(
                mean_of_quads(mosaic, sensor, row / height, 2 + x * side, 2 + row % height * side, side), 0,
                1);
            const float code = light <= 0.0031308f ? light * 12.92f : 1.055f * powf(light, 1 / 2.4f) - 0.055f;
            *to++ = (uint16_t)lrintf(code * 65535);
        }
    }
    return RN_OK;
}
