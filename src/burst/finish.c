/* From a band's sums to camera RGB. Both ways start with the classical demosaic. Without a network, three
 * octaves of denoising and the output's grid follow. */
#include "burst/merge.h"

int rn_fine_margin(const rn_merge_state *m) {
    return m->model ? rn_restore_reach(&m->model->shape) : RN_ENLARGE_REACH;
}

int rn_picture_margin(const rn_merge_state *m) {
    if (m->model && !m->enlarging) return rn_fine_margin(m);
    if (m->model)
        return rn_ceil_div(rn_fine_margin(m) * m->sensor.height, m->summary.height) + RN_INTERPOLATE_REACH;
    int margin = m->enlarging ? RN_ENLARGE_REACH + 1 : 0;
    for (int level = 0; level < RN_DENOISE_LEVELS; level++) margin += rn_denoise_reach(level);
    return margin;
}

static rn_window shrink(rn_window window, int by) {
    return (rn_window){window.left + by, window.top + by, window.width - 2 * by, window.height - 2 * by};
}

static rn_status demosaic(rn_merge_state *m, const rn_tone *tone, rn_window window) {
    m->pictures[0].top = m->pictures[1].top = m->quality.top = window.top;
    m->pictures[0].rows = window.height;
    const float beside = m->model ? RN_BESIDE_FOR_NETWORK : m->sensor.period == 4 ? 0.1f : 0.5f;
    const demosaic_args args = {*tone,     m->sensor.period > 1 ? beside : 0, window, m->sums, m->pictures[0],
                                m->quality};
    return RN_LAUNCH(m->context, demosaic, &args, window.width, window.height, 1);
}

static rn_status finish_classically(rn_merge_state *m, const rn_tone *tone, rn_window window,
                                    const rn_outlet *out) {
    const rn_array *result = &out->result;
    RN_TRY(demosaic(m, tone, window));
    for (int level = 0; level < RN_DENOISE_LEVELS; level++) {
        window = shrink(window, rn_denoise_reach(level));
        const denoise_args denoise = {level,
                                      (float)(1 - m->options.denoise),
                                      window,
                                      m->pictures[level % 2],
                                      m->pictures[1 - level % 2],
                                      m->quality};
        RN_TRY(RN_LAUNCH(m->context, denoise, &denoise, window.width, window.height, 1));
    }
    const emit_args emit = {*tone, m->pictures[RN_DENOISE_LEVELS % 2], m->fine_sums, *out};
    if (m->enlarging) return RN_LAUNCH(m->context, enlarge, &emit, result->width, result->height, 1);
    return RN_LAUNCH(m->context, emit, &emit, result->width, result->height, 1);
}

static rn_status finish_by_network(rn_merge_state *m, const rn_tone *tone, rn_window window,
                                   const rn_outlet *out) {
    RN_TRY(demosaic(m, tone, rn_net_reach(window, 0, (rn_window){0, 0, m->sensor.width, m->sensor.height})));
    /* Not before: drafts use this memory, and a GPU now has work while the host converts the weights. */
    if (out->top == 0) RN_TRY(rn_net_load(m->context, &m->restorer.net, m->model));
    /* On the sensor's grid, cells start at red, which spares the network three of Bayer's four phases. */
    rn_cells cells = {.tone = *tone,
                      .base = m->pictures[0],
                      .sums = m->sums,
                      .has_moments = rn_has_moments(m),
                      .left = -m->sensor.red_x,
                      .top = -m->sensor.red_y};
    if (m->enlarging) {
        interpolate_args args = {m->pictures[0], m->fine_picture};
        args.to.top = m->fine_sums.top, args.to.rows = m->fine_sums.rows;
        RN_TRY(RN_LAUNCH(m->context, interpolate, &args, args.to.width, args.to.rows, 1));
        cells.base = args.to, cells.sums = m->fine_sums, cells.left = cells.top = 0;
        cells.enlargement = (float)(1 - 1 / m->options.scale);
    }
    return rn_restore(m->context, &m->restorer, &cells, (float)(1 - m->options.denoise), out);
}

static rn_tone tone_of(const rn_merge_state *m) {
    rn_noise noise = rn_scale_noise(rn_frame_noise(m, m->longest), m->result_gain);
    /* A monochrome sample is added to all three channels, which only the networks know. Coarse noise looks
     * like detail unless it is overstated. */
    const float factor = (rn_is_monochrome(m) && !m->model ? 3.0f : 1.0f) * sqrtf(m->coarseness);
    for (int c = 0; c < 3; c++) noise.a[c] *= factor, noise.b[c] *= factor;
    rn_tone tone = rn_choose_tone(&noise, m->balance, m->summary.range);
    tone.steep = m->envelope.c / 4;
    return tone;
}

rn_status rn_finish(rn_merge_state *m, int picture_top, int picture_rows, const rn_array *result, int top) {
    const int margin = rn_picture_margin(m);
    const rn_tone tone = tone_of(m);
    const rn_window window = {-margin, picture_top, m->sensor.width + 2 * margin, picture_rows};
    const rn_outlet out = {*result, top, m->summary.height, m->sums, rn_is_monochrome(m)};
    return (m->model ? finish_by_network : finish_classically)(m, &tone, window, &out);
}
