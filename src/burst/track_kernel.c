/* Things move steadily and in one piece, so a tile that the search has lost is found again where the frame
 * before says it was heading, or where a neighbour went. This has no limit of distance. */
#include "burst/track_kernel.h"

#include <stdlib.h>

#include "burst/match_lanes.h"

#define SURE 4.0f      /* the information that a tile needs to be followed */
#define ROUNDING 0.15f /* the squared error that a whole shift may have, in pixels */
#define FITS 1.5f      /* the cost, over the tolerated one, up to which a tile fits */
#define MISFITS 3.0f   /* and from which it does not */
#define BETTER 1.3f    /* the factor by which another shift must cost less */

enum { OFFERS = 18 };

/* The shift that one of the 3x3 tiles offers, in this frame or the earlier one, if it is news. */
INLINE bool offer(const track_args *a, rn_tile tile, int index, guess own, guess *offered) {
    const int column = tile.x + index % 3 - 1, row = tile.y + index % 9 / 3 - 1;
    const float *field = index < 9 ? a->field : a->earlier;
    if (!field || column < 0 || row < 0 || column >= a->level.tiles_x || row >= a->level.tiles_y)
        return false;
    const estimate other = load_estimate(field, &a->level, column, row);
    const float pace = index < 9 ? 1 : a->pace;
    offered->x = (int)rintf(other.x * pace), offered->y = (int)rintf(other.y * pace);
    return other.xx + other.yy > SURE && (abs(offered->x - own.x) > 1 || abs(offered->y - own.y) > 1);
}

INLINE float tolerated_cost(const search *s) {
    vf slopes = splat(0.0f);
    FOR_TILE(x, y, T, T) {
        const uint16_t *p = s->from + y * s->pitch + x;
        const vf here = load(&s->pattern[y][x]);
        slopes += square(load_u16(p + 1) - here) + square(load_u16(p + s->pitch) - here);
    }
    return s->noise_cost + ROUNDING * rn_fmax(team_sum(slopes) - s->noise_cost, 0.0f);
}

KERNEL(track, 1, 1) {
    SCRATCH patch pattern;
    estimate found = load_estimate(a->field, &a->level, tile.x, tile.y);
    const search s = begin_search(&a->pair, &a->level, tile, pattern);
    guess own = {rn_clamp((int)rintf(found.x), s.min_x, s.max_x),
                 rn_clamp((int)rintf(found.y), s.min_y, s.max_y), 0};
    own.cost = cost_at(&s, own.x, own.y);
    const float to_beat = (own.cost - 0.3f * s.noise_cost) / BETTER;

    guess best = {0, 0, INFINITY}, offered = best;
    for (int i = 0; i < OFFERS && to_beat > 0.8f * s.noise_cost; i++)
        if (offer(a, tile, i, own, &offered)) try_shift(&s, &best, offered.x, offered.y);
    if (best.cost < INFINITY && both_show(&a->pair, &a->level, tile)) {
        const valley reached = descend(&s, best, 4);
        if (reached.bottom.cost < to_beat) {
            own = reached.bottom;
            found = refine(&s, &a->pair, own, bottom_of(&reached, s.noise_cost));
        }
    }
    if (a->judge && own.cost > FITS * s.noise_cost) {
        const float fit = rn_fclamp((MISFITS - own.cost / tolerated_cost(&s)) / (MISFITS - FITS), 0.0f, 1.0f);
        found.xx *= fit * fit, found.xy *= fit * fit, found.yy *= fit * fit;
    }
    store_estimate(a->pair.field, &a->level, tile, found);
}
