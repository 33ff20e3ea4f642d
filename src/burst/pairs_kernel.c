/* Least squares over the graph of measured pairs, one tile a lane. Conjugate gradients need no matrix, so
 * memory grows with the pairs and not with the square of the frames. */
#include "burst/pairs_kernel.h"

#include "burst/motion_lanes.h"

enum { THREADS = 32, TILES = PER_DEVICE(LANES, THREADS), MOST_DROPPED = 64 };
enum { RESIDUAL, DIRECTION, PRODUCT };

#define MOST_ERROR 0.5f /* one sensor pixel */
#define SETTLED 1e-6f

typedef struct lanes_of {
    const solve_pairs_args *a;
    int tile;
} lanes_of;

INLINE float *vector_at(lanes_of at, int vector, int frame) {
    return at.a->vectors + ((ptrdiff_t)vector * at.a->frames + frame) * 2 * at.a->pitch + at.tile;
}
INLINE float *solved_at(lanes_of at, int frame) {
    return at.a->solved + (ptrdiff_t)frame * RN_FIELD_PLANES * at.a->pitch + at.tile;
}
INLINE const float *measured_at(lanes_of at, int pair) {
    return at.a->measured + (ptrdiff_t)pair * RN_FIELD_PLANES * at.a->pitch + at.tile;
}
INLINE float *weight_at(lanes_of at, int pair) {
    return at.a->weights + (ptrdiff_t)pair * at.a->pitch + at.tile;
}

INLINE point get(lanes_of at, const float *p) { return make_point(load(p), load(p + at.a->pitch)); }
INLINE void put(lanes_of at, float *p, point value) { store(p, value.x), store(p + at.a->pitch, value.y); }
INLINE void add(lanes_of at, float *p, point value, vf factor) {
    const point was = get(at, p);
    put(at, p, make_point(was.x + value.x * factor, was.y + value.y * factor));
}

INLINE point misfit(lanes_of at, int pair) {
    const rn_pair p = at.a->pair[pair];
    return minus(get(at, measured_at(at, pair)),
                 minus(get(at, solved_at(at, p.to)), get(at, solved_at(at, p.from))));
}

/* Sums over each frame's pairs their weighted misfit (RESIDUAL), or change along the direction (PRODUCT). The
 * reference stays at zero. */
INLINE void sum_over_pairs(lanes_of at, int vector) {
    const point zero = {0};
    for (int frame = 0; frame < at.a->frames; frame++) put(at, vector_at(at, vector, frame), zero);
    for (int i = 0; i < at.a->pairs; i++) {
        const rn_pair p = at.a->pair[i];
        const point value = vector == RESIDUAL ? misfit(at, i)
                                               : minus(get(at, vector_at(at, DIRECTION, p.to)),
                                                       get(at, vector_at(at, DIRECTION, p.from)));
        add(at, vector_at(at, vector, p.to), value, load(weight_at(at, i)));
        add(at, vector_at(at, vector, p.from), value, -load(weight_at(at, i)));
    }
    put(at, vector_at(at, vector, at.a->reference), zero);
}

INLINE vf inner(lanes_of at, int one, int other) {
    vf sum = splat(0.0f);
    for (int i = 0; i < at.a->frames; i++)
        sum += dot(get(at, vector_at(at, one, i)), get(at, vector_at(at, other, i)));
    return sum;
}

