/* One direction of a resize, for the driver and the kernel alike. */
#ifndef RN_IMAGE_AXIS_H
#define RN_IMAGE_AXIS_H

#include "image/edge.h"

/* These follow rn_interpolation's. */
enum { RN_PYRAMID_DOWN = RN_INTERPOLATE_LANCZOS + 1, RN_PYRAMID_UP };

typedef struct rn_method {
    int kind;
    bool antialias;
    bool bounded; /* only the pixels that a box touches count */
} rn_method;

typedef struct rn_axis {
    double start, length; /* of the box */
    float step;           /* source pixels for each result */
    float reach;          /* of the kernel, in source pixels */
    float narrowing;      /* from those to the kernel's own units */
    int begin, size;      /* the results that the box covers */
    int low, high;        /* the source pixels that count */
    int taps, kind;
    bool smooth; /* antialiasing kernels */
} rn_axis;

RN_INLINE int rn_whole_below(double a) { return (int)a - (a < (int)a); }

/* `size` of the `room` results are used. */
RN_INLINE rn_axis rn_make_axis(rn_method method, double start, double end, int size, int room) {
    rn_axis s;
    const double step = (end - start) / size;
    const int kind = s.kind = method.kind;
    s.start = start, s.length = end - start, s.step = (float)step, s.begin = (room - size) / 2, s.size = size;
    s.low = method.bounded ? rn_whole_below(start) : -(1 << 30);
    s.high = method.bounded ? -rn_whole_below(-end) - 1 : 1 << 30;
    s.smooth = method.antialias && kind != RN_INTERPOLATE_NEAREST && kind != RN_INTERPOLATE_AREA;
    const float widening = kind == RN_INTERPOLATE_AREA || (s.smooth && step > 1) ? s.step : 1;
    const int lobes = kind == RN_INTERPOLATE_LINEAR ? 1 : kind == RN_INTERPOLATE_CUBIC ? 2 : s.smooth ? 3 : 4;
    s.narrowing = 1 / widening, s.reach = widening * (float)lobes, s.taps = (int)ceilf(2 * s.reach);
    if (kind == RN_INTERPOLATE_NEAREST) s.taps = 1;
    if (kind == RN_INTERPOLATE_AREA)
        s.taps = -rn_whole_below(-step) + (step != (int)step || start != (int)start);
    if (kind == RN_PYRAMID_DOWN) s.taps = 5, s.step = 2;
    if (kind == RN_PYRAMID_UP) s.taps = 3, s.step = 0.5f;
    return s;
}

#endif
