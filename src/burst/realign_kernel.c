/* Each raw sample is compared with the merged picture at the sample's own place. Nothing is resampled but
 * that picture, which holds little noise or aliasing. It lies wherever the frames put it on average, so the
 * reference is measured too, and its step is taken from the others'. */
#include "burst/realign_kernel.h"

enum { THREADS = 128 };

#include "burst/survey_lanes.h"

enum {
    T = RN_CELL,
    STRIPS = PER_DEVICE(2, THREADS / T), /* of a tile; each lies between two rows of nodes */
    ROWS = T / STRIPS,
    R = RN_DRAFT_REACH - 1, /* of the interpolation */
    TAPS = 2 * R + 1,
    PITCH = PADDED(T + 2 * R) + LANES + 1
};

#define SLIP 0.3f    /* the error of alignment that is expected, in sensor pixels */
#define BEND 0.22f   /* and the part of the curvature that interpolation may miss */
#define OUTLIER 8.0f /* the squared error, over the expected one, that keeps a quarter of its say */
#define GRAIN 0.008f /* the noise of the picture's slope, over a sample's, in variance */

/* The picture's green. Each thread reads back only what it stored of all but the first two. */
typedef struct stage {
    float read[T + 2 * R + 2][PITCH], green[T + 2 * R][PITCH];
    float slope_x[T][T], slope_y[T][T], precision[T][T], strictness[T][T];
} stage;

INLINE vf slope_at(const float *p, int step) {
    return (load(p + step) - load(p - step)) * (2.0f / 3) -
           (load(p + 2 * step) - load(p - 2 * step)) * (1.0f / 12);
}

INLINE vf bend_at(const float *p, int step) { return load(p - step) + load(p + step) - load(p) * 2.0f; }

/* A pixel of the draft leans towards the frames that had green there. A frame would find its own samples in
 * that chequered pattern, and be drawn to whole shifts. */
INLINE vf without_chequers(const float *p) {
    return load(p) - (bend_at(p - PITCH, 1) + bend_at(p + PITCH, 1) - bend_at(p, 1) * 2.0f) * (1.0f / 16);
}

INLINE void study_draft(const survey_draft_args *a, stage *s, rn_tile tile) {
    const int width = a->sensor.width, height = a->sensor.height;
    FOR_TILE(x, y, PADDED(T + 2 * R) + 2, T + 2 * R + 2) {
        const float *row =
            a->draft + (ptrdiff_t)(rn_clamp(tile.y * T + y - R - 1, 0, height - 1) - a->top) * width * 3;
        store(&s->read[y][x], gather(row + 1, iclamp(lane_index(tile.x * T + x - R - 1), 0, width - 1) * 3));
    }
    SYNC();
    FOR_TILE(x, y, T + 2 * R, T + 2 * R) store(&s->green[y][x], without_chequers(&s->read[y + 1][x + 1]));
    SYNC();
    FOR_TILE(x, strip, T, STRIPS) {
        for (int y = strip * ROWS; y < (strip + 1) * ROWS; y++) {
            const float *p = &s->green[y + R][x + R];
            const point slope = make_point(slope_at(p, 1), slope_at(p, PITCH));
            const vf noise = variance_at(a->noise, load(p));
            const vm inside = (lane_index(tile.x * T + x) < width) & (isplat(tile.y * T + y) < height);
            const vf bend = square(bend_at(p, 1)) + square(bend_at(p, PITCH));
            store(&s->slope_x[y][x], slope.x * 2.0f); /* for each pixel of level 0 */
            store(&s->slope_y[y][x], slope.y * 2.0f);
            store(&s->precision[y][x], pick(inside, 1.0f / noise, 0.0f));
            store(&s->strictness[y][x],
                  (1 / OUTLIER) / (noise + dot(slope, slope) * (SLIP * SLIP) + bend * (BEND * BEND)));
        }
    }
}

/* Lagrange's weights for five pixels, at `t` from the middle one. */
INLINE void quartic_weights(vf t, vf *w) {
    const vf inner = (square(t) - 1.0f) * t * (1.0f / 24), outer = (square(t) - 4.0f) * t * (-1.0f / 6);
    w[0] = inner * (t - 2.0f), w[4] = inner * (t + 2.0f);
    w[1] = outer * (t - 1.0f), w[3] = outer * (t + 1.0f);
    w[2] = 1.0f - (w[0] + w[4]) - (w[1] + w[3]);
}

