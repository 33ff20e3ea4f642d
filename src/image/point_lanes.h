/* Lane arithmetic on shifts in a plane, and on the normal equations that align patches. */
#ifndef RN_IMAGE_POINT_LANES_H
#define RN_IMAGE_POINT_LANES_H

#include "core/lanes.h"

typedef struct point {
    vf x, y;
} point;

typedef struct symmetric {
    vf xx, xy, yy;
} symmetric;

INLINE point make_point(vf x, vf y) {
    const point p = {x, y};
    return p;
}

INLINE point no_motion(void) { return make_point(splat(0.0f), splat(0.0f)); }
INLINE point minus(point a, point b) { return make_point(a.x - b.x, a.y - b.y); }
INLINE point plus(point a, point b) { return make_point(a.x + b.x, a.y + b.y); }
INLINE point scaled(point a, vf factor) { return make_point(a.x * factor, a.y * factor); }
INLINE point pick_point(vm mask, point a, point b) {
    return make_point(pick(mask, a.x, b.x), pick(mask, a.y, b.y));
}
INLINE vf dot(point a, point b) { return a.x * b.x + a.y * b.y; }
INLINE point times(symmetric m, point p) {
    return make_point(m.xx * p.x + m.xy * p.y, m.xy * p.x + m.yy * p.y);
}
INLINE vf determinant(symmetric m) { return vmax(m.xx * m.yy - m.xy * m.xy, 0.0f); }

/* Solves (m + ridge I) x = p. */
INLINE point solve_2x2(symmetric m, float ridge, point p) {
    const vf scale = 1.0f / (determinant(m) + ridge * (m.xx + m.yy + ridge));
    return make_point(((m.yy + ridge) * p.x - m.xy * p.y) * scale,
                      ((m.xx + ridge) * p.y - m.xy * p.x) * scale);
}

/* Adds a pixel's slope to a structure tensor. `weighted` is the slope times the pixel's weight. */
INLINE void add_slope(symmetric *tensor, point slope, point weighted) {
    tensor->xx += slope.x * weighted.x, tensor->xy += slope.x * weighted.y,
        tensor->yy += slope.y * weighted.y;
}

#endif
