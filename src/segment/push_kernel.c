/* The method of Goldberg and Tarjan (1988). A tile has a ring of its neighbours' nodes, which only give. An
 * edge is drained only by the tile that it leads into, so that tile's view of it is never too large, and
 * tiles add their changes to the grid in any order. */
#define RESIDENT_TEAMS 2
#include "segment/push_kernel.h"

#include "segment/grid_lanes.h"

enum {
    THREADS = 512,
    SIDE = RN_PUSH_TILE + 2,
    CELLS = SIDE * SIDE,
    SHARE = PER_DEVICE(CELLS, CELLS / THREADS)
};
enum { SPREADING, PULLING };

/* Item k of a thread's own arrays belongs to the cell. */
#define EACH_CELL(k, cell) \
    UNROLL_ON_GPU          \
    for (int k = 0, cell = PER_DEVICE(0, (int)threadIdx.x); k < SHARE; k++, cell += PER_DEVICE(1, THREADS))

INLINE bool is_inner(int cell) {
    return (unsigned)(cell % SIDE - 1) < RN_PUSH_TILE && (unsigned)(cell / SIDE - 1) < RN_PUSH_TILE;
}

/* Or -1 outside the grid. */
INLINE int node_of(const rn_grid *grid, rn_tile tile, int cell) {
    const int x = tile.x + cell % SIDE - 1, y = tile.y + cell / SIDE - 1;
    return rn_grid_holds(grid, x, y) ? y * grid->pitch + x : -1;
}

/* Of the tile that has a pixel. */
INLINE int *due_at(const spread_heights_args *a, int work, int x, int y) {
    return a->due[work] + y / RN_PUSH_TILE * rn_ceil_div(a->grid.width, RN_PUSH_TILE) + x / RN_PUSH_TILE;
}

INLINE void call_for(const spread_heights_args *a, int work, rn_tile tile, int cell) {
    poke(due_at(a, work, tile.x + cell % SIDE - 1, tile.y + cell / SIDE - 1), a->launch);
    poke(work == SPREADING ? &a->news->spreading : &a->news->pulling, a->launch);
}

INLINE bool is_due(const spread_heights_args *a, int work, rn_tile tile, int since) {
    return sync_any(peek(due_at(a, work, tile.x, tile.y)) >= since);
}

INLINE void spread(const spread_heights_args *a, rn_tile tile, int n, int (*heights)[CELLS]) {
    const rn_grid *grid = &a->grid;
    int own[SHARE], was[SHARE];
    unsigned open[SHARE];
    bool reached = false, wanting = false;
    EACH_CELL(k, cell) {
        const int node = node_of(grid, tile, cell);
        was[k] = node < 0                 ? RN_UNREACHED
                 : !a->fresh              ? peek(a->heights + node)
                 : grid->excess[node] > 0 ? 0
                                          : RN_UNREACHED;
        heights[0][cell] = heights[1][cell] = own[k] = was[k];
        reached |= own[k] < RN_UNREACHED, wanting |= own[k] > 0 && node >= 0 && is_inner(cell);
    }
    const bool works = sync_any(reached) && sync_any(wanting);
    EACH_CELL(k, cell) {
        const int node = node_of(grid, tile, cell);
        open[k] = 0;
        if (works && own[k] > 0 && node >= 0 && is_inner(cell))
            TIMES(way, n) {
                const int other = node_of(grid, tile, cell + rn_step(way, SIDE));
                open[k] |= (unsigned)(other >= 0 && grid->room[(ptrdiff_t)other * n + rn_opposite(way)])
                           << way;
            }
    }
    for (int now = 0, changed = works; changed; now ^= 1, changed = sync_any(changed)) {
        changed = false;
        EACH_CELL(k, cell) {
            if (!open[k]) continue;
            int least = RN_UNREACHED;
            TIMES(way, n)
                least = rn_min(least, heights[now][cell + (open[k] >> way & 1 ? rn_step(way, SIDE) : 0)]);
            changed |= least + 1 < own[k];
            heights[!now][cell] = own[k] = rn_min(own[k], least + 1);
        }
    }
    EACH_CELL(k, cell) {
        const int node = node_of(grid, tile, cell);
        if (node < 0 || !is_inner(cell) || (own[k] == was[k] && !a->fresh)) continue;
        poke(a->heights + node, own[k]);
        if (own[k] == was[k]) continue;
        if (grid->excess[node] < 0) call_for(a, PULLING, tile, cell);
        TIMES(way, n) {
            const int other = cell + rn_step(way, SIDE);
            if (!is_inner(other) && heights[0][other] > own[k] + 1 && grid->room[(ptrdiff_t)node * n + way])
                call_for(a, SPREADING, tile, other);
        }
    }
}

/* A breadth-first search, which crosses a tile in each launch. */
KERNEL(spread_heights, RN_PUSH_TILE, RN_PUSH_TILE) {
    SCRATCH int heights[2][CELLS];
    if (a->fresh || is_due(a, SPREADING, tile, a->launch - 1))
        BY_DIRECTIONS(a->grid.directions, n, spread(a, tile, n, heights))
}

