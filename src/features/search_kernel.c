/* A team is one warp, and takes a query at a time. Its lanes lie along a row, or along the groups. */
#include "features/search_kernel.h"

#include "features/items_lanes.h"
#include "features/words_lanes.h"

enum { THREADS = WARP, BATCH = 8, PATIENT_ROUNDS = 12 };

INLINE void measure(const uint8_t *query, const uint8_t *const *rows, int words, rn_type type, rn_metric metric,
                    uint32_t *keys) {
    vi whole[BATCH];
    vf sums[BATCH];
    TIMES(r, BATCH) whole[r] = isplat(0), sums[r] = splat(0.0f);
    FOR_TURNS(i, words) {
        const vi own = load_words(query + i * sizeof(int), words - i);
        TIMES(r, BATCH) {
            const vi other = load_words(rows[r] + i * sizeof(int), words - i);
            const vf apart = bits_float(own) - bits_float(other);
            if (type == RN_U8)
                whole[r] += bytes_apart(own, other, metric);
            else
                sums[r] += metric == RN_METRIC_L2 ? apart * apart : vabs(apart);
        }
    }
    TIMES(r, BATCH) keys[r] = type == RN_U8 ? (uint32_t)warp_total(whole[r]) : rn_bits_of(team_sum(sums[r]));
}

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

/* Gives each row of a group a key in scratch: RN_NO_KEY or more if it cannot match. */
INLINE void measure_group(const find_nearest_args *a, int query, int group, uint32_t *keys) {
    const rn_search *s = &a->search;
    const unsigned allowed = allowed_rows(a, query, group);
    const uint8_t *own = rn_view_row(&s->sets[0], query, 0);
    SYNC();
    KEEP_LOOP
    for (int row = 0; row < RN_GROUP; row += BATCH) {
        const uint8_t *rows[BATCH];
        uint32_t found[BATCH] = {0};
        TIMES(r, BATCH) rows[r] = allowed >> (row + r) & 1 ? rn_view_row(&s->sets[1], group * RN_GROUP + row + r, 0) : own;
        if (!(allowed >> row & ((1 << BATCH) - 1))) {
        } else if (s->sets[0].type == RN_U8) {
            BY_METRIC(s->metric, metric, measure(own, rows, s->words, RN_U8, (rn_metric)metric, found))
        } else if (s->metric == RN_METRIC_L2) {
            measure(own, rows, s->words, RN_F32, RN_METRIC_L2, found);
        } else {
            measure(own, rows, s->words, RN_F32, RN_METRIC_L1, found);
        }
        if (LEADER)
            TIMES(r, BATCH) keys[row + r] = allowed >> (row + r) & 1 && found[r] < RN_NO_KEY ? found[r] : RN_NO_KEY;
    }
    SYNC();
}

/* A bit for each of a group's keys that is at most `farthest`. */
INLINE unsigned rows_within(const uint32_t *keys, uint32_t farthest) {
    unsigned bits = 0;
    for (int row = 0; row < RN_GROUP; row += WARP) bits |= lane_bits(load_ints(keys + row + own_lane()) <= (int)farthest) << row;
    return bits;
}

/* The greatest bound that a group with a row at this key can have. */
INLINE int bound_for(const rn_search *s, int query, uint32_t key) {
    if (!s->quantiser.offsets) return (int)key;
    const float distance = s->metric == RN_METRIC_L2 ? sqrtf(rn_float_of(key)) : rn_float_of(key);
    const float reach = (distance * s->quantiser.offsets[s->words] + s->quantiser.errors[query] + rn_float_of((uint32_t)*s->quantiser.worst)) * 1.001f;
    return (int)rn_fmin(s->metric == RN_METRIC_L2 ? reach * reach : reach, 2e9f);
}

/* The bounds of a warp of groups, and the greatest int beyond the last. */
INLINE vi load_bounds(const rn_search *s, int query, int group) {
    const int own = group + own_lane(), count = rn_max(s->groups - own, 0);
    return ipick(lane_index(0) < count, load_words(s->bounds + (size_t)(query - s->first) * s->groups + own, count), INT32_MAX);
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

INLINE void visit(const find_nearest_args *a, int query, int group, uint32_t *keys, uint64_t *heap) {
    measure_group(a, query, group, keys);
    const unsigned near = rows_within(keys, (uint32_t)(heap[0] >> 32));
    SYNC();
    if (LEADER)
        EACH_BIT(row, near) {
            const uint64_t pair = (uint64_t)keys[row] << 32 | (group * RN_GROUP + row);
            if (pair < heap[0]) replace_farthest(heap, a->k, pair);
        }
    SYNC();
}

/* Visits groups in rounds of rising bounds, so that the heap soon rules out the rest. */
INLINE void fill_heap(const find_nearest_args *a, int query, uint32_t *keys, uint64_t *heap) {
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
                visit(a, query, group + (int)lowest_bit(due), keys, heap);
                limit = bound_for(s, query, (uint32_t)(heap[0] >> 32));
                due &= (due - 1) & lane_bits(bounds <= limit);
            }
        }
        done = upto, next = warp_least(later);
    }
}

KERNEL(find_nearest, 1, 1) {
    SCRATCH uint64_t near_heap[RN_NEAR_HEAP];
    SCRATCH uint32_t keys[RN_GROUP];
    const rn_search *s = &a->search;
    uint64_t *heap = a->k > RN_NEAR_HEAP ? a->heaps + (size_t)tile.x * a->k : near_heap;
    FOR_SHARE(i, s->count, tile, a->tiles) {
        const int query = s->first + i;
        int *indices = (int *)rn_view_row(&a->indices, query, 0);
        float *distances = (float *)rn_view_row(&a->distances, query, 0);
        FOR_ITEMS(k, a->k) heap[k] = (uint64_t)RN_NO_KEY << 32;
        FOR_ITEMS(k, a->indices.width - a->k) indices[a->k + k] = -1, distances[a->k + k] = INFINITY;
        SYNC();
        if (a->k) fill_heap(a, query, keys, heap);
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

INLINE void list_group(const find_within_args *a, int query, int group, uint32_t *keys) {
    SCRATCH int place;
    measure_group(a, query, group, keys);
    const unsigned near = rows_within(keys, a->farthest);
    if (!near) return;
    if (LEADER) place = peek(a->found.count) > a->enough ? a->found.room : take_places(a->found.count, count_of_bits(near));
    SYNC();
    FOR_EACH(row, RN_GROUP) {
        if (!(near >> row & 1)) continue;
        const int own = place + count_of_bits(near & ((1U << row) - 1));
        const float distance = rn_distance_of(keys[row], a->search.sets[0].type, a->search.metric);
        const rn_item item = {{(uint32_t)query, rn_bits_of(distance), (uint32_t)(group * RN_GROUP + row), 0}};
        if (own < a->found.room) a->found.data[own] = item;
    }
}

KERNEL(find_within, 1, 1) {
    SCRATCH uint32_t keys[RN_GROUP];
    const rn_search *s = &a->search;
    FOR_SHARE(i, s->count, tile, a->tiles) {
        if (lane_bits(isplat(peek(a->found.count)) > a->enough)) return;
        const int query = s->first + i, limit = bound_for(s, query, a->farthest);
        for (int group = 0; group < s->groups; group += WARP)
            EACH_BIT(own, lane_bits(load_bounds(s, query, group) <= limit)) list_group(a, query, group + (int)own, keys);
    }
}
