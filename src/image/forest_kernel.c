/* Growing a forest, and numbering its roots. */
#include "image/forest_lanes.h"

enum { THREADS = 128, PARTS = PER_DEVICE(1, THREADS) };

INLINE unsigned heads_in(const rn_forest *f, int word) {
    return f->members[word] & ~(links_left(f, word) & ~1U);
}

/* Whether a word's first run has the node of the last one before it. */
INLINE bool shares_node(const rn_forest *f, int word) {
    return LANES > 1 && word % WORD_TILE && links_left(f, word) & 1;
}

KERNEL(plant_forest, WORD_TILE, 1) {
    const rn_forest own = a->forest, *f = &own;
    int next = place_of(tile.x, 0);
    FOR_WORDS(word, f, tile) {
        if (!f->members[word]) {
            f->heads[word] = 0;
            continue;
        }
        const unsigned heads = heads_in(f, word), shared = shares_node(f, word);
        const unsigned linked = a->measure ? links_left(f, word) | links_up(f, word) : ~0U;
        f->heads[word] = (uint16_t)heads;
        if (LANES > 1) f->firsts[word] = next - (int)shared;
        EACH_BIT(bit, heads & ~shared) {
            const int node = LANES > 1 ? next++ : place_of(word, bit);
            *parent_of(f, node) = node;
            if (!(linked >> bit & 1)) f->areas[node] = 0; /* no other can be a root */
        }
        if (LANES == 1 && links_left(f, word) & 1)
            *parent_of(f, place_of(word, 0)) = place_of(word - 1, highest_bit(heads_in(f, word - 1)));
    }
}

INLINE void unite_above(const rn_forest *f, int word, unsigned bits, int aside) {
    EACH_BIT(bit, bits) unite(f, node_of(f, word, bit), node_at(f, place_of(word - f->across, bit) + aside));
}

/* A link is left out where three others go round to the same pixel, or two for a corner. */
KERNEL(join_forest, WORD_TILE, 1) {
    const rn_forest own = a->forest, *f = &own;
    if (LANES > 1 && links_left(f, tile.x) & 1)
        unite(f, node_of(f, tile.x, 0), node_at(f, place_of(tile.x, 0) - 1));
    FOR_WORDS(word, f, tile) {
        const int above = word - f->across;
        if (above < 0 || !f->members[word]) continue;
        const unsigned up = links_up(f, word), left = links_left(f, word);
        const unsigned up_before = up << 1 | (left & 1 ? links_up(f, word - 1) >> 15 : 0);
        unite_above(f, word, up & ~(left & links_left(f, above) & up_before), 0);
        if (!f->diagonals) continue;
        const unsigned open = f->members[word] & ~up;
        unite_above(f, word, open & ~left & bits_to_left(f->members, above), -1);
        unite_above(f, word, open & ~bits_to_right(f, f->members, word) & bits_to_right(f, f->members, above),
                    1);
    }
}

KERNEL(settle_forest, WORD_TILE, 1) {
    const rn_forest own = a->forest, *f = &own;
    int last = 0, area = 0;
    FOR_WORDS(word, f, tile) {
        unsigned roots = 0;
        EACH_BIT(bit, f->heads[word]) {
            const int node = node_of_head(f, word, bit), root = settle_node(f, node);
            if (root == node && (bit || !shares_node(f, word))) roots |= 1U << bit;
            if (!a->measure) continue;
            if (root != last && area) add_together(f->areas, last, area), area = 0;
            last = root, area += count_of_bits(run_from(f, word, bit));
        }
        f->roots[word] = (uint16_t)roots;
    }
    if (area) add_together(f->areas, last, area);
}

INLINE int roots_between(const rn_forest *f, int first_word, int end) {
    int count = 0;
    for (int word = first_word; word < end; word++) count += count_of_bits(f->roots[word]);
    return count;
}

KERNEL(count_roots, WORD_TILE, 1) {
    const rn_forest *f = &a->forest;
    FOR_ITEMS(i, rn_min(WORD_TILE, rn_forest_groups(f) - tile.x)) {
        const int word = (tile.x + i) * RN_GROUP_WORDS;
        f->before[tile.x + i] = roots_between(f, word, rn_min(word + RN_GROUP_WORDS, f->words));
    }
}

/* Replaces counts by the sums of those before them, from `sum` on, and gives the last. */
INLINE int sum_in_place(int *counts, int length, int sum) {
    for (int i = 0; i < length; i++) {
        const int count = counts[i];
        counts[i] = sum, sum += count;
    }
    return sum;
}

KERNEL(sum_roots, 1, 1) {
    (void)tile;
    SCRATCH int sums[PARTS];
    int *counts = a->forest.before;
    const int groups = rn_forest_groups(&a->forest), each = rn_ceil_div(groups, PARTS);
    FOR_EACH(part, PARTS) {
        int sum = 0;
        for (int i = part * each; i < rn_min((part + 1) * each, groups); i++) sum += counts[i];
        sums[part] = sum;
    }
    SYNC();
    if (LEADER) counts[groups] = sum_in_place(sums, PARTS, 0);
    SYNC();
    FOR_EACH(part, PARTS) sum_in_place(counts + part * each, rn_min(each, groups - part * each), sums[part]);
}

KERNEL(number_roots, WORD_TILE, 1) {
    const rn_forest *f = &a->forest;
    FOR_WORDS(word, f, tile) {
        if (!f->roots[word]) continue;
        const int group = word / RN_GROUP_WORDS;
        int number = f->before[group] + roots_between(f, group * RN_GROUP_WORDS, word);
        EACH_BIT(bit, f->roots[word]) f->numbers[node_of_head(f, word, bit)] = ++number;
    }
}
