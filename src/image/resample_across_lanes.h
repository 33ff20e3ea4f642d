/* From source rows to slots. One pass reads every window at once, without a test. The few that leave the
 * image, or would be read past its end, are read at a harmless place, and then again pixel by pixel. */
#ifndef RN_IMAGE_RESAMPLE_ACROSS_LANES_H
#define RN_IMAGE_RESAMPLE_ACROSS_LANES_H

#include "image/resample_down_lanes.h"

INLINE int padded_taps(const axis *x) { return x->taps <= 2 ? 2 : rn_round_up(x->taps, 4); }

/* Whether the first row holds a window and what is read after it. */
INLINE bool has_windows(const job *j) {
    return (j->from.width - padded_taps(&j->x)) * rn_pixel_bytes(&j->from) >= WORD_SLACK;
}

INLINE void place_column(workspace *w, int x, int result) {
    const job *j = &w->job;
    const placing p = place(&j->x, result);
    const int low = rn_clamp(p.first, j->x.low, j->x.high),
              high = rn_clamp(p.first + j->x.taps - 1, j->x.low, j->x.high);
    const bool inside = low >= 0 && high < j->from.width && has_windows(j);
    const int start = inside ? rn_min(low, j->from.width - padded_taps(&j->x)) : low;
    w->first[x] = p.first, w->phase[x] = p.phase, w->start[x] = start, w->scale[x] = 0;
    w->offset[x] = inside ? start * rn_pixel_bytes(&j->from) : 0, w->outside[x] = !inside;
}

INLINE bool reads_past_row(const workspace *w, int width) {
    const job *j = &w->job;
    return w->outside[width - 1] ||
           (j->from.width - w->start[width - 1] - padded_taps(&j->x)) * rn_pixel_bytes(&j->from) < WORD_SLACK;
}

/* In units of FIXED_ONE for u8. */
INLINE vf column_weight(const workspace *w, int x, int tap) {
    const vf weight =
        pixel_weight(&w->job.x, load_ints(w->start + x) + tap, load_ints(w->first + x), load(w->phase + x));
    return w->job.from.type == RN_U8 ? vround(weight * FIXED_ONE) : weight;
}

INLINE void weigh_across(workspace *w, int width, int done, int taps) {
    FOR_TILE(x, pair, PER_DEVICE(width, TILE_W), taps / 2) {
        const vf one = column_weight(w, x, done + 2 * pair), other = column_weight(w, x, done + 2 * pair + 1);
        const bool fixed = w->job.from.type == RN_U8;
        store(&w->across[2 * pair][x], fixed ? bits_float(fixed_pair(one, other, 1)) : one);
        store(&w->across[2 * pair + 1][x], fixed ? one + other : other);
    }
}

/* After the last taps, a column's scale is one over the sum of its weights. */
INLINE void add_weights(workspace *w, int width, int taps, bool last) {
    const int fixed = w->job.from.type == RN_U8;
    FOR_LANES(x, PER_DEVICE(width, TILE_W)) {
        vf sum = load(w->scale + x);
        for (int k = fixed; k < taps; k += 1 + fixed) sum += load(&w->across[k][x]);
        store(w->scale + x, last ? 1.0f / sum : sum);
    }
}

