/* Resizes and crops. A tile works out its own weights, so boxes can stay on the device and differ in any way.
 * It takes a few rows of a group of columns at a time: down first, into scratch, and then across. Taps that
 * are too many for the tables take several stages. */
#define RESIDENT_TEAMS 5
#include "image/resample_across_lanes.h"
#include "image/resample_down_lanes.h"

INLINE bool read_box(const resample_args *a, int index, float *box, rn_view *image) {
    const uint8_t *row = rn_view_row(&a->boxes, index, 0);
    const int bytes = rn_element_bytes(a->boxes.type), skip = a->boxes.width - 4;
    const float chosen = skip ? (float)load_one(row, a->boxes.type) : 0;
    bool valid = chosen >= 0 && chosen < (float)a->image_count && chosen == floorf(chosen);
    TIMES(i, 4)
        box[i] = (float)load_one(row + (skip + i) * bytes, a->boxes.type), valid &= fabsf(box[i]) <= 0x1p22f;
    if (valid && a->images) *image = a->images[(int)chosen];
    return valid && box[2] > box[0] && box[3] > box[1];
}

/* A box that is not valid covers no result. */
INLINE rn_axis axis_of_box(const resample_args *a, int index, int down, rn_view *from, const rn_view *to,
                           bool *fills) {
    float box[4];
    const bool valid = read_box(a, index, box, from);
    if (!valid) box[0] = box[1] = 0, box[2] = box[3] = 1;
    const double start = down ? box[1] : box[0], end = down ? box[3] : box[2];
    const int room = down ? to->height : to->width;
    int size = room;
    if (a->letterbox) {
        const double other = down ? (double)box[2] - box[0] : (double)box[3] - box[1];
        size =
            (int)fmin(fmax(rint((end - start) * (down ? to->width : to->height) / other), 1.0), (double)room);
    }
    const bool inside = box[0] >= 0 && box[1] >= 0 && box[2] <= (float)from->width && box[3] <= (float)from->height;
    *fills = !valid || a->letterbox || (!inside && a->edge.mode == RN_BORDER_CONSTANT);
    rn_axis s = rn_make_axis(a->method, start, end, size, room);
    if (!valid) s.begin = -size;
    return s;
}

/* A GPU gives each direction to a thread. */
INLINE void plan(const resample_args *a, rn_tile tile, int down, job *j) {
    const int index = a->first_box + tile.z / a->layers, layer = tile.z % a->layers;
    rn_view from = a->from, to = a->crops ? a->crops[index] : a->to;
    bool fills = a->edge.mode == RN_BORDER_CONSTANT;
    j->axes[down] = a->boxes.data ? axis_of_box(a, index, down, &from, &to, &fills) : a->axes[down];
    if (down) return;
    if (a->boxes.data)
        to.data += index * a->crop_stride;
    else
        from.data += a->from_plane[index], to.data += a->to_plane[index];
    if (from.layers > 1)
        from.data += a->order[layer] * from.layer_stride, to.data += layer * to.layer_stride, to.layers = 1;
    j->from = from, j->to = to, j->fills = fills;
    j->batch = rn_tap_batch(j->axes, SPAN, from.channels);
    j->group = rn_column_group(j->axes, SPAN, from.channels, rn_clamp(to.width - tile.x, 1, a->columns));
    TIMES(c, 4) {
        const int own = (c + layer) % 4, source = a->order[own] & 3;
        j->source[c] = from.layers > 1 ? 0 : (float)source;
        j->gain[c] = a->gain[own], j->offset[c] = a->offset[own], j->fill[c] = a->edge.value[source] * a->gain[own];
    }
}

KERNEL(resample, SPAN, TILE_H) {
    SCRATCH workspace w;
    SCRATCH across state;
    const job *j = &w.job;
    tile.x = tile.x / SPAN * a->columns, tile.y = tile.y / TILE_H * a->rows;
    FOR_EACH(down, 2) plan(a, tile, down, &w.job);
    SYNC();
    const int right = rn_min(tile.x + a->columns, j->to.width), height = rn_min(a->rows, j->to.height - tile.y);
    const int x_taps = j->axes[0].taps, y_taps = j->axes[1].taps;
    const listing all_rows = {tile.y, rn_round_up(height, ROWS), 0, y_taps};
    const bool listed = y_taps <= WEIGHTS_DOWN / rn_max(pitch_of(all_rows), 1);
    const int x_batch = j->batch, y_batch = listed ? y_taps : WEIGHTS_DOWN / PADDED(ROWS);
    stage s = {.row = 0};
    for (int left = tile.x; left < right; left += j->group) {
        for (int top = 0; top < height; top += ROWS) {
            for (int x_done = 0; x_done < x_taps; x_done += x_batch) {
                const listing columns = {left, rn_min(j->group, right - left), x_done, rn_min(x_batch, x_taps - x_done)};
                const bool new_columns = !top || x_batch < x_taps;
                for (int y_done = 0; y_done < y_taps; y_done += y_batch) {
                    const listing rows = {tile.y + top, ROWS, y_done, rn_min(y_batch, y_taps - y_done)};
                    const bool new_rows = !listed || (left == tile.x && !top && !x_done);
                    s.columns = columns, s.rows = listed ? all_rows : rows, s.row = listed ? top : 0;
                    if (new_rows || new_columns)
                        make_tables(&w, s.columns, s.rows, new_columns && !y_done, new_rows, a->edge.mode);
                    if (new_columns) find_elements(&w, &s);
                    fill_rows(&w, &s, a->edge.mode);
                }
                if (new_columns) plan_across(&w, columns, &state);
                resample_across(&w, &s, &state, tile.y + top, rn_min(ROWS, height - top));
                SYNC();
            }
        }
    }
}
