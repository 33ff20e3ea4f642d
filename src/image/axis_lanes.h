/* Which source pixels each result of a resize takes, and with what weights. They need not sum to 1. */
#ifndef RN_IMAGE_AXIS_LANES_H
#define RN_IMAGE_AXIS_LANES_H

#include "image/axis.h"
#include "image/taps_lanes.h"

/* Tap k of a result is pixel `first` + k, at k - `phase` from its centre, or for areas from its start. */
typedef struct placing {
    int first;
    float phase;
} placing;

/* A result that the box does not cover is placed like the nearest that it does. */
INLINE placing place(const rn_axis *s, int result) {
    const int i = rn_clamp(result - s->begin, 0, s->size - 1);
    if (s->kind >= RN_PYRAMID_DOWN) {
        const placing down = {2 * i - 2, 2}, up = {i / 2 - 1, i % 2 ? 1.5f : 1};
        return s->kind == RN_PYRAMID_DOWN ? down : up;
    }
    /* The division comes last, so that a position that should be whole is. */
    const bool area = s->kind == RN_INTERPOLATE_AREA, from_edge = area || s->kind == RN_INTERPOLATE_NEAREST;
    const double edge = s->start + (area ? 2.0 * i : 2.0 * i + 1) * s->length / (2.0 * s->size);
    const double centre = from_edge ? edge : edge - 0.5;
    const int first_tap = from_edge ? rn_whole_below(centre) : rn_whole_below(centre - s->reach) + 1;
    const placing p = {first_tap, (float)(centre - first_tap)};
    return p;
}

/* To a multiple of 2^-23, so that weights made from it sum exactly. */
INLINE vf coarsened(vf share) { return (vclamp(share, 0.0f, 1.0f) + 1.0f) - 1.0f; }

INLINE vf tap_weight(const rn_axis *s, int tap, vf phase) {
    const vf from_centre = (float)tap - phase, distance = vabs(from_centre) * s->narrowing;
    switch (s->kind) {
    case RN_INTERPOLATE_NEAREST: return splat(1.0f);
    case RN_INTERPOLATE_LINEAR:
        return s->taps > 2 ? vmax(1.0f - distance, 0.0f) : 1.0f - vabs((float)tap - coarsened(phase));
    case RN_INTERPOLATE_CUBIC: return cubic(distance, s->smooth ? -0.5f : SHARP_CUBIC);
    case RN_INTERPOLATE_LANCZOS: return lanczos(distance, s->smooth ? 3.0f : 4.0f);
    case RN_INTERPOLATE_AREA:
        return (tap == s->taps - 1 ? splat(1.0f) : coarsened(((float)(tap + 1) - phase) * s->narrowing)) -
               coarsened(from_centre * s->narrowing);
    default: { /* both pyramids have 1 4 6 4 1 on the finer grid */
        const vf fine = vabs(from_centre) * (s->kind == RN_PYRAMID_UP ? 2.0f : 1.0f);
        return pick(fine < 1.5f, 0.75f - fine * 0.25f, pick(fine < 2.5f, 0.125f, 0.0f));
    }
    }
}

/* Beyond the box, antialiasing gives no weight, and otherwise its edge repeats. */
INLINE vf counted_weight(const rn_axis *s, vf pixel, vf weight) {
    return s->smooth ? pick((pixel >= (float)s->low) & (pixel <= (float)s->high), weight, 0.0f) : weight;
}

INLINE int source_pixel(const rn_axis *s, int pixel, int size, rn_border_mode mode) {
    return rn_edge_index(rn_clamp(pixel, s->low, s->high), size, mode);
}

#endif
