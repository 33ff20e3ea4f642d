/* What the steps of a resampling tile share, and its tables of weights. */
#ifndef RN_IMAGE_RESAMPLE_LANES_H
#define RN_IMAGE_RESAMPLE_LANES_H

#include "image/box_lanes.h"

enum {
    THREADS = 256,
    SPAN = PER_DEVICE(1024, 512),
    PITCH = SPAN + PER_DEVICE(RN_MAX_LANES + RUN * RN_MAX_LANES, RUN), /* a last run may overshoot */
    ROWS = PER_DEVICE(4, 8),
    TILE_H = PER_DEVICE(256, 64),
    COLUMNS = SPAN / 2,
    RESULTS = COLUMNS + TILE_H + PER_DEVICE(LANES, 0),
    WEIGHTS_ACROSS = 2 * SPAN,
    WEIGHTS_DOWN = PER_DEVICE(2048, 384)
};

/* The part of a table that is at hand: `taps` from tap `done` on, for `count` results from `result` on. */
typedef struct __attribute__((aligned(16))) listing {
    int result, count, done, taps;
} listing;

/* What is the same for every few rows of a group of columns, unless their taps come in parts. */
typedef struct stage {
    listing columns, rows;
    int start, runs, limit; /* the source's elements that are loaded, and the end of those in whole runs */
    int origin;             /* the element at the start of a scratch row */
    int begin, end;         /* the elements that lie in the image and the box */
    int before, after;      /* how many more the columns read */
    bool ends[2];           /* the last taps across, and down */
} stage;

/* The tables have the columns first, and then the rows. */
typedef struct workspace {
    float rows[ROWS * PITCH + 4 * LANES];
    float first[RESULTS], phase[RESULTS];
    float total[RESULTS], lost[RESULTS]; /* of the weights so far, and the part that fell on the fill */
    float weights[WEIGHTS_ACROSS + WEIGHTS_DOWN];
    int pairs[WEIGHTS_DOWN / 2 + TILE_H]; /* for u8, the weights down two at a time */
    int64_t row_offsets[WEIGHTS_DOWN];
    stage stage;
    job job;
    int group;                /* of columns that are made at once */
    int batches[2], parts[2]; /* taps in one stage, and the stages that they take */
    bool listed;              /* the table holds all the tile's rows */
} workspace;

INLINE int pitch_of(listing l) { return PADDED(l.count); }
INLINE int result_base(int down) { return down ? COLUMNS : 0; }
INLINE int weight_base(int down) { return down ? WEIGHTS_ACROSS : 0; }

INLINE void place_results(workspace *w, int down, listing l) {
    const rn_axis s = w->job.axes[down];
    const int base = result_base(down);
    FOR_ITEMS(i, l.done ? 0 : pitch_of(l)) {
        const placing p = place(&s, l.result + rn_min(i, l.count - 1));
        w->first[base + i] = (float)p.first, w->phase[base + i] = p.phase;
        w->total[base + i] = w->lost[base + i] = 0;
    }
}

/* Rows of u8 are weighed in s16, where only a negative 1 can be 32768. An area's weights are first brought
 * near 1. Those of a widened kernel are made small, so that no sum of floats overflows. */
INLINE void weigh(workspace *w, int down, listing l) {
    const rn_axis *s = &w->job.axes[down];
    const bool whole = down && w->job.from.type == RN_U8;
    const vf power = bits_float(float_bits(vmax(s->step, 1.0f)) & 0x7f800000);
    const vf unit = whole       ? (s->kind == RN_INTERPOLATE_AREA ? power : splat(1.0f)) * -32768.0f
                    : s->smooth ? 0.25f / power
                                : splat(1.0f);
    FOR_AREA(i, k, l.count, l.taps) {
        const int at = result_base(down) + i;
        const vf weight = counted_weight(s, load(w->first + at) + (float)(l.done + k),
                                         tap_weight(s, l.done + k, load(w->phase + at)));
        store(w->weights + weight_base(down) + k * pitch_of(l) + i,
              whole ? vmax(vround(weight * unit), -32768.0f) : weight * unit);
    }
}

INLINE void find_rows(workspace *w, listing l, rn_border_mode mode) {
    const rn_axis s = w->job.axes[1];
    const int64_t stride = w->job.from.stride;
    const int height = w->job.from.height;
    FOR_AREA(lanes, k, l.count, l.taps)
        for (int i = lanes; i < rn_min(lanes + LANES, l.count); i++)
            w->row_offsets[k * pitch_of(l) + i] =
                rn_max(source_pixel(&s, (int)w->first[COLUMNS + i] + l.done + k, height, mode), 0) * stride;
}

/* The fill never enters scratch: its taps lose their weight, which it gets when a result is finished. */
INLINE void tally(workspace *w, int down, listing l, rn_border_mode mode) {
    const rn_axis *s = &w->job.axes[down];
    const int size = down ? w->job.from.height : w->job.from.width, base = result_base(down);
    const bool fills = w->job.fills;
    FOR_TURNS(i, l.count) {
        vf total = splat(0.0f), lost = total;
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
        const int paired = down && w->job.from.type == RN_U8 ? l.taps : 0;
        KEEP_LOOP
        for (int k = 0; k < paired; k += 2) {
            const float *weight = w->weights + WEIGHTS_ACROSS + k * pitch_of(l) + i;
            const vi pair =
                fixed_pair(load(weight), k + 1 < l.taps ? load(weight + pitch_of(l)) : splat(0.0f), 1);
            memcpy(w->pairs + k / 2 * pitch_of(l) + i, &pair, sizeof pair);
        }
        const bool last = l.done + l.taps == s->taps;
        total += load(w->total + base + i), lost += load(w->lost + base + i);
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

#endif
