/* What a frame's values mean, and whether it can join the others. */
#include <stdio.h>
#include <string.h>

#include "burst/merge.h"
#include "core/array.h"

rn_sensor rn_sensor_bayer(const char *pattern, float black, float white) {
    rn_sensor sensor = {.white = white, .neutral = {1, 1, 1}};
    if (!pattern || strlen(pattern) != 4 || strspn(pattern, "RGB") != 4) return sensor;
    sensor.period = 2;
    for (int i = 0; i < 4; i++) {
        sensor.colour[i / 2][i % 2] = pattern[i] == 'R' ? 0 : pattern[i] == 'G' ? 1 : 2;
        sensor.black[i / 2][i % 2] = black;
    }
    return sensor;
}

/* The index of red in the 2x2 pattern, or -1 if it is not Bayer's. */
static int find_red(const rn_sensor *sensor) {
    for (int red = 0; red < 4 && sensor->period == 2; red++) {
        bool fits = true;
        for (int site = 0; site < 4; site++)
            fits &= sensor->colour[(site ^ red) / 2][(site ^ red) % 2] == (site + 1) / 2;
        if (fits) return red;
    }
    return -1;
}

static rn_status calibrate(rn_merge_state *m, rn_slot *slot, const char *name) {
    const rn_array *pixels = &slot->read.pixels;
    const rn_sensor *sensor = &slot->read.sensor;
    RN_TRY(rn_array_check(m->context, pixels, name));
    if (pixels->width != m->sensor.width || pixels->height != m->sensor.height)
        return rn_fail(m->context, RN_ERROR_INPUT, "%s: %dx%d, but the burst is %dx%d", name, pixels->width,
                       pixels->height, m->sensor.width, m->sensor.height);
    const int red = find_red(sensor);
    if (pixels->type != RN_U16 || pixels->channels != 1 || red < 0)
        return rn_fail(m->context, RN_ERROR_UNSUPPORTED, "%s: only 16-bit Bayer mosaics can be merged", name);
    for (int site = 0; site < 4; site++) {
        const float black = sensor->black[(site ^ red) / 2][(site ^ red) % 2], range = sensor->white - black;
        if (!(range >= 1 && range <= 65536 && black >= 0))
            return rn_fail(m->context, RN_ERROR_INPUT, "%s: black level %g and white level %g leave no range",
                           name, black, sensor->white);
        slot->mosaic.gain[site] = 1 / range;
        slot->mosaic.offset[site] = -black / range;
    }
    if (m->calibrated) {
        if (red == 2 * m->sensor.red_y + m->sensor.red_x) return RN_OK;
        return rn_fail(m->context, RN_ERROR_INPUT, "%s: its colour pattern is not the burst's", name);
    }
    for (int c = 0; c < 3; c++) {
        m->balance[c] = sensor->neutral[1] / sensor->neutral[c];
        if (!(m->balance[c] > 1.0f / 64 && m->balance[c] < 64))
            return rn_fail(m->context, RN_ERROR_INPUT, "%s: its white balance is not usable", name);
    }
    m->sensor.red_x = red % 2;
    m->sensor.red_y = red / 2;
    m->calibrated = true;
    return RN_OK;
}

rn_status rn_calibrate(rn_merge_state *m, rn_slot *slot) {
    char number[32];
    snprintf(number, sizeof number, "frame %d", slot->frame);
    return calibrate(m, slot, slot->read.name ? slot->read.name : number);
}

rn_status rn_check_frame_size(rn_context *context, int width, int height) {
    if (rn_min(width, height) >= RN_MIN_FRAME_SIDE && rn_max(width, height) <= RN_MAX_FRAME_SIDE &&
        (int64_t)width * height <= RN_MAX_FRAME_PIXELS)
        return RN_OK;
    return rn_fail(context, RN_ERROR_UNSUPPORTED,
                   "a frame of %dx%d; sides are %d to %d pixels, and %d megapixels is the most", width,
                   height, RN_MIN_FRAME_SIDE, RN_MAX_FRAME_SIDE, RN_MAX_FRAME_PIXELS / 1000000);
}
