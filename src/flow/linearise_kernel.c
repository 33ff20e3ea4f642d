/* Between the warps of TV-L1: the median, and the second frame with its slopes where the flow points. */
#include "flow/planes_lanes.h"
#include "flow/tvl1_kernel.h"
#include "image/median_lanes.h"

enum {
    THREADS = 128,
    TILE_W = PER_DEVICE(512, 32),
    TILE_H = 16,
    HALO = 2,
    PITCH = PADDED(TILE_W + 2 * HALO)
};

#define EDGE_WEIGHT 0.03f /* over a slope, in grey levels */

typedef float staged[TILE_H + 2 * HALO][PITCH];

/* The derivative of catmull_rom. */
INLINE vf catmull_rom_slope(vf t, int sample) {
    const vf near = sample < 2 ? t : 1.0f - t;
    const vf slope = sample % 3 ? near * (near * 4.5f - 5.0f) : near * (2.0f - near * 1.5f) - 0.5f;
    return sample < 2 ? slope : -slope;
}

INLINE vf sample_cubic(const rn_flow_pair *pair, between x, between y, point *slope) {
    const vi index =
        iclamp(y.index, -1, pair->height - 1) * pair->pitch + iclamp(x.index, -1, pair->width - 1);
    vf values[4] = {0}, rises[4] = {0}, value = splat(0.0f);
    TIMES(k, 4) {
        vf v[4];
        gather_floats(pair->second + (k - 1) * pair->pitch - 1, index, 4, v);
        TIMES(i, 4)
            values[i] += v[i] * catmull_rom(y.fraction, k),
                rises[i] += v[i] * catmull_rom_slope(y.fraction, k);
    }
    *slope = make_point(value, value);
    TIMES(i, 4) {
        value += values[i] * catmull_rom(x.fraction, i);
        slope->x += values[i] * catmull_rom_slope(x.fraction, i),
            slope->y += rises[i] * catmull_rom(x.fraction, i);
    }
    return value;
}

/* A pixel that leaves the frame has no slope, and follows its neighbours. At an edge they bind less. */
INLINE void store_terms(const linearise_args *a, float gain, int x, int y, point flow) {
    const rn_flow_pair *pair = &a->pair;
    const ptrdiff_t at = y * pair->pitch + x;
    const between across = moved_by(lane_index(x), flow.x), down = moved_by(isplat(y), flow.y);
    prefetch_records(pair->first + at, 1, MEDIAN_ROWS + 1, pair->pitch);
    prefetch_records(pair->second + first(index_near(pair, across.index, down.index, 0)), 1, MEDIAN_ROWS + 2,
                     pair->pitch);
    prefetch_records(a->terms + 4 * at, 4, MEDIAN_ROWS, pair->pitch);
    point there;
    const vf difference = sample_cubic(pair, across, down, &there) - load(pair->first + at);
    const point here = scaled(differences_at(pair->first + at, pair->pitch), splat(0.5f));
    const vf used = pick(is_comparable(pair, x, y, flow), gain, 0.0f);
    const point slope = scaled(plus(here, there), used * 0.5f), edge = scaled(here, splat(gain));
    const vf terms[] = {slope.x, slope.y, difference * used - dot(slope, flow),
                        quotient(splat(a->step), 1.0f + vsqrt(dot(edge, edge)) * EDGE_WEIGHT)};
    store_whole_pixels(a->terms + 4 * at, RN_F32, 4, terms);
}

INLINE void filter_tile(const linearise_args *a, rn_tile tile, int unknowns, staged *planes) {
    const rn_view *from = &a->sides[a->last ? a->last->side : 0];
    const int columns = from->width - tile.x, rows = from->height - tile.y;
    const float gain = pair_gain(&a->pair);
    FOR_TILE(x, y, TILE_W + 2 * HALO, TILE_H + 2 * HALO) {
        if (x >= columns + 2 * HALO) continue;
        vf v[3];
        load_field(from, unknowns, lane_index(tile.x - HALO + x), tile.y - HALO + y, v);
        prefetch_records(field_at(from, unknowns, tile.x + x, tile.y + y), unknowns, 2, a->pair.pitch);
        TIMES(c, unknowns) store(&planes[c][y][x], v[c]);
    }
    SYNC();
    FOR_TILE(x, run, TILE_W, TILE_H / MEDIAN_ROWS) {
        const int top = run * MEDIAN_ROWS;
        if (x >= columns || top >= rows) continue;
        vf medians[3][MEDIAN_ROWS];
        TIMES(c, unknowns) {
            const float *p = &planes[c][top + HALO][x + HALO];
            if (a->median == 5)
                filter_by_median(p, PITCH, 5, medians[c]);
            else if (a->median == 3)
                filter_by_median(p, PITCH, 3, medians[c]);
            else
                filter_by_median(p, PITCH, 1, medians[c]);
        }
        UNROLL_ON_GPU
        for (int i = 0; i < MEDIAN_ROWS; i++) {
            const int y = tile.y + top + i;
            if (top + i >= rows) break;
            const vf v[] = {medians[0][i], medians[1][i], medians[unknowns - 1][i]};
            prefetch_records(field_at(&a->to, 2, tile.x + x, y), 2, MEDIAN_ROWS, a->to.stride / 8);
            if (unknowns == 3 && a->to.channels == 3)
                store_whole_pixels(field_at(&a->to, 3, tile.x + x, y), RN_F32, 3, v);
            else
                store_flow(&a->to, tile.x + x, y, columns - x, make_point(v[0], v[1]));
            if (a->terms) store_terms(a, gain, tile.x + x, y, make_point(v[0], v[1]));
        }
    }
}

KERNEL(linearise, TILE_W, TILE_H) {
    SCRATCH staged planes[3];
    BY_UNKNOWNS(a->sides[0].channels, N, filter_tile(a, tile, N, planes))
}
