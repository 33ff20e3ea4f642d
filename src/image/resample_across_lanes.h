/* From scratch rows to results, normalised and in any layout. Each lane makes one element in all the rows.
 *
 * A CPU has no quick gather, so it loads the few vectors that hold a vector's taps and permutes them. Where
 * all columns have the same weights, it weighs first and permutes once. */
#ifndef RN_IMAGE_RESAMPLE_ACROSS_LANES_H
#define RN_IMAGE_RESAMPLE_ACROSS_LANES_H

#include "image/resample_lanes.h"

enum { WIDEST = LANES > 4 ? 4 : 0 };

/* How a vector of elements is made. */
typedef struct __attribute__((aligned(16))) reading {
    vi index; /* of its first taps in scratch, from its base */
    vi place; /* 4 times its column, plus its channel */
    vf gain, offset;
} reading;

typedef struct across {
    float sums[ROWS]
              [PER_DEVICE(SPAN + RN_MAX_LANES, 4 * RN_KEPT_COLUMNS)]; /* a GPU's only wait for more taps */
    reading readings[SPAN / LANES];
    int bases[PER_DEVICE(SPAN / LANES, 1)];
    int window; /* vectors that hold any one's taps; 0 if too many */
    bool even;
} across;

INLINE int result_channels(const job *j) { return j->to.channels * j->to.layers; }

INLINE vf of_channel(const float *values, vi channel) {
    return PER_DEVICE(permute(load(values), channel), values[channel]);
}

/* A GPU stores each element as it is made, so it takes those of a planar result plane by plane. */
INLINE void plan_across(const workspace *w, listing columns, across *plan) {
    const job *j = &w->job;
    const bool by_plane = PER_DEVICE(false, j->to.layers > 1);
    const int period = by_plane ? columns.count : result_channels(j),
              elements = columns.count * result_channels(j);
    vf highest = splat(0.0f);
    FOR_TURNS(e, elements) {
        const vi own = imin(lane_index(e), elements - 1);
        const vi turn = to_int((to_float(own) + 0.5f) * (1 / (float)period)), rest = own - turn * period;
        const vi column = by_plane ? rest : turn, channel = by_plane ? turn : rest;
        const vf index = (look_up(w->first, column) - w->first[0]) * (float)j->from.channels +
                         of_channel(j->source, channel);
        const float base = PER_DEVICE(-team_max(-index), 0);
        const reading r = {to_int(index - base), column * 4 + channel,
                           of_channel(j->gain, channel) * look_up(w->total, column),
                           of_channel(j->offset, channel)};
        plan->readings[e / LANES] = r, highest = vmax(highest, index - base);
        if (LANES > 1) plan->bases[e / LANES] = (int)base;
    }
#if LANES > 1
    const int window = (int)team_max(highest) / LANES + 1;
    plan->window = window <= WIDEST ? window : 0, plan->even = true;
    FOR_AREA(i, k, columns.count, columns.taps) {
        const float *weights = w->weights + k * pitch_of(columns);
        plan->even &= *weights != 0 && !any_lane(load(weights + i) != *weights);
    }
#endif
}

/* With `guarded`, an element without weight adds nothing, even if it is not finite. */
INLINE void add_across(const float *p, int distance, const float *weights, listing columns, const reading *r,
                       int taps, int window, bool even, bool guarded, vf *sums) {
    vf near[ROWS][4] = {0};
    const vi column = r->place >> 2;
    const int pitch = pitch_of(columns);
    KEEP_LOOP
    for (int left = taps; left; left--, p += distance, weights += pitch) {
        if (even) {
            TIMES(y, ROWS)
                TIMES(i, window) near[y][i] += load(p + y * PITCH + i * LANES) * *weights;
            continue;
        }
        const vf weight = look_up(weights, column);
        TIMES(y, ROWS) {
            TIMES(i, window) near[y][i] = load(p + y * PITCH + i * LANES);
            const vf value =
                window ? permute_many(near[y], window, r->index) : gather(p + y * PITCH, r->index);
            sums[y] += (guarded ? pick(weight != 0.0f, value, 0.0f) : value) * weight;
        }
    }
    if (even)
        TIMES(y, ROWS) sums[y] = permute_many(near[y], window, r->index);
}

INLINE void add_fill(const workspace *w, int row, const reading *r, vf *sums) {
    const vf fill = of_channel(w->job.fill, r->place & 3), kept = 1.0f - look_up(w->lost, r->place >> 2);
    TIMES(y, ROWS) {
        const vf share = 1.0f - kept * (1 - w->lost[COLUMNS + row + y]);
        sums[y] += pick(share != 0.0f, fill, 0.0f) * share;
    }
}

