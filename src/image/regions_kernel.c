/* Into a forest from a mask, and out of a settled one. */
#include "core/ahead.h"
#include "core/packed.h"
#include "image/forest_lanes.h"
#include "image/items_lanes.h"

enum { THREADS = 128 };

KERNEL(read_members, PIXELS_W, PIXELS_H) {
    const rn_forest *f = &a->forest;
#if LANES > 4
    const int width = f->width, span = rn_min(PIXELS_W, rn_place_pitch(f) - tile.x);
    for (int y = tile.y; y < rn_min(tile.y + PIXELS_H, f->height); y++) {
        const uint8_t *row = rn_view_row(&a->image, y, 0);
        uint16_t *words = f->members + y * f->across;
        for (int x = tile.x; x < tile.x + span; x += BYTE_LANES) {
            const uint64_t bits = bits_of_bytes(load_row_bytes(row, x, width, 0));
            TIMES(i, BYTE_LANES / 32)
                if (x + 32 * i < tile.x + span)
                    memcpy(words + x / RN_WORD_PIXELS + 2 * i, &(uint32_t){(uint32_t)(bits >> 32 * i)}, 4);
        }
    }
#else
    FOR_PIXELS(x, y, f, tile) {
        vf value;
        load_some_run(rn_view_row(&a->image, y, 0) + x, RN_U8, 1, f->width - x, &value);
        store_bits(f->members + y * f->across, x, value > 0.0f);
    }
#endif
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
#if LANES == 1
    const rn_forest *f = &a->forest;
    FOR_PIXELS(x, y, f, tile) {
        const int word = y * f->across + x / RN_WORD_PIXELS;
        const unsigned bit = (unsigned)x % RN_WORD_PIXELS;
        store_words((int *)rn_view_row(&a->image, y, 0) + x, f->width - x,
                    f->members[word] >> bit & 1 ? a->values[*parent_of(f, node_of(f, word, bit))] : 0);
    }
#else
    enum { VECTORS = RN_WORD_PIXELS / LANES };
    const rn_forest f = a->forest;
    for (int y = tile.y; y < rn_min(tile.y + PIXELS_H, f.height); y++) {
        int *row = (int *)rn_view_row(&a->image, y, 0);
        for (int x = tile.x; x < rn_min(tile.x + PIXELS_W, f.width); x += RN_WORD_PIXELS) {
            const int word = y * f.across + (int)((unsigned)x / RN_WORD_PIXELS), members = f.members[word];
            vi values[VECTORS] = {0};
            if (members) {
                const int *root = parent_of(&f, f.firsts[word]);
                EACH_BIT(head, f.heads[word]) {
                    const int value = a->values[*root++];
                    TIMES(i, VECTORS) values[i] = ipick(lane_index(i * LANES) >= (int)head, value, values[i]);
                }
                TIMES(i, VECTORS) values[i] &= -(isplat(members) >> lane_index(i * LANES) & 1);
            }
            look_ahead(row + x, sizeof values);
            TIMES(i, VECTORS) store_words(row + x + i * LANES, f.width - x - i * LANES, values[i]);
        }
    }
#endif
}

KERNEL(find_largest, WORD_TILE, 1) {
    const rn_forest *f = &a->forest;
    FOR_WORDS(word, f, tile)
        EACH_BIT(bit, f->roots[word]) {
            const int root = node_of_head(f, word, bit);
            lower_wide(a->largest, (uint64_t)~(unsigned)f->areas[root] << 32 | (unsigned)root);
        }
}

KERNEL(prune_forest, WORD_TILE, 1) {
    const rn_forest *f = &a->forest;
    FOR_WORDS(word, f, tile) {
        unsigned kept = 0;
        EACH_BIT(bit, f->heads[word]) {
            const int root = *parent_of(f, node_of_head(f, word, bit));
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
            const int root = *parent_of(f, node_of_head(f, word, bit)), row = f->numbers[root] - 1;
            if (row >= a->boxes.room) continue;
            const int x = place_of(word % f->across, bit), y = word / f->across;
            int *box = (int *)a->boxes.data[row].word;
            raise_to(box, RN_MAX_SIDE - x);
            raise_to(box + 2, x + count_of_bits(run_from(f, word, bit)));
            raise_to(box + 3, y + 1);
            if (f->roots[word] >> bit & 1) box[1] = RN_MAX_SIDE - y, a->areas[row] = f->areas[root];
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