/* `taps` from tap `done` on, `group` in each read. */
INLINE void read_windows(workspace *w, int width, int slots, int done, int taps, rn_type type, int channels,
                         int group) {
    enum { MOST = 4 };
    const int pixel = channels * rn_element_bytes(type), words = words_in(type, channels, group);
    const int together = PER_DEVICE(channels == 1, words <= 3) ? MOST : words <= 8 ? 2 : 1;
    const int ahead = w->offset[width - 1] - w->offset[0] + 64;
    FOR_ROWS(batch, rn_ceil_div(slots, together)) {
        const uint8_t *rows[MOST];
        TIMES(n, together) rows[n] = w->rows[rn_min(batch * together + n, slots - 1)] + done * pixel;
        FOR_ALONG(x, PER_DEVICE(width, TILE_W)) {
            const int *at = w->offset + x;
            vf sums[MOST][4] = {0};
            vi fixed[MOST][4] = {0};
            TIMES(n, together) prefetch(rows[n], at[0] + ahead);
            KEEP_LOOP
            for (int k = 0; k < taps; k += group) {
                vf weights[4];
                TIMES(i, group) weights[i] = load(&w->across[k + i][x]);
                const vi pairs[] = {float_bits(weights[0]), float_bits(weights[group - 2])};
                TIMES(n, together) {
                    if (type == RN_U8)
                        add_byte_taps(rows[n] + k * pixel, at, channels, group, pairs, fixed[n]);
                    else
                        add_taps(rows[n] + k * pixel, at, type, channels, group, weights, true, sums[n]);
                }
            }
            TIMES(n, together)
                TIMES(c, channels) {
                    float *to = &w->planes[(batch * together + n) * channels + c][x];
                    const vf sum = type == RN_U8 ? to_float(fixed[n][c]) : sums[n][c];
                    store(to, done ? load(to) + sum : sum);
                }
        }
    }
}

INLINE void read_pixels(const resample_args *a, workspace *w, int x, int slot) {
    const rn_view *from = &w->job.from;
    const int row = w->row_index[slot], layer = from->layers > 1 ? a->order[w->job.channel] : 0,
              taps = padded_taps(&w->job.x);
    const uint8_t *p = rn_view_row(from, rn_max(row, 0), 0);
    vf sums[4] = {0};
    KEEP_LOOP
    for (int k = 0; k < taps; k++) {
        const vf weight = column_weight(w, x, k);
        vf values[4] = {0};
        EACH_LANE_IN_TURN(i) {
            if (LANE(weight, i) == 0) continue;
            const int column = row < 0 ? -1 : rn_edge_index(w->start[x + i] + k, from->width, a->edge.mode);
            TIMES(c, 4)
                if (c < from->channels)
                    LANE(values[c], i) =
                        column < 0
                            ? a->edge.value[c + layer]
                            : load_float(p + (column * from->channels + c) * rn_element_bytes(from->type),
                                         from->type);
        }
        TIMES(c, 4) sums[c] += values[c] * weight;
    }
    TIMES(c, 4)
        if (c < from->channels) store(&w->planes[slot * from->channels + c][x], sums[c]);
}

/* `odd_rows` tells whether any row may have a stand-in. */
INLINE void fill_slots(const resample_args *a, workspace *w, const stage *s, int width, bool odd_rows) {
    const job *j = &w->job;
    const int all = padded_taps(&j->x);
    const bool fresh = s->top == 0 && s->base == 0;
    for (int done = 0; done < all; done += TAPS_ACROSS) {
        const int taps = rn_min(TAPS_ACROSS, all - done);
        if (fresh || all > TAPS_ACROSS) weigh_across(w, width, done, taps);
        SYNC();
        if (!done) write_recipes(w, s);
        if (fresh) add_weights(w, width, taps, done + taps == all);
        if (has_windows(j))
            BY_PIXEL_TYPE(j->from.type, type, BY_CHANNELS(j->from.channels, C, {
                              if (all == 2)
                                  read_windows(w, width, s->slots, 0, 2, type, C, 2);
                              else if (type == RN_U8 && all == 4)
                                  read_windows(w, width, s->slots, 0, 4, type, C, 4);
                              else
                                  read_windows(w, width, s->slots, done, taps, type, C, 4);
                          }))
        SYNC();
    }
    const bool odd_columns = w->outside[0] || w->outside[width - 1];
    if (!odd_rows && !odd_columns) return;
    FOR_ROWS(slot, s->slots) {
        const int row = w->row_index[slot];
        const bool stood_in = row < 0 || w->rows[slot] != rn_view_row(&j->from, row, 0) ||
                              (row == j->from.height - 1 && reads_past_row(w, width));
        if (stood_in || odd_columns)
            FOR_ALONG(x, width)
                if (stood_in || any_lane(load_ints(w->outside + x) != 0)) read_pixels(a, w, x, slot);
    }
    SYNC();
}

#endif
