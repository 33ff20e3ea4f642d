/* From the paths' costs to each pixel's disparity. */
#define RESIDENT_TEAMS 10
#include "stereo/paths_lanes.h"

enum { THREADS = 128, TILE_W = PER_DEVICE(512, THREADS) };

typedef uint16_t half_sums[RN_MAX_SGM_DISPARITIES / 2 + PER_DEVICE(32, 0)];

/* Gives each lane's best key for a pixel, and leaves its sums: those of even disparities, and of odd ones.
 * Two costs fit a byte, and on a CPU are already added.
 */
INLINE vi sum_paths(const uint8_t *const *costs, ptrdiff_t at, int paths, int spans, vi spare,
                    half_sums *sums) {
    vi key = isplat(INT32_MAX);
    EACH_SPAN(k, spans) {
        const vi index = lane_index(k * WARP + own_lane()) * 4;
        vu halves[2] = {(vu)isplat(0), (vu)isplat(0)};
        TIMES(p, paths / 2) {
            vu bytes = (vu)load_ints(costs[2 * p] + at + k * SPAN);
            if (LANES == 1) bytes += (vu)load_ints(costs[2 * p + 1] + at + k * SPAN);
            if (LANES > 1 && k * SPAN % 64 == 0) prefetch(costs[2 * p] + at + k * SPAN, 2048);
            halves[0] += bytes & 0x00ff00ff, halves[1] += bytes >> 8 & 0x00ff00ff;
        }
        TIMES(odd, 2) {
            if (k == spans - 1) halves[odd] |= ((vu)spare >> 8 * odd & 0x00ff00ff) << 7;
            store_ints(sums[odd] + 2 * (k * WARP + own_lane()), (vi)halves[odd]);
            key = imin(key, imin((vi)(halves[odd] << RN_KEY_SHIFT) + (index + odd),
                                 (vi)(halves[odd] & 0xffff0000) + (index + odd + 2)));
        }
    }
    return key;
}

/* The sums below and above a key's. */
INLINE const uint16_t *beside(half_sums *sums, int key, int depth) {
    const int index = rn_clamp(key & RN_KEY_INDEX, 1, depth - 2);
    return sums[~index & 1] + (index - 1) / 2;
}

/* Between whole disparities the sums are taken for a V, as those of a census are. */
INLINE void choose(const choose_disparities_args *a, rn_tile tile, int paths, int spans, half_sums *sums) {
    const rn_pair pair = a->pair;
    const int depth = spans * SPAN;
    const vi spare = spare_bytes(a);
    const uint8_t *costs[RN_MAX_PATHS];
    TIMES(p, paths) costs[p] = a->paths[p].costs;
    FOR_LANES(column, TILE_W) {
        const int x = tile.x + column, start = PER_DEVICE(x, tile.x + own_warp() * WARP),
                  pixels = rn_min(WARP, pair.width - start);
        const ptrdiff_t at = ((ptrdiff_t)tile.y * pair.width + start) * depth + 4 * own_lane();
        vi keys = isplat(0), below = keys, above = keys;
        if (LANES == 1) {
            for (int i = 0; i < pixels; i++) {
                const int key = warp_least(sum_paths(costs, at + i * depth, paths, spans, spare, sums));
                SYNC_WARP();
                if (i == own_lane())
                    keys = isplat(key), below = isplat(beside(sums, key, depth)[0]),
                    above = isplat(beside(sums, key, depth)[1]);
                SYNC_WARP();
            }
        } else if (pixels > 0) {
            vf best[LANES];
            int others[2][LANES];
            EACH_LANE_IN_TURN(i)
                best[i] = bits_float(
                    sum_paths(costs, at + rn_min(i, pixels - 1) * depth, paths, spans, spare, sums + 2 * i));
            transpose_lanes(best);
            keys = float_bits(best[0]);
            EACH_LANE(i) keys = imin(keys, float_bits(best[i]));
            EACH_LANE(i)
                TIMES(side, 2) others[side][i] = beside(sums + 2 * i, LANE(keys, i), depth)[side];
            below = load_ints(others[0]), above = load_ints(others[1]);
        }
        if (x >= pair.width) continue;
        const vi index = keys & RN_KEY_INDEX, rise = imax(imax(below, above) - (keys >> RN_KEY_SHIFT), 1);
        const vf part = pick((index > 0) & (index < pair.count - 1),
                             divide(to_float(below - above), to_float(2 * rise)), 0.0f);
        store_ints(pair.keys + (a->top + tile.y) * pair.pitch + x, keys);
        store(pair.best + (a->top + tile.y) * pair.pitch + x, to_float(index + pair.least) + part);
    }
}

KERNEL(choose_disparities, TILE_W, 1) {
    SCRATCH half_sums sums[PER_DEVICE(1, THREADS / WARP)][2 * LANES];
    if (a->count == 4)
        BY_SPANS(a->depth / SPAN, spans, choose(a, tile, 4, spans, sums[own_warp()]))
    else
        choose(a, tile, 8, a->depth / SPAN, sums[own_warp()]);
}
