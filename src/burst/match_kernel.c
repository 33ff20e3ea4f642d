/* Tile matching: a whole-pixel search, a parabola, then Lucas-Kanade. Global motion has been taken out of
 * both images, so a shift of zero means "follows the global model". */
#include "burst/match_kernel.h"

#include <stdlib.h>

#include "burst/motion_lanes.h"

enum { THREADS = 32, T = RN_TILE, REFINEMENTS = 2 };

/* Each thread reads back only what it stored, so these need no barrier. */
typedef float patch[T][T];

typedef struct search {
    const float (*pattern)[T];
    const uint16_t *to; /* at the tile's own place */
    int pitch;
    int min_x, max_x, min_y, max_y; /* shifts that leave two pixels of the plane all round */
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

/* The bottom of a parabola through three costs; a dip no deeper than noise does not move it far. */
INLINE float parabola(float before, float at, float after, float noise_cost) {
    const float offset =
        0.5f * (before - after) / (rn_fmax(before + after - 2 * at, 0.0f) + 0.1f * noise_cost);
    return rn_fclamp(offset, -0.5f, 0.5f);
}

typedef struct estimate {
    float x, y, xx, xy, yy;
} estimate;

/* Takes `noise` from each eigenvalue h of the structure tensor, and gives the same matrix with eigenvalues
 * 1 / max(h - noise, h / 2), for stepping, and (h - noise)^2 / h, the information. */
INLINE void split_tensor(estimate tensor, float noise, estimate *inverse, estimate *information) {
    const float mean = (tensor.xx + tensor.yy) / 2, half = (tensor.xx - tensor.yy) / 2;
    const float spread = sqrtf(half * half + tensor.xy * tensor.xy) + 1e-6f;
    float step[2], known[2];
    UNROLL
    for (int i = 0; i < 2; i++) {
        const float h = rn_fmax(i ? mean - spread : mean + spread, noise + 1e-4f * mean), signal = h - noise;
        step[i] = 1 / rn_fmax(signal, h / 2);
        known[i] = signal * signal / h;
    }
    const float c = half / spread, s = tensor.xy / spread;
    UNROLL
    for (int i = 0; i < 2; i++) {
        const float *values = i ? known : step, middle = (values[0] + values[1]) / 2,
                    rest = values[0] - middle;
        estimate *matrix = i ? information : inverse;
        matrix->xx = middle + rest * c, matrix->xy = rest * s, matrix->yy = middle - rest * c;
    }
}

/* Inverse-compositional steps, each pixel weighted by its noise. Moves at most a pixel from `whole`. */
INLINE estimate refine(const search *s, const uint16_t *from, rn_variance noise, guess whole,
                       estimate found) {
    SCRATCH patch weight, slope_x, slope_y;
    vf xx = splat(0.0f), xy = xx, yy = xx;
    FOR_TILE(x, y, T, T) {
        const uint16_t *p = from + y * s->pitch + x;
        const vf gx = (load_u16(p + 1) - load_u16(p - 1)) * 0.5f,
                 gy = (load_u16(p + s->pitch) - load_u16(p - s->pitch)) * 0.5f;
        const vf w = 0.5f / variance_at(noise, load(&s->pattern[y][x]));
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
            const vf value = mix(mix(load_u16(p), load_u16(p + 1), across),
                                 mix(load_u16(p + s->pitch), load_u16(p + s->pitch + 1), across), down);
            const vf error = load(&s->pattern[y][x]) - value;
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

KERNEL(match, 1, 1) {
    SCRATCH patch pattern;
    const rn_level *level = &a->level;
    const rn_match_pair *pair = &a->pair[tile.z];
    const int left = first(tile_start(isplat(tile.x), level->width)),
              top = first(tile_start(isplat(tile.y), level->height));
    const ptrdiff_t place = (ptrdiff_t)(top + RN_APRON) * level->aligned_pitch + left + RN_APRON;
    const int reach = RN_APRON - 2;
    const search s = {(const float(*)[T])pattern,
                      pair->to + place,
                      level->aligned_pitch,
                      -left - reach,
                      rn_max(level->width - T, 0) - left + reach,
                      -top - reach,
                      rn_max(level->height - T, 0) - top + reach};

    vf variance = splat(0.0f);
    FOR_TILE(x, y, T, T) {
        const vf value = load_u16(pair->from + place + y * s.pitch + x);
        store(&pattern[y][x], value);
        variance += variance_at(a->noise, value);
    }
    const float noise_cost = 2 * team_sum(variance);
    const valley best = search_tile(&s, a, tile, noise_cost);
    estimate found = {
        (float)best.bottom.x + parabola(best.beside[0], best.bottom.cost, best.beside[1], noise_cost),
        (float)best.bottom.y + parabola(best.beside[2], best.bottom.cost, best.beside[3], noise_cost), 0, 0,
        0};
    const point centre = tile_centre(level, isplat(tile.x), isplat(tile.y));
    if (a->refine && shows(pair->from_motion, level, centre) && shows(pair->to_motion, level, centre))
        found = refine(&s, pair->from + place, a->noise, best.bottom, found);

    if (!LEADER) return;
    const float planes[RN_FIELD_PLANES] = {found.x, found.y, found.xx, found.xy, found.yy};
    UNROLL
    for (int i = 0; i < RN_FIELD_PLANES; i++)
        pair->field[i * rn_field_pitch(level) + tile.y * level->tiles_x + tile.x] = planes[i];
}