INLINE vf interpolate(const float *corner, point offset) {
    vf across[TAPS], down[TAPS], sum = splat(0.0f);
    quartic_weights(offset.x, across), quartic_weights(offset.y, down);
    UNROLL
    for (int y = 0; y < TAPS; y++) {
        vf row = splat(0.0f);
        UNROLL
        for (int x = 0; x < TAPS; x++) row += load(corner + y * PITCH + x) * across[x];
        sum += row * down[y];
    }
    return sum;
}

/* The raw sample nearest to a position. */
typedef struct sample {
    point offset;
    vf signal, counts; /* 1 if it is green and in the frame, or 0 */
} sample;

INLINE sample nearest_sample(const rn_sensor_layout *sensor, const rn_mosaic *mosaic, point p) {
    const between across = locate(p.x + 0.5f, sensor->width), down = locate(p.y + 0.5f, sensor->height);
    const vm never = isplat(0) != 0, red_row = (down.index & 1) == sensor->red_y;
    vf code[4];
    gather_square(mosaic->data + mosaic->plane, mosaic->pitch,
                  (sensor->height - 1) * mosaic->pitch + sensor->width,
                  down.index * mosaic->pitch + across.index, never, never, code);
    sample s = {{0.5f - across.fraction, 0.5f - down.fraction},
                code[0] * mosaic->gain[1] + mosaic->offset[1],
                splat(0.0f)};
    vm green = ((across.index + down.index + sensor->red_x + sensor->red_y) & 1) == 1;
    if (sensor->period)
        green =
            (gather_pairs(&sensor->channels[0][0], remainder_of(down.index, sensor->period) * RN_MAX_PERIOD +
                                                       remainder_of(across.index, sensor->period)) &
             2) != 0;
    else
        s.signal = pick(red_row, s.signal, code[0] * mosaic->gain[2] + mosaic->offset[2]);
    s.counts = pick(green & (beyond(across, down) <= 0.0f), 1.0f, 0.0f);
    s.offset = make_point(s.offset.x * s.counts, s.offset.y * s.counts);
    return s;
}

INLINE estimate measure(const survey_draft_args *a, const stage *s, rn_tile tile, const rn_mosaic *mosaic,
                        const float *flow, rn_motion motion) {
    equations e = {0};
    vf samples = splat(0.0f);
    FOR_TILE(x, strip, T, STRIPS) {
        const int half = 2 * strip / STRIPS;
        const vf column = lane_position(tile.x * T + x);
        const point above = flow_row(flow, &a->layout, tile.y + half, column),
                    below = flow_row(flow, &a->layout, tile.y + half + 1, column);
        for (int y = strip * ROWS; y < (strip + 1) * ROWS; y++) {
            const vf t = splat(((float)((y + T / 2) & (T - 1)) + 0.5f) / T);
            const sample raw = nearest_sample(&a->sensor, mosaic,
                                              make_point(column + mix(above.x, below.x, t),
                                                         (float)(tile.y * T + y) + mix(above.y, below.y, t)));
            const vf error =
                interpolate(&s->green[y][x], turn_back(&motion, raw.offset.x, raw.offset.y)) - raw.signal;
            const vf belief = raw.counts * square(1.0f / (1.0f + square(error) * load(&s->strictness[y][x])));
            add_pixel(&e, make_point(load(&s->slope_x[y][x]), load(&s->slope_y[y][x])), error,
                      belief * load(&s->precision[y][x]));
            e.inliers += belief, samples += raw.counts;
        }
    }
    return solve_step(&e, team_sum(samples) + 1, 4 * GRAIN);
}

KERNEL(survey_draft, 1, 1) {
    SCRATCH stage s;
    tile.y += a->first_tile;
    study_draft(a, &s, tile);
    const rn_motion none = {{0}};
    const estimate own = measure(a, &s, tile, &a->reference, a->still, none);
    for (int i = 0; i < a->frames; i++) {
        for (int layer = 0; layer < RN_LAYERS; layer++) {
            const float *flow = a->frame[i].flow[layer];
            estimate step = {0};
            if (has_flow(flow, &a->layout, tile)) {
                step = measure(a, &s, tile, &a->mosaic[i], flow, *a->frame[i].motion);
                step.x -= own.x, step.y -= own.y;
            }
            store_step(&a->frame[i], layer, &a->level, &a->layout, tile, step);
        }
    }
}
