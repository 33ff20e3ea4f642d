/* On the CPU one run is the whole list: a radix sort by the first word, and then the ties. */
#ifndef RN_FEATURES_CPU_SORT_H
#define RN_FEATURES_CPU_SORT_H

#include <stdlib.h>

#include "core/typed.h"
#include "features/items.h"

enum { THREADS = 256, SORTED_RUN = 1 << 30 };

static int compare_items(const void *a, const void *b) { return rn_precedes(b, a) - rn_precedes(a, b); }

/* `to` is `from` or `spare`. */
INLINE void sort_run(rn_item *from, rn_item *to, rn_item *spare, int count) {
    enum { BITS = 11, DIGITS = 1 << BITS };
    for (int shift = 0; shift < 32; shift += BITS) {
        int starts[DIGITS + 1] = {0};
        FOR_EACH(i, count) starts[(from[i].word[0] >> shift) % DIGITS + 1]++;
        FOR_EACH(i, DIGITS) starts[i + 1] += starts[i];
        FOR_EACH(i, count) spare[starts[(from[i].word[0] >> shift) % DIGITS]++] = from[i];
        rn_item *const sorted = spare;
        spare = from, from = sorted;
    }
    if (from != to) memcpy(to, from, (size_t)count * sizeof *to);
    for (int begin = 0, end = 0; begin < count; begin = end) {
        while (end < count && to[end].word[0] == to[begin].word[0]) end++;
        if (end - begin > 1) qsort(to + begin, (size_t)(end - begin), sizeof *to, compare_items);
    }
}

#endif
