/* The paths of semi-global matching (Hirschmueller 2008). A warp walks a line, with all its disparities. */
#include "stereo/paths_kernel.h"

#include <stdlib.h>

#include "rensha/stereo.h"

#ifdef __CUDACC__
#include "stereo/cuda/spans.h"
#else
#include "stereo/cpu/spans.h"
#endif

enum { THREADS = 128, SPAN = 4 * WARP, MOST_SPANS = RN_MAX_SGM_DISPARITIES / SPAN, HIGH = 255 };
enum {
    LINES = PER_DEVICE(32, THREADS / WARP),
    MIRRORED = PER_DEVICE(4096, 256),
    CHOSEN = PER_DEVICE(512, THREADS)
};

/* A count of spans that is known keeps them in registers. */
#define BY_SPANS(count, name, ...)        \
    switch (count) {                      \
        AS_CONSTANT(1, name, __VA_ARGS__) \
        AS_CONSTANT(2, name, __VA_ARGS__) \
        AS_CONSTANT(4, name, __VA_ARGS__) \
    default: {                            \
        const int name = count;           \
        __VA_ARGS__;                      \
    }                                     \
    }

KERNEL(mirror_census, MIRRORED, ENTRY_BYTES) {
    const rn_pair *pair = &a->pair;
    const int y = tile.y / ENTRY_BYTES, length = a->mirror.length;
    const float *words = (const float *)pair->words[1] + y * pair->pitch;
    uint8_t *row = a->mirror.data + (size_t)y * length * ENTRY_BYTES;
    FOR_TURNS(i, rn_min(MIRRORED, length - tile.x)) {
        const vi x = iclamp(pair->width - 1 - pair->least - lane_index(tile.x + i), 0, pair->width - 1);
        const int lowest = LANE(x, LANES - 1);
        store_entries(row, length, tile.x + i,
                      float_bits(permute(load(words + lowest), x - lowest)) & RN_CENSUS_MASK);
    }
}

/* HIGH in the bytes of the last span that are beyond the disparities. */
INLINE vi spare_bytes(const walk_paths_args *a) {
    const vi used = a->pair.count - (a->depth - SPAN) - lane_index(own_lane()) * 4;
    return ipick(used >= 4, 0, (vi)((vu)isplat(-1) << (vu)(iclamp(used, 0, 3) * 8)));
}

/* Takes `steps` from (x, y), where the pixel before had `grey`. */
INLINE void advance(const walk_paths_args *a, const rn_path *path, int x, int y, int steps, int grey,
                    int spans, span *costs) {
    const rn_pair *pair = &a->pair;
    const int dx = path->dx, length = a->mirror.length;
    const ptrdiff_t row_bytes = (ptrdiff_t)length * ENTRY_BYTES, row_step = path->dy * row_bytes,
                    left_step = path->dy * pair->pitch + dx,
                    cost_step = (ptrdiff_t)(path->dy * pair->width + dx) * a->depth;
    const int *left = pair->words[0] + y * pair->pitch + x;
    const uint8_t *row = a->mirror.data + y * row_bytes;
    uint8_t *const volume = path->costs;
    ptrdiff_t at = ((ptrdiff_t)(y - a->top) * pair->width + x) * a->depth + 4 * own_lane();
    const span spare = span_of(spare_bytes(a)), step = splat_span(a->step), high = splat_span(HIGH);
    span lowest = high;
    EACH_SPAN(k, spans) lowest = min_spans(lowest, costs[k]);
    FOUR_AT_ONCE
    for (int i = pair->width - 1 - x; steps > 0;
         steps--, i -= dx, left += left_step, row += row_step, at += cost_step) {
        const int word = read_only(left), own_grey = (int)((unsigned)word >> 24);
        const span least = least_of(lowest), jump = splat_span(a->jumps[abs(own_grey - grey)]);
        span before = high;
        grey = own_grey;
        EACH_SPAN(k, spans) {
            const span own = costs[k],
                       near = lesser_neighbours(before, own, k + 1 < spans ? costs[k + 1] : high);
            span data = census_costs(word & RN_CENSUS_MASK, row, length, i + k * SPAN);
            if (k == spans - 1) data = add_spans(data, spare);
            costs[k] = add_spans(
                data, min_spans(subtract_spans(min_spans(own, add_spans(near, step)), least), jump));
            lowest = k ? min_spans(lowest, costs[k]) : costs[k];
            before = own;
            if (volume) store_ints(volume + at + k * SPAN, bytes_of(costs[k]));
        }
    }
}

