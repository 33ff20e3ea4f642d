/* Each back end has its own sort. */
#include <stdlib.h>

#include "features/sort.h"
#include "features/sort_kernel.h"

static int compare_items(const void *one, const void *other) {
    const rn_item *a = one, *b = other;
    int i = 0;
    while (i < 3 && a->word[i] == b->word[i]) i++;
    return (a->word[i] > b->word[i]) - (a->word[i] < b->word[i]);
}

/* By the digits of the first word, and then the ties. */
static void sort_on_cpu(rn_item *items, rn_item *spare, int count) {
    enum { BITS = 8, DIGITS = 1 << BITS };
    for (int shift = 0; shift < 32; shift += BITS) {
        const rn_item *from = shift / BITS % 2 ? spare : items;
        rn_item *to = from == items ? spare : items;
        int starts[DIGITS + 1] = {0};
        for (int i = 0; i < count; i++) starts[(from[i].word[0] >> shift) % DIGITS + 1]++;
        for (int i = 0; i < DIGITS; i++) starts[i + 1] += starts[i];
        for (int i = 0; i < count; i++) to[starts[(from[i].word[0] >> shift) % DIGITS]++] = from[i];
    }
    for (int begin = 0, end = 0; begin < count; begin = end) {
        while (end < count && items[end].word[0] == items[begin].word[0]) end++;
        if (end - begin > 1) qsort(items + begin, (size_t)(end - begin), sizeof *items, compare_items);
    }
}

static void lay_out(rn_sorting *s, rn_arena *arena) {
    const size_t room = (size_t)s->items.room,
                 buckets = (size_t)rn_ceil_div(s->items.room, RN_SORTED_RUN) * RN_BUCKETS;
    s->splitters = rn_arena_take(arena, buckets * sizeof *s->splitters);
    s->sizes = rn_arena_take(arena, buckets * sizeof *s->sizes);
    s->starts = rn_arena_take(arena, buckets * sizeof *s->starts);
    s->buckets = rn_arena_take(arena, room * sizeof *s->buckets);
    s->places = rn_arena_take(arena, room * sizeof *s->places);
}

static rn_status sort_on_gpu(rn_context *context, const rn_items *items, rn_item *spare) {
    const rn_kernel *const steps[] = {RN_CUDA_KERNEL(choose_splitters), RN_CUDA_KERNEL(count_buckets),
                                      RN_CUDA_KERNEL(fill_buckets), RN_CUDA_KERNEL(sort_buckets)},
                           *merge = RN_CUDA_KERNEL(merge_runs);
    rn_sorting s = {*items, spare, .threads = rn_grid_threads(context, rn_max(items->room, RN_BUCKETS * 32))};
    rn_arena arena = {0};
    lay_out(&s, &arena);
    RN_TRY(rn_open_arena(context, &arena));
    lay_out(&s, &arena);
    for (size_t i = 0; i < sizeof steps / sizeof steps[0]; i++)
        RN_TRY(rn_launch(context, steps[i], &s, s.threads, 1, 1));
    for (s.run = RN_SORTED_RUN; s.run < items->room; s.run *= RN_MERGED_RUNS)
        RN_TRY(rn_launch(context, merge, &s, s.threads, 1, 1));
    return RN_OK;
}

rn_status rn_sort_items(rn_context *context, const rn_items *items, rn_item *spare) {
    if (context->device == RN_CUDA) return RN_WITH_SCRATCH(context, sort_on_gpu(context, items, spare));
    sort_on_cpu(items->data, spare, rn_item_count(items));
    return RN_OK;
}
