/* What follows from each frame's brightness: its noise, its weight, and the range of the result. */
#include <math.h>

#include "burst/merge.h"

#define FLICKER 1.25f /* frames within this factor of the reference are no bracket */

rn_noise rn_scale_noise(rn_noise noise, float gain) {
    for (int c = 0; c < 3; c++) noise.a[c] *= gain, noise.b[c] *= gain * gain;
    return noise;
}

/* Brightness that comes from a higher ISO brings no more light. */
rn_noise rn_frame_noise(const rn_merge_state *m, int frame) {
    const rn_member *own = &m->members[frame], *reference = &m->members[m->summary.reference];
    const float amplified = own->iso && reference->iso ? own->iso / reference->iso : 1;
    return rn_scale_noise(m->summary.noise, amplified / own->brightness);
}

bool rn_is_uneven(const rn_merge_state *m) {
    for (int i = 0; i < m->count; i++)
        if (m->members[i].brightness != 1) return true;
    return false;
}

void rn_settle_range(rn_merge_state *m) {
    const int reference = m->summary.reference;
    int shortest = reference, longest = reference;
    for (int i = 0; i < m->count; i++) {
        const float own = m->members[i].brightness;
        if (own < 1 / FLICKER && own < m->members[shortest].brightness) shortest = i;
        if (own > FLICKER && own > m->members[longest].brightness) longest = i;
    }
    m->longest = longest;
    m->summary.headroom = 1 / m->members[shortest].brightness;
    m->summary.range = m->members[longest].brightness * m->summary.headroom;
    m->result_gain = 1 / (m->summary.saturation * m->summary.headroom);
    const rn_worth dark = rn_frame_worth(m, longest), bright = rn_frame_worth(m, shortest);
    m->envelope = (rn_envelope){dark.a, dark.b, longest == shortest ? 0 : bright.a + bright.b};
}

rn_mosaic rn_result_mosaic(const rn_merge_state *m, const rn_slot *slot) {
    rn_mosaic mosaic = slot->mosaic;
    for (int site = 0; site < 4; site++)
        mosaic.gain[site] *= m->result_gain, mosaic.offset[site] *= m->result_gain;
    return mosaic;
}

/* A finished picture's highlights are compressed long before they clip. */
rn_worth rn_frame_worth(const rn_merge_state *m, int frame) {
    const rn_noise noise = rn_scale_noise(rn_frame_noise(m, frame), m->result_gain);
    const float clip = 1 / (m->members[frame].brightness * m->summary.headroom);
    const float fading = m->rendered && clip < 1 / FLICKER ? 0.5f : 0.05f;
    if (clip > 0.999f) return (rn_worth){noise.a[1], noise.b[1], 1e9f, 1};
    return (rn_worth){noise.a[1], noise.b[1], 0.98f * clip, 1 / (fading * clip)};
}

/* A finished picture's tones are known only roughly, and worse with each stop. */
float rn_tone_slack(const rn_merge_state *m, int frame) {
    return m->rendered ? fminf(0.2f * fabsf(log2f(m->members[frame].brightness)), 0.35f) : 0;
}

float rn_luma_ceiling(const rn_merge_state *m, int frame) {
    const float brightness = m->members[frame].brightness;
    if (brightness <= FLICKER) return INFINITY;
    const float first_to_clip =
        fminf(fminf(rn_site_balance(m, 0), rn_site_balance(m, 1)), rn_site_balance(m, 3));
    return RN_LUMA_ZERO + RN_LUMA_RANGE * first_to_clip * m->summary.saturation / brightness;
}
