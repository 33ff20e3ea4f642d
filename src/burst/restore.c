#include "burst/restore.h"

/* In cells. A CPU's two tensors should stay in its last cache; a GPU's only need a bound. */
static const struct {
    int width, height;
} largest_tile[] = {[RN_CPU] = {320, 256}, [RN_CUDA] = {4096, 1024}};

static int even_share(int total, int most) { return rn_ceil_div(total, rn_ceil_div(total, most)); }

rn_restorer rn_restorer_take(const rn_context *context, rn_arena *arena, const rn_shape *shape, int width,
                             int rows) {
    rn_restorer r = {.net = rn_net_take(context, arena, shape),
                     .tile_width = even_share(width / 2 + 1, largest_tile[context->device].width),
                     .tile_height = even_share(rows / 2 + 1, largest_tile[context->device].height)};
    r.grid = (rn_grid){rn_round_up(r.tile_width + 2 * shape->count, RN_MAX_LANES) + 1,
                       r.tile_height + 2 * shape->count, 1};
    void *two[2];
    for (int i = 0; i < 2; i++) two[i] = rn_tensor_take(context, arena, &r.grid, rn_widest(shape));
    rn_net_alternate(context, shape, two[0], two[1], r.tensors);
    r.units = rn_arena_take_padded(arena, (size_t)r.grid.pitch * r.grid.rows, sizeof(float));
    return r;
}

/* Both windows are in the image's cells. */
static rn_status restore_tile(rn_context *context, const rn_restorer *r, restore_args args, rn_window tile,
                              rn_window image) {
    const int layers = r->net.shape->count;
    const rn_window known = rn_net_reach(tile, layers, image);
    args.window = (rn_window){tile.left - known.left, tile.top - known.top, tile.width, tile.height};
    args.cells.left += 2 * known.left, args.cells.top += 2 * known.top;

    const describe_args describe = {args.cells, known.width, known.height};
    RN_TRY(RN_LAUNCH(context, describe, &describe, known.width, known.height, 1));
    RN_TRY(rn_net_run(context, &r->net, &r->grid, r->tensors, args.window,
                      (rn_window){0, 0, known.width, known.height}));
    return RN_LAUNCH(context, restore, &args, tile.width, tile.height, 1);
}

rn_status rn_restore(rn_context *context, const rn_restorer *r, const rn_cells *cells, float grain,
                     const rn_outlet *out) {
    restore_args args = {.cells = *cells, .grain = grain, .out = *out};
    args.cells.grid = r->grid, args.cells.units = r->units;
    args.cells.features = r->tensors[0], args.cells.corrections = r->tensors[r->net.shape->count];
    const rn_window image = {0, 0, rn_ceil_div(cells->sums.width - cells->left, 2),
                             rn_ceil_div(cells->sums.height - cells->top, 2)};
    const int end = rn_ceil_div(out->top + out->result.height - cells->top, 2);
    for (int y = (out->top - cells->top) / 2; y < end; y += r->tile_height) {
        for (int x = 0; x < image.width; x += r->tile_width) {
            const rn_window tile = {x, y, rn_min(r->tile_width, image.width - x),
                                    rn_min(r->tile_height, end - y)};
            RN_TRY(restore_tile(context, r, args, tile, image));
        }
    }
    return RN_OK;
}
