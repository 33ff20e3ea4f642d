/* Lane arithmetic for matching one tile between aligned planes, by a team of one warp. */
#ifndef RN_BURST_MATCH_LANES_H
#define RN_BURST_MATCH_LANES_H

#include "burst/estimate_lanes.h"
#include "burst/match_kernel.h"

enum { THREADS = 32, T = RN_TILE, REFINEMENTS = 2 };

/* Each thread reads back only what it stored, so these need no barrier. */
typedef float patch[T][T];

typedef struct search {
    const float (*pattern)[T];
    const uint16_t *from, *to; /* at the tile's own place */
    int pitch;
    int min_x, max_x, min_y, max_y; /* shifts that leave two pixels of the plane all round */
    float noise_cost;               /* what noise alone costs */
} search;

typedef struct guess {
    int x, y;
    float cost;
} guess;

INLINE float cost_at(const search *s, int shift_x, int shift_y) {
    const uint16_t *to = s->to + shift_y * s->pitch + shift_x;
    vf sum[2] = {0};
    FOR_TILE(x, y, T, T / 2) {
        UNROLL
        for (int i = 0; i < 2; i++)
            sum[i] +=
                square(load_u16(to + (y + i * T / 2) * s->pitch + x) - load(&s->pattern[y + i * T / 2][x]));
    }
    return team_sum(sum[0] + sum[1]);
}

INLINE bool allowed(const search *s, int x, int y) {
    return x >= s->min_x && x <= s->max_x && y >= s->min_y && y <= s->max_y;
}

INLINE void try_shift(const search *s, guess *best, int x, int y) {
    if (!allowed(s, x, y)) return;
    const guess tried = {x, y, cost_at(s, x, y)};
    if (tried.cost < best->cost) *best = tried;
}

INLINE search begin_search(const rn_match_pair *pair, const rn_level *level, rn_tile tile, patch pattern) {
    const int left = first(tile_start(isplat(tile.x), level->width)),
              top = first(tile_start(isplat(tile.y), level->height));
    const ptrdiff_t place = (ptrdiff_t)(top + RN_APRON) * level->aligned_pitch + left + RN_APRON;
    const rn_variance noise = pair->noise;
    const float ceiling = pair->ceiling;
    vf variance = splat(0.0f);
    FOR_TILE(x, y, T, T) {
        const vf value = vmin(load_u16(pair->from + place + y * level->aligned_pitch + x), ceiling);
        store(&pattern[y][x], value);
        variance += variance_at(noise, value);
    }
    const int reach = RN_APRON - 2;
    const search s = {(const float (*)[T])pattern,
                      pair->from + place,
                      pair->to + place,
                      level->aligned_pitch,
                      -left - reach,
                      rn_max(level->width - T, 0) - left + reach,
                      -top - reach,
                      rn_max(level->height - T, 0) - top + reach,
                      2 * team_sum(variance)};
    return s;
}

/* A whole shift, and the costs to its left, right, top and bottom. */
typedef struct valley {
    guess bottom;
    float beside[4];
} valley;

/* Steps to the cheapest neighbour until there is none, at most `steps` times. */
INLINE valley descend(const search *s, guess start, int steps) {
    valley v = {start, {0, 0, 0, 0}};
    for (;; steps--) {
        guess best = v.bottom;
        UNROLL
        for (int i = 0; i < 4; i++) {
            const int x = v.bottom.x + (i == 1) - (i == 0), y = v.bottom.y + (i == 3) - (i == 2);
            const guess beside = {x, y, v.beside[i] = cost_at(s, x, y)};
            if (beside.cost < best.cost && allowed(s, x, y)) best = beside;
        }
        if (!steps || best.cost == v.bottom.cost) return v;
        v.bottom = best;
    }
}

/* The bottom of a parabola through three costs; a dip no deeper than noise does not move it far. */
INLINE float parabola(float before, float at, float after, float noise_cost) {
    const float offset =
        0.5f * (before - after) / (rn_fmax(before + after - 2 * at, 0.0f) + 0.1f * noise_cost);
    return rn_fclamp(offset, -0.5f, 0.5f);
}