typedef struct cells {
    int room[8][CELLS], heights[2][CELLS], owed[CELLS];
} cells;

/* From lower neighbours, which cannot at once pull from it. All is read first, so that no load waits for a
 * store. */
INLINE void pull(cells *c, const int *heights, int cell, int height, int n, int *excess) {
    int inwards[8], outwards[8];
    TIMES(way, n) {
        const int other = cell + rn_step(way, SIDE);
        const bool lower = heights[other] < height;
        inwards[way] = lower ? c->room[rn_opposite(way)][other] : 0,
        outwards[way] = lower ? c->room[way][cell] : 0;
    }
    TIMES(way, n) {
        const int other = cell + rn_step(way, SIDE), flow = rn_min(inwards[way], -*excess);
        *excess += flow;
        if (!flow) continue;
        c->room[rn_opposite(way)][other] = inwards[way] - flow, c->room[way][cell] = outwards[way] + flow;
        PER_DEVICE(c->owed[other] += flow, take_places(c->owed + other, flow));
    }
}

INLINE int relabelled(const cells *c, const int *heights, int cell, int n) {
    int least = RN_UNREACHED - 1;
    TIMES(way, n) {
        const int other = cell + rn_step(way, SIDE);
        const int height = heights[other];
        least = rn_min(least, c->room[rn_opposite(way)][other] ? height : least);
    }
    return least + 1;
}

/* Other tiles may be adding to them. */
INLINE void peek_rooms(const int *p, int n, int *rooms) {
#ifdef __CUDACC__
    TIMES(i, n / 4) {
        const int4 four = __ldcg((const int4 *)p + i);
        memcpy(rooms + 4 * i, &four, sizeof four);
    }
#else
    TIMES(way, n) rooms[way] = peek(p + way);
#endif
}

INLINE void discharge(const pull_flow_args *a, rn_tile tile, int n, cells *c) {
    const rn_grid *grid = &a->grid;
    int excess[SHARE], height[SHARE], had[SHARE][9];
    bool active = false;
    EACH_CELL(k, cell) {
        const int node = node_of(grid, tile, cell);
        had[k][8] = excess[k] = node >= 0 && is_inner(cell) ? peek(grid->excess + node) : 0;
        c->heights[0][cell] = c->heights[1][cell] = height[k] =
            node < 0 ? RN_UNREACHED : peek(a->heights + node);
        c->owed[cell] = 0;
        TIMES(way, n) had[k][way] = 0;
        if (node >= 0) peek_rooms((const int *)grid->room + (ptrdiff_t)node * n, n, had[k]);
        TIMES(way, n) c->room[way][cell] = had[k][way];
        active |= excess[k] < 0 && height[k] < RN_UNREACHED;
    }
    for (int step = 0; (active = sync_any(active)) && step < a->steps; step++) {
        const int *heights = c->heights[step % 2];
        EACH_CELL(k, cell)
            if (excess[k] < 0 && height[k] < RN_UNREACHED && is_inner(cell))
                pull(c, heights, cell, height[k], n, &excess[k]);
        SYNC();
        active = false;
        EACH_CELL(k, cell) {
            if (!is_inner(cell)) continue;
            excess[k] -= c->owed[cell], c->owed[cell] = 0;
            if (excess[k] < 0 && height[k] < RN_UNREACHED) {
                height[k] = rn_max(height[k], relabelled(c, heights, cell, n));
                active |= height[k] < RN_UNREACHED;
            }
            c->heights[!(step % 2)][cell] = height[k];
        }
    }
    EACH_CELL(k, cell) {
        const int node = node_of(grid, tile, cell), change = excess[k] - c->owed[cell] - had[k][8];
        if (node < 0) continue;
        if (change) take_places(grid->excess + node, change);
        TIMES(way, n)
            if (c->room[way][cell] != had[k][way])
                take_places((int *)grid->room + (ptrdiff_t)node * n + way, c->room[way][cell] - had[k][way]);
        if (is_inner(cell)) poke(a->heights + node, height[k]);
        if (c->owed[cell] || (active && cell == SIDE + 1)) call_for(a, PULLING, tile, cell);
    }
}

KERNEL(pull_flow, RN_PUSH_TILE, RN_PUSH_TILE) {
    SCRATCH cells c;
    if (is_due(a, PULLING, tile, a->due_from)) BY_DIRECTIONS(a->grid.directions, n, discharge(a, tile, n, &c))
}

KERNEL(mark_sides, NODES_W, NODES_H) {
    FOR_NODES(x, y, &a->grid, tile) {
        const int node = y * a->grid.pitch + x;
        store_u8(a->grid.sides + node,
                 pick((lane_index(x) < a->grid.width) & (load_ints(a->heights + node) < RN_UNREACHED), 255.0f,
                      0.0f));
    }
}
