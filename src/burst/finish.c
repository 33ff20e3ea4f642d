/* From a band's sums to camera RGB: demosaic, three octaves of denoising, then the output's grid. */
#include <math.h>

#include "burst/merge.h"

static rn_tone choose_tone(const rn_merge_state *m) {
    const rn_noise *noise = &m->summary.noise;
    rn_tone tone = {.knee = 0.004f};
    float precision = 0;
    for (int c = 0; c < 3; c++) {
        /* The curve must be nearly straight across the noise at black, or it would shift and tint the mean.
         */
        const float gain = tone.balance[c] = m->balance[c];
        tone.knee = fmaxf(tone.knee, gain * (2 * sqrtf(noise->b[c]) + 2 * noise->a[c]));
        tone.faint = fmaxf(tone.faint, 0.05f * gain * sqrtf(noise->b[c]));
        precision += tone.luma[c] = (c == 1 ? 2.0f : 1.0f) / gain;
    }
    tone.root = sqrtf(tone.knee);
    for (int c = 0; c < 3; c++) {
        const float gain = tone.balance[c];
        tone.a[c] = noise->a[c] * gain / 4;
        tone.b[c] = noise->b[c] * gain * gain / 4 - tone.a[c] * tone.knee;
        tone.luma[c] /= precision;
    }
    return tone;
}

int rn_picture_margin(const rn_merge_state *m) {
    int margin = m->enlarging ? RN_ENLARGE_REACH + 1 : 0;
    for (int level = 0; level < RN_DENOISE_LEVELS; level++) margin += rn_denoise_reach(level);
    return margin;
}

static rn_window shrink(rn_window window, int by) {
    return (rn_window){window.left + by, window.top + by, window.width - 2 * by, window.height - 2 * by};
}

rn_status rn_finish(rn_merge_state *m, int picture_top, int picture_rows, const rn_array *result, int top) {
    const int margin = rn_picture_margin(m);
    const rn_tone tone = choose_tone(m);
    rn_window window = {-margin, picture_top, m->sensor.width + 2 * margin, picture_rows};
    m->pictures[0].top = m->pictures[1].top = m->quality.top = picture_top;

    const demosaic_args demosaic = {tone, window, m->sums, m->pictures[0], m->quality};
    RN_TRY(RN_LAUNCH(m->context, demosaic, &demosaic, window.width, window.height, 1));
    for (int level = 0; level < RN_DENOISE_LEVELS; level++) {
        window = shrink(window, rn_denoise_reach(level));
        const denoise_args denoise = {level, window, m->pictures[level % 2], m->pictures[1 - level % 2],
                                      m->quality};
        RN_TRY(RN_LAUNCH(m->context, denoise, &denoise, window.width, window.height, 1));
    }
    const emit_args emit = {tone, m->pictures[RN_DENOISE_LEVELS % 2], m->fine_sums, *result, top};
    if (m->enlarging) return RN_LAUNCH(m->context, enlarge, &emit, result->width, result->height, 1);
    return RN_LAUNCH(m->context, emit, &emit, result->width, result->height, 1);
}
