#ifndef RN_SEGMENT_SOLVE_H
#define RN_SEGMENT_SOLVE_H

#include "image/forest.h"
#include "segment/grid.h"

/* In scratch, to be filled in. */
rn_status rn_take_grid(rn_context *context, int width, int height, int directions, rn_grid *grid);

/* Fills in the sides. `light` says that edges and terminals began within the limits of grid.h. */
rn_status rn_solve_grid(rn_context *context, const rn_grid *grid, bool light);

rn_array rn_sides_of(const rn_context *context, const rn_grid *grid);

/* The solver for a grid on the host. */
rn_status rn_grow_trees(rn_context *context, const rn_grid *grid);

/* The solver for a light grid on a GPU, though it runs on any device. It gives up where paths are very long,
 * and leaves a grid for the other. */
rn_status rn_push_relabel(rn_context *context, const rn_grid *grid, bool *solved);

#endif
