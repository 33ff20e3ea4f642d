/* From source rows to scratch. Rows are plain elements here, whatever their channels. */
#ifndef RN_IMAGE_RESAMPLE_DOWN_LANES_H
#define RN_IMAGE_RESAMPLE_DOWN_LANES_H

#include "image/resample_lanes.h"

enum { TOGETHER = PER_DEVICE(2, 4) /* rows */, WHOLE_RUN = RUN * LANES };

INLINE void find_elements(const workspace *w, stage *s) {
    const job *j = &w->job;
    const int channels = j->from.channels, left = (int)w->first[0] + s->columns.done,
              right = (int)w->first[s->columns.count - 1] + s->columns.done + s->columns.taps;
    s->begin = rn_max(rn_max(left, j->axes[0].low), 0) * channels;
    s->end = rn_min(rn_min(right, j->axes[0].high + 1), j->from.width) * channels;
    if (s->end <= s->begin) s->begin = s->end = left * channels;
    s->before = s->begin - left * channels, s->after = right * channels - s->end;
    s->start = s->begin & -RUN, s->runs = s->end > s->begin ? rn_ceil_div(s->end - s->start, RUN) : 0;
    s->origin = s->start - rn_round_up(rn_max(s->start - left * channels, 0), PER_DEVICE(LANES, RUN));
    /* Sums that wait in scratch for more taps must not be run over. */
    s->limit = !runs_are_plain(j->from.data, j->from.stride, j->from.type) ? s->start
               : w->parts[1] > 1                                           ? s->end
                                                                           : rn_row_elements(&j->from);
}

/* These add the taps of TOGETHER rows, from row `row` of the table on, to a run of each. */
INLINE void add_bytes_down(const workspace *w, listing rows, int row, const uint8_t *p, ptrdiff_t ahead,
                           vf sums[][RUN]) {
    const int pitch = pitch_of(rows), *pairs = w->pairs + row;
    const int64_t *offsets = w->row_offsets + row;
    vi whole[TOGETHER][RUN] = {0};
    KEEP_LOOP
    for (int left = rows.taps; left > 0; left -= 2, pairs += pitch, offsets += 2 * pitch) {
        int pair[TOGETHER];
        int64_t one[TOGETHER], other[TOGETHER];
        copy_aligned(pair, pairs, sizeof pair), copy_aligned(one, offsets, sizeof one);
        copy_aligned(other, offsets + (left > 1 ? pitch : 0), sizeof other);
        TIMES(i, TOGETHER) {
            dot_byte_runs(p + one[i], p + other[i], pair[i], whole[i]);
            prefetch(p + one[i], ahead), prefetch(p + other[i], ahead);
        }
    }
    TIMES(i, TOGETHER)
        TIMES(n, RUN) sums[i][n] = to_float(whole[i][n]);
}

/* Only `count` elements are read, or with `plain` all. */
INLINE void add_down(const workspace *w, listing rows, int row, const uint8_t *p, ptrdiff_t ahead,
                     rn_type type, bool plain, int count, vf sums[][RUN]) {
    const int pitch = pitch_of(rows);
    const float *weights = w->weights + WEIGHTS_ACROSS + row;
    const int64_t *offsets = w->row_offsets + row;
    KEEP_LOOP
    for (int k = 0; k < rows.taps; k++, weights += pitch, offsets += pitch) {
        float weight[TOGETHER];
        int64_t offset[TOGETHER];
        copy_aligned(weight, weights, sizeof weight), copy_aligned(offset, offsets, sizeof offset);
        TIMES(i, TOGETHER) {
            vf v[RUN];
            if (plain)
                load_run(p + offset[i], type, RUN, v);
            else
                load_some_run(p + offset[i], type, RUN, count, v);
            prefetch_run(p + offset[i], type, ahead);
            /* A pixel without weight adds nothing, even if it is not finite. */
            if (!rn_is_float(type) || weight[i] != 0)
                TIMES(n, RUN) sums[i][n] += v[n] * weight[i];
        }
    }
}

