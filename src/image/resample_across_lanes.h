/* From scratch rows to results, normalised and in any layout. Each lane makes one element in all the rows.
 *
 * A CPU has no quick gather, so it loads the few vectors that hold a vector's taps and permutes them. Where all
 * columns have the same weights, it weighs first and permutes once. */
#ifndef RN_IMAGE_RESAMPLE_ACROSS_LANES_H
#define RN_IMAGE_RESAMPLE_ACROSS_LANES_H

#include "image/resample_lanes.h"

enum { WIDEST = LANES > 4 ? 4 : 0, ELEMENTS = 4 * PER_DEVICE(COLUMNS, RN_KEPT_COLUMNS) };

/* How a vector of elements is made. */
typedef struct reading {
    vi index; /* of its first taps in scratch, from `base` */
    vi column, channel;
    vf gain, offset;
    int base;
} reading;

typedef struct across {
    float sums[ROWS][ELEMENTS + PER_DEVICE(RUN * RN_MAX_LANES * 4, 0)]; /* a GPU's only wait for more taps */
    reading readings[PER_DEVICE(ELEMENTS / LANES, 1)];
    int window; /* vectors that hold any one's taps; 0 if too many */
    bool even;
} across;

INLINE int result_channels(const job *j) { return j->to.channels * j->to.layers; }

INLINE vf of_channel(const float *values, vi channel) { return PER_DEVICE(permute(load(values), channel), values[channel]); }

/* A GPU stores each element as it is made, so it takes those of a planar result plane by plane. */
INLINE reading reading_for(const workspace *w, int columns, int element) {
    const job *j = &w->job;
    const bool by_plane = PER_DEVICE(false, j->to.layers > 1);
    const int period = by_plane ? columns : result_channels(j);
    const vi own = imin(lane_index(element), columns * result_channels(j) - 1);
    const vi turn = to_int((to_float(own) + 0.5f) * (1 / (float)period)), rest = own - turn * period;
    reading r;
    r.column = by_plane ? rest : turn, r.channel = by_plane ? turn : rest;
    const vf index =
        (look_up(w->first, r.column) - w->first[0]) * (float)j->from.channels + of_channel(j->source, r.channel);
    r.base = PER_DEVICE((int)-team_max(-index), 0);
    r.index = to_int(index) - r.base;
    r.gain = of_channel(j->gain, r.channel) * look_up(w->total, r.column);
    r.offset = of_channel(j->offset, r.channel);
    return r;
}

INLINE void plan_across(const workspace *w, listing columns, across *plan) {
    if (!PER_DEVICE(true, false)) return;
    vi highest = isplat(0);
    FOR_LANES(e, columns.count * result_channels(&w->job)) {
        plan->readings[e / LANES] = reading_for(w, columns.count, e);
        highest = imax(highest, plan->readings[e / LANES].index);
    }
    const int window = (int)team_max(to_float(highest)) / LANES + 1;
    plan->window = window <= WIDEST ? window : 0, plan->even = true;
    FOR_TILE(i, k, columns.count, columns.taps) {
        const float *weights = w->weights + k * pitch_of(columns);
        plan->even &= !any_lane(load(weights + i) != weights[0]);
    }
}

/* With `guarded`, an element without weight adds nothing, even if it is not finite. */
INLINE void add_across(const float *p, int distance, const float *weights, listing columns, const reading *r,
                       int window, bool even, bool guarded, vf *sums) {
    vf near[ROWS][4] = {0};
    UNROLL_TWICE_ON_GPU
    for (int k = 0; k < columns.taps; k++, p += distance, weights += pitch_of(columns)) {
        if (even) {
            if (*weights != 0)
                TIMES(y, ROWS) TIMES(i, window) near[y][i] += load(p + y * PITCH + i * LANES) * *weights;
            continue;
        }
        const vf weight = look_up(weights, r->column);
        TIMES(y, ROWS) {
            TIMES(i, window) near[y][i] = load(p + y * PITCH + i * LANES);
            const vf value = window ? permute_many(near[y], window, r->index) : gather(p + y * PITCH, r->index);
            sums[y] += (guarded ? pick(weight != 0.0f, value, 0.0f) : value) * weight;
        }
    }
    if (even) TIMES(y, ROWS) sums[y] += permute_many(near[y], window, r->index);
}

