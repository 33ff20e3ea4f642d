/* The method of Yang, Wang and Ahuja (2010). Every value is a whole number, so all devices agree. */
#include "stereo/beliefs_kernel.h"

#include "image/colours_lanes.h"
#include "stereo/message_lanes.h"

enum { THREADS = 128, TILE_W = PER_DEVICE(1024, 32), TILE_H = PER_DEVICE(2, 4) };
enum { MOST_DATA = 32767 - 4 * 255 }; /* so that a key holds a belief */

#define FOR_PLACES(i, y, width, height, tile)                                        \
    FOR_TILE(i_, y_, PER_DEVICE(rn_min(TILE_W, (width) - (tile).x), TILE_W), TILE_H) \
        for (int i = (tile).x + i_, y = (tile).y + y_, once_ = i < (width) && y < (height); once_; once_ = 0)

INLINE ptrdiff_t row_at(const rn_beliefs *level, int colour, int y) {
    return (ptrdiff_t)colour * level->count * level->plane + y * level->pitch;
}

/* Of adjacent pixels from x on, whose colours alternate. */
INLINE vi load_across(const rn_beliefs *level, const int *planes, int candidate, int x, int y) {
    const float *p = (const float *)planes + (ptrdiff_t)candidate * level->plane;
    if (LANES == 1) return load_ints(p + row_at(level, (x + y) & 1, y) + x / 2);
    const vi column = lane_index(x);
    return float_bits(pick(((column + y) & 1) != 0, look_up(p + row_at(level, 1, y), column >> 1),
                           look_up(p + row_at(level, 0, y), column >> 1)));
}

typedef struct block {
    vi x[RN_SAMPLES], words[RN_SAMPLES];
    const int *right[RN_SAMPLES];
} block;

/* A sample that leaves the right image costs as a poor match does, so that its neighbours decide. */
INLINE vi cost_of(const select_candidates_args *a, const block *b, vi index) {
    const int outside = (a->colour_cost + 4 * a->census_cost) * 3 / 4;
    vi sum = isplat(0);
    TIMES(s, RN_SAMPLES) {
        if (s >= a->samples) break;
        const vi x = b->x[s] - index, inside = iclamp(x, 0, a->pair.width - 1),
                 other = gather_ints(b->right[s], inside);
        const vi colour = sum_bytes(byte_differences(b->words[s], other) & 0xffffff) >> 1;
        sum += ipick(x == inside,
                     imin(colour, a->colour_cost) +
                         count_bits((vi)((vu)(b->words[s] ^ other) >> 24)) * a->census_cost,
                     outside);
    }
    return imin(sum * a->gain, MOST_DATA);
}

/* Keys are kept in order, in `room` registers. */
INLINE void select_best(const select_candidates_args *a, int i, int y, int colour, int room) {
    const rn_beliefs *level = &a->level, *parent = &a->parent;
    const vi x = lane_index(i) * 2 + ((colour + y) & 1);
    block b = {0};
    TIMES(s, RN_SAMPLES) {
        if (s >= a->samples) break;
        const int line = rn_min((y << a->shift) + a->places[s][1], a->pair.height - 1) * a->pair.pitch;
        const vi column = imin((x << a->shift) + a->places[s][0], a->pair.width - 1);
        b.x[s] = column - a->pair.least, b.right[s] = a->pair.words[1] + line;
        b.words[s] = gather_ints(a->pair.words[0] + line, column);
    }
    vi best[32];
    TIMES(k, room) best[k] = isplat(INT32_MAX);
    const int offered = parent->count ? parent->count : a->pair.count;
    for (int j = 0; j < offered; j++) {
        vi index = isplat(j), heard = isplat(0);
        if (parent->count) {
            index = load_across(parent, parent->candidates, j, i, y / 2) & RN_KEY_INDEX;
            heard = sum_bytes(load_across(parent, parent->messages, j, i, y / 2));
        }
        vi key = (cost_of(a, &b, index) + heard) << RN_KEY_SHIFT | j;
        TIMES(k, room) {
            const vi lower = imin(best[k], key);
            key = imax(best[k], key), best[k] = lower;
        }
    }
    const vi place = imin(lane_index(i), parent->width - 1);
    const vi above =
        ((place + y / 2) & 1) * (parent->count * parent->plane) + (place >> 1) + y / 2 * parent->pitch;
    TIMES(k, room) {
        if (k >= level->count) break;
        vi candidate = best[k], messages = isplat(0);
        if (parent->count) {
            const vi at = above + (candidate & RN_KEY_INDEX) * parent->plane;
            messages = gather_ints(parent->messages, at);
            candidate = ((candidate >> RN_KEY_SHIFT) - sum_bytes(messages)) << RN_KEY_SHIFT |
                        (gather_ints(parent->candidates, at) & RN_KEY_INDEX);
        }
        const ptrdiff_t to = row_at(level, colour, y) + (ptrdiff_t)k * level->plane + i;
        store_ints(level->candidates + to, candidate);
        store_ints(level->messages + to, messages);
    }
}

