#include "io/masters.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/kernel.h"
#include "core/try.h"

enum { AT_ONCE = 4 }; /* files that are decoded side by side */

#define PEDESTAL 4096.0f /* the black of a corrected frame, which leaves room for noise below it */

typedef struct reading {
    const rn_read_options *options;
    const char *const *paths;
    rn_input input[AT_ONCE];
    rn_status status[AT_ONCE];
    char message[AT_ONCE][RN_MESSAGE_SIZE];
} reading;

static void read_one(void *user, int64_t i) {
    reading *r = user;
    r->status[i] = rn_input_open(&r->input[i], r->paths[i], r->options, RN_WHOLE, r->message[i]);
}

/* The samples of one channel in a row that share a place in the pattern. */
typedef struct run {
    uint16_t *codes;
    size_t index; /* of the first in a master */
    ptrdiff_t count, code_step, step;
    float black, range;
} run;

static int runs_in(const rn_input *input) {
    return input->info.height * input->info.channels * input->info.sensor.period;
}

static run run_of(const rn_input *input, int index) {
    const rn_array *pixels = &input->pixels;
    const rn_sensor *sensor = &input->info.sensor;
    const int n = sensor->period, channels = pixels->channels;
    const int y = index / (n * channels), place = index % (n * channels), x = place / channels,
              c = place % channels;
    const float black = sensor->black[y % n][place];
    return (run){(uint16_t *)((char *)pixels->data + y * pixels->row_stride + x * pixels->pixel_stride +
                              c * pixels->channel_stride),
                 (size_t)y * (size_t)pixels->width * (size_t)channels + (size_t)place,
                 (pixels->width - x + n - 1) / n,
                 n * pixels->pixel_stride / 2,
                 (ptrdiff_t)n * channels,
                 black,
                 sensor->white - black};
}

static void add_signals(const rn_input *input, float share, float *sums) {
    for (int i = 0; i < runs_in(input); i++) {
        const run r = run_of(input, i);
        const float gain = share / r.range;
        for (ptrdiff_t k = 0; k < r.count; k++)
            sums[r.index + k * r.step] += ((float)r.codes[k * r.code_step] - r.black) * gain;
    }
}

static rn_status average(rn_context *context, reading *r, int count, const rn_raw_info *frames,
                         const char *first_frame, rn_masters *masters, float **mean) {
    const size_t samples = (size_t)frames->width * (size_t)frames->height * (size_t)frames->channels;
    if (!(*mean = calloc(samples, sizeof **mean))) return rn_fail(context, RN_ERROR_MEMORY, "out of memory");
    masters->bytes += samples * sizeof **mean;
    rn_status status = RN_OK;
    for (int done = 0; done < count && status == RN_OK; done += AT_ONCE, r->paths += AT_ONCE) {
        const int turn = rn_min(AT_ONCE, count - done);
        rn_run_parallel(context, read_one, r, turn);
        for (int i = 0; i < turn; i++) {
            char why[RN_MESSAGE_SIZE / 2];
            if (status == RN_OK && r->status[i] != RN_OK)
                status = rn_fail(context, r->status[i], "%s", r->message[i]);
            if (status == RN_OK && !rn_inputs_match(frames, &r->input[i].info, why, sizeof why))
                status = rn_fail(context, RN_ERROR_INPUT, "%s: %s %s", r->paths[i], why, first_frame);
            if (status == RN_OK) add_signals(&r->input[i], 1 / (float)count, *mean);
            rn_input_close(&r->input[i]);
        }
    }
    return status;
}

static int colour_of(const rn_raw_info *info, int x, int y, int channel) {
    const int n = info->sensor.period;
    return n > 1 ? info->sensor.colour[y % n][x % n] : info->channels > 1 ? channel : 1;
}

/* Each colour's mean round a node of the grid. */
static void measure_node(const float *flat, const rn_raw_info *info, int column, int row, float *light) {
    const int reach =
        rn_max(rn_max(info->width / RN_SHADING_WIDTH, info->height / RN_SHADING_HEIGHT) / 2, RN_MAX_PERIOD);
    const int x0 = column * info->width / (RN_SHADING_WIDTH - 1),
              y0 = row * info->height / (RN_SHADING_HEIGHT - 1);
    double sum[3] = {0}, count[3] = {0};
    for (int y = rn_max(y0 - reach, 0); y < rn_min(y0 + reach, info->height); y++) {
        for (int x = rn_max(x0 - reach, 0); x < rn_min(x0 + reach, info->width); x++) {
            for (int c = 0; c < info->channels; c++) {
                const int colour = colour_of(info, x, y, c);
                sum[colour] +=
                    flat[((size_t)y * (size_t)info->width + (size_t)x) * (size_t)info->channels + (size_t)c],
                    count[colour]++;
            }
        }
    }
    for (int c = 0; c < 3; c++) light[c] = (float)(count[c] ? sum[c] / count[c] : sum[1] / count[1]);
}

