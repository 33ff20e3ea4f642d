#include "image/forest.h"

rn_status rn_check_grid_size(rn_context *context, const char *name, int width, int height) {
    return rn_check_size(context, name, "this operation", width, height, RN_MAX_GRID_SIDE,
                         RN_MAX_GRID_PIXELS);
}

rn_status rn_check_grid(rn_context *context, const rn_array *image, const char *role, unsigned types) {
    RN_TRY(rn_check_input(context, image, role, types));
    return rn_check_grid_size(context, role, image->width, image->height);
}

rn_status rn_check_plane(rn_context *context, const rn_array *plane, const char *role, rn_type type,
                         const rn_array *image) {
    return plane ? rn_check_shaped(context, plane, role, RN_ONLY(type), image->width, image->height, 1)
                 : RN_OK;
}

rn_status rn_check_neighbours(rn_context *context, int neighbours) {
    return neighbours == 4 || neighbours == 8
               ? RN_OK
               : rn_fail(context, RN_ERROR_ARGUMENT, "neighbours is %d; use 4 or 8", neighbours);
}

typedef struct job {
    int neighbours, least_area;
    bool only_largest;
    rn_list *regions;
} job;

static rn_status grow(rn_context *context, const rn_view *mask, int neighbours, bool measure,
                      rn_forest *forest) {
    RN_TRY(rn_take_forest(context, mask->width, mask->height, false, forest));
    forest->diagonals = neighbours == 8;
    const read_members_args args = {*forest, *mask, NULL};
    RN_TRY(RN_OVER_PLACES(context, read_members, &args));
    return rn_grow_forest(context, forest, measure);
}

static rn_status label(rn_context *context, const rn_view *mask, const rn_view *labels,
                       const void *settings) {
    const job *j = settings;
    rn_forest forest;
    RN_TRY(grow(context, mask, j->neighbours, j->regions, &forest));
    return rn_label_forest(context, &forest, labels, j->regions);
}

static rn_status keep(rn_context *context, const rn_view *mask, const rn_view *kept, const void *settings) {
    const job *j = settings;
    rn_forest forest;
    RN_TRY(grow(context, mask, j->neighbours, true, &forest));
    RN_TRY(rn_prune_forest(context, &forest, j->least_area, j->only_largest));
    return rn_write_members(context, &forest, kept);
}

static rn_status check(rn_context *context, const rn_array *mask, int neighbours) {
    RN_TRY(rn_check_grid(context, mask, "mask", RN_ONLY(RN_U8)));
    RN_TRY(rn_check_plane(context, mask, "mask", RN_U8, mask));
    return rn_check_neighbours(context, neighbours);
}

rn_status rn_connected_components(rn_context *context, const rn_array *mask, const rn_array *labels,
                                  rn_list *regions, int neighbours) {
    RN_TRY(check(context, mask, neighbours));
    RN_TRY(rn_check_plane(context, labels, "labels", RN_S32, mask));
    RN_TRY(rn_check_regions(context, regions));
    return rn_run(context, &(rn_operands){{mask}, {labels}, 0}, label,
                  &(job){neighbours, .regions = regions});
}

rn_status rn_keep_components(rn_context *context, const rn_array *mask, const rn_array *kept, int neighbours,
                             int least_area, bool only_largest) {
    RN_TRY(check(context, mask, neighbours));
    RN_TRY(rn_check_shaped(context, kept, "result", RN_ONLY(RN_U8), mask->width, mask->height, 1));
    RN_TRY(rn_check_range(context, "least_area", least_area, 0, INFINITY));
    return rn_run(context, &(rn_operands){{mask}, {kept}, 0}, keep,
                  &(job){neighbours, least_area, only_largest, NULL});
}
