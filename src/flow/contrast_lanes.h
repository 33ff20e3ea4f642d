/* A frame's contrast: the range of values that one tile in 25 exceeds, among those that are not flat. It
 * follows the frame's scale, and neither its offset nor a lamp or a caption in it. A blank frame has 0. */
#ifndef RN_FLOW_CONTRAST_LANES_H
#define RN_FLOW_CONTRAST_LANES_H

#include "core/team.h"

enum { THREADS = 256 };

INLINE float count_tiles_over(const float *highs, int tiles, float range) {
    vf count = splat(0.0f);
    FOR_TURNS(i, tiles)
        count +=
            pick((load(highs + i) - load(highs + tiles + i) > range) & (lane_index(i) < tiles), 1.0f, 0.0f);
    return team_sum(count);
}

/* `highs` is followed by as many lows. Rounding must not pass for texture, so there is a floor. */
INLINE float find_contrast(const float *highs, int tiles, bool whole_numbers) {
    vf high = splat(*highs), negated_low = splat(-highs[tiles]);
    FOR_TURNS(i, tiles) {
        const vm real = lane_index(i) < tiles;
        high = pick(real, vmax(high, load(highs + i)), high);
        negated_low = pick(real, vmax(negated_low, -load(highs + tiles + i)), negated_low);
    }
    const float top = team_max(high), negated_bottom = team_max(negated_low), range = top + negated_bottom;
    if (range == 0) return 0;
    const float allowed = count_tiles_over(highs, tiles, 0) / 25;
    float least = rn_fmax(rn_fmax(top, negated_bottom) * 1e-5f, whole_numbers ? 48 : 1e-30f),
          most = rn_fmax(range, least);
    for (int halving = 0; halving < 14 && allowed > 0; halving++) {
        const float middle = sqrtf(least) * sqrtf(most);
        if (count_tiles_over(highs, tiles, middle) > allowed)
            least = middle;
        else
            most = middle;
    }
    return most;
}

#endif
