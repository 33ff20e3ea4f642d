/* Regions as a union-find forest over planes of bits.
 *
 * A word has the bits of 16 pixels of a row, and pixel b of word w is at place 16 w + b. A run is linked
 * pixels within a word, and the first of them is its head. Each run has a node, and nodes ascend with the
 * places. A region's root is its first node, so the result does not depend on the order of the work. */
#ifndef RN_IMAGE_FOREST_KERNEL_H
#define RN_IMAGE_FOREST_KERNEL_H

#include "image/items.h"

enum { RN_WORD_PIXELS = 16, RN_GROUP_WORDS = 32 };

typedef struct rn_forest {
    int width, height;
    int across, words;   /* in a row, which is even, and in all */
    uint16_t *members;   /* 0 beyond the width, where each row has a bit to spare */
    uint16_t *left, *up; /* where a member may be linked to that neighbour; NULL for everywhere */
    bool diagonals;      /* members are also linked across corners */

    uint16_t *heads, *roots;
    int *firsts;          /* by word, on a CPU: the node of its first run */
    int *parents;         /* see parent_of; once settled, a node's root */
    int *areas, *numbers; /* by root */
    int *before;          /* by group of words, the roots in earlier ones; then all */
} rn_forest;

RN_INLINE int rn_places_across(int width) { return rn_round_up(width + 1, 2 * RN_WORD_PIXELS); }
RN_INLINE int rn_forest_groups(const rn_forest *forest) { return rn_ceil_div(forest->words, RN_GROUP_WORDS); }
RN_INLINE int rn_place_pitch(const rn_forest *forest) { return forest->across * RN_WORD_PIXELS; }

/* Launched over the words. A forest is planted, joined and settled, which adds up areas if asked. */
typedef struct plant_forest_args {
    rn_forest forest;
    bool measure;
} plant_forest_args, join_forest_args, settle_forest_args, number_roots_args;
RN_DECLARE_KERNEL(plant_forest);
RN_DECLARE_KERNEL(join_forest);
RN_DECLARE_KERNEL(settle_forest);
RN_DECLARE_KERNEL(number_roots);

/* These come before the numbering: one over the groups, and one 1 x 1 x 1. */
typedef plant_forest_args count_roots_args, sum_roots_args;
RN_DECLARE_KERNEL(count_roots);
RN_DECLARE_KERNEL(sum_roots);

/* Launched over the words. Pruning takes the pixels of small regions from the members. */
typedef struct prune_forest_args {
    rn_forest forest;
    int least_area;
    uint64_t *largest; /* NULL, or the complement of its area above its root; it starts as all ones */
} prune_forest_args, find_largest_args;
RN_DECLARE_KERNEL(find_largest);
RN_DECLARE_KERNEL(prune_forest);

/* Launched over the words. An item starts as zeros, and gets RN_MAX_SIDE less x0 and y0, and x1 and y1. */
typedef struct box_regions_args {
    rn_forest forest;
    rn_items boxes;
    int *areas;
} box_regions_args;
RN_DECLARE_KERNEL(box_regions);

/* Launched over the rows. */
typedef struct list_regions_args {
    rn_listing listing;
    const int *areas;
} list_regions_args;
RN_DECLARE_KERNEL(list_regions);

/* Launched over the places of a row, and the rows. Members come from and go to u8, and a region's value goes
 * to words. */
typedef struct read_members_args {
    rn_forest forest;
    rn_view image;
    const int *values; /* by root */
} read_members_args, write_members_args, paint_regions_args;
RN_DECLARE_KERNEL(read_members);
RN_DECLARE_KERNEL(write_members);
RN_DECLARE_KERNEL(paint_regions);

#endif