KERNEL(select_candidates, TILE_W, TILE_H) {
    FOR_PLACES(i, y, (a->level.width + 1) / 2, a->level.height, tile) {
        switch (1 << highest_bit((unsigned)rn_max(a->level.count, 4) * 2 - 1)) {
            AS_CONSTANT(4, room, select_best(a, i, y, tile.z, room))
            AS_CONSTANT(8, room, select_best(a, i, y, tile.z, room))
            AS_CONSTANT(16, room, select_best(a, i, y, tile.z, room))
        default: select_best(a, i, y, tile.z, 32);
        }
    }
}

/* A pixel works out what its neighbours would tell a group of its candidates. Beyond the image there are
 * none. */
INLINE void pass_to(const pass_messages_args *a, int i, int y, int layer, int group, bool paired) {
    const rn_beliefs *level = &a->level;
    const int count = level->count, odd = (a->colour + y) & 1, first_target = layer * group;
    const ptrdiff_t plane = level->plane;
    const ptrdiff_t own = row_at(level, a->colour, y) + i, other = row_at(level, !a->colour, y) + i;
    const vi x = lane_index(i) * 2 + odd;
    const ptrdiff_t from[] = {other + odd - 1, other + odd, other - (y > 0 ? level->pitch : 0),
                              other + (y + 1 < level->height ? level->pitch : 0)};
    const vm present[] = {x > 0, x + 1 < level->width, isplat(y) > 0, isplat(y) + 1 < level->height};
    vi targets[2 * RN_TARGETS], messages[2 * RN_TARGETS];
    TIMES(t, group) {
        targets[t] =
            load_ints(level->candidates + own + rn_min(first_target + t, count - 1) * plane) & RN_KEY_INDEX;
        messages[t] = isplat(0);
    }
    TIMES(side, 4) {
        const neighbour n = {level->candidates + from[side], level->messages + from[side], plane, count,
                             (int)~(0xffU << 8 * (side ^ 1))};
        const vi most = ipick(present[side], a->jump, 0);
        vi told[2 * RN_TARGETS];
        if (paired)
            tell_in_halves(n, targets, group, a->step, most, told);
        else
            tell_in_floats(n, targets, group, a->step, most, told);
        TIMES(t, group) messages[t] |= (vi)((vu)told[t] << 8 * side);
    }
    TIMES(t, group)
        if (first_target + t < count)
            store_ints(level->messages + own + (first_target + t) * plane, messages[t]);
}

KERNEL(pass_messages, TILE_W, TILE_H) {
    FOR_PLACES(i, y, (a->level.width + 1) / 2, a->level.height, tile) {
        const bool large = a->group > RN_TARGETS;
        if (LANES > 4 && a->paired)
            large ? pass_to(a, i, y, tile.z, 2 * RN_TARGETS, true)
                  : pass_to(a, i, y, tile.z, RN_TARGETS, true);
        else if (LANES == 1 && large)
            pass_to(a, i, y, tile.z, 2 * RN_TARGETS, false);
        else
            pass_to(a, i, y, tile.z, RN_TARGETS, false);
    }
}

KERNEL(choose_beliefs, TILE_W, TILE_H) {
    const rn_beliefs *level = &a->level;
    FOR_PLACES(x, y, level->width, level->height, tile) {
        vu key = (vu)isplat(INT32_MAX);
        for (int k = 0; k < level->count; k++)
            key = (vu)imin(
                (vi)key, (vi)((vu)load_across(level, level->candidates, k, x, y) +
                              ((vu)sum_bytes(load_across(level, level->messages, k, x, y)) << RN_KEY_SHIFT)));
        store_ints(a->pair.keys + y * a->pair.pitch + x, (vi)key);
        store(a->pair.best + y * a->pair.pitch + x, to_float(((vi)key & RN_KEY_INDEX) + a->pair.least));
    }
}
