/* Runs the network over a band, a tile at a time. A tile carries all that its layers read, so there are no
 * seams. */
#ifndef RN_BURST_RESTORE_H
#define RN_BURST_RESTORE_H

#include "burst/restore_kernel.h"
#include "net/net.h"

typedef struct rn_restorer {
    rn_net net;
    rn_grid grid;
    int tile_width, tile_height; /* in cells, without the margin */
    void *tensors[RN_MAX_LAYERS + 1];
    float *units;
} rn_restorer;

/* The pixels beyond a band of the result whose base and sums are read. */
static inline int rn_restore_reach(const rn_shape *shape) { return 2 * shape->count + 1 + RN_FEATURE_REACH; }

/* For bands of up to this size. */
rn_restorer rn_restorer_take(const rn_context *context, rn_arena *arena, const rn_shape *shape, int width,
                             int rows);

/* Makes the outlet's rows. Of `cells`, the caller gives what describes the image, with the
 * image's first cell as cell (0, 0). */
rn_status rn_restore(rn_context *context, const rn_restorer *r, const rn_cells *cells, float grain,
                     const rn_outlet *out);

#endif
