/* From source rows to scratch. Rows are plain elements here, whatever their channels. */
#ifndef RN_IMAGE_RESAMPLE_DOWN_LANES_H
#define RN_IMAGE_RESAMPLE_DOWN_LANES_H

#include "image/resample_lanes.h"

enum { TOGETHER = PER_DEVICE(2, 4) /* rows */, WHOLE_RUN = RUN * LANES };

INLINE void find_elements(const workspace *w, stage *s) {
    const job *j = &w->job;
    const int channels = j->from.channels, left = (int)w->first[0] + s->columns.done,
              right = (int)w->first[s->columns.count - 1] + s->columns.done + s->columns.taps;
    s->wanted[0] = left * channels, s->wanted[1] = right * channels;
    s->begin = rn_max(rn_max(left, j->axes[0].low), 0) * channels;
    s->end = rn_min(rn_min(right, j->axes[0].high + 1), j->from.width) * channels;
    if (s->end <= s->begin) s->begin = s->end = s->wanted[0];
    const int start = s->begin & -RUN;
    s->origin = start - rn_round_up(rn_max(start - s->wanted[0], 0), PER_DEVICE(LANES, RUN));
}

/* Runs of TOGETHER rows from element x on, of which `count` are read. With `plain`, that is all. */
INLINE void add_down(workspace *w, const stage *s, const uint8_t *data, int x, int y, rn_type type, bool plain,
                     int count, ptrdiff_t ahead) {
    const int pitch = pitch_of(s->rows);
    const float *weights = w->weights + WEIGHTS_ACROSS + s->row + y;
    const int64_t *offsets = w->row_offsets + s->row + y;
    const uint8_t *p = data + (ptrdiff_t)x * rn_element_bytes(type);
    float *scratch = w->rows + y * PITCH + (x - s->origin);
    vf sums[TOGETHER][RUN] = {0};
    if (s->rows.done) TIMES(i, TOGETHER) load_run(scratch + i * PITCH, RN_F32, RUN, sums[i]);
    UNROLL_TWICE_ON_GPU
    for (int k = 0; k < s->rows.taps; k++, weights += pitch, offsets += pitch) {
        float weight[TOGETHER];
        int64_t offset[TOGETHER];
        copy_aligned(weight, weights, sizeof weight), copy_aligned(offset, offsets, sizeof offset);
        TIMES(i, TOGETHER) {
            vf v[RUN];
            if (plain)
                load_image_run(p + offset[i], type, RUN, v);
            else
                load_some_run(p + offset[i], type, RUN, count, v);
            prefetch_run(p + offset[i], type, ahead);
            /* A pixel without weight adds nothing, even if it is not finite. */
            if (!rn_is_float(type) || weight[i] != 0) TIMES(n, RUN) sums[i][n] += v[n] * weight[i];
        }
    }
    TIMES(i, TOGETHER) store_run(scratch + i * PITCH, RN_F32, RUN, sums[i]);
}

INLINE void resample_down(workspace *w, const stage *s, rn_type type) {
    const rn_view from = w->job.from;
    const int start = s->begin & -RUN, runs = s->end > s->begin ? rn_ceil_div(s->end - start, RUN) : 0;
    const int taps = w->job.axes[1].taps, top = (int)w->first[COLUMNS + s->row],
              bottom = (int)w->first[COLUMNS + s->row + ROWS - 1] + taps;
    /* A run may pass a row's end where another row follows, unless sums wait in scratch. */
    const bool waits = s->rows.taps < taps, last_row = top < 0 || bottom >= from.height;
    const int length = rn_row_elements(&from);
    const int limit = !runs_are_plain(from.data, from.stride, type) ? start
                      : waits                                       ? s->end
                      : last_row || length < WHOLE_RUN              ? length
                                                                    : INT32_MAX;
    const ptrdiff_t ahead = (ptrdiff_t)(w->job.axes[1].step * ROWS + 0.9f) * from.stride;
    FOR_TILE(run, part, PER_DEVICE(runs, SPAN / RUN), ROWS / TOGETHER) {
        const int x = start + run * RUN;
        if (run >= runs) continue;
        if (x + WHOLE_RUN <= limit)
            add_down(w, s, from.data, x, part * TOGETHER, type, true, 0, ahead);
        else
            add_down(w, s, from.data, x, part * TOGETHER, type, false, s->end - x, ahead);
    }
}

/* An element beyond the image or the box is nearly always a copy of one in scratch. */
INLINE void fill_element(workspace *w, const stage *s, int x, rn_border_mode mode) {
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
        for (int k = 0, at = s->row + y; k < s->rows.taps; k++, at += pitch) {
            const float weight = w->weights[WEIGHTS_ACROSS + at];
            if (weight != 0) sum += weight * load_float(p + w->row_offsets[at], from->type);
        }
        column[y * PITCH] = sum;
    }
}

INLINE void fill_rows(workspace *w, const stage *s, rn_border_mode mode) {
    BY_PIXEL_TYPE(w->job.from.type, type, resample_down(w, s, type))
    SYNC();
    const int before = s->begin - s->wanted[0], after = s->wanted[1] - s->end;
    if (before + after == 0) return;
    FOR_EACH(i, before + after) fill_element(w, s, i < before ? s->wanted[0] + i : s->end + i - before, mode);
    SYNC();
}

#endif
