/* The inverse search has a patch in each lane, so that nothing is summed across lanes. */
#include "flow/patches_kernel.h"

#include "flow/planes_lanes.h"

enum { THREADS = 64, P = RN_FLOW_PATCH, STARTS = 5, STARTS_APART = 16, STEPS = 4 };

#define RIDGE 32.0f /* beside a patch's sum of squared slopes, in grey levels */

typedef struct pattern {
    vi x, y;
    vf grey[P + 2][P + 2]; /* with a pixel all round */
    symmetric tensor;
    point mean_slope;
} pattern;

/* How a patch fits at a flow, once both have the same mean. */
typedef struct fit {
    point flow, pull;
    vf cost;
} fit;

/* Twice the slope, in the frame's units. */
INLINE point pattern_differences(const pattern *p, int x, int y) {
    return make_point(p->grey[y + 1][x + 2] - p->grey[y + 1][x], p->grey[y + 2][x + 1] - p->grey[y][x + 1]);
}

INLINE void take_pattern(const rn_flow_pair *pair, float gain, pattern *p) {
    const vi corner = (p->y - 1) * pair->pitch + p->x - 1;
    UNROLL_ON_GPU
    for (int y = 0; y < P + 2; y++) gather_floats(pair->first + y * pair->pitch, corner, P + 2, p->grey[y]);
    symmetric tensor = {0};
    point sum = {0};
    UNROLL_ON_GPU
    for (int y = 0; y < P; y++)
        TIMES(x, P) {
            const point slope = scaled(pattern_differences(p, x, y), splat(gain / 2));
            add_slope(&tensor, slope, slope), sum = plus(sum, slope);
        }
    p->mean_slope = scaled(sum, splat(1.0f / (P * P)));
    add_slope(&tensor, sum, scaled(p->mean_slope, splat(-1.0f)));
    p->tensor = tensor;
}

INLINE void interpolate_row(const float *row, vi corner, vf fraction, vf *values) {
    vf v[P + 1];
    gather_floats(row, corner, P + 1, v);
    TIMES(x, P) values[x] = mix(v[x], v[x + 1], fraction);
}

INLINE fit measure(const rn_flow_pair *pair, float gain, const pattern *p, point flow) {
    const between across = moved_by(p->x, flow.x), down = moved_by(p->y, flow.y);
    const vi corner =
        iclamp(down.index, -P, pair->height) * pair->pitch + iclamp(across.index, -P, pair->width);
    vf above[P], below[P], sum = splat(0.0f), squares = sum;
    point pull = {0};
    interpolate_row(pair->second, corner, across.fraction, above);
    UNROLL_ON_GPU
    for (int y = 0; y < P; y++) {
        interpolate_row(pair->second + (y + 1) * pair->pitch, corner, across.fraction, below);
        TIMES(x, P) {
            const vf misfit = (p->grey[y + 1][x + 1] - mix(above[x], below[x], down.fraction)) * gain;
            sum += misfit, squares += misfit * misfit;
            pull = plus(pull, scaled(pattern_differences(p, x, y), misfit));
            above[x] = below[x];
        }
    }
    const fit found = {flow, minus(scaled(pull, splat(gain / 2)), scaled(p->mean_slope, sum)),
                       squares - sum * sum * (1.0f / (P * P))};
    return found;
}

/* Whether the second frame shows nearly all of the patch. */
INLINE vm is_shown(const search_patches_args *a, const pattern *p, point flow) {
    const vf x = to_float(imin(p->x, rn_max(a->pair.width - P, 0))) + flow.x,
             y = to_float(imin(p->y, rn_max(a->pair.height - P, 0))) + flow.y;
    const float slack = 2;
    return (vmin(x, y) >= -slack) & (x <= (float)rn_max(a->pair.width - P, 0) + slack) &
           (y <= (float)rn_max(a->pair.height - P, 0) + slack);
}

