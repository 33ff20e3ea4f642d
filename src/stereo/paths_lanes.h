/* The paths of semi-global matching (Hirschmueller 2008). A warp holds all the disparities of a pixel. */
#ifndef RN_STEREO_PATHS_LANES_H
#define RN_STEREO_PATHS_LANES_H

#include <stdlib.h>

#include "rensha/stereo.h"

#ifdef __CUDACC__
#include "stereo/cuda/spans.h"
#else
#include "stereo/cpu/spans.h"
#endif

enum { SPAN = 4 * WARP, MOST_SPANS = RN_MAX_SGM_DISPARITIES / SPAN, HIGH = 255 };

/* A count of spans that is known keeps them in registers, and lets a GPU read them all at once. */
#ifdef __CUDACC__
#define AS_CONSTANT_ON_GPU AS_CONSTANT
#else
#define AS_CONSTANT_ON_GPU(...)
#endif
#define BY_SPANS(count, name, ...)               \
    switch (count) {                             \
        AS_CONSTANT(1, name, __VA_ARGS__)        \
        AS_CONSTANT(2, name, __VA_ARGS__)        \
        AS_CONSTANT(4, name, __VA_ARGS__)        \
        AS_CONSTANT_ON_GPU(3, name, __VA_ARGS__) \
        AS_CONSTANT_ON_GPU(5, name, __VA_ARGS__) \
        AS_CONSTANT_ON_GPU(6, name, __VA_ARGS__) \
        AS_CONSTANT_ON_GPU(7, name, __VA_ARGS__) \
        AS_CONSTANT_ON_GPU(8, name, __VA_ARGS__) \
    default: {                                   \
        const int name = count;                  \
        __VA_ARGS__;                             \
    }                                            \
    }

/* HIGH in the bytes of the last span that are beyond the disparities. */
INLINE vi spare_bytes(const walk_paths_args *a) {
    const vi used = a->pair.count - (a->depth - SPAN) - lane_index(own_lane()) * 4;
    return ipick(used >= 4, 0, (vi)((vu)isplat(-1) << (vu)(iclamp(used, 0, 3) * 8)));
}

INLINE int grey_of(int word) { return (int)((unsigned)word >> 24); }

/* A line's costs at the pixel before, or zeros at its start. */
INLINE void load_costs(const uint8_t *from, int spans, vi spare, span *costs) {
    EACH_SPAN(k, spans)
        costs[k] =
            span_of(from ? load_ints(from + 4 * own_lane() + k * SPAN) | (k == spans - 1 ? spare : isplat(0))
                         : isplat(0));
}

INLINE void store_costs(uint8_t *to, int spans, const span *costs) {
    EACH_SPAN(k, spans) store_ints(to + k * SPAN, bytes_of(costs[k]));
}

/* What a jump costs between two pixels, in each byte. */
INLINE unsigned jump_between(const walk_paths_args *a, int word, int other) {
    return a->jumps[abs(grey_of(word) - grey_of(other))];
}

/* What moves a line's costs on to the next pixel. */
typedef struct stepping {
    span least, step, ceiling, before;
} stepping;

INLINE stepping start_step(const walk_paths_args *a, span jump, int spans, const span *costs) {
    span lowest = costs[0];
    EACH_SPAN(k, spans - 1) lowest = min_spans(lowest, costs[k + 1]);
    const span least = least_of(lowest);
    const stepping s = {least, splat_span(a->step), add_spans(least, jump), splat_span(HIGH)};
    return s;
}

/* For each span in turn. */
INLINE span step_span(stepping *s, int k, int spans, span data, span *costs) {
    const span own = costs[k],
               near = lesser_neighbours(s->before, own, k + 1 < spans ? costs[k + 1] : splat_span(HIGH),
                                        spans == 1);
    s->before = own;
    return costs[k] = add_spans(
               data, subtract_spans(least_of_three(own, add_spans(near, s->step), s->ceiling), s->least));
}

INLINE unsigned entry_at(const walk_paths_args *a, int x, int y) {
    return (unsigned)(y * COPIES * a->mirror.length + a->pair.width - 1 - x + 4 * own_lane());
}

/* In words from the start of a path's costs. */
INLINE unsigned cell_at(const walk_paths_args *a, int x, int y) {
    return (unsigned)((y - a->top) * a->pair.width + x) * (unsigned)(a->depth / 4) + (unsigned)own_lane();
}

INLINE int first_row_of(const walk_paths_args *a, const rn_path *path) {
    return path->dy < 0 ? a->top + a->rows - 1 : a->top;
}

/* Of a line that goes up or down. */
INLINE int column_of(const walk_paths_args *a, const rn_path *path, int line, int y) {
    const int width = a->pair.width;
    return ((line + path->dx * (path->dy > 0 ? y : a->pair.height - 1 - y)) % width + width) % width;
}

#endif
