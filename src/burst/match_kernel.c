/* Tile matching: a whole-pixel search, a parabola, then Lucas-Kanade. Global motion has been taken out of
 * both images, so a shift of zero means "follows the global model". */
#include "burst/match_kernel.h"

#include <stdlib.h>

#include "burst/match_lanes.h"

INLINE guess search_round(const search *s, guess centre, int radius) {
    guess best = centre;
    for (int y = centre.y - radius; y <= centre.y + radius; y++)
        for (int x = centre.x - radius; x <= centre.x + radius; x++)
            if (x != centre.x || y != centre.y) try_shift(s, &best, x, y);
    return best;
}

/* The best shift among the four nearest tiles of the level above: beside a moving object, one is right. */
INLINE guess inherit(const search *s, const rn_level *level, const float *parent, rn_tile tile, guess best) {
    int last_x = 0, last_y = 0;
    for (int i = 0; i < 4; i++) {
        const int column = rn_clamp((tile.x - 1 + 2 * (i & 1)) >> 1, 0, level->tiles_x - 1);
        const int row = rn_clamp((tile.y - 1 + (i & 2)) >> 1, 0, level->tiles_y - 1);
        const float *shift = parent + row * level->tiles_x + column;
        const int x = (int)rintf(2 * shift[0]), y = (int)rintf(2 * shift[rn_field_pitch(level)]);
        if ((x || y) && (x != last_x || y != last_y)) try_shift(s, &best, x, y);
        last_x = x, last_y = y;
    }
    return best;
}

/* `noise_cost` is what noise alone costs. A distant match must be clearly better than the best near one, or a
 * flat or repeating tile would wander. */
INLINE valley search_tile(const search *s, const match_args *a, rn_tile tile, float noise_cost) {
    const guess still = {0, 0, cost_at(s, 0, 0)};
    const valley near = descend(s, still, 2);
    const float to_beat = (near.bottom.cost - 0.4f * noise_cost) / 1.5f;
    if (to_beat < 0.5f * noise_cost) return near;
    const float *parent = a->pair[tile.z].parent;
    guess far = parent ? inherit(s, &a->parent_level, parent, tile, near.bottom) : near.bottom;
    if (a->radius > 0) far = search_round(s, far, a->radius);
    if (far.x == near.bottom.x && far.y == near.bottom.y) return near;
    const valley found = descend(s, far, 2);
    const bool next_to_near =
        abs(found.bottom.x - near.bottom.x) <= 1 && abs(found.bottom.y - near.bottom.y) <= 1;
    return found.bottom.cost < to_beat || next_to_near ? found : near;
}

KERNEL(match, 1, 1) {
    SCRATCH patch pattern;
    const rn_match_pair *pair = &a->pair[tile.z];
    const search s = begin_search(pair, &a->level, tile, pattern);
    const valley best = search_tile(&s, a, tile, s.noise_cost);
    estimate found = bottom_of(&best, s.noise_cost);
    if (a->refine && both_show(pair, &a->level, tile)) found = refine(&s, pair, best.bottom, found);
    store_estimate(pair->field, &a->level, tile, found);
}
