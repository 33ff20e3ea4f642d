/* Walking and changing a forest in kernels. */
#ifndef RN_IMAGE_FOREST_LANES_H
#define RN_IMAGE_FOREST_LANES_H

#include "core/words.h"
#include "image/forest_kernel.h"

enum { WORD_TILE = PER_DEVICE(2048, 128), PIXELS_W = PER_DEVICE(2048, 128), PIXELS_H = 8 };

#define FOR_WORDS(word, forest, tile)                               \
    FOR_ITEMS(word_, rn_min(WORD_TILE, (forest)->words - (tile).x)) \
        for (int word = (tile).x + word_, once_ = 1; once_; once_ = 0)

/* Whole warps, in tiles of PIXELS_W x PIXELS_H. */
#define FOR_PIXELS(column, line, forest, tile)                                                           \
    FOR_TILE(x_, y_, PER_DEVICE(rn_min(PIXELS_W, rn_node_pitch(forest) - (tile).x), PIXELS_W), PIXELS_H) \
        for (int column = (tile).x + x_, line = (tile).y + y_,                                           \
                 once_ = column < rn_node_pitch(forest) && line < (forest)->height;                      \
             once_; once_ = 0)

INLINE int node_at(int word, unsigned bit) { return word * RN_WORD_PIXELS + (int)bit; }

/* The bits of each pixel's left or right neighbour, of which a word's outermost is in the next word. */
INLINE unsigned bits_to_left(const uint16_t *bits, int word) {
    return (bits[word] << 1 | (word ? bits[word - 1] >> 15 : 0)) & 0xffff;
}
INLINE unsigned bits_to_right(const rn_forest *f, const uint16_t *bits, int word) {
    return (bits[word] >> 1 | (word + 1 < f->words ? bits[word + 1] << 15 : 0)) & 0xffff;
}

INLINE unsigned links_left(const rn_forest *f, int word) {
    return f->members[word] & bits_to_left(f->members, word) & (f->left ? f->left[word] : ~0U);
}
INLINE unsigned links_up(const rn_forest *f, int word) {
    return word < f->across ? 0
                            : f->members[word] & f->members[word - f->across] & (f->up ? f->up[word] : ~0U);
}

/* The pixels of the run from a head. */
INLINE unsigned run_from(const rn_forest *f, int word, unsigned head) {
    const unsigned stops = (f->heads[word] | ~(unsigned)f->members[word]) & ~1U << head;
    return (1U << lowest_bit(stops)) - (1U << head);
}

INLINE int head_of(const rn_forest *f, int member) {
    const int word = member / RN_WORD_PIXELS;
    return node_at(word, highest_bit(f->heads[word] & ~(~1U << member % RN_WORD_PIXELS)));
}

/* Shortens the way for others. A root is never written here, so this is safe beside unite. */
INLINE int find_root(const rn_forest *f, int head) {
    for (int parent = peek(f->parents + head); parent != head;) {
        const int further = peek(f->parents + parent);
        if (further != parent) poke(f->parents + head, further);
        head = parent, parent = further;
    }
    return head;
}

/* Makes a head's parent its root, and writes no other node, which might then be left short of its own. */
INLINE int settle_head(const rn_forest *f, int head) {
    int root = peek(f->parents + head);
    for (int further; (further = peek(f->parents + root)) != root; root = further)
        poke(f->parents + head, further);
    return root;
}

INLINE void unite(const rn_forest *f, int one, int other) {
    do one = find_root(f, one), other = find_root(f, other);
    while (one != other && !swap_if(f->parents + rn_max(one, other), rn_max(one, other), rn_min(one, other)));
}

#endif
