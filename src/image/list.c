#include "image/list.h"

#include <stdlib.h>

int rn_warp_teams(const rn_context *context, int items) { return rn_min(items, 16 * rn_busy_tiles(context)); }

int rn_grid_threads(const rn_context *context, int items) {
    enum { WHOLE_TILES = 256 };
    return context->device == RN_CUDA
               ? rn_min(rn_ceil_div(items, WHOLE_TILES), rn_busy_tiles(context)) * WHOLE_TILES
               : 1;
}

rn_status rn_take_items(rn_context *context, int room, int counts, rn_items *items, rn_item **spare) {
    const size_t count_bytes = (size_t)counts * sizeof(int);
    RN_TRY(rn_scratch_take(context, 2 * (size_t)room * sizeof(rn_item) + count_bytes, (void **)&items->data));
    *spare = items->data + room;
    items->count = (int *)(*spare + room), items->room = room;
    return rn_clear(context, items->count, count_bytes);
}

void rn_list_destroy(rn_list *list) {
    if (!list) return;
    for (int i = 0; list->made && !list->allocate && i < 2; i++) free(list->arrays[i].data);
    *list = (rn_list){0};
}

static bool makes_arrays(const rn_list *list) {
    return !list->device_count && (list->made || (!list->arrays[0].data && !list->arrays[1].data));
}

rn_status rn_check_list(rn_context *context, const rn_list *list, const rn_column *columns, int *most) {
    if (!list) return rn_fail(context, RN_ERROR_ARGUMENT, "a list is needed for the results");
    if (makes_arrays(list)) return RN_OK;
    const int rows = list->arrays[0].height;
    for (int i = 0; i < 2 && columns[i].name; i++)
        RN_TRY(rn_check_shaped(context, &list->arrays[i], columns[i].name, RN_ONLY(columns[i].type),
                               columns[i].width, rows, 1));
    *most = rn_min(*most, rows);
    return RN_OK;
}

rn_status rn_fill_by_kernel(rn_context *context, const rn_listing *listing, const void *job) {
    return rn_launch(context, job, listing, listing->to[0].height, 1, 1);
}

typedef struct delivery {
    rn_listing listing;
    rn_filler *fill;
    const void *job;
} delivery;

static rn_status fill_views(rn_context *context, const rn_view *in, const rn_view *out,
                            const void *settings) {
    (void)in;
    delivery d = *(const delivery *)settings;
    d.listing.to[0] = out[0], d.listing.to[1] = out[1];
    return d.fill(context, &d.listing, d.job);
}

static rn_status make_arrays(rn_context *context, const rn_column *columns, int rows, rn_list *list) {
    for (int i = 0; i < 2 && columns[i].name; i++) {
        rn_array *array = &list->arrays[i];
        *array = rn_array_wrap(NULL, columns[i].type, RN_CPU, columns[i].width, rows, 1);
        if (list->allocate)
            RN_TRY(list->allocate(list->user, array));
        else if (rows && !(array->data = rn_allocate(rn_array_row_bytes(array) * (size_t)rows)))
            return rn_fail(context, RN_ERROR_MEMORY, "out of memory for %d results", rows);
    }
    return RN_OK;
}

/* A list may be longer than an array that operations take. */
static rn_status fill_parts(rn_context *context, delivery *d, const rn_column *columns, const rn_list *list,
                            int rows) {
    for (int done = 0; done < rows; done += RN_MAX_SIDE) {
        const int height = rn_min(rows - done, RN_MAX_SIDE);
        rn_array parts[2];
        rn_operands operands = {0};
        for (int i = 0; i < 2 && columns[i].name; i++) {
            parts[i] = rn_array_region(&list->arrays[i], 0, done, columns[i].width, height);
            RN_TRY(rn_check_shaped(context, operands.out[i] = &parts[i], columns[i].name,
                                   RN_ONLY(columns[i].type), columns[i].width, height, 1));
        }
        if (done) d->listing.items.data += RN_MAX_SIDE;
        RN_TRY(rn_run(context, &operands, fill_views, d));
    }
    return RN_OK;
}

rn_status rn_deliver(rn_context *context, const rn_items *items, int most, const rn_column *columns,
                     rn_filler *fill, const void *job, rn_list *list) {
    rn_items kept = {items->data, items->count, rn_min(items->room, most)};
    int count = 0;
    if (!list->device_count) RN_TRY(rn_download(context, &count, items->count, sizeof count));
    return rn_deliver_counted(context, &kept, rn_min(count, kept.room), columns, fill, job, list);
}

rn_status rn_deliver_counted(rn_context *context, const rn_items *items, int count, const rn_column *columns,
                             rn_filler *fill, const void *job, rn_list *list) {
    delivery d = {{.items = *items, .count = list->device_count}, fill, job};
    if (!makes_arrays(list)) {
        RN_TRY(fill_parts(context, &d, columns, list, list->device_count ? list->arrays[0].height : count));
        list->count = list->device_count ? -1 : count;
        return RN_OK;
    }
    rn_list fresh = {.count = count, .allocate = list->allocate, .user = list->user, .made = true};
    rn_status status = make_arrays(context, columns, count, &fresh);
    if (status == RN_OK) status = fill_parts(context, &d, columns, &fresh, count);
    rn_list_destroy(status == RN_OK ? list : &fresh);
    if (status == RN_OK) *list = fresh;
    return status;
}
