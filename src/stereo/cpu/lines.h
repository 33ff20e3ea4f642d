/* The CPU's walk. A tile takes all of a launch's paths: some lines of those that go up or down, or one row of
 * those across. It is short of instructions and of cache, so the straight path down keeps the data's costs
 * for the others, and a path back adds its costs to those of the path there. */
#ifndef RN_STEREO_CPU_LINES_H
#define RN_STEREO_CPU_LINES_H

#include "stereo/paths_lanes.h"

enum { LINES = 1 }; /* tiles are counted, and the arguments say how many lines each has */

INLINE void add_costs(uint8_t *to, int spans, const span *costs) {
    EACH_SPAN(k, spans) store_bytes(to + k * SPAN, add_spans(load_bytes(to + k * SPAN), costs[k]));
}

INLINE void walk_row(const walk_paths_args *a, const rn_path *path, int y, int dx, int spans, span *costs) {
    const int *words = a->pair.words[0] + y * a->pair.pitch, width = a->pair.width;
    const ptrdiff_t start = 4 * (ptrdiff_t)cell_at(a, 0, y);
    const uint8_t *data = a->data + start;
    uint8_t *row = path->costs + start;
    load_costs(NULL, spans, isplat(0), costs);
    for (int i = 0, x = dx > 0 ? 0 : width - 1, before = 0; i < width; i++, before = words[x], x += dx) {
        const ptrdiff_t at = (ptrdiff_t)x * spans * SPAN;
        stepping s = start_step(a, span_of(isplat((int)jump_between(a, words[x], before))), spans, costs);
        if (dx > 0)
            EACH_SPAN(k, (spans * SPAN + 63) / 64) prefetch(data + at, 2048 + 64 * k);
        EACH_SPAN(k, spans) step_span(&s, k, spans, load_bytes(data + at + k * SPAN), costs);
        if (dx > 0) store_costs(row + at, spans, costs);
        if (dx < 0) add_costs(row + at, spans, costs);
    }
}

/* A row at a time, so that memory is read in order and no step waits for the one before. The lines' costs
 * rest in `after`. A tile has the lines that meet its columns in the first row. */
INLINE void sweep_lines(const walk_paths_args *a, const rn_path *path, int start, bool known, bool adds,
                        bool stores, int spans) {
    const int width = a->pair.width, dx = path->dx, dy = path->dy, top = first_row_of(a, path),
              lines = rn_min(a->lines, width - start);
    const int first_line = (start - column_of(a, path, 0, top) + width) % width;
    const ptrdiff_t depth = spans * SPAN, below = dy * width * depth, back = dy * a->pair.pitch + dx;
    const span spare = span_of(spare_bytes(a));
    for (int i = 0, y = top; i < a->rows; i++, y += dy) {
        const int *words = a->pair.words[0] + y * a->pair.pitch;
        const ptrdiff_t row = 4 * (ptrdiff_t)cell_at(a, 0, y);
        const unsigned entry = entry_at(a, 0, y);
        int x = column_of(a, path, first_line, y), line = first_line;
        for (int left = lines; left > 0;
             left--, x = x + 1 < width ? x + 1 : 0, line = line + 1 < width ? line + 1 : 0) {
            const bool fresh = (!i && !path->before) || (unsigned)(x - dx) >= (unsigned)width;
            const ptrdiff_t at = row + x * depth;
            span *costs = (span *)(path->after + line * depth);
            if (__builtin_expect(fresh || !i, 0))
                load_costs(fresh ? NULL : path->before + line * depth, spans, isplat(0), costs);
            stepping s =
                start_step(a, span_of(isplat((int)jump_between(a, words[x], words[fresh ? x : x - back]))),
                           spans, costs);
            const pattern census = pattern_of(words[x]);
            EACH_SPAN(k, spans) {
                const ptrdiff_t place = at + k * SPAN;
                span data = known ? load_bytes(a->data + place)
                                  : census_costs(&census, &a->mirror, entry - (unsigned)x, k * SPAN);
                if (!known && k == spans - 1) data = add_spans(data, spare);
                const span next = step_span(&s, k, spans, data, costs);
                if (!stores) continue;
                if (k * SPAN % 64 == 0)
                    prefetch(a->data + place, below), prefetch(path->costs + place, below);
                if (!known) store_bytes(a->data + place, data);
                store_bytes(path->costs + place,
                            adds ? add_spans(next, load_bytes(path->costs + place)) : next);
            }
        }
    }
}

INLINE void walk_path(const walk_paths_args *a, const rn_path *path, rn_tile tile, int spans, span *costs) {
    const int y = a->top + tile.x, start = tile.x * a->lines;
    if (!path->costs)
        sweep_lines(a, path, start, false, false, false, spans);
    else if (path->dy < 0)
        sweep_lines(a, path, start, true, true, true, spans);
    else if (path->dy && path->dx)
        sweep_lines(a, path, start, true, false, true, spans);
    else if (path->dy)
        sweep_lines(a, path, start, false, false, true, spans);
    else if (path->dx > 0)
        walk_row(a, path, y, 1, spans, costs);
    else
        walk_row(a, path, y, -1, spans, costs);
}

INLINE void walk_tile(const walk_paths_args *a, rn_tile tile) {
    const walk_paths_args own = *a; /* which no store of bytes can change */
    span all[MOST_SPANS];
    for (int p = 0; p < own.count; p++) {
        const rn_path path = own.paths[p];
        BY_SPANS(own.depth / SPAN, spans, span few[4];
                 walk_path(&own, &path, tile, spans, __builtin_constant_p(spans) ? few : all))
    }
}

#endif
