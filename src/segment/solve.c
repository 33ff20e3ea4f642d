#include "segment/solve.h"

#include <stdlib.h>

/* Gives the bytes, which are one block from the excess on. */
static size_t lay_out(rn_grid *grid, char *memory) {
    rn_arena arena = {memory, 0};
    const size_t nodes = (size_t)grid->pitch * (size_t)grid->height;
    grid->excess = rn_arena_take(&arena, nodes * sizeof(int));
    grid->room = rn_arena_take(&arena, nodes * sizeof(uint32_t) * (size_t)grid->directions);
    grid->sides = rn_arena_take_padded(&arena, nodes, 1);
    return arena.bytes;
}

rn_status rn_take_grid(rn_context *context, int width, int height, int directions, rn_grid *grid) {
    void *memory;
    *grid = (rn_grid){width, height, rn_round_up(width + 1, RN_MAX_LANES), .directions = directions};
    RN_TRY(rn_scratch_take(context, lay_out(grid, NULL), &memory));
    lay_out(grid, memory);
    return RN_OK;
}

rn_array rn_sides_of(const rn_context *context, const rn_grid *grid) {
    rn_array sides = rn_array_wrap(grid->sides, RN_U8, context->device, grid->width, grid->height, 1);
    sides.row_stride = grid->pitch;
    return sides;
}

static rn_status solve_copy(rn_context *context, const rn_grid *grid, const rn_grid *copy, size_t bytes) {
    RN_TRY(rn_download(context, copy->excess, grid->excess, bytes));
    RN_TRY(rn_grow_trees(context, copy));
    return rn_upload(context, grid->excess, copy->excess, bytes);
}

rn_status rn_solve_grid(rn_context *context, const rn_grid *grid, bool light) {
    if (context->device == RN_CPU) return RN_WITH_SCRATCH(context, rn_grow_trees(context, grid));
    bool solved = false;
    if (light) RN_TRY(RN_WITH_SCRATCH(context, rn_push_relabel(context, grid, &solved)));
    if (solved) return RN_OK;
    rn_grid copy = *grid;
    const size_t bytes = lay_out(&copy, NULL);
    char *memory = rn_allocate(bytes);
    if (!memory)
        return rn_fail(context, RN_ERROR_MEMORY, "out of memory for a graph of %zu MB", bytes / 1000000);
    lay_out(&copy, memory);
    const rn_status status = solve_copy(context, grid, &copy, bytes);
    free(memory);
    return status;
}
