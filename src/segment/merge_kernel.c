/* Small regions merge as in Boruvka's method: all choose at once, so each round at least doubles the least
 * area. A large one never chooses, and so two of them never meet. */
#include "segment/merge_kernel.h"

#include "image/colours_lanes.h"
#include "image/forest_lanes.h"

enum { THREADS = 128 };

#define EACH_ROOT(root, forest, tile)        \
    FOR_WORDS(word, forest, tile)            \
        EACH_BIT(bit, (forest)->roots[word]) \
            for (int root = node_of_head(forest, word, bit), go_ = 1; go_; go_ = 0)

INLINE vm are_near(const rn_modes *m, int own, int other) {
    const vi one = load_ints(m->places + own), two = load_ints(m->places + other);
    const vf dx = low_half(one) - low_half(two), dy = high_half(one) - high_half(two);
    return (squared_colour_distance(load_ints(m->colours + own), load_ints(m->colours + other)) <
            rn_max(m->colour_limit, 1)) &
           (square(dx) + square(dy) <= (float)(m->radius * m->radius));
}

KERNEL(link_modes, PIXELS_W, PIXELS_H) {
    const rn_forest *f = &a->forest;
    FOR_PIXELS(x, y, f, tile) {
        const int own = y * a->modes.pitch + x;
        store_bits(f->members + y * f->across, x, lane_index(x) < f->width);
        store_bits(f->left + y * f->across, x, are_near(&a->modes, own, own - 1));
        store_bits(f->up + y * f->across, x, are_near(&a->modes, own, y ? own - a->modes.pitch : own));
    }
}

KERNEL(clear_sums, WORD_TILE, 1) {
    EACH_ROOT(root, &a->forest, tile)
        TIMES(c, 3) a->regions[root].sums[c] = 0;
}

INLINE void flush_sums(rn_region *region, int *sums) {
    TIMES(c, 3) {
        if (sums[c]) add_wide(region->sums + c, (uint64_t)sums[c]);
        sums[c] = 0;
    }
}

KERNEL(sum_colours, WORD_TILE, 1) {
    const rn_forest *f = &a->forest;
    int last = 0, sums[3] = {0};
    FOR_WORDS(word, f, tile) {
        const int *colours =
            a->modes.source + word / f->across * a->modes.pitch + place_of(word % f->across, 0);
        EACH_BIT(bit, f->heads[word]) {
            const int root = *parent_of(f, node_of_head(f, word, bit)),
                      end = (int)highest_bit(run_from(f, word, bit));
            if (root != last) flush_sums(&a->regions[last], sums), last = root;
            for (int i = (int)bit; i <= end; i++)
                TIMES(c, 3) sums[c] += colours[i] >> 8 * c & 255;
        }
    }
    flush_sums(&a->regions[last], sums);
}

KERNEL(average_colours, WORD_TILE, 1) {
    const rn_forest *f = &a->forest;
    EACH_ROOT(root, f, tile) {
        const double area = f->areas[root];
        int mean = 0;
        TIMES(c, 3) mean |= (int)rn_saturate((double)a->regions[root].sums[c] / area, RN_U8) << 8 * c;
        f->numbers[root] = mean, a->regions[root].choice = UINT64_MAX;
    }
}

INLINE void offer(const link_modes_args *a, int own, int place) {
    const rn_forest *f = &a->forest;
    const int other = *parent_of(f, node_at(f, place));
    if (own == other || rn_min(f->areas[own], f->areas[other]) >= a->least_area) return;
    const uint64_t distance =
        (uint64_t)first(squared_colour_distance(isplat(f->numbers[own]), isplat(f->numbers[other]))) << 32;
    if (f->areas[own] < a->least_area) lower_wide(&a->regions[own].choice, distance | (unsigned)other);
    if (f->areas[other] < a->least_area) lower_wide(&a->regions[other].choice, distance | (unsigned)own);
}

KERNEL(choose_neighbours, WORD_TILE, 1) {
    const rn_forest *f = &a->forest;
    FOR_WORDS(word, f, tile) {
        const int above = word - f->across;
        /* Where neither row starts a run, a pair is the same as that before it. */
        const unsigned across = f->heads[word] & ~links_left(f, word) & (word % f->across ? ~0U : ~1U),
                       down = above < 0 ? 0 : (f->heads[word] | f->heads[above]) & ~links_up(f, word);
        EACH_BIT(bit, across | down) {
            const int own = *parent_of(f, node_of(f, word, bit));
            if (across >> bit & 1) offer(a, own, place_of(word, bit) - 1);
            if (down >> bit & 1) offer(a, own, place_of(above, bit));
        }
    }
}

KERNEL(join_choices, WORD_TILE, 1) {
    EACH_ROOT(root, &a->forest, tile)
        if (a->regions[root].choice != UINT64_MAX)
            unite(&a->forest, root, (int)(uint32_t)a->regions[root].choice);
}

/* Before the forest is settled again, its roots are still those that were. */
KERNEL(fold_regions, WORD_TILE, 1) {
    const rn_forest *f = &a->forest;
    EACH_ROOT(was, f, tile) {
        const int root = settle_node(f, was);
        if (root == was) continue;
        take_places(f->areas + root, f->areas[was]);
        TIMES(c, 3) add_wide(a->regions[root].sums + c, a->regions[was].sums[c]);
    }
}
