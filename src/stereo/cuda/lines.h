/* The GPU's walk: a warp takes a line from end to end, with its costs in registers. Tiles are over the lines,
 * 1, and the paths. */
#ifndef RN_STEREO_CUDA_LINES_H
#define RN_STEREO_CUDA_LINES_H

#include "stereo/paths_lanes.h"

enum { LINES = THREADS / WARP };

/* A pixel's word and first span are read `ahead` steps early. */
INLINE void advance(const walk_paths_args *a, const rn_path *path, int x, int y, int steps, int before,
                    int spans, int ahead, span *costs) {
    const int dx = path->dx, dy = path->dy, word_step = dy * a->pair.pitch + dx;
    const unsigned entry_step = dy * COPIES * a->mirror.length - dx,
                   cell_step = (dy * a->pair.width + dx) * (a->depth / 4);
    const span spare = span_of(spare_bytes(a));
    int *const volume = (int *)path->costs, place = y * a->pair.pitch + x, words[4];
    unsigned entry = entry_at(a, x, y), cell = cell_at(a, x, y);
    int4 entries[4];
    TIMES(i, ahead) {
        if (i < steps)
            words[i] = __ldg(a->pair.words[0] + place), entries[i] = load_entries(&a->mirror, entry);
        place += word_step, entry += entry_step;
    }
    const auto take = [&](int i, bool reads_on) {
        const int word = words[i];
        stepping s = start_step(a, word, before, spans, costs);
        EACH_SPAN(k, spans) {
            const span data = census_costs(
                word, k ? load_entries(&a->mirror, entry - ahead * entry_step + k * SPAN) : entries[i]);
            step_span(&s, k, spans, k == spans - 1 ? add_spans(data, spare) : data, costs);
        }
        if (reads_on)
            words[i] = __ldg(a->pair.words[0] + place), entries[i] = load_entries(&a->mirror, entry);
        if (volume) store_costs((uint8_t *)(volume + cell), spans, costs);
        before = word, place += word_step, entry += entry_step, cell += cell_step;
    };
    KEEP_LOOP
    for (; ahead > 1 && steps >= 2 * ahead; steps -= ahead)
        TIMES(i, ahead) take(i, true);
    KEEP_LOOP
    for (; steps > 0; steps -= ahead)
        TIMES(i, ahead)
            if (i < steps) take(i, i + ahead < steps);
}

INLINE void walk_line(const walk_paths_args *a, const rn_path *path, int line, int spans, int ahead,
                      span *costs) {
    const int width = a->pair.width, dx = path->dx, dy = path->dy;
    int y = dy ? first_row_of(a, path) : a->top + line, left = dy ? a->rows : width;
    int x = dy ? column_of(a, path, line, y) : dx > 0 ? 0 : width - 1;
    bool fresh = !path->before || (unsigned)(x - dx) >= (unsigned)width;
    do {
        const int steps = rn_min(left, dx > 0 ? width - x : dx ? x + 1 : left);
        load_costs(fresh ? NULL : path->before + (ptrdiff_t)line * a->depth, spans, spare_bytes(a), costs);
        advance(a, path, x, y, steps, fresh ? 0 : a->pair.words[0][(y - dy) * a->pair.pitch + x - dx], spans,
                ahead, costs);
        left -= steps, y += dy * steps, x = dx > 0 ? 0 : width - 1, fresh = true;
    } while (left > 0);
    if (path->after) store_costs(path->after + (ptrdiff_t)line * a->depth + 4 * own_lane(), spans, costs);
}

INLINE void walk_tile(const walk_paths_args *a, rn_tile tile) {
    const rn_path *path = &a->paths[tile.z];
    /* Lines that are four apart read the same copy of the mirror, so a team fetches it once. */
    const int team = tile.x / LINES,
              line = team / COPIES * COPIES * LINES + team % COPIES + own_warp() * COPIES;
    if (line >= (path->dy ? a->pair.width : a->rows)) return;
    if (a->depth == SPAN) {
        span costs;
        walk_line(a, path, line, 1, 4, &costs);
    } else {
        __builtin_assume(a->depth > SPAN);
        BY_SPANS(a->depth / SPAN, spans, span costs[MOST_SPANS]; walk_line(a, path, line, spans, 1, costs))
    }
}

#endif
