#include "image/forest.h"

#include <limits.h>

static const rn_column columns[] = {{"boxes", RN_S32, 4}, {"areas", RN_S32, 1}};

rn_status rn_check_regions(rn_context *context, const rn_list *regions) {
    return regions ? rn_check_list(context, regions, columns, &(int){INT_MAX}) : RN_OK;
}

rn_status rn_take_forest(rn_context *context, int width, int height, bool linked, rn_forest *forest) {
    const int across = rn_places_across(width) / RN_WORD_PIXELS;
    *forest = (rn_forest){.width = width, .height = height, .across = across, .words = across * height};
    const size_t bits = (size_t)forest->words * sizeof(uint16_t),
                 nodes = (size_t)forest->words * RN_WORD_PIXELS * sizeof(int);
    for (rn_arena arena = {0};;) {
        forest->members = rn_arena_take(&arena, bits);
        if (linked) forest->left = rn_arena_take(&arena, bits), forest->up = rn_arena_take(&arena, bits);
        forest->heads = rn_arena_take(&arena, bits), forest->roots = rn_arena_take(&arena, bits);
        if (context->device == RN_CPU)
            forest->firsts = rn_arena_take(&arena, (size_t)forest->words * sizeof(int));
        forest->parents = rn_arena_take(&arena, nodes), forest->areas = rn_arena_take(&arena, nodes);
        forest->numbers = rn_arena_take(&arena, nodes);
        forest->before = rn_arena_take(&arena, (size_t)(rn_forest_groups(forest) + 1) * sizeof(int));
        if (arena.base) return RN_OK;
        RN_TRY(rn_open_arena(context, &arena));
    }
}

rn_status rn_grow_forest(rn_context *context, const rn_forest *forest, bool measure) {
    const plant_forest_args args = {*forest, measure};
    RN_TRY(RN_OVER_WORDS(context, plant_forest, &args));
    RN_TRY(RN_OVER_WORDS(context, join_forest, &args));
    return RN_OVER_WORDS(context, settle_forest, &args);
}

rn_status rn_prune_forest(rn_context *context, const rn_forest *forest, int least_area, bool only_largest) {
    prune_forest_args args = {*forest, least_area, NULL};
    if (only_largest) {
        RN_TRY(rn_scratch_put(context, &(uint64_t){UINT64_MAX}, sizeof(uint64_t), (void **)&args.largest));
        RN_TRY(RN_OVER_WORDS(context, find_largest, &args));
    }
    return RN_OVER_WORDS(context, prune_forest, &args);
}

rn_status rn_write_members(rn_context *context, const rn_forest *forest, const rn_view *mask) {
    const write_members_args args = {*forest, *mask, NULL};
    return RN_OVER_PLACES(context, write_members, &args);
}

static rn_status fill_rows(rn_context *context, const rn_listing *listing, const void *job) {
    const box_regions_args *boxed = job;
    const list_regions_args args = {*listing, boxed->areas + (listing->items.data - boxed->boxes.data)};
    return RN_LAUNCH(context, list_regions, &args, listing->to[0].height, 1, 1);
}

static rn_status list(rn_context *context, const rn_forest *forest, rn_list *regions) {
    box_regions_args args = {*forest, {NULL, forest->before + rn_forest_groups(forest), INT_MAX}, NULL};
    rn_items *boxes = &args.boxes;
    if (!regions->device_count) RN_TRY(rn_download(context, &boxes->room, boxes->count, sizeof(int)));
    RN_TRY(rn_check_list(context, regions, columns, &boxes->room));
    const size_t bytes = (size_t)(boxes->room + 1) * (sizeof(rn_item) + sizeof(int));
    RN_TRY(rn_scratch_take(context, bytes, (void **)&boxes->data));
    RN_TRY(rn_clear(context, boxes->data, bytes));
    args.areas = (int *)(boxes->data + boxes->room);
    RN_TRY(RN_OVER_WORDS(context, box_regions, &args));
    return rn_deliver_counted(context, boxes, boxes->room, columns, fill_rows, &args, regions);
}

rn_status rn_label_forest(rn_context *context, const rn_forest *forest, const rn_view *labels,
                          rn_list *regions) {
    const number_roots_args args = {*forest, false};
    const paint_regions_args painting = {*forest, *labels, forest->numbers};
    RN_TRY(RN_LAUNCH(context, count_roots, &args, rn_forest_groups(forest), 1, 1));
    RN_TRY(RN_LAUNCH(context, sum_roots, &args, 1, 1, 1));
    RN_TRY(RN_OVER_WORDS(context, number_roots, &args));
    if (labels->data) RN_TRY(RN_OVER_PLACES(context, paint_regions, &painting));
    return regions ? list(context, forest, regions) : RN_OK;
}
