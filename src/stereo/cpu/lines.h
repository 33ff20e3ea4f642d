/* The CPU's walk. A tile takes all of a launch's paths: some lines of those that go up or down, or one row of
 * those across. It is short of instructions and of cache, so the straight path down keeps the data's costs
 * for the others, and a path back adds its costs to those of the path there. */
#ifndef RN_STEREO_CPU_LINES_H
#define RN_STEREO_CPU_LINES_H

#include "stereo/paths_lanes.h"

enum { LINES = 1 }; /* tiles are counted, and the arguments say how many lines each has */

INLINE int wrapped(int x, int width) { return x < 0 ? x + width : x >= width ? x - width : x; }

INLINE span jump_at(const walk_paths_args *a, const int *word, ptrdiff_t back) {
    return span_of(isplat((int)jump_between(a, *word, word[-back])));
}

INLINE void add_costs(uint8_t *to, int spans, const span *costs) {
    EACH_SPAN(k, spans) store_bytes(to + k * SPAN, add_spans(load_bytes(to + k * SPAN), costs[k]));
}

/* Steps `first` to `end` of a row, both ways at once, since each step waits long for the one before. The path
 * that is the second at a pixel `adds`. */
INLINE void walk_across(const walk_paths_args *a, const rn_path *path, int y, int first, int end, int ways,
                        bool adds, int spans, span *costs) {
    const int *words = a->pair.words[0] + y * a->pair.pitch, width = a->pair.width;
    const ptrdiff_t start = 4 * (ptrdiff_t)cell_at(a, 0, y);
    const uint8_t *data = a->data + start;
    uint8_t *row = path->costs + start;
    for (ptrdiff_t i = first; i < end; i++)
        TIMES(back, 2) {
            if (!(ways >> back & 1)) continue;
            const ptrdiff_t x = back ? width - 1 - i : i, dx = back ? -1 : 1, at = x * spans * SPAN;
            span *own = costs + back * spans;
            stepping s = start_step(a, jump_at(a, words + x, i ? dx : 0), spans, own);
            if (!adds)
                EACH_SPAN(k, (spans * SPAN + 63) / 64) prefetch(data + at, dx * 2048 + 64 * k);
            EACH_SPAN(k, spans) step_span(&s, k, spans, load_bytes(data + at + k * SPAN), own);
            if (adds)
                add_costs(row + at, spans, own);
            else
                store_costs(row + at, spans, own);
        }
}

INLINE void walk_row(const walk_paths_args *a, const rn_path *path, int y, int spans, span *costs) {
    enum { THERE = 1, BACK = 2 };
    const int width = a->pair.width, half = width / 2;
    TIMES(back, 2) load_costs(NULL, spans, isplat(0), costs + back * spans);
    walk_across(a, path, y, 0, half, THERE | BACK, false, spans, costs);
    walk_across(a, path, y, half, width - half, THERE, false, spans, costs);
    walk_across(a, path, y, half, width - half, BACK, true, spans, costs);
    walk_across(a, path, y, width - half, width, THERE | BACK, true, spans, costs);
}

/* What a sweep does with the volumes: it reads the data's costs if they are `known`, and otherwise `stores`
 * them. */
typedef struct sweep {
    bool known, adds, stores;
} sweep;

/* Takes `count` adjacent lines on to (x, y) and the pixels after it, from those `back` words before. */
INLINE void step_lines(const walk_paths_args *a, const rn_path *path, int x, int y, int count, ptrdiff_t back,
                       span spare, sweep does, int spans, span *costs) {
    const int *word = a->pair.words[0] + y * a->pair.pitch + x;
    const ptrdiff_t depth = spans * SPAN, below = path->dy * a->pair.width * depth,
                    at = does.stores ? 4 * (ptrdiff_t)cell_at(a, x, y) : 0;
    uint8_t *volume = a->data + at, *sums = does.stores ? path->costs + at : volume;
    rn_mirror mirror = {a->mirror.data + entry_at(a, x, y), a->mirror.length};
    for (const int *end = word + count; word < end; word++, costs += spans, mirror.data--) {
        stepping s = start_step(a, jump_at(a, word, back), spans, costs);
        const pattern census = pattern_of(*word);
        EACH_SPAN(k, spans) {
            span data =
                does.known ? load_bytes(volume + k * SPAN) : census_costs(&census, &mirror, 0, k * SPAN);
            if (!does.known && k == spans - 1) data = add_spans(data, spare);
            const span next = step_span(&s, k, spans, data, costs);
            if (!does.stores) continue;
            if (k * SPAN % 64 == 0) prefetch(volume + k * SPAN, below), prefetch(sums + k * SPAN, below);
            if (!does.known) store_bytes(volume + k * SPAN, data);
            store_bytes(sums + k * SPAN, does.adds ? add_spans(next, load_bytes(sums + k * SPAN)) : next);
        }
        if (does.stores) volume += depth, sums += depth;
    }
}

/* A row at a time, so that memory is read in order and no step waits for the one before. The lines' costs
 * rest in `after`. A tile has the lines that meet its columns in the first row. One that enters at a side
 * goes alone. */
INLINE void sweep_lines(const walk_paths_args *a, const rn_path *path, int start, sweep does, int spans) {
    const int width = a->pair.width, dx = path->dx, dy = path->dy, top = first_row_of(a, path),
              lines = rn_min(a->lines, width - start);
    const int first_line = (start - column_of(a, path, 0, top) + width) % width;
    const ptrdiff_t depth = spans * SPAN;
    const span spare = span_of(spare_bytes(a));
    for (int i = 0, y = top, first_x = start; i < a->rows;
         i++, y += dy, first_x = wrapped(first_x + dx, width)) {
        for (int left = lines, x = first_x, line = first_line, count; left > 0;
             left -= count, x = wrapped(x + count, width), line = wrapped(line + count, width)) {
            const bool enters = (unsigned)(x - dx) >= (unsigned)width,
                       fresh = enters || (!i && !path->before);
            span *costs = (span *)(path->after + line * depth);
            count = enters ? 1 : rn_min(left, width - rn_max(x + (dx < 0), line));
            for (int n = 0; (fresh || !i) && n < count; n++)
                load_costs(fresh ? NULL : path->before + (line + n) * depth, spans, isplat(0),
                           costs + n * spans);
            step_lines(a, path, x, y, count, fresh ? 0 : dy * a->pair.pitch + dx, spare, does, spans, costs);
        }
    }
}

INLINE void walk_path(const walk_paths_args *a, const rn_path *path, rn_tile tile, int spans, span *costs) {
    const int y = a->top + tile.x, start = tile.x * a->lines;
    if (!path->costs)
        sweep_lines(a, path, start, (sweep){}, spans);
    else if (path->dy < 0)
        sweep_lines(a, path, start, (sweep){.known = true, .adds = true, .stores = true}, spans);
    else if (path->dy && path->dx)
        sweep_lines(a, path, start, (sweep){.known = true, .stores = true}, spans);
    else if (path->dy)
        sweep_lines(a, path, start, (sweep){.stores = true}, spans);
    else
        walk_row(a, path, y, spans, costs);
}

INLINE void walk_tile(const walk_paths_args *a, rn_tile tile) {
    const walk_paths_args own = *a; /* which no store of bytes can change */
    span all[2 * MOST_SPANS];
    for (int p = 0; p < own.count; p++) {
        const rn_path path = own.paths[p];
        BY_SPANS(own.depth / SPAN, spans, span few[2 * 4];
                 walk_path(&own, &path, tile, spans, __builtin_constant_p(spans) ? few : all))
    }
}

#endif
