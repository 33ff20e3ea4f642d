/* Lucas-Kanade for one point, by a team of one warp whose lanes are the window's columns.
 *
 * The second frame is bilinear between its pixels, and so is the step that a window asks for. One pass over
 * the window finds the steps at the four whole shifts round the estimate; those between cost nothing. */
#define RESIDENT_TEAMS (RESIDENT_THREADS == 2048 ? 28 : 16) /* smaller multiprocessors hold fewer teams */
#include "flow/points_kernel.h"

#include "flow/planes_lanes.h"

enum { THREADS = 32 };

#define RIDGE 0.3f /* beside a mean of squared slopes, in grey levels */

/* A point on a level. Its window is round the nearest pixel. */
typedef struct spot {
    const float *first, *second;
    int width, height, pitch;
    int x, y, radius;
} spot;

/* The part of a window that both frames show, at a whole shift and up to a pixel further. */
typedef struct overlap {
    int left, top;               /* how far it starts before the centre */
    int columns, rows;           /* 0 or less if there is none */
    const float *first, *second; /* at its corner */
} overlap;

INLINE overlap overlap_at(const spot *s, int across, int down) {
    const int x = s->x + across, y = s->y + down;
    overlap o = {rn_min(s->radius, rn_min(s->x, x)), rn_min(s->radius, rn_min(s->y, y)), 0, 0, NULL, NULL};
    o.columns = o.left + rn_min(s->radius + 1, s->width - rn_max(s->x, x + (s->width > 1)));
    o.rows = o.top + rn_min(s->radius + 1, s->height - rn_max(s->y, y + (s->height > 1)));
    /* Unrolling would restate the count in maxima, and ptxas 13.0 drops a negation when it joins three. */
    o.rows = first((vi)opaque((vu)isplat(o.rows)));
    if (o.columns > 0 && o.rows > 0) {
        o.first = s->first + ((s->y - o.top) * s->pitch + s->x - o.left);
        o.second = s->second + ((y - o.top) * s->pitch + x - o.left);
    }
    return o;
}

/* Sums over a window, whose weights fall from its centre. */
typedef struct sums {
    symmetric tensor;
    point slope, pull[4];
    vf misfit[4], weight;
} sums;

INLINE vf taper(vf offset, float fall) { return 1.0f - offset * offset * fall; }

INLINE void sum_columns(const overlap *o, int pitch, int x, int y, int rows, float gain, float fall,
                        sums *s) {
    const float *own = o->first + (y * pitch + x), *other = o->second + (y * pitch + x);
    vf above = load(own - pitch), here = load(own), corners[4] = {load(other), load(other + 1)};
    vf row = splat((float)(y - o->top));
    for (; rows > 0; rows--, own += pitch, row += 1.0f) {
        const vf below = load(own + pitch), weight = taper(row, fall);
        other += pitch, corners[2] = load(other), corners[3] = load(other + 1);
        const point slope = scaled(make_point(load(own + 1) - load(own - 1), below - above), splat(gain / 2));
        const point weighted = scaled(slope, weight);
        add_slope(&s->tensor, slope, weighted);
        s->slope = plus(s->slope, weighted), s->weight += weight;
        TIMES(i, 4) {
            const vf misfit = here - corners[i];
            s->pull[i] = plus(s->pull[i], scaled(weighted, misfit)), s->misfit[i] += misfit * weight;
        }
        above = here, here = below, corners[0] = corners[2], corners[1] = corners[3];
    }
}