INLINE void store_elements(const rn_view *to, uint8_t *corner, int rows, int place, rn_type type,
                           const vf *sums) {
    const int bytes = rn_element_bytes(type);
    const int64_t stride = to->stride;
    uint8_t *p = in_image(corner) + (place >> 2) * to->channels * bytes +
                 (place & 3) * (to->layers > 1 ? to->layer_stride : bytes);
    if (rows >= ROWS && stride <= UINT32_MAX)
        TIMES(y, ROWS) store_run(p + (uint64_t)(unsigned)stride * (unsigned)y, type, 1, sums + y);
    else
        TIMES(y, ROWS)
            if (y < rows) store_run(p + stride * y, type, 1, sums + y);
}

/* `plain` is for two taps in all, and no fill. */
INLINE void across_by(const workspace *w, int row, across *plan, uint8_t *corner, int rows, int window,
                      bool even, bool guarded, bool plain) {
    const job *j = &w->job;
    const stage *s = &w->stage;
    const listing columns = s->columns;
    const float *origin = w->rows + (s->begin - s->before - s->origin);
    const int distance = j->from.channels, elements = columns.count * result_channels(j);
    const bool last = plain || s->ends[0], fills = !plain && j->fills;
    float scales[ROWS];
    if (LANES > 1) copy_aligned(scales, w->total + COLUMNS + row, sizeof scales);
    FOR_TURNS(e, elements) {
        const reading r = plan->readings[(unsigned)e / LANES];
        vf sums[ROWS] = {0};
        const float *p = origin + PER_DEVICE(plan->bases[(unsigned)e / LANES], 0);
        TIMES(k, plain ? 2 : 1)
            add_across(p + k * distance, distance, w->weights + k * pitch_of(columns), columns, &r,
                       plain ? 1 : columns.taps, window, even, guarded, sums);
        if (__builtin_expect(!plain && columns.done, 0))
            TIMES(y, ROWS) sums[y] += load(&plan->sums[y][e]);
        if (__builtin_expect(last, 1)) {
            if (LANES == 1) copy_aligned(scales, w->total + COLUMNS + row, sizeof scales);
            TIMES(y, ROWS) sums[y] = sums[y] * scales[y] * r.gain + r.offset;
            if (__builtin_expect(fills, 0)) add_fill(w, row, &r, sums);
        }
        if (PER_DEVICE(true, !last))
            TIMES(y, ROWS) store(&plan->sums[y][e], sums[y]);
        else
            BY_PIXEL_TYPE(j->to.type, type, store_elements(&j->to, corner, rows, first(r.place), type, sums))
    }
}

/* The last run is moved back to end with the row. */
INLINE void store_row(const float *sums, uint8_t *row, const rn_view *to, int count, rn_type type,
                      int planes) {
    const ptrdiff_t bytes = rn_element_bytes(type), plane = to->layer_stride, ahead = ROWS * to->stride;
    FOR_STRIPS(strip, count, RUN) {
        const int x = rn_max(rn_min(strip, count - RUN * LANES), 0);
        vf v[4][RUN], pixel[4];
        TIMES(i, RUN) {
            load_pixels(sums + (x + i * LANES) * planes, RN_F32, planes, LANES, pixel);
            TIMES(c, planes) v[c][i] = pixel[c];
        }
        TIMES(c, planes) {
            prefetch_run(row + c * plane + x * bytes, type, ahead);
            store_some_run(row + c * plane + x * bytes, type, RUN, count - x, v[c]);
        }
    }
}

INLINE void resample_across(const workspace *w, int row, across *plan, int top, int rows) {
    const stage *s = &w->stage;
    const rn_view *to = &w->job.to;
    uint8_t *corner = rn_view_row(to, top, 0) + (ptrdiff_t)s->columns.result * rn_pixel_bytes(to);
    const bool plain = w->job.axes[0].taps == 2 && !w->job.fills, guarded = rn_is_float(w->job.from.type);
#define ACROSS_BY(window)                                                  \
    if ((window) && plan->even)                                            \
        across_by(w, row, plan, corner, rows, window, true, false, false); \
    else if ((window) && plain && guarded)                                 \
        across_by(w, row, plan, corner, rows, window, false, true, true);  \
    else if ((window) && plain)                                            \
        across_by(w, row, plan, corner, rows, window, false, false, true); \
    else if (guarded)                                                      \
        across_by(w, row, plan, corner, rows, window, false, true, false); \
    else                                                                   \
        across_by(w, row, plan, corner, rows, window, false, false, false)
    if (WIDEST > 0 && PER_DEVICE(plan->window, 0)) {
        BY_CHANNELS(plan->window, WINDOW, ACROSS_BY(WINDOW))
    } else {
        ACROSS_BY(0);
    }
#undef ACROSS_BY
    if (PER_DEVICE(s->ends[0], false))
        BY_PIXEL_TYPE(to->type, type,
                      BY_CHANNELS(to->layers, PLANES,
                                  for (int y = 0; y < rn_min(rows, ROWS); y++)
                                      store_row(plan->sums[y], corner + y * to->stride, to,
                                                s->columns.count * to->channels, type, PLANES)))
}

#endif
