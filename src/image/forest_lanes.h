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
#define FOR_PIXELS(column, line, forest, tile)                                                            \
    FOR_TILE(x_, y_, PER_DEVICE(rn_min(PIXELS_W, rn_place_pitch(forest) - (tile).x), PIXELS_W), PIXELS_H) \
        for (int column = (tile).x + x_, line = (tile).y + y_,                                            \
                 once_ = column < rn_place_pitch(forest) && line < (forest)->height;                      \
             once_; once_ = 0)

INLINE int place_of(int word, unsigned bit) { return word * RN_WORD_PIXELS + (int)bit; }

/* Of the run that holds a member. On a GPU it is the head's place. A CPU would miss its cache at each of
 * those, so it counts nodes from the start of a tile, and runs that are linked across words share one. */
INLINE int node_of(const rn_forest *f, int word, unsigned bit) {
    const unsigned heads = f->heads[word] & ~(~1U << bit);
    return PER_DEVICE(f->firsts[word] + count_of_bits(heads) - 1, place_of(word, highest_bit(heads)));
}
INLINE int node_of_head(const rn_forest *f, int word, unsigned head) {
    return PER_DEVICE(node_of(f, word, head), place_of(word, head));
}
INLINE int node_at(const rn_forest *f, int place) {
    return node_of(f, place / RN_WORD_PIXELS, (unsigned)place % RN_WORD_PIXELS);
}

/* Most heads begin their word, so a GPU keeps a plane of parents for each bit. */
INLINE int *parent_of(const rn_forest *f, int node) {
    const unsigned place = (unsigned)node;
    return f->parents +
           PER_DEVICE(place, place % RN_WORD_PIXELS * (unsigned)f->words + place / RN_WORD_PIXELS);
}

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

/* Shortens the way for others. A root is never written here, so this is safe beside unite. */
INLINE int find_root(const rn_forest *f, int node) {
    for (int parent = peek(parent_of(f, node)); parent != node;) {
        const int further = peek(parent_of(f, parent));
        if (further != parent) poke(parent_of(f, node), further);
        node = parent, parent = further;
    }
    return node;
}

/* Makes a node's parent its root, and writes no other node, which might then be left short of its own. */
INLINE int settle_node(const rn_forest *f, int node) {
    int root = peek(parent_of(f, node));
    for (int further; (further = peek(parent_of(f, root))) != root; root = further)
        poke(parent_of(f, node), further);
    return root;
}

INLINE void unite(const rn_forest *f, int one, int other) {
    do one = find_root(f, one), other = find_root(f, other);
    while (one != other &&
           !swap_if(parent_of(f, rn_max(one, other)), rn_max(one, other), rn_min(one, other)));
}

#endif
