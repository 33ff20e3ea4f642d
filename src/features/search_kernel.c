/* A team is one warp, and takes a query at a time. Its lanes lie along a row, or along the groups. */
#include "features/search_kernel.h"

#include "image/items_lanes.h"

#ifdef __CUDACC__
#include "features/cuda/measure.h"
#else
#include "features/cpu/measure.h"
#endif

enum { THREADS = WARP, PARTS = RN_GROUP / WARP, PATIENT_ROUNDS = 12, HELD = 128 };

/* A bit for each row of a group that there is and that the mask allows. */
INLINE unsigned allowed_rows(const find_nearest_args *a, int query, int group) {
    const int count = rn_clamp(a->search.sets[1].height - group * RN_GROUP, 0, RN_GROUP);
    if (!a->mask) return (unsigned)((1ULL << count) - 1);
    const uint8_t *mask = a->mask + query * a->mask_strides[0] + group * RN_GROUP * a->mask_strides[1];
    unsigned bits = 0;
    for (int row = own_lane(); row < RN_GROUP; row += WARP) {
        vi allowed = isplat(0);
        EACH_LANE(i) LANE(allowed, i) = row + i < count && mask[(row + i) * a->mask_strides[1]];
        bits |= lane_bits(allowed != 0) << (row - own_lane());
    }
    return bits;
}

/* Measures the `chosen` rows of a group, and returns a bit for each that is allowed and within `farthest`. */
INLINE unsigned measure_group(const find_nearest_args *a, int query, int group, unsigned chosen,
                              uint32_t farthest, vi *keys) {
    const rn_search *s = &a->search;
    const unsigned allowed = chosen & allowed_rows(a, query, group);
    if (!allowed) return 0;
    const uint8_t *own = rn_view_row(&s->sets[0], query, 0),
                  *rows = rn_view_row(&s->sets[1], group * RN_GROUP, 0);
#define MEASURE(type, metric) \
    measure_rows(own, rows, s->sets[1].stride, allowed, s->words, type, metric, keys)
    switch (s->sets[0].type == RN_U8 ? (int)s->metric : -1 - (int)s->metric) {
    case RN_METRIC_L2: MEASURE(RN_U8, RN_METRIC_L2); break;
    case RN_METRIC_L1: MEASURE(RN_U8, RN_METRIC_L1); break;
    case RN_METRIC_HAMMING: MEASURE(RN_U8, RN_METRIC_HAMMING); break;
    case -1 - RN_METRIC_L2: MEASURE(RN_F32, RN_METRIC_L2); break;
    default: MEASURE(RN_F32, RN_METRIC_L1); break;
    }
#undef MEASURE
    unsigned near = 0;
    TIMES(i, PARTS)
        near |= lane_bits((vu)keys[i] <= (uint32_t)rn_min((int)farthest, RN_NO_KEY - 1)) << i * WARP;
    return near & allowed;
}

/* The bounds of a warp of groups, and beyond the last, one that is never due. */
INLINE vi load_bounds(const rn_search *s, int query, int group) {
    const int own = group + own_lane(), count = rn_max(s->groups - own, 0);
    return ipick(lane_index(0) < count,
                 load_words(s->bounds + (size_t)(query - s->first) * s->groups + own, count),
                 s->marks ? 0 : INT32_MAX);
}

/* A heap has its farthest pair first. This puts another in its place. */
INLINE void replace_farthest(uint64_t *heap, int count, uint64_t pair) {
    int at = 0;
    for (int child = 1; child < count; at = child, child = 2 * at + 1) {
        child += child + 1 < count && heap[child + 1] > heap[child];
        if (heap[child] <= pair) break;
        heap[at] = heap[child];
    }
    heap[at] = pair;
}

/* The group's nearest rows go first, since most of the others are then too far. */
INLINE void visit(const find_nearest_args *a, int query, int group, uint64_t *heap) {
    vi keys[PARTS];
    for (unsigned near = measure_group(a, query, group, ~0U, (uint32_t)(heap[0] >> 32), keys); near;) {
        vi least = isplat(RN_NO_KEY);
        TIMES(i, PARTS)
            least = imin(least, ipick((isplat((int)near) >> lane_index(i * WARP + own_lane()) & 1) != 0,
                                      keys[i], RN_NO_KEY));
        const int key = warp_least(least);
        unsigned equal = 0;
        TIMES(i, PARTS) equal |= lane_bits(keys[i] == key) << i * WARP;
        const unsigned row = lowest_bit(equal & near);
        const uint64_t pair = (uint64_t)key << 32 | (group * RN_GROUP + row);
        if (pair >= heap[0]) return;
        SYNC();
        if (LEADER) replace_farthest(heap, a->k, pair);
        SYNC();
        near &= ~(1U << row);
    }
}

