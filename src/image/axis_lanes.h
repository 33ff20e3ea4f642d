/* One direction of a resize: which source pixels each result takes, and with what weights. Weights need not
 * sum to 1, and the largest is near it. */
#ifndef RN_IMAGE_AXIS_LANES_H
#define RN_IMAGE_AXIS_LANES_H

#include "image/resample_kernel.h"
#include "image/taps_lanes.h"

typedef struct axis {
    double start, length; /* of the box */
    float step;           /* source pixels for each result */
    float reach;          /* of the kernel, in source pixels */
    float narrowing;      /* from those to the kernel's own units */
    int begin, size;      /* the results that the box covers */
    int low, high;        /* the source pixels that count */
    int taps, method;
    bool smooth; /* antialiasing kernels */
} axis;

/* Tap k of a result is pixel `first` + k, at k - `phase` from its centre, or for areas from its start. */
typedef struct placing {
    int first;
    float phase;
} placing;

INLINE int whole_below(double a) { return (int)a - (a < (int)a); }

/* `size` of the `room` results are used. */
INLINE axis make_axis(const resample_args *a, double start, double end, int size, int room) {
    axis s;
    const double step = (end - start) / size;
    const int method = s.method = a->method;
    s.start = start, s.length = end - start, s.step = (float)step, s.begin = (room - size) / 2, s.size = size;
    s.low = a->bounded ? whole_below(start) : -(1 << 30),
    s.high = a->bounded ? -whole_below(-end) - 1 : 1 << 30;
    s.smooth = a->antialias && method != RN_INTERPOLATE_NEAREST && method != RN_INTERPOLATE_AREA;
    const float widening = method == RN_INTERPOLATE_AREA || (s.smooth && step > 1) ? s.step : 1;
    s.narrowing = 1 / widening;
    s.reach = widening * (method == RN_INTERPOLATE_LINEAR  ? 1.0f
                          : method == RN_INTERPOLATE_CUBIC ? 2.0f
                          : s.smooth                       ? 3.0f
                                                           : 4.0f);
    s.taps = (int)ceilf(2 * s.reach);
    if (method == RN_INTERPOLATE_NEAREST) s.taps = 1;
    if (method == RN_INTERPOLATE_AREA)
        s.taps = -whole_below(-step) + (step != (int)step || start != (int)start);
    if (method >= RN_PYRAMID_DOWN)
        s.taps = method == RN_PYRAMID_DOWN ? 5 : 3, s.step = method == RN_PYRAMID_DOWN ? 2 : 0.5f;
    return s;
}

/* A result that the box does not cover is placed like the nearest that it does. */
INLINE placing place(const axis *s, int result) {
    const int i = rn_clamp(result - s->begin, 0, s->size - 1);
    /* The division comes last, so that a position that should be whole is. */
    const double edge =
        s->start + (s->method == RN_INTERPOLATE_AREA ? 2.0 * i : 2.0 * i + 1) * s->length / (2.0 * s->size);
    const double centre = s->method == RN_PYRAMID_DOWN ? 2.0 * i
                          : s->method == RN_PYRAMID_UP ? 0.5 * i
                          : s->method == RN_INTERPOLATE_AREA || s->method == RN_INTERPOLATE_NEAREST
                              ? edge
                              : edge - 0.5;
    const int first = s->method == RN_PYRAMID_DOWN ? 2 * i - 2
                      : s->method == RN_PYRAMID_UP ? i / 2 - 1
                      : s->method == RN_INTERPOLATE_AREA || s->method == RN_INTERPOLATE_NEAREST
                          ? whole_below(centre)
                          : whole_below(centre - s->reach) + 1;
    const placing p = {first, (float)(centre - first)};
    return p;
}

/* To a multiple of 2^-23, so that weights made from it sum exactly. */
INLINE vf coarsened(vf share) { return (vclamp(share, 0.0f, 1.0f) + 1.0f) - 1.0f; }

INLINE vf tap_weight(const axis *s, vi tap, vf phase) {
    const vf from_centre = to_float(tap) - phase, distance = vabs(from_centre) * s->narrowing;
    vf weight;
    switch (s->method) {
    case RN_INTERPOLATE_NEAREST: weight = splat(1.0f); break;
    case RN_INTERPOLATE_LINEAR:
        weight = s->taps > 2 ? vmax(1.0f - distance, 0.0f) : 1.0f - vabs(to_float(tap) - coarsened(phase));
        break;
    case RN_INTERPOLATE_CUBIC: weight = cubic(distance, s->smooth ? -0.5f : SHARP_CUBIC); break;
    case RN_INTERPOLATE_LANCZOS: weight = lanczos(distance, s->smooth ? 3.0f : 4.0f); break;
    case RN_INTERPOLATE_AREA: {
        const vf before = coarsened(from_centre * s->narrowing);
        const vf after =
            pick(tap == s->taps - 1, 1.0f, coarsened((to_float(tap + 1) - phase) * s->narrowing));
        weight = (after - before) * bits_float(float_bits(vmax(s->step, 1.0f)) & 0x7f800000);
    } break;
    default: { /* both pyramids have 1 4 6 4 1 on the finer grid */
        const vf fine = vabs(from_centre) * (s->method == RN_PYRAMID_UP ? 2.0f : 1.0f);
        weight = pick(fine < 1.5f, 0.75f - fine * 0.25f, pick(fine < 2.5f, 0.125f, 0.0f));
    }
    }
    return pick((tap >= 0) & (tap < s->taps), weight, 0.0f);
}

/* The weight of a source pixel. One at the box's edge takes that of the taps beyond it, unless antialiasing.
 */
INLINE vf pixel_weight(const axis *s, vi pixel, vi first_tap, vf phase) {
    vf weight = tap_weight(s, pixel - first_tap, phase);
    const vm lowest = (pixel == s->low) & (first_tap < s->low),
             highest = (pixel == s->high) & (first_tap + s->taps - 1 > s->high);
    if (!s->smooth && any_lane(lowest | highest)) {
        KEEP_LOOP
        for (int k = 0; k < s->taps; k++)
            weight += pick((lowest & (first_tap + k < s->low)) | (highest & (first_tap + k > s->high)),
                           tap_weight(s, isplat(k), phase), 0.0f);
    }
    return pick((pixel >= s->low) & (pixel <= s->high), weight, 0.0f);
}

#endif