/* The structure tensor and the pulls at four shifts, as means, once the windows have the same brightness. */
INLINE symmetric measure(const overlap *o, int pitch, float gain, float fall, point *pulls) {
    enum { WORDS = sizeof(sums) / sizeof(vf) };
    union {
        sums named;
        vf words[WORDS];
    } all = {};
    /* The halves of a GPU's warp share the rows of a narrow window. */
    const bool halves = LANES == 1 && o->columns <= WARP / 2;
    const int lower = halves && own_lane() >= WARP / 2, split = halves ? (o->rows + 1) / 2 : o->rows;
    KEEP_LOOP
    for (int x = own_lane() - lower * (WARP / 2); x < o->columns; x += WARP) {
        __typeof__(all) part = {}; // NOLINT(readability-redundant-parentheses)
        sum_columns(o, pitch, x, lower * split, lower ? o->rows - split : split, gain, fall, &part.named);
        const vf weight = pick(lane_index(x) < o->columns, taper(lane_position(x - o->left), fall), 0.0f);
        TIMES(i, WORDS)
            all.words[i] +=
                LANES > 1 ? pick(weight > 0.0f, part.words[i] * weight, 0.0f) : part.words[i] * weight;
    }
    warp_sums(all.words, WORDS);
    const sums *s = &all.named;
    const vf part = quotient(splat(1.0f), s->weight);
    const point mean = scaled(s->slope, part);
    symmetric tensor = {s->tensor.xx * part, s->tensor.xy * part, s->tensor.yy * part};
    add_slope(&tensor, mean, scaled(mean, splat(-1.0f)));
    TIMES(i, 4) pulls[i] = scaled(minus(s->pull[i], scaled(mean, s->misfit[i])), part * gain);
    return tensor;
}

INLINE int whole_below(vf a) { return first(moved_by(isplat(0), a).index); }

/* Improves the motion on one level, and gives the tensor's least eigenvalue. The steps of one square are
 * trusted up to `slack` outside it. */
INLINE vf align(const follow_points_args *a, const spot *s, float gain, float slack, point *motion) {
    symmetric tensor = {0};
    KEEP_LOOP
    for (int pass = 0; pass < a->iterations; pass++) {
        const int across = whole_below(motion->x), down = whole_below(motion->y);
        const overlap o = overlap_at(s, across, down);
        if (!o.second) return splat(0.0f);
        point pulls[4];
        vf steps[2][4];
        tensor = measure(&o, s->pitch, gain, 1 / (float)((s->radius + 1) * (s->radius + 1)), pulls);
        TIMES(i, 4) {
            const point step = solve_2x2(tensor, RIDGE, pulls[i]);
            steps[0][i] = step.x, steps[1][i] = step.y;
        }
        const point corner = make_point(splat((float)across), splat((float)down));
        point at = minus(*motion, corner);
        bool inside = true;
        for (int i = 0; i < 3 && inside; i++) {
            const float most = (float)s->radius;
            at = plus(at, make_point(vclamp(bilinear(steps[0], at.x, at.y), -most, most),
                                     vclamp(bilinear(steps[1], at.x, at.y), -most, most)));
            inside = LANE(vmax(vabs(at.x - 0.5f), vabs(at.y - 0.5f)), 0) <= 0.5f + slack;
        }
        *motion = plus(at, corner);
        if (inside) break;
    }
    const vf half = (tensor.xx - tensor.yy) * 0.5f;
    return (tensor.xx + tensor.yy) * 0.5f - vsqrt(half * half + tensor.xy * tensor.xy);
}

INLINE bool is_in_frame(const follow_points_args *a, point p) {
    const float x = LANE(p.x, 0), y = LANE(p.y, 0);
    return x >= -0.5f && y >= -0.5f && x <= (float)a->levels.at[0].width - 0.5f &&
           y <= (float)a->levels.at[0].height - 0.5f;
}

INLINE point scale_of(const follow_points_args *a, int level) {
    return make_point(splat(a->scales[level][0]), splat(a->scales[level][1]));
}

/* Coarse levels only give a start, and have smaller windows. */
INLINE spot spot_of(const follow_points_args *a, int from, int level, point p) {
    const rn_flow_level *at = &a->levels.at[level];
    const point scale = scale_of(a, level);
    const spot s = {a->frames[from].grey + at->origin,
                    a->frames[1 - from].grey + at->origin,
                    at->width,
                    at->height,
                    at->pitch,
                    rn_min(whole_below((p.x + 0.5f) * scale.x), at->width - 1),
                    rn_min(whole_below((p.y + 0.5f) * scale.y), at->height - 1),
                    level ? rn_max(a->window / 2 * 3 / 4, rn_min(a->window / 2, 4)) : a->window / 2};
    return s;
}

