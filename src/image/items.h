/* Lists on the device. Kernels add items in any order, and a sort by all their bits then defines it. */
#ifndef RN_IMAGE_ITEMS_H
#define RN_IMAGE_ITEMS_H

#include <string.h>

#include "core/view.h"

typedef struct __attribute__((aligned(16))) rn_item {
    uint32_t word[4]; /* the first counts most */
} rn_item;

typedef struct rn_items {
    rn_item *data;
    int *count; /* of those that were offered, which may pass the room */
    int room;
} rn_items;

RN_INLINE int rn_item_count(const rn_items *items) { return rn_min(*items->count, items->room); }

/* Floats from 0 up have the order of their bits. */
RN_INLINE uint32_t rn_bits_of(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

RN_INLINE float rn_float_of(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* The arguments of a kernel that turns sorted items into the rows of a list. Launched over the rows. */
typedef struct rn_listing {
    rn_items items;
    int *count; /* gets the number of rows that have an item; may be NULL */
    rn_view to[2];
} rn_listing;

#endif
