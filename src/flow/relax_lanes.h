/* One pixel's part in an iteration of TV-L1, by the primal-dual method of Chambolle and Pock. A back end's
 * `sweeps.h` orders the pixels and the iterations. */
#ifndef RN_FLOW_RELAX_LANES_H
#define RN_FLOW_RELAX_LANES_H

#include "flow/planes_lanes.h"
#include "flow/tvl1_kernel.h"

/* The product of the primal and dual steps, which the norm of the differences bounds. */
#define BOTH_STEPS 0.125f

/* Rounds the norm's corner, as Huber's does, which stills the waves that the method leaves in flat parts. */
#define DAMPING 0.98f

/* The duals are kept times the primal step. */
typedef struct cell {
    vf slope[2], offset, bound, inverse;
    struct unknown {
        vf value, ahead; /* the second is one more of the last step on */
        vf across, down; /* duals */
    } of[3];
} cell;

typedef struct sweep {
    const float *flow, *duals, *terms;
    int has_duals; /* if not, they are zeros */
    float *new_flow, *new_duals;
    int width, height, pitch;
    int left, top;                      /* of the tile */
    int begin_x, end_x, begin_y, end_y; /* of its results */
    float pull, illumination, tolerance;
} sweep;

/* A pixel outside the level has no slope and no bound. Its loads are from inside, and have no branches, so
 * that a GPU makes all of a thread's at once. */
INLINE void load_cell(const sweep *s, int n, int x, int y, cell *c) {
    const int at = rn_min(y, s->height - 1) * s->pitch + rn_min(x, s->width - 1);
    const vm inside = (lane_index(x) < s->width) & (isplat(y) < s->height);
    vf terms[4], values[3], duals[3];
    load_record(s->terms + 4 * at, 4, terms);
    load_record(s->flow + n * at, n, values);
    load_record(s->duals + n * at, n, duals);
    prefetch_records(s->terms + 4 * at, 4, 2, s->pitch);
    prefetch_records(s->flow + n * at, n, 2, s->pitch), prefetch_records(s->duals + n * at, n, 2, s->pitch);
    TIMES(i, 4) terms[i] = pick(inside, terms[i], 0.0f);
    TIMES(i, n) {
        values[i] = pick(inside, values[i], 0.0f);
        duals[i] = pick(inside & (isplat(s->has_duals) != 0), duals[i], 0.0f);
    }
    c->slope[0] = terms[0], c->slope[1] = terms[1], c->offset = terms[2], c->bound = terms[3];
    const vf length = square(terms[0]) + square(terms[1]);
    c->inverse =
        pick(length > 0.0f,
             quotient(splat(-1.0f), length + (n == 3 ? s->illumination * s->illumination : 0) + 1e-6f), 0.0f);
    TIMES(i, n) {
        const vu both = (vu)float_bits(duals[i]);
        c->of[i].value = c->of[i].ahead = values[i];
        c->of[i].across = from_half((vi)(both & 0xffff)), c->of[i].down = from_half((vi)(both >> 16));
    }
}

/* Stores those lanes that are the tile's results, and gives 1 for each that still moves. */
INLINE vf store_cell(const sweep *s, int n, int x, int y, const cell *c) {
    const int skip = rn_max(s->begin_x - x, 0), count = s->end_x - x - skip;
    if (skip >= LANES || count <= 0 || y < s->begin_y || y >= s->end_y) return splat(0.0f);
    vf values[3], duals[3];
    TIMES(i, n) {
        values[i] = c->of[i].value;
        duals[i] = bits_float(pair_of(to_half(c->of[i].across), to_half(c->of[i].down)));
    }
    const ptrdiff_t at = n * (ptrdiff_t)(y * s->pitch + x + skip);
    prefetch_records(s->new_flow + at, n, 2, s->pitch), prefetch_records(s->new_duals + at, n, 2, s->pitch);
    if (LANES > 1 && skip)
        TIMES(i, n)
            values[i] = permute(values[i], lane_index(skip)), duals[i] = permute(duals[i], lane_index(skip));
    store_pixels(s->new_flow + at, RN_F32, n, rn_min(count, LANES - skip), values);
    store_pixels(s->new_duals + at, RN_F32, n, rn_min(count, LANES - skip), duals);
    const vf moved = square(c->of[0].ahead - c->of[0].value) + square(c->of[1].ahead - c->of[1].value);
    return pick((moved > s->tolerance * s->tolerance) & is_within(lane_index(-skip), count), 1.0f, 0.0f);
}

/* Follows the duals' divergence, and then the slope until the frames agree or the pull is spent. */
INLINE void step_primal(const sweep *s, int n, const vf *left, const vf *above, cell *c) {
    const vf slope[] = {c->slope[0], c->slope[1], splat(s->illumination)};
    vf next[3], misfit = c->offset;
    TIMES(i, n) {
        next[i] = c->of[i].value + ((c->of[i].across - left[i]) + (c->of[i].down - above[i]));
        misfit += next[i] * slope[i];
    }
    const vf along = vclamp(misfit * c->inverse, -s->pull, s->pull);
    TIMES(i, n) {
        next[i] += along * slope[i];
        c->of[i].ahead = next[i] * 2.0f - c->of[i].value, c->of[i].value = next[i];
    }
}

/* The steps are 0 from the last column and row. The flow's four duals share one bound. */
INLINE void step_dual(int n, const vf *right, const vf *below, vf step_x, vf step_y, cell *c) {
    vf across[3], down[3], lengths[] = {splat(1e-20f), splat(1e-20f)};
    TIMES(i, n) {
        across[i] = c->of[i].across + (right[i] - c->of[i].ahead) * step_x;
        down[i] = c->of[i].down + (below[i] - c->of[i].ahead) * step_y;
        lengths[i / 2] += across[i] * across[i], lengths[i / 2] += down[i] * down[i];
    }
    TIMES(i, n) {
        const vf kept = vmin(c->bound * rough_inverse_root(lengths[i / 2]), DAMPING);
        c->of[i].across = across[i] * kept, c->of[i].down = down[i] * kept;
    }
}

INLINE vf dual_step(vi place, int side) { return pick(is_within(place, side - 1), BOTH_STEPS, 0.0f); }

#endif
