/* The joint bilateral filter of Yang, Wang and Ahuja (2010), with candidates from as far as its taps. */
#include "stereo/bilateral_kernel.h"

#include "image/colours_lanes.h"
#include "rensha/stereo.h"

enum { THREADS = 256, TILE_W = PER_DEVICE(256, 64), TILE_H = PER_DEVICE(64, 32), CANDIDATES = 5 };
enum {
    MOST = RN_MAX_DISPARITY_RADIUS,
    PITCH = PADDED(TILE_W + 2 * MOST),
    STAGED = (TILE_H + 2 * MOST) * PITCH
};

INLINE void load_candidates(const float *p, int radius, vf *candidates) {
    const int offsets[] = {0, -radius, radius, -radius * PITCH, radius * PITCH};
    TIMES(k, CANDIDATES) candidates[k] = load(p + offsets[k]);
}

/* A NaN counts as the limit for every candidate, and so as a candidate never wins. */
INLINE vf best_candidate(const filter_disparity_args *a, const float *p, const int *colours) {
    const int radius = a->radius, taps[] = {-radius, -(radius + 1) / 2, 0, (radius + 1) / 2, radius};
    const vi own = load_ints(colours);
    const float fall = a->fall, limit = a->limit;
    vf candidates[CANDIDATES], costs[CANDIDATES];
    load_candidates(p, radius, candidates);
    TIMES(k, CANDIDATES) costs[k] = splat(0.0f);
    TIMES(y, 5)
        TIMES(x, 5) {
            const int at = taps[y] * PITCH + taps[x];
            const vf weight = square(
                square(vmax(1.0f - to_float(colour_distance(load_ints(colours + at), own)) * fall, 0.0f)));
            TIMES(k, CANDIDATES) costs[k] += weight * vmin(vabs(load(p + at) - candidates[k]), limit);
        }
    /* Another must be clearly better, or thin things would wear away. */
    vf best = candidates[0], least = costs[0] * 0.7f;
    TIMES(k, CANDIDATES - 1) {
        const vm better = (costs[k + 1] < least) & (vabs(candidates[k + 1] - candidates[0]) < INFINITY);
        best = pick(better, candidates[k + 1], best), least = pick(better, costs[k + 1], least);
    }
    return best;
}

INLINE vm is_at_edge(const filter_disparity_args *a, const float *p) {
    vf candidates[CANDIDATES], most = splat(0.0f);
    load_candidates(p, a->radius, candidates);
    TIMES(k, CANDIDATES - 1) most = vmax(vabs(candidates[k + 1] - candidates[0]), most);
    return most > a->edge;
}

/* Few pixels are at an edge, so they are listed first: on a CPU, the vectors that have any. */
KERNEL(filter_disparity, TILE_W, TILE_H) {
    SCRATCH float map[STAGED];
    SCRATCH int colours[STAGED];
    SCRATCH uint16_t listed[TILE_W * TILE_H / LANES];
    SCRATCH int count;
    const int radius = a->radius, corner = radius * PITCH + radius;
    const int width = rn_min(TILE_W, a->to.width - tile.x), height = rn_min(TILE_H, a->to.height - tile.y);
    if (LEADER) count = 0;
    FOR_AREA(x, y, PADDED(width) + 2 * radius, height + 2 * radius) {
        vf value[3];
        load_colours(&a->from, RN_F32, tile.x + x - radius, tile.y + y - radius, value);
        const int row = rn_clamp(tile.y + y - radius, 0, a->to.height - 1);
        const ptrdiff_t next = tile.x + x + TILE_W;
        prefetch(rn_view_row(&a->from, row, 0), 4 * next), prefetch(rn_view_row(&a->to, row, 0), 4 * next);
        prefetch(rn_view_row(&a->guide, row, 0), a->guide.channels * next);
        store(map + y * PITCH + x, *value);
        store_ints(colours + y * PITCH + x,
                   load_colour_words(&a->guide, tile.x + x - radius, tile.y + y - radius));
    }
    SYNC();
    FOR_TILE(x, y, TILE_W, TILE_H) {
        if (x >= width || y >= height) continue;
        const float *p = map + corner + y * PITCH + x;
        if (any_lane(is_at_edge(a, p)))
            listed[take_place(&count)] = (uint16_t)(y * TILE_W + x);
        else
            store_words((float *)rn_view_row(&a->to, tile.y + y, 0) + tile.x + x, width - x, load_ints(p));
    }
    SYNC();
    FOR_ITEMS(i, count) {
        const int x = listed[i] % TILE_W, y = listed[i] / TILE_W, at = corner + y * PITCH + x;
        vf best = best_candidate(a, map + at, colours + at);
        if (LANES > 1) best = pick(is_at_edge(a, map + at), best, load(map + at));
        store_words((float *)rn_view_row(&a->to, tile.y + y, 0) + tile.x + x, width - x, float_bits(best));
    }
}