/* Lanes that have settled take steps of zero, so none depends on how long the others go on. */
INLINE void least_squares(lanes_of at, vm wanted) {
    sum_over_pairs(at, RESIDUAL);
    for (int i = 0; i < at.a->frames; i++)
        put(at, vector_at(at, DIRECTION, i), get(at, vector_at(at, RESIDUAL, i)));
    vf left = inner(at, RESIDUAL, RESIDUAL);
    for (int round = 0; round < 2 * at.a->frames && any_lane(wanted & (left > SETTLED)); round++) {
        sum_over_pairs(at, PRODUCT);
        const vf step =
            pick(wanted & (left > SETTLED), left / vmax(inner(at, DIRECTION, PRODUCT), 1e-12f), 0.0f);
        for (int i = 0; i < at.a->frames; i++) {
            add(at, solved_at(at, i), get(at, vector_at(at, DIRECTION, i)), step);
            add(at, vector_at(at, RESIDUAL, i), get(at, vector_at(at, PRODUCT, i)), -step);
        }
        const vf now = inner(at, RESIDUAL, RESIDUAL),
                 keep = pick(step > 0.0f, now / vmax(left, SETTLED), 0.0f);
        for (int i = 0; i < at.a->frames; i++) {
            const point direction = get(at, vector_at(at, DIRECTION, i)),
                        residual = get(at, vector_at(at, RESIDUAL, i));
            put(at, vector_at(at, DIRECTION, i),
                make_point(residual.x + direction.x * keep, residual.y + direction.y * keep));
        }
        left = now;
    }
}

/* Gives no weight to the measurement that is furthest off, in the lanes where that is too far. */
INLINE vm drop_worst(lanes_of at) {
    vf worst = splat(MOST_ERROR * MOST_ERROR);
    vi which = isplat(-1);
    for (int i = 0; i < at.a->pairs; i++) {
        const point error = misfit(at, i);
        const vm worse = (dot(error, error) > worst) & (load(weight_at(at, i)) > 0.0f);
        worst = pick(worse, dot(error, error), worst);
        which = ipick(worse, i, which);
    }
    for (int i = 0; i < at.a->pairs; i++)
        store(weight_at(at, i), pick(which == i, 0.0f, load(weight_at(at, i))));
    return which >= 0;
}

/* Errors come from each frame's own noise, which its pairs share: a frame is as sure as their mean. */
INLINE void average_information(lanes_of at) {
    const int pitch = at.a->pitch;
    for (int frame = 0; frame < at.a->frames; frame++) store(vector_at(at, PRODUCT, frame), splat(1e-6f));
    for (int i = 0; i < 2 * at.a->pairs; i++) {
        const int frame = i % 2 ? at.a->pair[i / 2].to : at.a->pair[i / 2].from;
        const vf kept = pick(load(weight_at(at, i / 2)) > 0.0f, 1.0f, 0.0f);
        store(vector_at(at, PRODUCT, frame), load(vector_at(at, PRODUCT, frame)) + kept);
        for (int k = RN_INFO_XX * pitch; k < RN_FIELD_PLANES * pitch; k += pitch)
            store(solved_at(at, frame) + k,
                  load(solved_at(at, frame) + k) + load(measured_at(at, i / 2) + k) * kept);
    }
    for (int frame = 0; frame < at.a->frames; frame++)
        for (int k = RN_INFO_XX * pitch; k < RN_FIELD_PLANES * pitch; k += pitch)
            store(solved_at(at, frame) + k,
                  load(solved_at(at, frame) + k) / load(vector_at(at, PRODUCT, frame)));
}

KERNEL(solve_pairs, TILES, 1) {
    FOR_LANES(x, TILES) {
        if (tile.x + x >= a->tiles) continue;
        const lanes_of at = {a, tile.x + x};
        for (int frame = 0; frame < a->frames; frame++)
            for (int k = 0; k < RN_FIELD_PLANES; k++) store(solved_at(at, frame) + k * a->pitch, splat(0.0f));
        for (int i = 0; i < a->pairs; i++) {
            const vf known = load(measured_at(at, i) + RN_INFO_XX * a->pitch) +
                             load(measured_at(at, i) + RN_INFO_YY * a->pitch);
            store(weight_at(at, i), 0.05f + known / (known + 50.0f));
        }
        vm unsettled = lane_index(at.tile) < a->tiles;
        for (int dropped = 0; any_lane(unsettled); dropped++) {
            least_squares(at, unsettled);
            if (dropped == MOST_DROPPED) break;
            unsettled = unsettled & drop_worst(at);
        }
        average_information(at);
    }
}
