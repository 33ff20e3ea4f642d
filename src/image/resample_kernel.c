/* Resizes and crops. A tile works out its own weights, so boxes can stay on the device and differ in any way.
 * Its results go in groups whose slots fit in scratch. Where few would, a group takes several stages. */
#define RESIDENT_TEAMS 5
#include "image/resample_across_lanes.h"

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

INLINE void choose_groups(job *j, int height, int channels, int result_channels) {
    const int taps = j->y.taps, room = rn_min(PLANES / channels, MOST_SLOTS) / 4 * 4;
    const int by_slots =
        j->y.step > (float)taps ? room / taps : (int)fminf((float)(room - taps - 1) / j->y.step, TILE_H) + 1;
    const int fit = rn_min(by_slots, TAPS_DOWN / taps);
    const bool keeps = fit < rn_min(KEPT / 2, height) || taps >= room;
    j->group = keeps ? KEPT : rn_ceil_div(height, rn_ceil_div(height, fit));
    j->batch = keeps ? rn_min((PLANES - KEPT * result_channels) / channels, TAPS_DOWN / KEPT) / 4 * 4 : room;
}

/* A GPU gives each direction to a thread. */
INLINE void plan(const resample_args *a, rn_tile tile, int down, job *j) {
    const int index = a->first_box + tile.z / a->layers, channel = tile.z % a->layers;
    rn_view from = a->from, to = a->crops ? a->crops[index] : a->to;
    float box[] = {0, 0, (float)from.width, (float)from.height};
    const bool valid = !a->boxes.data || read_box(a, index, box, &from);
    if (!valid) box[0] = box[1] = 0, box[2] = box[3] = 1;
    const double start = down ? box[1] : box[0], end = down ? box[3] : box[2];
    const int room = down ? to.height : to.width;
    int size = room;
    if (a->letterbox) {
        const double other = down ? (double)box[2] - box[0] : (double)box[3] - box[1];
        size =
            (int)fmin(fmax(rint((end - start) * (down ? to.width : to.height) / other), 1.0), (double)room);
    }
    *(down ? &j->y : &j->x) = make_axis(a, start, end, size, room);
    if (down) {
        choose_groups(j, a->rows, from.channels, from.layers > 1 ? 1 : to.channels * to.layers);
        return;
    }
    to.data += index * a->crop_stride;
    if (from.layers > 1)
        from.data += a->order[channel] * from.layer_stride, to.data += channel * to.layer_stride,
            to.layers = 1;
    j->from = from, j->to = to, j->channel = channel, j->empty = !valid;
}

/* Returns whether any row may have got a stand-in. */
INLINE bool list_rows(const resample_args *a, workspace *w, const stage *s, int width) {
    const job *j = &w->job;
    const int taps = j->y.taps, last = j->from.height - 1;
    const bool spills = reads_past_row(w, width);
    FOR_EACH(i, s->slots) {
        const int slot = s->base + i;
        const int wanted =
            s->sparse ? w->row_start[s->top + slot / taps] + slot % taps : w->row_start[s->top] + slot;
        const int row = w->row_index[i] =
            rn_edge_index(rn_min(wanted, j->y.high), j->from.height, a->edge.mode);
        w->rows[i] = rn_view_row(&j->from, row < 0 || (row == last && spills) ? 0 : row, 0);
    }
    return w->row_start[s->top] < 0 || w->row_start[s->top + s->count - 1] + taps > last;
}

INLINE void do_stage(const resample_args *a, workspace *w, const stage *s, rn_tile tile, int width,
                     bool only) {
    const job *j = &w->job;
    if (!j->empty) {
        const bool odd_rows = list_rows(a, w, s, width);
        weigh_down(w, s);
        fill_slots(a, w, s, width, odd_rows);
    }
    const int taps = only && !j->empty && !a->letterbox ? j->y.taps : 0;
    BY_CHANNELS(j->to.channels * j->to.layers, C, {
        if (taps == 2)
            resample_down(a, w, s, tile, width, C, 2);
        else if (taps == 4)
            resample_down(a, w, s, tile, width, C, 4);
        else
            resample_down(a, w, s, tile, width, C, 0);
    })
}

KERNEL(resample, TILE_W, TILE_H) {
    SCRATCH workspace w;
    const job *j = &w.job;
    tile.y = tile.y / TILE_H * a->rows;
    FOR_EACH(down, 2) plan(a, tile, down, &w.job);
    SYNC();
    const int width = rn_min(TILE_W, j->to.width - tile.x), height = rn_min(a->rows, j->to.height - tile.y);
    if (width <= 0 || height <= 0) return;
    const int columns = PER_DEVICE(PADDED(width), TILE_W);
    FOR_EACH(i, columns + height) {
        const int y = i - columns;
        if (y < 0) {
            place_column(&w, i, tile.x + rn_min(i, width - 1));
            continue;
        }
        const placing p = place(&j->y, tile.y + y);
        w.row_first[y] = p.first, w.row_phase[y] = p.phase,
        w.row_start[y] = rn_clamp(p.first, j->y.low, j->y.high);
    }
    SYNC();

    const int group = j->group, batch = j->batch;
    for (int top = 0; top < height; top += group) {
        stage s = {top, rn_min(group, height - top), 0,
                   0,   rn_min(j->y.taps, batch),    j->y.step > (float)j->y.taps};
        const int slots = first_slot(&w, &s, s.count - 1) + j->y.taps;
        for (; s.base < slots; s.base += batch) {
            s.slots = rn_min(batch, slots - s.base);
            if (top || s.base) SYNC();
            do_stage(a, &w, &s, tile, width, slots <= batch);
        }
    }
}
