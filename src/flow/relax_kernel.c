/* A round of TV-L1: several iterations for one trip through memory. */
#ifdef __CUDACC__
#include "flow/cuda/sweeps.h"
#else
#include "flow/cpu/sweeps.h"
#endif

/* Along one axis. A tile at an edge needs no halo there. */
INLINE int place_tile(int launched, int span, int side, int *begin, int *end) {
    const int start = launched / span * (span - 2 * RN_FUSED);
    *begin = start ? start + RN_FUSED : 0, *end = start + span < side ? start + span - RN_FUSED : side;
    return start;
}

INLINE void relax_round(const relax_args *a, rn_tile tile, int unknowns, int height) {
    const int side = a->last ? a->last->side : 0;
    const bool skipped = !a->start.data && a->last && a->last->moving <= a->settled;
    if (LEADER && !tile.x && !tile.y) a->own->side = skipped ? side : 1 - side;
    if (skipped) return;
    const rn_view *from = a->start.data ? &a->start : &a->sides[side];
    sweep s;
    s.flow = (const float *)from->data, s.terms = a->terms;
    s.has_duals = a->last != NULL, s.duals = a->last ? a->duals[side] : s.flow;
    s.new_flow = (float *)a->sides[1 - side].data, s.new_duals = a->duals[1 - side];
    s.width = a->sides->width, s.height = a->sides->height,
    s.pitch = (int)a->sides->stride / (unknowns * (int)sizeof(float));
    s.left = place_tile(tile.x, SPAN, s.width, &s.begin_x, &s.end_x);
    s.top = place_tile(tile.y, height, s.height, &s.begin_y, &s.end_y);
    s.pull = a->pull, s.illumination = a->illumination, s.tolerance = a->tolerance;
    const int moving = (int)sweep_tile(&s, unknowns, a->iterations, height);
    if (LEADER && moving) take_places(&a->own->moving, moving);
}

KERNEL(relax, SPAN, TALL) { relax_round(a, tile, 2, TALL); }
KERNEL(relax_small, SPAN, SHORT) { relax_round(a, tile, 2, SHORT); }
KERNEL(relax_lit, SPAN, PER_DEVICE(TALL, SHORT)) { relax_round(a, tile, 3, PER_DEVICE(TALL, SHORT)); }