INLINE void walk(const walk_paths_args *a, const rn_path *path, int line, int spans, span *costs) {
    const int width = a->pair.width, dx = path->dx, dy = path->dy;
    const ptrdiff_t carried = (ptrdiff_t)line * a->depth + 4 * own_lane();
    int y = dy < 0 ? a->top + a->rows - 1 : dy ? a->top : a->top + line, left = dy ? a->rows : width;
    const int moved = (line + dx * (dy > 0 ? y : a->pair.height - 1 - y)) % width;
    int x = dy ? (moved + width) % width : dx > 0 ? 0 : width - 1;
    bool fresh = !path->before || (unsigned)(x - dx) >= (unsigned)width;
    do {
        const int steps = rn_min(left, dx > 0 ? width - x : dx ? x + 1 : left);
        const int grey =
            fresh ? 0 : (int)((unsigned)a->pair.words[0][(y - dy) * a->pair.pitch + x - dx] >> 24);
        EACH_SPAN(k, spans)
            costs[k] = span_of(fresh ? isplat(0)
                                     : load_ints(path->before + carried + k * SPAN) |
                                           (k == spans - 1 ? spare_bytes(a) : isplat(0)));
        advance(a, path, x, y, steps, grey, spans, costs);
        left -= steps, y += dy * steps, x = dx > 0 ? 0 : width - 1, fresh = true;
    } while (left > 0);
    if (path->after)
        EACH_SPAN(k, spans) store_ints(path->after + carried + k * SPAN, bytes_of(costs[k]));
}

/* On a CPU a line across is a tile's whole work. */
KERNEL(walk_paths, LINES, SPAN) {
    const rn_path *path = &a->paths[tile.z];
    const int lines = path->dy ? a->pair.width : a->rows,
              tiles = rn_ceil_div(rn_max(a->pair.width, a->rows), LINES);
    const int each = PER_DEVICE(rn_ceil_div(lines, tiles), 1),
              start = PER_DEVICE(tile.x / LINES * each, tile.x + (int)threadIdx.x / WARP);
    for (int line = start; line < rn_min(start + each, lines); line++)
        BY_SPANS(a->depth / SPAN, spans, span costs[MOST_SPANS]; walk(a, path, line, spans, costs))
}

typedef uint16_t half_sums[RN_MAX_SGM_DISPARITIES / 2];

/* Gives a pixel's key, and leaves its sums: those of even disparities, and of odd ones. */
INLINE int sum_paths(const walk_paths_args *a, ptrdiff_t at, int paths, int spans, vi spare,
                     half_sums *sums) {
    vi key = isplat(INT32_MAX);
    for (int k = 0; k < spans; k++) {
        const vi index = lane_index(k * WARP + own_lane()) * 4;
        vu halves[2] = {(vu)isplat(0), (vu)isplat(0)};
        TIMES(p, paths) {
            const vu bytes = (vu)load_ints(a->paths[p].costs + at + k * SPAN);
            halves[0] += bytes & 0x00ff00ff, halves[1] += bytes >> 8 & 0x00ff00ff;
        }
        TIMES(odd, 2) {
            if (k == spans - 1) halves[odd] |= ((vu)spare >> 8 * odd & 0x00ff00ff) << 7;
            store_ints(sums[odd] + 2 * (k * WARP + own_lane()), (vi)halves[odd]);
            key = imin(key, imin((vi)(halves[odd] << RN_KEY_SHIFT) + index + odd,
                                 (vi)(halves[odd] & 0xffff0000) + index + (odd + 2)));
        }
    }
    return warp_least(key);
}

/* Between whole disparities the sums are taken for a V, as those of a census are. */
KERNEL(choose_disparities, CHOSEN, 1) {
    SCRATCH half_sums all_sums[PER_DEVICE(1, THREADS / WARP)][2];
    half_sums *sums = all_sums[PER_DEVICE(0, threadIdx.x / WARP)];
    const rn_pair *pair = &a->pair;
    const vi spare = spare_bytes(a);
    FOR_LANES(column, CHOSEN) {
        const int x = tile.x + column, start = x - own_lane(), pixels = rn_min(WARP, pair->width - start);
        const ptrdiff_t at = ((ptrdiff_t)tile.y * pair->width + start) * a->depth + 4 * own_lane();
        vi keys = isplat(0), below = keys, above = keys;
        for (int i = 0; i < pixels; i++) {
            const int key = a->count == 4 ? sum_paths(a, at + i * a->depth, 4, a->depth / SPAN, spare, sums)
                                          : sum_paths(a, at + i * a->depth, 8, a->depth / SPAN, spare, sums);
            const int index = rn_clamp(key & RN_KEY_INDEX, 1, a->depth - 2);
            const uint16_t *others = sums[~index & 1] + (index - 1) / 2;
            const vm own = lane_index(own_lane()) == i;
            SYNC_WARP();
            keys = ipick(own, key, keys), below = ipick(own, others[0], below),
            above = ipick(own, others[1], above);
            SYNC_WARP();
        }
        if (x >= pair->width) continue;
        const vi index = keys & RN_KEY_INDEX, rise = imax(imax(below, above) - (keys >> RN_KEY_SHIFT), 1);
        const vf part = pick((index > 0) & (index < pair->count - 1),
                             divide(to_float(below - above), to_float(2 * rise)), 0.0f);
        store_ints(pair->keys + (a->top + tile.y) * pair->pitch + x, keys);
        store(pair->best + (a->top + tile.y) * pair->pitch + x, to_float(index + pair->least) + part);
    }
}
