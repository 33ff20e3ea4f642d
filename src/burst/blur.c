/* A blurred frame has much less contrast, across or down, than is usual at its exposure. Only what it shares
 * with the reference counts, or a frame that has moved off the detail would seem blurred. */
#include <math.h>

#include "burst/median.h"
#include "burst/merge.h"

#define NOISE_TWISTS 0.955f /* in a guide of white noise, the contrast across over the diagonal one */
#define BLURRED 0.55f       /* a frame's detail over the usual */
#define SEEN 0.25f          /* detail over noise, below which it is too unsure to judge by */

typedef struct contrasts {
    float of[RN_CONTRASTS];
} contrasts;

/* As if the frame saw all that the reference does. */
static contrasts measure(const rn_merge_state *m, int frame) {
    const rn_swatch *own = m->host_blocks + (ptrdiff_t)frame * RN_BLOCKS,
                    *reference = m->host_blocks + (ptrdiff_t)m->summary.reference * RN_BLOCKS;
    contrasts sum = {0}, shared = {0}, whole = {0};
    for (int i = 0; i < RN_BLOCKS; i++)
        for (int k = 0; k < RN_CONTRASTS; k++)
            sum.of[k] += own[i].contrast[k], whole.of[k] += reference[i].contrast[k],
                shared.of[k] += own[i].peak < RN_UNSEEN ? reference[i].contrast[k] : 0;
    for (int k = 0; k < RN_CONTRASTS; k++)
        sum.of[k] = shared.of[k] > 0 ? sum.of[k] / shared.of[k] * whole.of[k] : whole.of[k];
    return sum;
}

/* The softest frame tells the noise best. */
static bool is_blurred(const rn_merge_state *m, const contrasts *all, int frame, int way) {
    float values[RN_MAX_FRAMES], noise = INFINITY;
    int peers = 0;
    for (int i = 0; i < m->count; i++) {
        if (m->members[i].use == RN_FRAME_UNLIKE ||
            !rn_one_exposure(m->members[i].brightness, m->members[frame].brightness))
            continue;
        values[peers++] = all[i].of[way];
        noise = fminf(noise, NOISE_TWISTS * all[i].of[RN_TWISTS]);
    }
    const float usual = rn_median(values, peers) - noise;
    return all[frame].of[way] - noise < BLURRED * usual && usual > SEEN * noise;
}

void rn_mark_blurred(rn_merge_state *m) {
    contrasts all[RN_MAX_FRAMES];
    for (int i = 0; i < m->count; i++) all[i] = measure(m, i);
    for (int i = 0; i < m->count; i++)
        if (m->members[i].use == RN_FRAME_USED && i != m->summary.reference &&
            (is_blurred(m, all, i, RN_ACROSS) || is_blurred(m, all, i, RN_DOWN)))
            m->members[i].use = RN_FRAME_BLURRED;
}
