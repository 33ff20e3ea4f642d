/* What a frame's values mean, and whether it can join the others. */
#include <stdio.h>
#include <string.h>

#include "burst/merge.h"
#include "core/array.h"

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

/* Finishing needs every colour near every pixel. */
static bool has_colours_nearby(const rn_sensor_layout *layout) {
    for (int at = 0; at < layout->period * layout->period; at++) {
        int found = 0;
        for (int i = 0; i < 9; i++)
            found |= rn_channels_at(layout, at % layout->period + i % 3, at / layout->period + i / 3);
        if (found != 7) return false;
    }
    return true;
}

static bool lay_out(const rn_sensor *sensor, int channels, rn_sensor_layout *layout) {
    const int red = find_red(sensor), n = sensor->period;
    if (n < 1 || n > RN_MAX_PERIOD || (channels != 1 && n != 1)) return false;
    if (red >= 0) {
        layout->red_x = red % 2, layout->red_y = red / 2;
        return true;
    }
    layout->period = n;
    for (int i = 0; i < n * n; i++) {
        const int colour = sensor->colour[i / n][i % n];
        if (colour > (n == 1 ? RN_ALL_COLOURS : 2)) return false;
        layout->channels[i / n][i % n] = (uint16_t)(colour == RN_ALL_COLOURS ? 7 : 1 << colour);
    }
    rn_link_channels(layout);
    return has_colours_nearby(layout);
}

/* Outside Bayer's pattern, a site is all pixels of its colour. */
static float black_of(const rn_merge_state *m, const rn_sensor *sensor, int site) {
    const int n = m->sensor.period, colour = (site + 1) / 2;
    if (!n) return sensor->black[site / 2 ^ m->sensor.red_y][site % 2 ^ m->sensor.red_x];
    if (n == 1) return sensor->black[0][m->source->full_colour ? colour : 0];
    float sum = 0, pixels = 0;
    for (int i = 0; i < n * n; i++)
        if (sensor->colour[i / n][i % n] == colour) sum += sensor->black[i / n][i % n], pixels++;
    return sum / pixels;
}

void rn_set_gains(const rn_merge_state *m, rn_slot *slot) {
    for (int site = 0; site < 4; site++) {
        const float black = black_of(m, &slot->read.sensor, site);
        const float range = (slot->read.sensor.white - black) * m->members[slot->frame].brightness;
        slot->mosaic.gain[site] = 1 / range;
        slot->mosaic.offset[site] = -black / range;
    }
}

/* The burst takes its pattern and white balance from the first frame that is read. */
static rn_status adopt(rn_merge_state *m, const rn_sensor *sensor, const rn_sensor_layout *layout,
                       const char *name) {
    for (int c = 0; c < 3; c++) {
        m->balance[c] = sensor->neutral[1] / sensor->neutral[c];
        if (!(m->balance[c] > 1.0f / 64 && m->balance[c] < 64))
            return rn_fail(m->context, RN_ERROR_INPUT, "%s: its white balance is not usable", name);
    }
    m->sensor = *layout;
    m->rendered = sensor->rendered;
    m->calibrated = true;
    for (int c = 0; c < 3 && rn_is_monochrome(m); c++) m->balance[c] = 1;
    return RN_OK;
}

static float known(float value) { return value > 0 && isfinite(value) ? value : 0; }

static rn_status calibrate(rn_merge_state *m, rn_slot *slot, const char *name) {
    const rn_array *pixels = &slot->read.pixels;
    const rn_sensor *sensor = &slot->read.sensor;
    RN_TRY(rn_array_check(m->context, pixels, name));
    if (pixels->width != m->sensor.width || pixels->height != m->sensor.height)
        return rn_fail(m->context, RN_ERROR_INPUT, "%s: %dx%d, but the burst is %dx%d", name, pixels->width,
                       pixels->height, m->sensor.width, m->sensor.height);
    if (pixels->type != RN_U16 || pixels->channels != (m->source->full_colour ? 3 : 1))
        return rn_fail(m->context, RN_ERROR_UNSUPPORTED,
                       "%s: frames are u16, all of one channel or all of three", name);
    rn_sensor_layout layout = {.width = pixels->width, .height = pixels->height};
    if (!lay_out(sensor, pixels->channels, &layout))
        return rn_fail(
            m->context, RN_ERROR_UNSUPPORTED,
            "%s: a mosaic must have red, green and blue in every 3x3 pixels, and three channels no "
            "pattern",
            name);
    if (!m->calibrated) RN_TRY(adopt(m, sensor, &layout, name));
    if (memcmp(&layout, &m->sensor, sizeof layout) != 0)
        return rn_fail(m->context, RN_ERROR_INPUT, "%s: its colour pattern is not the burst's", name);
    for (int site = 0; site < 4; site++) {
        const float black = black_of(m, sensor, site), range = sensor->white - black;
        if (!(range >= 1 && range <= 65536 && black >= 0))
            return rn_fail(m->context, RN_ERROR_INPUT, "%s: black level %g and white level %g leave no range",
                           name, black, sensor->white);
    }
    m->members[slot->frame].exposure = known(sensor->exposure);
    m->members[slot->frame].iso = known(sensor->iso);
    return RN_OK;
}

rn_status rn_calibrate(rn_merge_state *m, rn_slot *slot) {
    char number[32];
    snprintf(number, sizeof number, "frame %d", slot->index);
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
