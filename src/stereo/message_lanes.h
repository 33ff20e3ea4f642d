/* What a neighbour tells each of a pixel's candidates: the least, over its own, of their belief and the cost
 * of the change, less its least belief, and at most `most`. */
#ifndef RN_STEREO_MESSAGE_LANES_H
#define RN_STEREO_MESSAGE_LANES_H

#include "core/words.h"
#include "stereo/beliefs_kernel.h"

#if LANES > 4
#include "core/cpu/halves.h"
#endif

typedef struct neighbour {
    const int *candidates, *heard;
    ptrdiff_t plane;
    int count;
    int others; /* the bytes of what it heard from anyone else */
} neighbour;

enum { IN_FLIGHT = PER_DEVICE(1, 4) }; /* candidates */

/* Gives a candidate's index, and its belief in that. */
INLINE vi belief_in(const neighbour *n, int k, vi *index) {
    const ptrdiff_t at = k * n->plane;
    const vi candidate = load_ints(n->candidates + at), heard = load_ints(n->heard + at);
    /* The planes are too many for a CPU to follow. */
    prefetch(n->candidates + at, 128), prefetch(n->heard + at, 128);
    *index = candidate & RN_KEY_INDEX;
    return (candidate >> RN_KEY_SHIFT) + sum_bytes(heard & n->others);
}

INLINE void tell_in_floats(neighbour n, const vi *targets, int group, int step, vi most, vi *told) {
    vf least = splat(1e9f), costs[2 * RN_TARGETS];
    TIMES(t, group) costs[t] = least;
    for (int k = 0; k < n.count; k += IN_FLIGHT) {
        vi beliefs[IN_FLIGHT], indices[IN_FLIGHT];
        TIMES(i, IN_FLIGHT) beliefs[i] = belief_in(&n, rn_min(k + i, n.count - 1), &indices[i]);
        TIMES(i, IN_FLIGHT) {
            const vf belief = to_float(beliefs[i]), index = to_float(indices[i]);
            least = vmin(least, belief);
            TIMES(t, group)
                costs[t] = vmin(costs[t], vabs(index - to_float(targets[t])) * (float)step + belief);
        }
    }
    TIMES(t, group) told[t] = to_int(vmin(costs[t] - least, to_float(most)));
}

#if LANES > 4
/* Two targets share a lane. A cost that wraps round is still more than any message: see RN_PAIRED_COST. */
INLINE void tell_in_halves(neighbour n, const vi *targets, int group, int step, vi most, vi *told) {
    vh least = ~(vh){0}, costs[RN_TARGETS], pairs[RN_TARGETS];
    TIMES(t, group / 2)
        costs[t] = least, pairs[t] = (vh)pair_of(targets[2 * t], targets[2 * t + 1]) * (uint16_t)step;
    for (int k = 0; k < n.count; k++) {
        vi index;
        const vh belief = low_halves_twice(belief_in(&n, k, &index)),
                 place = low_halves_twice(index) * (uint16_t)step;
        least = min_halves(least, belief);
        TIMES(t, group / 2) costs[t] = min_halves(costs[t], size_of_halves(place - pairs[t]) + belief);
    }
    TIMES(t, group / 2) {
        const vi both = (vi)min_halves(costs[t] - least, low_halves_twice(most));
        told[2 * t] = both & 0xffff, told[2 * t + 1] = both >> 16;
    }
}
#else
#define tell_in_halves tell_in_floats
#endif

#endif
