#include "stereo/check_kernel.h"

#include "image/forest_lanes.h"
#include "image/median_lanes.h"

enum { THREADS = 128, TILE_W = PER_DEVICE(512, 64), TILE_H = 16, PITCH = PADDED(TILE_W + 2) };
enum { FATTENING = 4 }; /* how far a census carries an object into the ground at its left */

/* A right pixel's disparity is that of the cheapest left one that chose it. One at the very edge stands for
 * all beyond it, and so proves nothing. */
KERNEL(check_matches, 1, 1) {
    const rn_pair *pair = &a->pair;
    const int *keys = pair->keys + tile.y * pair->pitch, width = pair->width;
    int *claims = a->claims ? a->claims + tile.y * pair->pitch : NULL;
    if (claims) {
        FOR_TURNS(x, width) store_ints(claims + x, isplat(INT32_MAX));
        SYNC();
        FOR_ITEMS(x, width) {
            const int other = x - pair->least - (keys[x] & RN_KEY_INDEX);
            if (other >= 0 && other < width) lower_own(claims + other, keys[x]);
        }
        SYNC();
    }
    FOR_TURNS(x, rn_place_pitch(&a->forest)) {
        const vi index = ipick(lane_index(x) < width, load_ints(keys + x) & RN_KEY_INDEX, 0);
        const vi other = lane_index(x) - pair->least - index, inside = iclamp(other, 0, width - 1);
        vm valid = (lane_index(x) < width) & (other == inside);
        if (claims) {
            const vi apart = (gather_ints(claims, inside) & RN_KEY_INDEX) - index;
            valid &= (apart >= -1) & (apart <= 1) & ((other > 0) | (index + pair->least == 0)) &
                     ((other < width - 1) | (index + pair->least == 0));
        }
        store_bits(a->forest.members + tile.y * a->forest.across, x, valid);
    }
}

KERNEL(smooth_matches, TILE_W, TILE_H) {
    SCRATCH float staged[(TILE_H + 2) * PITCH];
    const rn_pair *pair = &a->pair;
    const int width = PER_DEVICE(rn_min(TILE_W, pair->width - tile.x), TILE_W);
    FOR_TILE(x, y, PADDED(width) + 2, TILE_H + 2)
        store(staged + y * PITCH + x,
              look_up(pair->best + rn_clamp(tile.y + y - 1, 0, pair->height - 1) * pair->pitch,
                      iclamp(lane_index(tile.x + x - 1), 0, pair->width - 1)));
    SYNC();
    FOR_TILE(x, part, width, TILE_H / MEDIAN_ROWS) {
        const int y = tile.y + part * MEDIAN_ROWS;
        vf medians[MEDIAN_ROWS];
        filter_by_median(staged + (part * MEDIAN_ROWS + 1) * PITCH + x + 1, PITCH, 3, medians);
        TIMES(i, MEDIAN_ROWS)
            if (tile.x + x < pair->width && y + i < pair->height)
                store(a->map + (y + i) * pair->pitch + tile.x + x, medians[i]);
    }
}

KERNEL(link_matches, PIXELS_W, PIXELS_H) {
    const rn_forest *f = &a->forest;
    FOR_PIXELS(x, y, f, tile) {
        const float *p = a->map + y * a->pair.pitch + x;
        store_bits(f->left + y * f->across, x, vabs(load(p) - load(p - 1)) <= 1.0f);
        store_bits(f->up + y * f->across, x, vabs(load(p) - load(y ? p - a->pair.pitch : p)) <= 1.0f);
    }
}

INLINE bool is_member(const uint16_t *row, int x) {
    return x >= 0 && row[x / RN_WORD_PIXELS] >> x % RN_WORD_PIXELS & 1;
}

/* A hole is mostly ground that one camera cannot see, so it takes the farther of its row's two sides. */
KERNEL(fill_holes, WORD_TILE, 1) {
    const rn_forest *f = &a->forest;
    FOR_WORDS(word, f, tile) {
        const unsigned members = f->members[word];
        if (members == 0xffff) continue;
        const int y = word / f->across, own = word % f->across;
        const uint16_t *row = f->members + y * f->across;
        float *map = a->map + y * a->pair.pitch;
        for (unsigned holes = ~members & 0xffff; holes;) {
            const unsigned start = lowest_bit(holes), stop = lowest_bit(~holes & ~0U << start);
            holes &= ~0U << stop;
            int before = own, after = own;
            unsigned lower = members & ~(~0U << start), upper = members & ~0U << stop;
            while (!lower && before > 0) lower = row[--before];
            while (!upper && after + 1 < f->across) upper = row[++after];
            if (!lower && !upper) continue;
            float value = upper ? map[place_of(after, lowest_bit(upper))] : INFINITY;
            if (lower) {
                const int x = place_of(before, highest_bit(lower));
                value =
                    rn_fmin(value, rn_fmin(map[x], map[is_member(row, x - FATTENING) ? x - FATTENING : x]));
            }
            for (unsigned bit = start; bit < stop; bit++) map[place_of(own, bit)] = value;
        }
    }
}