static float gain_at(const rn_gain_grid *grid, const rn_raw_info *info, int x, int y, int c) {
    const float u = ((float)x + 0.5f) * (RN_SHADING_WIDTH - 1) / (float)info->width,
                v = ((float)y + 0.5f) * (RN_SHADING_HEIGHT - 1) / (float)info->height;
    const int column = (int)u, row = (int)v;
    const float across = u - (float)column, down = v - (float)row;
    return (grid->gain[row][column][c] * (1 - across) + grid->gain[row][column + 1][c] * across) *
               (1 - down) +
           (grid->gain[row + 1][column][c] * (1 - across) + grid->gain[row + 1][column + 1][c] * across) *
               down;
}

/* Each colour keeps its level where the flat is brightest, so the white balance stays. */
static rn_status split_flat(rn_context *context, const char *path, const rn_raw_info *info, float *flat,
                            rn_gain_grid *smooth) {
    enum { NODES = RN_SHADING_HEIGHT * RN_SHADING_WIDTH };
    float (*nodes)[3] = (float (*)[3])smooth->gain, most[3] = {0};
    for (int i = 0; i < NODES; i++) {
        measure_node(flat, info, i % RN_SHADING_WIDTH, i / RN_SHADING_WIDTH, nodes[i]);
        for (int c = 0; c < 3; c++) most[c] = fmaxf(most[c], nodes[i][c]);
    }
    for (int c = 0; c < 3; c++) {
        if (!(most[c] > 0.005f && most[c] < 0.98f))
            return rn_fail(context, RN_ERROR_INPUT, "%s: too %s for a flat frame", path,
                           most[c] > 0.5f ? "bright" : "dark");
        for (int i = 0; i < NODES; i++) nodes[i][c] = most[c] / fmaxf(nodes[i][c], most[c] / 32);
    }
    for (int y = 0; y < info->height; y++) {
        for (int x = 0; x < info->width; x++) {
            for (int c = 0; c < info->channels; c++, flat++) {
                const int colour = colour_of(info, x, y, c);
                const float expected = most[colour] / gain_at(smooth, info, x, y, colour);
                *flat = expected / rn_fclamp(*flat, expected / 4, expected * 4);
            }
        }
    }
    return RN_OK;
}

rn_status rn_read_masters(rn_context *context, const rn_read_options *options, const rn_raw_info *frames,
                          const char *first_frame, rn_masters *masters, rn_gain_grid *smooth) {
    reading r = {.options = options, .paths = options->darks};
    if (options->dark_count > 0)
        RN_TRY(average(context, &r, options->dark_count, frames, first_frame, masters, &masters->dark));
    if (options->flat_count <= 0) return RN_OK;
    r.paths = options->flats;
    RN_TRY(average(context, &r, options->flat_count, frames, first_frame, masters, &masters->flat));
    return split_flat(context, options->flats[0], frames, masters->flat, smooth);
}

/* The signal at which a frame has clipped. It is the greatest if many samples reach that, even below the
 * stated white. */
static float find_top(const rn_input *input) {
    float top = 0;
    int64_t reached = 0;
    for (int i = 0; i < runs_in(input); i++) {
        const run r = run_of(input, i);
        uint16_t most = 0;
        for (ptrdiff_t k = 0; k < r.count; k++)
            most = r.codes[k * r.code_step] > most ? r.codes[k * r.code_step] : most;
        const float peak = ((float)most - r.black) / r.range;
        if (peak > top * 1.002f) top = peak, reached = 0;
        for (ptrdiff_t k = 0; peak >= top * 0.998f && k < r.count; k++)
            reached += r.codes[k * r.code_step] == most;
    }
    return reached > 100 ? fminf(top, 1) : 1;
}

/* What has clipped stays so, and nothing passes it. */
void rn_apply_masters(const rn_masters *masters, rn_input *input) {
    if (!masters->dark && !masters->flat) return;
    const float top = find_top(input);
    for (int i = 0; i < runs_in(input); i++) {
        const run r = run_of(input, i);
        const float gain = 1 / r.range;
        for (ptrdiff_t k = 0; k < r.count; k++) {
            const size_t at = r.index + (size_t)(k * r.step);
            const float signal = ((float)r.codes[k * r.code_step] - r.black) * gain;
            const float corrected =
                (signal - (masters->dark ? masters->dark[at] : 0)) * (masters->flat ? masters->flat[at] : 1);
            r.codes[k * r.code_step] = (uint16_t)rn_fclamp(
                (signal > 0.998f * top ? top : rn_fmin(corrected, top)) * (65535 - PEDESTAL) + PEDESTAL +
                    0.5f,
                0, 65535);
        }
    }
    rn_sensor *sensor = &input->info.sensor;
    memcpy(sensor->black, rn_sensor_mosaic("mono", PEDESTAL, 0).black, sizeof sensor->black);
    sensor->white = 65535;
}

void rn_masters_destroy(rn_masters *masters) {
    free(masters->dark);
    free(masters->flat);
    *masters = (rn_masters){0};
}