/* A CPU's long run may pass a row's end where another row follows. */
INLINE bool may_overshoot(const workspace *w, int row) {
    const job *j = &w->job;
    return LANES > 1 && w->parts[1] == 1 && rn_row_elements(&j->from) >= WHOLE_RUN && j->from.stride > 0 &&
           w->first[COLUMNS + row] >= 0 &&
           (int)w->first[COLUMNS + row + ROWS - 1] + j->axes[1].taps < j->from.height;
}

INLINE void resample_down(workspace *w, int row, rn_type type) {
    const stage *s = &w->stage;
    const listing rows = s->rows;
    const int start = s->start, runs = s->runs, origin = s->origin,
              limit = may_overshoot(w, row) ? INT32_MAX : s->limit;
    const uint8_t *data = in_image(w->job.from.data);
    const ptrdiff_t ahead = (ptrdiff_t)(w->job.axes[1].step * ROWS + 0.9f) * w->job.from.stride;
    FOR_TILE(run, part, PER_DEVICE(runs, SPAN / RUN), ROWS / TOGETHER) {
        if (run >= runs) continue;
        const int x = start + run * RUN, y = part * TOGETHER;
        const uint8_t *p = data + (ptrdiff_t)x * rn_element_bytes(type);
        float *scratch = w->rows + y * PITCH + (x - origin);
        vf sums[TOGETHER][RUN] = {0};
        if (x + WHOLE_RUN > limit)
            add_down(w, rows, row + y, p, ahead, type, false, s->end - x, sums);
        else if (type == RN_U8)
            add_bytes_down(w, rows, row + y, p, ahead, sums);
        else
            add_down(w, rows, row + y, p, ahead, type, true, 0, sums);
        if (rows.done)
            TIMES(i, TOGETHER)
                TIMES(n, RUN) sums[i][n] += load(scratch + i * PITCH + n * LANES);
        TIMES(i, TOGETHER) store_run(scratch + i * PITCH, RN_F32, RUN, sums[i]);
    }
}

/* An element beyond the image or the box is nearly always a copy of one in scratch. */
INLINE void fill_element(workspace *w, int row, int x, rn_border_mode mode) {
    const stage *s = &w->stage;
    const rn_view *from = &w->job.from;
    int channel;
    const int pixel = source_pixel(&w->job.axes[0], pixel_of(x, from->channels, &channel), from->width, mode);
    const int source = pixel * from->channels + channel, pitch = pitch_of(s->rows);
    float *column = w->rows + (x - s->origin);
    if (pixel < 0 || (source >= s->begin && source < s->end)) {
        TIMES(y, ROWS) column[y * PITCH] = pixel < 0 ? 0 : column[y * PITCH + source - x];
        return;
    }
    const uint8_t *p = from->data + (ptrdiff_t)source * rn_element_bytes(from->type);
    KEEP_LOOP
    for (int y = 0; y < ROWS; y++) {
        float sum = s->rows.done ? column[y * PITCH] : 0;
        KEEP_LOOP
        for (int k = 0, at = row + y; k < s->rows.taps; k++, at += pitch) {
            const float weight = w->weights[WEIGHTS_ACROSS + at];
            if (weight != 0) sum += weight * load_float(p + w->row_offsets[at], from->type);
        }
        column[y * PITCH] = sum;
    }
}

INLINE void fill_rows(workspace *w, int row, rn_border_mode mode) {
    const stage *s = &w->stage;
    BY_PIXEL_TYPE(w->job.from.type, type, resample_down(w, row, type))
    SYNC();
    if (s->before + s->after == 0) return;
    FOR_ITEMS(i, s->before + s->after)
        fill_element(w, row, (i < s->before ? s->begin : s->end) + i - s->before, mode);
    SYNC();
}

#endif
