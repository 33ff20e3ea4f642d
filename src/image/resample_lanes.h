/* What the steps of a resampling tile share, and its tables of weights. */
#ifndef RN_IMAGE_RESAMPLE_LANES_H
#define RN_IMAGE_RESAMPLE_LANES_H

#include "image/axis_lanes.h"
#include "image/resample_kernel.h"

enum {
    THREADS = 256,
    SPAN = PER_DEVICE(2048, 512),
    PITCH = SPAN + PER_DEVICE(RN_MAX_LANES + RUN * RN_MAX_LANES, RUN), /* a last run may overshoot */
    ROWS = PER_DEVICE(4, 8),
    TILE_H = PER_DEVICE(256, 64),
    COLUMNS = SPAN / 2,
    RESULTS = COLUMNS + TILE_H + LANES,
    WEIGHTS_ACROSS = 2 * SPAN,
    WEIGHTS_DOWN = PER_DEVICE(2048, 384)
};

typedef struct job {
    rn_view from, to; /* at the tile's layer */
    rn_axis axes[2];
    /* By channel of the result. */
    float source[RN_MAX_LANES], gain[RN_MAX_LANES], offset[RN_MAX_LANES], fill[RN_MAX_LANES];
    int group, batch; /* columns and their taps in one stage */
    bool fills;
} job;

/* The tables have the columns first, and then the rows. */
typedef struct workspace {
    float rows[ROWS * PITCH + 4 * LANES];
    float first[RESULTS], phase[RESULTS];
    float total[RESULTS], lost[RESULTS]; /* of the weights so far, and the part that fell on the fill */
    float weights[WEIGHTS_ACROSS + WEIGHTS_DOWN + LANES];
    int64_t row_offsets[WEIGHTS_DOWN];
    job job;
} workspace;

/* The part of a table that is at hand: `taps` from tap `done` on, for `count` results from `result` on. */
typedef struct listing {
    int result, count, done, taps;
} listing;

INLINE int pitch_of(listing l) { return PADDED(l.count); }
INLINE int result_base(int down) { return down ? COLUMNS : 0; }
INLINE int weight_base(int down) { return down ? WEIGHTS_ACROSS : 0; }

INLINE void place_results(workspace *w, int down, listing l) {
    const rn_axis s = w->job.axes[down];
    const int base = result_base(down);
    FOR_EACH(i, l.done ? 0 : pitch_of(l)) {
        const placing p = place(&s, l.result + rn_min(i, l.count - 1));
        w->first[base + i] = (float)p.first, w->phase[base + i] = p.phase;
        w->total[base + i] = w->lost[base + i] = 0;
    }
}

INLINE void weigh(workspace *w, int down, listing l) {
    const rn_axis *s = &w->job.axes[down];
    FOR_TILE(i, k, l.count, l.taps) {
        const vf pixel = load(w->first + result_base(down) + i) + (float)(l.done + k);
        const vf weight = tap_weight(s, l.done + k, load(w->phase + result_base(down) + i));
        const vm counts = (pixel >= (float)s->low) & (pixel <= (float)s->high);
        store(w->weights + weight_base(down) + k * pitch_of(l) + i, s->smooth ? pick(counts, weight, 0.0f) : weight);
    }
}

INLINE int source_pixel(const rn_axis *s, int pixel, int size, rn_border_mode mode) {
    return rn_edge_index(rn_clamp(pixel, s->low, s->high), size, mode);
}

INLINE void find_rows(workspace *w, listing l, rn_border_mode mode) {
    const rn_axis s = w->job.axes[1];
    const int64_t stride = w->job.from.stride;
    const int height = w->job.from.height;
    FOR_TILE(lanes, k, l.count, l.taps)
        for (int i = lanes; i < rn_min(lanes + LANES, l.count); i++)
            w->row_offsets[k * pitch_of(l) + i] =
                rn_max(source_pixel(&s, (int)w->first[COLUMNS + i] + l.done + k, height, mode), 0) * stride;
}

/* The fill never enters scratch: its taps lose their weight, which it gets when a result is finished. */
INLINE void tally(workspace *w, int down, listing l, rn_border_mode mode) {
    const rn_axis *s = &w->job.axes[down];
    const int size = down ? w->job.from.height : w->job.from.width, base = result_base(down);
    const bool fills = w->job.fills;
    FOR_LANES(i, l.count) {
        vf total = load(w->total + base + i), lost = load(w->lost + base + i);
        KEEP_LOOP
        for (int k = 0; k < l.taps; k++) {
            float *weight = w->weights + weight_base(down) + k * pitch_of(l) + i;
            total += load(weight);
            if (!fills) continue;
            const vi pixel = iclamp(to_int(load(w->first + base + i)) + l.done + k, s->low, s->high);
            vm filled = (vu)lane_index(l.result + i - s->begin) >= (unsigned)s->size;
            if (mode == RN_BORDER_CONSTANT) filled |= (vu)pixel >= (unsigned)size;
            lost += pick(filled, load(weight), 0.0f);
            store(weight, pick(filled, 0.0f, load(weight)));
        }
        const bool last = l.done + l.taps == s->taps;
        store(w->total + base + i, last ? 1.0f / total : total);
        store(w->lost + base + i, last ? pick(lost == total, 1.0f, lost / total) : lost);
    }
}

/* After a table's last taps, `total` is one over the sum and `lost` a share of it. */
INLINE void make_tables(workspace *w, listing columns, listing rows, bool new_columns, bool new_rows,
                        rn_border_mode mode) {
#define EACH_TABLE(call)                                      \
    KEEP_LOOP                                                 \
    for (int down = !new_columns; down <= new_rows; down++) { \
        const listing l = down ? rows : columns;              \
        call;                                                 \
    }                                                         \
    SYNC()
    EACH_TABLE(place_results(w, down, l));
    if (new_rows) find_rows(w, rows, mode);
    EACH_TABLE(weigh(w, down, l));
    EACH_TABLE(tally(w, down, l, mode));
#undef EACH_TABLE
}

/* ROWS rows of a group of columns. */
typedef struct stage {
    listing columns, rows;
    int row;         /* the first, in the table */
    int wanted[2];   /* the source's elements that the columns read, from and to */
    int begin, end;  /* those of them that are loaded as they lie */
    int origin;      /* the element at the start of a scratch row */
} stage;

#endif
