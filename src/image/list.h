/* Making room for a list on the device, and handing it to the caller. */
#ifndef RN_IMAGE_LIST_H
#define RN_IMAGE_LIST_H

#include "image/call.h"
#include "image/items.h"
#include "rensha/list.h"

/* What to launch for up to this many items: see FOR_SHARE and FOR_GRID. */
int rn_warp_teams(const rn_context *context, int items);
int rn_grid_threads(const rn_context *context, int items);

/* An empty list in scratch, and as much spare room. Its count is the first of `counts` zeros. */
rn_status rn_take_items(rn_context *context, int room, int counts, rn_items *items, rn_item **spare);

/* What one of a list's arrays must be. */
typedef struct rn_column {
    const char *name; /* NULL if the call does not use it */
    rn_type type;
    int width;
} rn_column;

/* Lowers *most to the height of the caller's arrays, if there are any. */
rn_status rn_check_list(rn_context *context, const rn_list *list, const rn_column *columns, int *most);

/* Fills the rows. */
typedef rn_status rn_filler(rn_context *context, const rn_listing *listing, const void *job);

/* Gives a checked list the first `most` of the sorted items, or all if there are fewer. */
rn_status rn_deliver(rn_context *context, const rn_items *items, int most, const rn_column *columns,
                     rn_filler *fill, const void *job, rn_list *list);

/* The same for a count that the host knows. */
rn_status rn_deliver_counted(rn_context *context, const rn_items *items, int count, const rn_column *columns,
                             rn_filler *fill, const void *job, rn_list *list);

/* A filler whose job is a kernel that takes an rn_listing. */
rn_filler rn_fill_by_kernel;

#endif
