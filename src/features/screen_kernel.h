/* The first half of a search: for each query and each group of train rows, the least distance in integers. */
#ifndef RN_FEATURES_SCREEN_KERNEL_H
#define RN_FEATURES_SCREEN_KERNEL_H

#include <math.h>

#include "core/view.h"
#include "image/items.h"
#include "rensha/matching.h"

enum {
    RN_GROUP = 32,  /* rows */
    RN_PANEL = 128, /* rows */
    RN_UNIT = 16    /* words */
};

/* What is summed over two rows' packed words. A distance is their own terms less twice that; differences are
 * the distance itself. */
typedef enum rn_packing {
    RN_BYTE_PRODUCTS,    /* L2: u8 times the train row's less 128 */
    RN_WORD_PRODUCTS,    /* L2: a byte in each s16 */
    RN_BIT_PRODUCTS,     /* Hamming: a bit in each byte */
    RN_COMMON_BITS,      /* Hamming: four bits in each byte */
    RN_BYTE_DIFFERENCES, /* L1 */
} rn_packing;

/* The packed words that a word of a descriptor becomes. */
RN_INLINE int rn_spread(rn_packing packing) {
    return packing == RN_BIT_PRODUCTS ? 8 : packing == RN_WORD_PRODUCTS || packing == RN_COMMON_BITS ? 2 : 1;
}

/* The order of the words in a unit of a panel's rows. Train rows are always by rows. By pairs is by words,
 * but with two words of an even row and then two of the next, since a CPU sums the differences of eight
 * bytes. Fragments are what a thread gives the tensor cores: two words of two rows. */
typedef enum rn_word_order { RN_BY_ROWS, RN_BY_WORDS, RN_BY_PAIRS, RN_BY_FRAGMENTS } rn_word_order;

RN_INLINE unsigned rn_word_index(rn_word_order order, unsigned row, unsigned word) {
    const unsigned own = word % RN_UNIT, unit = (word - own) * RN_PANEL;
    switch (order) {
    case RN_BY_ROWS: return unit + row * RN_UNIT + own;
    case RN_BY_WORDS: return unit + own * RN_PANEL + row;
    case RN_BY_PAIRS: return unit + (own / 2 * 2 + row % 2) * RN_PANEL + row / 2 * 2 + own % 2;
    default:
        return unit + (own / 2 % 2 * RN_PANEL / 2 + row / 2) * RN_UNIT + own / 4 * 4 + own % 2 * 2 + row % 2;
    }
}

/* Whole panels, in which the last row repeats. A panel holds one unit of all its rows at a time. */
typedef struct rn_packed {
    uint32_t *words;
    int *own;
    rn_word_order order;
} rn_packed;

/* Floats are screened as the bytes (value - offset) * scale. Clamping only shortens distances, and the length
 * of what rounding changes is kept, so the screen still bounds them from below. */
typedef struct rn_quantiser {
    float *offsets; /* for each element, and then the scale; NULL for u8 */
    float *errors;  /* of each query */
    int *worst;     /* the bits of the greatest among the train rows */
} rn_quantiser;

/* Rows are aligned to words, or on a GPU to four, and padded to that with zeros. */
typedef struct rn_search {
    rn_view sets[2]; /* the queries, and the train rows */
    rn_metric metric;
    int words; /* in a row */
    rn_quantiser quantiser;
    rn_packing packing;
    int units; /* in a packed row */
    rn_packed packed[2];
    int *bounds;       /* a row of `groups` for each query from `first` */
    uint32_t farthest; /* the key of a radius */
    bool marks;        /* tensor cores give, for a bound, a bit for each row that may be within that */
    int groups;        /* in whole panels */
    int first, count;  /* the queries in hand, from a panel's start */
} rn_search;

/* The greatest bound that a group with a row at this key can have. */
RN_INLINE int rn_bound_for(const rn_search *s, int query, uint32_t key) {
    if (!s->quantiser.offsets) return (int)key;
    const float distance = s->metric == RN_METRIC_L2 ? sqrtf(rn_float_of(key)) : rn_float_of(key);
    const float reach = (distance * s->quantiser.offsets[s->words] + s->quantiser.errors[query] +
                         rn_float_of((uint32_t)*s->quantiser.worst)) *
                        1.001f;
    return (int)rn_fmin(s->metric == RN_METRIC_L2 ? reach * reach : reach, 2e9f);
}

/* Sets the offsets and the scale from some train rows. One tile. */
typedef rn_search fit_quantiser_args;
RN_DECLARE_KERNEL(fit_quantiser);

/* Launched over the padded rows of the larger set x 1 x 2. */
typedef rn_search pack_rows_args;
RN_DECLARE_KERNEL(pack_rows);

/* Launched over the groups x the queries in hand. The second is for a GPU's tensor cores. */
typedef rn_search screen_args, screen_products_args;
RN_DECLARE_KERNEL(screen);
RN_DECLARE_KERNEL(screen_products);

#endif
