/* Resizes and crops. A tile takes a few rows of a group of columns at a time: down first, into scratch, and
 * then across. Taps that are too many for the tables take several stages. */
#define RESIDENT_TEAMS 5
#include "image/resample_across_lanes.h"
#include "image/resample_down_lanes.h"

INLINE void plan(const resample_args *a, rn_tile tile, int down, workspace *w) {
    const job *j = &w->job;
    const rn_view to = plan_job(a, tile.z, down, &w->job);
    const rn_axis *s = &j->axes[down];
    w->batches[down] = down ? WEIGHTS_DOWN / PADDED(ROWS) : rn_tap_batch(s, SPAN, j->from.channels);
    w->parts[down] = s->taps > w->batches[down] ? rn_ceil_div(s->taps, w->batches[down]) : 1;
    if (down)
        w->listed = (int64_t)s->taps * PADDED(rn_round_up(rn_clamp(to.height - tile.y, 1, a->rows), ROWS)) <=
                    WEIGHTS_DOWN;
    else
        w->group = a->boxes.data
                       ? rn_column_group(s, SPAN, &j->from, &to, rn_clamp(to.width - tile.x, 1, a->columns))
                       : a->columns;
}

/* Readies one part of the taps of the results in `window`, from row `top` of it on. The parts down come
 * first. */
INLINE void prepare(const resample_args *a, workspace *w, across *state, rn_window window, int top, int part,
                    bool first_group) {
    const job *j = &w->job;
    const int x_part = part ? part / w->parts[1] : 0, x_done = x_part * w->batches[0],
              y_done = (part - x_part * w->parts[1]) * w->batches[1];
    const listing columns = {window.left, window.width, x_done,
                             rn_min(w->batches[0], j->axes[0].taps - x_done)};
    const listing rows = {window.top + (w->listed ? 0 : top),
                          w->listed ? rn_round_up(window.height, ROWS) : ROWS, y_done,
                          rn_min(w->batches[1], j->axes[1].taps - y_done)};
    const bool new_columns = !y_done && (!top || w->parts[0] > 1);
    make_tables(w, columns, rows, new_columns, !w->listed || (first_group && !top && !part), a->edge.mode);
    if (new_columns) plan_across(w, columns, state);
    if (LEADER) {
        stage *s = &w->stage;
        s->columns = columns, s->rows = rows;
        s->ends[0] = x_done + columns.taps == j->axes[0].taps,
        s->ends[1] = y_done + rows.taps == j->axes[1].taps;
        find_elements(w, s);
    }
    SYNC();
}

KERNEL(resample, SPAN, TILE_H) {
    SCRATCH workspace w;
    SCRATCH across state;
    const job *j = &w.job;
    tile.x = tile.x / SPAN * a->columns, tile.y = tile.y / TILE_H * a->rows;
    FOR_DIRECTIONS(down) plan(a, tile, down, &w);
    SYNC();
    const int right = rn_min(tile.x + a->columns, j->to.width),
              height = rn_min(a->rows, j->to.height - tile.y);
    const int parts = w.parts[0] * w.parts[1];
    const bool listed = w.listed;
    for (int left = tile.x; left < right; left += w.group) {
        for (int top = 0; top < height; top += ROWS) {
            for (int part = 0; part < parts; part++) {
                if (!top || parts > 1 || !listed) {
                    const rn_window window = {left, tile.y, rn_min(w.group, right - left), height};
                    prepare(a, &w, &state, window, top, part, left == tile.x);
                }
                fill_rows(&w, listed ? top : 0, a->edge.mode);
                if (!w.stage.ends[1]) continue;
                resample_across(&w, listed ? top : 0, &state, tile.y + top, height - top);
                SYNC();
            }
        }
    }
}