INLINE estimate bottom_of(const valley *v, float noise_cost) {
    const estimate found = {
        (float)v->bottom.x + parabola(v->beside[0], v->bottom.cost, v->beside[1], noise_cost),
        (float)v->bottom.y + parabola(v->beside[2], v->bottom.cost, v->beside[3], noise_cost), 0, 0, 0};
    return found;
}

/* Inverse-compositional steps, each pixel weighted by its noise. Moves at most a pixel from `whole`. */
INLINE estimate refine(const search *s, const rn_match_pair *pair, guess whole, estimate found) {
    SCRATCH patch weight, slope_x, slope_y;
    const rn_variance noise = pair->noise;
    const float ceiling = pair->ceiling;
    vf xx = splat(0.0f), xy = xx, yy = xx;
    FOR_TILE(x, y, T, T) {
        const uint16_t *p = s->from + y * s->pitch + x;
        const vf gx = (load_u16(p + 1) - load_u16(p - 1)) * 0.5f,
                 gy = (load_u16(p + s->pitch) - load_u16(p - s->pitch)) * 0.5f;
        const vf own = load(&s->pattern[y][x]),
                 w = pick(own < ceiling, 0.5f / variance_at(noise, own), 1e-20f);
        store(&weight[y][x], w);
        store(&slope_x[y][x], gx * w);
        store(&slope_y[y][x], gy * w);
        xx += gx * gx * w, xy += gx * gy * w, yy += gy * gy * w;
    }
    const estimate tensor = {0, 0, team_sum(xx), team_sum(xy), team_sum(yy)};
    estimate inverse;
    split_tensor(tensor, 0.27f * T * T, &inverse, &found);

    float misfit = 0;
    for (int i = 0; i < REFINEMENTS; i++) {
        const float left = floorf(found.x), top = floorf(found.y);
        const vf across = splat(found.x - left), down = splat(found.y - top);
        const uint16_t *to = s->to + (int)top * s->pitch + (int)left;
        vf pull_x = splat(0.0f), pull_y = pull_x, squares = pull_x;
        FOR_TILE(x, y, T, T) {
            const uint16_t *p = to + y * s->pitch + x;
            const vf corners[] = {load_u16(p), load_u16(p + 1), load_u16(p + s->pitch),
                                  load_u16(p + s->pitch + 1)};
            const vf error = load(&s->pattern[y][x]) - bilinear(corners, across, down);
            pull_x += error * load(&slope_x[y][x]);
            pull_y += error * load(&slope_y[y][x]);
            squares += error * error * load(&weight[y][x]);
        }
        const float bx = team_sum(pull_x), by = team_sum(pull_y);
        found.x =
            rn_fclamp(found.x + inverse.xx * bx + inverse.xy * by, (float)whole.x - 1, (float)whole.x + 1);
        found.y =
            rn_fclamp(found.y + inverse.xy * bx + inverse.yy * by, (float)whole.y - 1, (float)whole.y + 1);
        if (i == REFINEMENTS - 1) misfit = team_sum(squares) / (T * T);
    }
    const float correlated_pixels = 2.5f, trust = 1 / (correlated_pixels * rn_fmax(misfit, 1.0f));
    found.xx *= trust, found.xy *= trust, found.yy *= trust;
    return found;
}

/* Whether a frame shows most of the tile. */
INLINE bool shows(const rn_motion *motion, const rn_level *level, point centre) {
    const point moved = displacement(motion, level, centre);
    const vf x = centre.x + moved.x, y = centre.y + moved.y;
    const float margin = T / 4.0f, width = (float)rn_max(level->width, T),
                height = (float)rn_max(level->height, T);
    return any_lane((x > margin) & (y > margin) & (x < width - 1 - margin) & (y < height - 1 - margin));
}

INLINE bool both_show(const rn_match_pair *pair, const rn_level *level, rn_tile tile) {
    const point centre = tile_centre(level, isplat(tile.x), isplat(tile.y));
    return shows(pair->from_motion, level, centre) && shows(pair->to_motion, level, centre);
}

#endif