/* Visits groups in rounds of rising bounds, so that the heap soon rules out the rest. */
INLINE void fill_heap(const find_nearest_args *a, int query, uint64_t *heap) {
    const rn_search *s = &a->search;
    vi lowest = isplat(INT32_MAX);
    for (int group = 0; group < s->groups; group += WARP) lowest = imin(lowest, load_bounds(s, query, group));
    const int least = warp_least(lowest);
    int done = -1, limit = INT32_MAX - 1;
    for (int round = 0, next = least; next <= limit; round++) {
        const int64_t wider = round < PATIENT_ROUNDS ? done + (int64_t)(done - least) / 2 : limit;
        const int upto = rn_max(next, wider < limit ? (int)wider : limit);
        vi later = isplat(INT32_MAX);
        for (int group = 0; group < s->groups; group += WARP) {
            const vi bounds = load_bounds(s, query, group);
            later = imin(later, ipick(bounds > upto, bounds, INT32_MAX));
            for (unsigned due = lane_bits((bounds > done) & (bounds <= rn_min(upto, limit))); due;) {
                visit(a, query, group + (int)lowest_bit(due), heap);
                limit = rn_bound_for(s, query, (uint32_t)(heap[0] >> 32));
                due &= (due - 1) & lane_bits(bounds <= limit);
            }
        }
        done = upto, next = warp_least(later);
    }
}

KERNEL(find_nearest, 1, 1) {
    SCRATCH uint64_t near_heap[RN_NEAR_HEAP];
    const rn_search *s = &a->search;
    uint64_t *heap = a->k > RN_NEAR_HEAP ? a->heaps + (size_t)tile.x * a->k : near_heap;
    FOR_SHARE(i, s->count, tile, a->tiles) {
        const int query = s->first + i;
        int *indices = (int *)rn_view_row(&a->indices, query, 0);
        float *distances = (float *)rn_view_row(&a->distances, query, 0);
        FOR_ITEMS(k, a->k) heap[k] = (uint64_t)RN_NO_KEY << 32;
        FOR_ITEMS(k, a->indices.width - a->k) indices[a->k + k] = -1, distances[a->k + k] = INFINITY;
        SYNC();
        if (a->k < 1) continue;
        fill_heap(a, query, heap);
        SYNC();
        for (int k = a->k - 1; LEADER && k >= 0; k--) {
            const uint32_t key = (uint32_t)(heap[0] >> 32);
            indices[k] = key < RN_NO_KEY ? (int)(uint32_t)heap[0] : -1;
            distances[k] = key < RN_NO_KEY ? rn_distance_of(key, s->sets[0].type, s->metric) : INFINITY;
            replace_farthest(heap, k, heap[k]);
        }
        SYNC();
    }
}

/* Gives the held pairs their distances. Returns false once there are enough. */
INLINE bool hand_in(const find_within_args *a, const rn_item *held, int count) {
    const int place = warp_least(isplat(LEADER ? take_places(a->found.count, count) : INT32_MAX));
    SYNC();
    FOR_ITEMS(i, rn_min(count, a->found.room - place)) {
        rn_item item = held[i];
        item.word[3] = rn_bits_of(rn_distance_of(item.word[1], a->search.sets[0].type, a->search.metric));
        a->found.data[place + i] = item;
    }
    SYNC();
    return place <= a->enough;
}

/* Adds the group's pairs to the `count` that are held, and returns the new count. */
INLINE int hold_group(const find_within_args *a, int query, int group, unsigned chosen, rn_item *held,
                      int count) {
    vi keys[PARTS];
    const unsigned near = measure_group(a, query, group, chosen, a->search.farthest, keys);
    TIMES(i, PARTS)
        EACH_BIT(lane, near >> (i * WARP + own_lane()) & ((1 << LANES) - 1)) {
            const unsigned row = i * WARP + own_lane() + lane;
            const rn_item item = {
                {(uint32_t)query, (uint32_t)LANE(keys[i], lane), group * RN_GROUP + row, 0}};
            held[count + count_of_bits(near & ((1U << row) - 1))] = item;
        }
    return count + count_of_bits(near);
}

/* Some queries have far more pairs than most, so on a GPU a team takes one warp of a query's groups at a
 * time. */
KERNEL(find_within, 1, 1) {
    SCRATCH rn_item held[HELD];
    const rn_search *s = &a->search;
    const int stretch = PER_DEVICE(rn_max(s->groups, 1), WARP), stretches = rn_ceil_div(s->groups, stretch);
    int count = 0;
    if (lane_bits(isplat(peek(a->found.count)) > a->enough)) return;
    FOR_SHARE(i, s->count * stretches, tile, a->tiles) {
        const int query = s->first + i / stretches, begin = i % stretches * stretch,
                  limit = rn_bound_for(s, query, a->search.farthest);
        for (int group = begin; group < begin + stretch; group += WARP) {
            const vi bounds = load_bounds(s, query, group),
                     rows = LANES == 1 && s->marks ? bounds : ipick(bounds <= limit, -1, 0);
            EACH_BIT(own, lane_bits(rows != 0)) {
                const int marked = PER_DEVICE(-1, warp_total(ipick(own_lane() == (int)own, rows, 0)));
                count = hold_group(a, query, group + (int)own, (unsigned)marked, held, count);
                if (count <= HELD - RN_GROUP) continue;
                if (!hand_in(a, held, count)) return;
                count = 0;
            }
        }
    }
    if (count) hand_in(a, held, count);
}
