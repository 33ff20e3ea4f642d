/* Into a forest from a mask, and out of a settled one. */
#include "image/forest_lanes.h"
#include "image/items_lanes.h"

enum { THREADS = 128 };

KERNEL(read_members, PIXELS_W, PIXELS_H) {
    const rn_forest *f = &a->forest;
    FOR_PIXELS(x, y, f, tile) {
        vf value;
        load_some_run(rn_view_row(&a->image, y, 0) + x, RN_U8, 1, f->width - x, &value);
        store_bits(f->members + y * f->across, x, value > 0.0f);
    }
}

KERNEL(write_members, PIXELS_W, PIXELS_H) {
    const rn_forest *f = &a->forest;
    FOR_PIXELS(x, y, f, tile) {
        const vi bits = isplat(f->members[y * f->across + x / RN_WORD_PIXELS]);
        const vf value = to_float((bits >> lane_index(x % RN_WORD_PIXELS) & 1) * 255);
        store_some_run(rn_view_row(&a->image, y, 0) + x, RN_U8, 1, f->width - x, &value);
    }
}

/* A GPU's thread looks up its pixel's run. A CPU fills a word's runs in turn, each to the word's end. */
KERNEL(paint_regions, PIXELS_W, PIXELS_H) {
    const rn_forest *f = &a->forest;
    FOR_PIXELS(x, y, f, tile) {
        const int word = y * f->across + x / RN_WORD_PIXELS, count = f->width - x;
        int *to = (int *)rn_view_row(&a->image, y, 0) + x;
#if LANES == 1
        const unsigned bit = (unsigned)x % RN_WORD_PIXELS;
        store_words(to, count,
                    f->members[word] >> bit & 1 ? a->values[f->parents[head_of(f, node_at(word, bit))]] : 0);
#else
        if (x % RN_WORD_PIXELS) continue;
        vi values[RN_WORD_PIXELS / LANES] = {0};
        EACH_BIT(head, f->heads[word])
            TIMES(i, RN_WORD_PIXELS / LANES)
                values[i] = ipick(lane_index(i * LANES) >= (int)head,
                                  a->values[f->parents[node_at(word, head)]], values[i]);
        TIMES(i, RN_WORD_PIXELS / LANES)
            store_words(to + i * LANES, count - i * LANES,
                        values[i] & -(isplat(f->members[word]) >> lane_index(i * LANES) & 1));
#endif
    }
}

KERNEL(find_largest, WORD_TILE, 1) {
    const rn_forest *f = &a->forest;
    FOR_WORDS(word, f, tile)
        EACH_BIT(bit, f->roots[word])
            lower_wide(a->largest, (uint64_t)~(unsigned)f->areas[node_at(word, bit)] << 32 |
                                       (unsigned)node_at(word, bit));
}

KERNEL(prune_forest, WORD_TILE, 1) {
    const rn_forest *f = &a->forest;
    FOR_WORDS(word, f, tile) {
        unsigned kept = 0;
        EACH_BIT(bit, f->heads[word]) {
            const int root = f->parents[node_at(word, bit)];
            if (f->areas[root] >= a->least_area && (!a->largest || (unsigned)*a->largest == (unsigned)root))
                kept |= run_from(f, word, bit);
        }
        f->members[word] = (uint16_t)kept;
    }
}

KERNEL(box_regions, WORD_TILE, 1) {
    const rn_forest *f = &a->forest;
    FOR_WORDS(word, f, tile) {
        EACH_BIT(bit, f->heads[word]) {
            const int root = f->parents[node_at(word, bit)], row = f->numbers[root] - 1;
            if (row >= a->boxes.room) continue;
            const int x = node_at(word % f->across, bit), y = word / f->across;
            int *box = (int *)a->boxes.data[row].word;
            raise_to(box, RN_MAX_SIDE - x);
            raise_to(box + 2, x + count_of_bits(run_from(f, word, bit)));
            raise_to(box + 3, y + 1);
            if (root == node_at(word, bit)) box[1] = RN_MAX_SIDE - y, a->areas[row] = f->areas[root];
        }
    }
}

KERNEL(list_regions, LISTING_ROWS, 1) {
    FOR_LISTED(i, &a->listing, tile) {
        const int row = tile.x + i;
        int *box = (int *)rn_view_row(&a->listing.to[0], row, 0);
        rn_item item = {{RN_MAX_SIDE, RN_MAX_SIDE, 0, 0}};
        *(int *)rn_view_row(&a->listing.to[1], row, 0) =
            item_of_row(&a->listing, row, &item) ? a->areas[row] : 0;
        TIMES(k, 4) box[k] = k < 2 ? RN_MAX_SIDE - (int)item.word[k] : (int)item.word[k];
    }
}
