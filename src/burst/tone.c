#include <math.h>

#include "burst/finish_kernel.h"

rn_tone rn_choose_tone(const rn_noise *noise, const float *balance, float range) {
    rn_tone tone = {.knee = 0.004f / range};
    float precision = 0;
    for (int c = 0; c < 3; c++) {
        /* The curve must be nearly straight across the noise at black, or it would shift and tint the mean.
         */
        const float gain = tone.balance[c] = balance[c];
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