INLINE void finish(const workspace *w, const stage *s, const reading *r, const float *scales, bool fills, vf *sums) {
    TIMES(y, ROWS) sums[y] = sums[y] * scales[y] * r->gain + r->offset;
    if (!fills) return;
    const vf fill = of_channel(w->job.fill, r->channel), kept = 1.0f - look_up(w->lost, r->column);
    TIMES(y, ROWS) {
        const vf share = 1.0f - kept * (1 - w->lost[COLUMNS + s->row + y]);
        sums[y] += pick(share != 0.0f, fill, 0.0f) * share;
    }
}

INLINE void store_elements(const rn_view *to, uint8_t *corner, int rows, const reading *r, rn_type type,
                           const vf *sums) {
    const int bytes = rn_element_bytes(type);
    uint8_t *p = corner + first(r->column) * to->channels * bytes +
                 first(r->channel) * (to->layers > 1 ? to->layer_stride : bytes);
    TIMES(y, ROWS) {
        if (y < rows) store_image_run(p, type, 1, sums + y);
        p += to->stride;
    }
}

INLINE void across_by(const workspace *w, const stage *s, across *plan, uint8_t *corner, int rows, int window,
                      bool even, bool guarded) {
    const job *j = &w->job;
    const listing columns = s->columns;
    const float *origin = w->rows + (s->wanted[0] - s->origin);
    const int distance = j->from.channels, elements = columns.count * result_channels(j);
    const bool last = columns.done + columns.taps == j->axes[0].taps, fills = j->fills;
    float scales[ROWS];
    copy_aligned(scales, w->total + COLUMNS + s->row, sizeof scales);
    FOR_LANES(e, elements) {
        const reading r = PER_DEVICE(plan->readings[e / LANES], reading_for(w, columns.count, e));
        vf sums[ROWS] = {0};
        if (columns.done) TIMES(y, ROWS) sums[y] = load(&plan->sums[y][e]);
        add_across(origin + r.base, distance, w->weights, columns, &r, window, even, guarded, sums);
        if (last) finish(w, s, &r, scales, fills, sums);
        if (PER_DEVICE(true, !last))
            TIMES(y, ROWS) store(&plan->sums[y][e], sums[y]);
        else
            BY_PIXEL_TYPE(j->to.type, type, store_elements(&j->to, corner, rows, &r, type, sums))
    }
}

/* The last run is moved back to end with the row. */
INLINE void store_row(const float *sums, uint8_t *row, const rn_view *to, int count, rn_type type, int planes) {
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

INLINE void resample_across(const workspace *w, const stage *s, across *plan, int top, int rows) {
    const rn_view *to = &w->job.to;
    uint8_t *corner = rn_view_row(to, top, 0) + (ptrdiff_t)s->columns.result * rn_pixel_bytes(to);
#define ACROSS_BY(window)                                         \
    if ((window) && plan->even)                                   \
        across_by(w, s, plan, corner, rows, window, true, false); \
    else if (rn_is_float(w->job.from.type))                       \
        across_by(w, s, plan, corner, rows, window, false, true); \
    else                                                          \
        across_by(w, s, plan, corner, rows, window, false, false)
    if (WIDEST && PER_DEVICE(plan->window, 0)) {
        BY_CHANNELS(plan->window, WINDOW, ACROSS_BY(WINDOW))
    } else {
        ACROSS_BY(0);
    }
#undef ACROSS_BY
    if (PER_DEVICE(s->columns.done + s->columns.taps == w->job.axes[0].taps, false))
        BY_PIXEL_TYPE(to->type, type,
                      BY_CHANNELS(to->layers, PLANES,
                                  for (int y = 0; y < rows; y++) store_row(plan->sums[y], corner + y * to->stride, to,
                                                s->columns.count * to->channels, type, PLANES)))
}

#endif
