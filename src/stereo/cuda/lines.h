/* The GPU's walk: a warp takes a line from end to end, with its costs in registers. Tiles are over the lines,
 * 1, and the paths. */
#ifndef RN_STEREO_CUDA_LINES_H
#define RN_STEREO_CUDA_LINES_H

#include "stereo/paths_lanes.h"

enum { LINES = THREADS / WARP };

/* A thread reads the words of every 32nd pixel, a round early, and puts the cost of a jump in place of the
 * grey. With one span, a turn of the loop takes four steps while it waits for the data of the next four: so
 * the census that goes with a jump is that of four pixels on. */
INLINE void advance(const walk_paths_args *a, const rn_path *path, int x, int y, int steps, int before,
                    int spans, int ahead, span *costs) {
    const int dx = path->dx, dy = path->dy, word_step = dy * a->pair.pitch + dx, lane = own_lane(),
              turn = rn_max(ahead, 1);
    const unsigned entry_step = dy * COPIES * a->mirror.length - dx,
                   cell_step = (dy * a->pair.width + dx) * (a->depth / 4);
    const span spare = span_of(spare_bytes(a));
    int *const volume = (int *)path->costs;
    const int *source = a->pair.words[0] + y * a->pair.pitch + x + lane * word_step;
    int own = lane < steps ? *source : 0, later = lane + ahead < steps ? source[ahead * word_step] : 0, words;
    unsigned entry = entry_at(a, x, y), cell = cell_at(a, x, y), places[COPIES];
    span data[COPIES] = {};
    TIMES(i, ahead) {
        const int word = __shfl_sync(~0U, own, i);
        places[i] = place_of(&a->mirror, entry + i * entry_step);
        if (i < steps) data[i] = add_spans(census_costs(word, load_entries(&a->mirror, places[i])), spare);
    }
    const auto take_turn = [&](int left) {
        int4 entries[COPIES] = {};
        int word[COPIES];
        TIMES(i, ahead)
            if (i + ahead < left) entries[i] = load_entries(&a->mirror, places[i] += COPIES * entry_step);
        TIMES(i, turn) {
            word[i] = __shfl_sync(~0U, words, i);
            if (i >= left) continue;
            const unsigned jump = __byte_perm(word[i], 0, 0x4343);
            stepping s = start_step(a, {jump, jump}, spans, costs);
            if (ahead) step_span(&s, 0, 1, data[i], costs);
            EACH_SPAN(k, ahead ? 0 : spans) {
                const span now =
                    census_costs(word[i], load_entries(&a->mirror, place_of(&a->mirror, entry) + k * SPAN));
                step_span(&s, k, spans, k == spans - 1 ? add_spans(now, spare) : now, costs);
            }
            if (volume) store_costs((uint8_t *)(volume + cell), spans, costs);
            cell += cell_step, entry += entry_step;
        }
        TIMES(i, ahead) data[i] = add_spans(census_costs(word[i], entries[i]), spare);
        words = __shfl_down_sync(~0U, words, turn), steps -= turn;
    };
    while (steps > 0) {
        const int previous = __shfl_up_sync(~0U, own, 1), end = rn_max(steps - WARP, 0);
        words = __byte_perm(later, jump_between(a, own, lane ? previous : before), 0x4210);
        before = __shfl_sync(~0U, own, WARP - 1), source += WARP * word_step;
        if (lane < end) own = *source;
        if (lane + ahead < end) later = source[ahead * word_step];
        KEEP_LOOP
        while (ahead && steps > end && steps >= 2 * ahead) take_turn(2 * ahead);
        KEEP_LOOP
        while (steps > end) take_turn(steps);
    }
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
        walk_line(a, path, line, 1, COPIES, &costs);
    } else {
        __builtin_assume(a->depth > SPAN);
        BY_SPANS(a->depth / SPAN, spans, span costs[MOST_SPANS]; walk_line(a, path, line, spans, 0, costs))
    }
}

#endif
