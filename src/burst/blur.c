/* A blurred frame has much less contrast, across or down, than the sharper frames of its exposure, or than a
 * reference of a shorter one. Only what it shares with the reference counts, or a frame that has moved off
 * the detail would seem blurred. */
#include <math.h>

#include "burst/merge.h"
#include "core/median.h"

#define NOISE_TWISTS 0.955f /* in a guide of white noise, the contrast across over the diagonal one */
#define BLURRED 0.55f       /* a frame's detail over the usual */
#define UNSTEADY 0.12f      /* the part by which noise may differ between frames, as under a changing sky */
#define SEEN 0.25f          /* detail over noise, below which it is too unsure to judge by */

typedef struct contrasts {
    float of[RN_CONTRASTS];
} contrasts;

/* As if the frame saw all that the reference does. */
static contrasts measure(const rn_merge_state *m, int frame) {
    const rn_swatch *own = rn_blocks_of(m, frame), *reference = rn_blocks_of(m, m->summary.reference);
    contrasts sum = {0}, shared = {0}, whole = {0};
    for (int i = 0; i < RN_BLOCKS; i++)
        for (int k = 0; k < RN_CONTRASTS; k++)
            sum.of[k] += own[i].contrast[k], whole.of[k] += reference[i].contrast[k],
                shared.of[k] += own[i].peak < RN_UNSEEN ? reference[i].contrast[k] : 0;
    for (int k = 0; k < RN_CONTRASTS; k++)
        sum.of[k] = shared.of[k] > 0 ? sum.of[k] / shared.of[k] * whole.of[k] : whole.of[k];
    const float both = whole.of[RN_ACROSS] + whole.of[RN_DOWN];
    if (m->members[frame].start == RN_START_AT_LANDMARKS &&
        both > 0) { /* its across may be the reference's down */
        const float kept = (sum.of[RN_ACROSS] + sum.of[RN_DOWN]) / both;
        sum.of[RN_ACROSS] = kept * whole.of[RN_ACROSS], sum.of[RN_DOWN] = kept * whole.of[RN_DOWN];
    }
    return sum;
}

/* The softest frame tells the noise best. A few lucky ones do not set the standard. */
static bool is_softer_than_peers(const rn_merge_state *m, const contrasts *all, int frame, int way) {
    float values[RN_MAX_FRAMES], noise = INFINITY;
    int peers = 0;
    for (int i = 0; i < m->count; i++) {
        if (m->members[i].use == RN_FRAME_UNLIKE ||
            !rn_one_exposure(m->members[i].brightness, m->members[frame].brightness))
            continue;
        values[peers++] = all[i].of[way];
        noise = fminf(noise, NOISE_TWISTS * all[i].of[RN_TWISTS]);
    }
    rn_sort_floats(values, peers);
    const float usual = values[peers - 1 - peers / 4] - noise;
    return all[frame].of[way] - noise < BLURRED * usual - UNSTEADY * noise && usual > SEEN * noise;
}

static float detail(const rn_swatch *block, int way) {
    return block->contrast[way] - NOISE_TWISTS * block->contrast[RN_TWISTS];
}

/* A bracket's long frame has no peers. Only blocks that keep their light count, and none for more than its
 * share, so that the edges of something that moves cannot decide. */
static bool is_softer_than_reference(const rn_merge_state *m, int frame, int way) {
    const float brightness = m->members[frame].brightness, top = rn_block_top(m);
    if (brightness < 1.2f || m->rendered) return false;
    const rn_swatch *own = rn_blocks_of(m, frame), *reference = rn_blocks_of(m, m->summary.reference);
    float values[RN_BLOCKS], kept = 0, usual = 0, noise = 0;
    int shared[RN_BLOCKS], count = 0;
    for (int i = 0; i < RN_BLOCKS; i++)
        if (own[i].peak < top && reference[i].peak < top &&
            fabsf(own[i].mean / brightness - reference[i].mean) < 0.1f * reference[i].mean)
            values[count] = reference[i].contrast[way], shared[count++] = i;
    if (count < RN_BLOCKS / 8) return false;
    rn_sort_floats(values, count);
    for (int n = 0; n < count; n++) {
        const int i = shared[n];
        const float weight = 1 / (fmaxf(reference[i].contrast[way], values[count * 4 / 5]) + 1e-9f);
        kept += weight * detail(&own[i], way), usual += weight * detail(&reference[i], way),
            noise += weight * reference[i].contrast[RN_TWISTS];
    }
    return usual > SEEN * noise && kept < BLURRED * usual;
}

void rn_mark_blurred(rn_merge_state *m) {
    contrasts all[RN_MAX_FRAMES];
    for (int i = 0; i < m->count; i++) all[i] = measure(m, i);
    for (int i = 0; i < m->count; i++)
        for (int way = RN_ACROSS;
             way <= RN_DOWN && m->members[i].use == RN_FRAME_USED && i != m->summary.reference; way++)
            if (is_softer_than_peers(m, all, i, way) || is_softer_than_reference(m, i, way))
                m->members[i].use = RN_FRAME_BLURRED;
}