/* The dense flow at the patch's centre, and then to its left, right, top and bottom. */
INLINE point start_of(const search_patches_args *a, const pattern *p, int i) {
    const int apart = STARTS_APART, channels = a->dense.channels;
    const vi x = iclamp(p->x + P / 2 + ((i == 2) - (i == 1)) * apart, 0, a->pair.width - 1),
             y = iclamp(p->y + P / 2 + ((i == 4) - (i == 3)) * apart, 0, a->pair.height - 1);
    vf v[2];
    gather_floats((const float *)a->dense.data, (y * a->pair.pitch + x) * channels, 2, v);
    return make_point(v[0], v[1]);
}

/* Tries the starts, and then steps down from the best. A step that fails is halved. */
INLINE point search(const search_patches_args *a, float gain, const pattern *p) {
    fit best = {start_of(a, p, 0), no_motion(), splat(INFINITY)};
    const vm shown = is_shown(a, p, best.flow);
    vf boldness = splat(1.0f);
    KEEP_LOOP
    for (int i = 0; i < STARTS + STEPS; i++) {
        const bool steps = i >= STARTS;
        const point flow = steps ? plus(best.flow, scaled(solve_2x2(p->tensor, RIDGE, best.pull), boldness))
                                 : start_of(a, p, i);
        const point change = minus(flow, best.flow);
        const vm worth = shown & is_shown(a, p, flow) &
                         (dot(change, change) >= (steps ? 4e-4f
                                                  : i   ? 0.25f
                                                        : 0.0f));
        vm better = worth;
        if (any_lane(worth)) {
            const fit tried = measure(&a->pair, gain, p, flow);
            better = worth & (tried.cost < best.cost);
            best.flow = pick_point(better, flow, best.flow),
            best.pull = pick_point(better, tried.pull, best.pull);
            best.cost = pick(better, tried.cost, best.cost);
        }
        if (steps) boldness = pick(better, boldness, boldness * 0.5f);
    }
    return best.flow;
}

KERNEL(search_patches, PER_DEVICE(64, 16), 4) {
    const float gain = pair_gain(&a->pair);
    FOR_TILE(across, down, PER_DEVICE(64, 16), 4) {
        const int column = tile.x + across, row = tile.y + down;
        if (column >= a->grid.width || row >= a->grid.height) continue;
        pattern p;
        p.x = imin(lane_index(column), a->grid.width - 1) * a->step, p.y = isplat(row * a->step);
        take_pattern(&a->pair, gain, &p);
        store_flow(&a->grid, column, row, LANES, search(a, gain, &p));
    }
}

/* A pixel takes the mean of its patches' flows, each weighted by how well it fits there. */
KERNEL(spread_patches, PER_DEVICE(256, 32), PER_DEVICE(8, 2)) {
    const rn_flow_pair *pair = &a->pair;
    const float gain = pair_gain(pair);
    const int overlap = rn_ceil_div(P, a->step);
    FOR_TILE(across, down, PER_DEVICE(256, 32), PER_DEVICE(8, 2)) {
        const int x = tile.x + across, y = tile.y + down;
        if (x >= pair->width || y >= pair->height) continue;
        const vf own = load(pair->first + y * pair->pitch + x);
        const vi last = imin(divided_by(lane_index(x), a->step), a->grid.width - 1);
        vf total = splat(0.0f);
        point sum = {0};
        for (int row = rn_min(y / a->step, a->grid.height - 1); row >= 0 && y - row * a->step < P; row--)
            for (int back = 0; back < overlap; back++) {
                const vi column = last - back;
                const point flow = load_flow(&a->grid, column, row);
                const vf there =
                    sample_second(pair, moved_by(lane_index(x), flow.x), moved_by(isplat(y), flow.y));
                const vf weight = pick((column >= 0) & (lane_index(x) - column * a->step < (int)P),
                                       quotient(splat(1.0f), vmax(vabs(there - own) * gain, 1.0f)), 0.0f);
                total += weight, sum = plus(sum, scaled(flow, weight));
            }
        const point flow = scaled(sum, quotient(splat(1.0f), total));
        if (a->dense.channels == 2) {
            store_flow(&a->dense, x, y, pair->width - x, flow);
        } else {
            store_some(field_at(&a->dense, 3, x, y), 3, pair->width - x, flow.x);
            store_some(field_at(&a->dense, 3, x, y) + 1, 3, pair->width - x, flow.y);
        }
    }
}