/* Follows a point from one frame to the other, and tells whether its window had enough texture. */
INLINE bool follow(const follow_points_args *a, int from, point p, point *motion) {
    const float gain = gain_of(a->frames[0].contrast, a->frames[1].contrast);
    vf weakest = splat(0.0f);
    KEEP_LOOP
    for (int level = a->levels.count - 1; level >= 0; level--) {
        const spot s = spot_of(a, from, level, p);
        const point scale = scale_of(a, level);
        point own = make_point(motion->x * scale.x, motion->y * scale.y);
        weakest = align(a, &s, gain, level ? 0.3f : 0.05f, &own);
        *motion = level ? make_point(own.x / scale.x, own.y / scale.y) : own;
    }
    return LANE(weakest, 0) > (a->texture * USUAL_CONTRAST) * (a->texture * USUAL_CONTRAST);
}

/* Gives the windows' mean absolute difference, and whether they correlate well enough. */
INLINE float compare(const follow_points_args *a, point p, point motion, bool *alike) {
    enum { APART, ONE, OTHER, ONES, OTHERS, BOTH, SUMS };
    const spot s = spot_of(a, 0, 0, p);
    const between across = moved_by(isplat(0), motion.x), down = moved_by(isplat(0), motion.y);
    const overlap o = overlap_at(&s, first(across.index), first(down.index));
    if (!o.second) return INFINITY;
    const float gain = gain_of(a->frames[0].contrast, a->frames[1].contrast), centre = *o.first;
    vf totals[SUMS] = {0};
    FOR_TURNS(x, o.columns) {
        const float *own = o.first + x, *other = o.second + x;
        vf above = mix(load(other), load(other + 1), across.fraction), part[SUMS] = {0};
        for (int y = 0; y < o.rows; y++, own += s.pitch) {
            other += s.pitch;
            const vf below = mix(load(other), load(other + 1), across.fraction);
            const vf one = load(own), moved = mix(above, below, down.fraction);
            const vf here = (one - centre) * gain, there = (moved - centre) * gain;
            part[APART] += vabs(one - moved), part[ONE] += here, part[OTHER] += there;
            part[ONES] += here * here, part[OTHERS] += there * there, part[BOTH] += here * there;
            above = below;
        }
        TIMES(i, SUMS) totals[i] += pick(lane_index(x) < o.columns, part[i], 0.0f);
    }
    float means[SUMS];
    warp_sums(totals, SUMS);
    TIMES(i, SUMS) means[i] = LANE(totals[i], 0) / (float)(o.columns * o.rows);
    const float spreads =
        (means[ONES] - means[ONE] * means[ONE]) * (means[OTHERS] - means[OTHER] * means[OTHER]);
    *alike = a->likeness <= -1 ||
             means[BOTH] - means[ONE] * means[OTHER] > a->likeness * sqrtf(rn_fmax(spreads, 0));
    return means[APART] / a->white;
}

INLINE point place_in(const rn_view *list, int row) {
    const float *p = (const float *)rn_view_row(list, row, 0);
    return make_point(splat(p[0]), splat(p[1]));
}

/* The way back starts from the guess too, and not from what the way there found. */
KERNEL(follow_points, 1, 1) {
    const point start = place_in(&a->points, tile.x), zero = {0};
    point guess = a->guesses.data ? minus(place_in(&a->guesses, tile.x), start) : zero, motion = zero;
    guess = pick_point(dot(guess, guess) <= 2.0f * RN_MAX_FLOW_SIDE * RN_MAX_FLOW_SIDE, guess, zero);
    bool found = is_in_frame(a, start);
    float error = INFINITY;
    KEEP_LOOP
    for (int way = 0; way < 2; way++) {
        if (!found || (way && a->round_trip == 0)) break;
        point step = way ? minus(zero, guess) : guess;
        found = follow(a, way, plus(start, motion), &step);
        const point round = plus(motion, step);
        bool agrees = way && LANE(dot(round, round), 0) <= a->round_trip * a->round_trip;
        if (!way) motion = step;
        if (!way && is_in_frame(a, plus(start, motion))) error = compare(a, start, motion, &agrees);
        found &= agrees;
    }
    if (!LEADER) return;
    float *moved = (float *)rn_view_row(&a->moved, tile.x, 0);
    moved[0] = LANE(start.x + motion.x, 0), moved[1] = LANE(start.y + motion.y, 0);
    if (a->status.data) *rn_view_row(&a->status, tile.x, 0) = found;
    if (a->error.data) *(float *)rn_view_row(&a->error, tile.x, 0) = error;
}
