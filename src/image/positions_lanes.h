/* Where each pixel of a warp's tile lies in the source. A float cannot hold a position near 4000 to better
 * than 1e-4, so positions are kept relative to a whole pixel: the one under the tile's centre, or in a tile
 * that spans too much for that, each pixel's own. */
#ifndef RN_IMAGE_POSITIONS_LANES_H
#define RN_IMAGE_POSITIONS_LANES_H

#include "core/typed.h"
#include "image/warp_kernel.h"

/* The vectors of a strip lie so far apart. */
enum {
    THREADS = 256,
    TILE_W = PER_DEVICE(128, 64),
    TILE_H = PER_DEVICE(16, 32),
    NEXT_X = PER_DEVICE(LANES, 0),
    NEXT_Y = PER_DEVICE(0, 1)
};
enum { CENTRE_X = TILE_W / 2, CENTRE_Y = TILE_H / 2 };
enum { PATCH_WORDS = PER_DEVICE(12288, 6144), LEAST_BOX_ROWS = 3 };

typedef struct __attribute__((aligned(16))) tile_matrix {
    rn_window box;            /* holds all the tile's taps, in whole runs */
    float m[9];               /* from the tile's pixels, counted from its centre */
    float coarse[4], rest[4]; /* its four slopes, as multiples of 1/1024 and what those leave */
    int x, y;
    int pitch; /* of the box in scratch; 0 if it does not fit, or the matrix does not serve */
    bool serves;
    bool missed; /* the box lies in the constant */
    bool inside; /* the box lies in the image, above its last row */
} tile_matrix;

typedef struct position {
    vf x, y;
    vi whole_x, whole_y; /* to be added; at most 2^21 in size */
} position;

INLINE void project(const double *m, double x, double y, double *p) {
    TIMES(i, 3) p[i] = m[3 * i] * x + m[3 * i + 1] * y + m[3 * i + 2];
}

INLINE int origin_near(double place) { return fabs(place) < 0x1p21 ? (int)place : 0; }

/* A tile's image is convex, so its corners bound it. */
INLINE void bound(const warp_args *a, int taps, tile_matrix *t) {
    float low[] = {INFINITY, INFINITY}, high[] = {-INFINITY, -INFINITY};
    TIMES(corner, 4) {
        const float u = corner % 2 ? CENTRE_X - 1 : -CENTRE_X, v = corner / 2 ? CENTRE_Y - 1 : -CENTRE_Y,
                    *m = t->m;
        TIMES(i, 2) {
            const float place =
                (u * m[3 * i] + v * m[3 * i + 1] + m[3 * i + 2]) * (1 / (u * m[6] + v * m[7] + m[8]));
            low[i] = LANE(vmin(place, low[i]), 0), high[i] = LANE(vmax(place, high[i]), 0);
        }
    }
    const float margin = 0.01f;
    rn_window *box = &t->box;
    box->left = (t->x + (int)floorf(low[0] - margin) - (taps - 1) / 2) & -PER_DEVICE(LANES, RUN);
    box->top = t->y + (int)floorf(low[1] - margin) - (taps - 1) / 2;
    box->width =
        rn_round_up(t->x + (int)floorf(high[0] + margin) + taps / 2 + 1 - box->left, PER_DEVICE(LANES, RUN));
    box->height = rn_max(t->y + (int)floorf(high[1] + margin) + taps / 2 + 1 - box->top, LEAST_BOX_ROWS);
    t->inside = box->left >= 0 && box->top >= 0 && box->left + box->width <= a->from.width &&
                box->top + box->height - taps < a->rows;
    t->missed =
        a->edge.mode == RN_BORDER_CONSTANT && (box->left >= a->from.width || box->top >= a->from.height ||
                                               box->left + box->width <= 0 || box->top + box->height <= 0);
    /* A warp of a GPU reads along a row or down a column: these pitches spread it over the banks, even where
     * it passes from one row to the next. */
    const int skew = t->m[3] * t->m[0] < 0 ? 32 - RUN : RUN,
              spread = rn_round_up(box->width - skew, 32) + skew;
    const bool level = fabsf(t->m[3]) < 0.25f && spread * box->height <= PATCH_WORDS;
    const int pitch = level && LANES == 1 ? spread : box->width | PER_DEVICE(0, RUN);
    t->pitch = pitch * box->height <= PATCH_WORDS ? pitch : 0;
}

INLINE tile_matrix matrix_for(const warp_args *a, rn_tile tile, int taps, bool fine) {
    const double *m = a->matrix;
    double centre[3];
    project(m, tile.x + CENTRE_X, tile.y + CENTRE_Y, centre);
    const double scale = 1 / centre[2];
    tile_matrix t = {.pitch = 0};
    t.x = origin_near(centre[0] * scale), t.y = origin_near(centre[1] * scale);
    TIMES(i, 3) {
        const double depth = i < 2 ? m[6 + i] : centre[2];
        TIMES(axis, 2) {
            const double value =
                ((i < 2 ? m[3 * axis + i] : centre[axis]) - (axis ? t.y : t.x) * depth) * scale;
            const double coarse = ((value + 0x1.8p42) - 0x1.8p42);
            t.m[3 * axis + i] = (float)value;
            if (fine && i < 2)
                t.coarse[2 * axis + i] = (float)coarse, t.rest[2 * axis + i] = (float)(value - coarse);
        }
        t.m[6 + i] = (float)(depth * scale);
    }
    float spans[3];
    TIMES(i, 3)
        spans[i] = fabsf(t.m[3 * i]) * CENTRE_X + fabsf(t.m[3 * i + 1]) * CENTRE_Y + fabsf(t.m[3 * i + 2]);
    t.serves = a->positions == RN_BY_MATRIX && spans[0] < a->span && spans[1] < a->span && spans[2] < 1.25f;
    if (t.serves) bound(a, taps, &t);
    return t;
}

/* Declares `name`, which one thread works out for all. */
#define TILE_MATRIX(name, a, tile, taps, fine)                   \
    SCRATCH tile_matrix name##_shared;                           \
    if (LEADER) name##_shared = matrix_for(a, tile, taps, fine); \
    SYNC();                                                      \
    const tile_matrix name = name##_shared

/* For 16 bits, where a level can be 1e-5 of a pixel. The coarse part of a position is exact, and the rest
 * small. */
INLINE position finely(const tile_matrix *t, int x, int y) {
    const vf u = lane_position(x - CENTRE_X);
    const float v = (float)(y - CENTRE_Y), *m = t->m;
    const vf tilt = u * m[6] + v * m[7], scale = 1.0f / (tilt + 1.0f);
    vf parts[2];
    vi wholes[2];
    TIMES(i, 2) {
        const vf coarse = u * t->coarse[2 * i] + v * t->coarse[2 * i + 1];
        wholes[i] = (vi)(split_whole(coarse, &parts[i]) - WHOLE_BIAS) + (i ? t->y : t->x);
        parts[i] += (u * t->rest[2 * i] + (v * t->rest[2 * i + 1] + m[3 * i + 2]) - coarse * tilt) * scale;
    }
    const position p = {parts[0], parts[1], wholes[0], wholes[1]};
    return p;
}

/* The n-th vector of a strip from (x, y) in the tile. */
INLINE position by_matrix(const tile_matrix *t, int x, int y, int n) {
    const vf u = lane_position(x + n * NEXT_X - CENTRE_X);
    const float v = (float)(y - CENTRE_Y), *m = t->m;
    vf sums[3];
    TIMES(i, 3) {
        sums[i] = u * m[3 * i] + (v * m[3 * i + 1] + m[3 * i + 2]);
        if (LANES == 1 && n) sums[i] += (float)n * m[3 * i + 1];
    }
    const vf scale = 1.0f / sums[2];
    const position p = {sums[0] * scale, sums[1] * scale, isplat(t->x), isplat(t->y)};
    return p;
}

OUT_OF_LINE position by_doubles(const warp_args *a, int x, int y) {
    position p = {0};
    EACH_LANE(i) {
        double place[3];
        project(a->matrix, x + i, y, place);
        const double scale = 1 / place[2], across = place[0] * scale, down = place[1] * scale;
        LANE(p.whole_x, i) = origin_near(across), LANE(p.whole_y, i) = origin_near(down);
        LANE(p.x, i) = (float)(across - origin_near(across)),
                  LANE(p.y, i) = (float)(down - origin_near(down));
    }
    return p;
}

/* At (x, y) in the result. */
INLINE position by_map(const warp_args *a, int x, int y) {
    vf xy[2];
    load_pixels(rn_view_row(&a->map, y, 0) + (ptrdiff_t)x * 8, RN_F32, 2, a->to.width - x, xy);
    const bool flow = a->positions == RN_BY_FLOW;
    const position p = {xy[0], xy[1], flow ? lane_index(x) : isplat(0), isplat(flow ? y : 0)};
    return p;
}

/* `served` is the matrix's `serves`, which may be a constant here, and `fine` as it was made. */
INLINE position position_of(const warp_args *a, const tile_matrix *matrix, bool served, bool fine,
                            rn_tile tile, int x, int y, int n) {
    if (served) return fine ? finely(matrix, x + n * NEXT_X, y + n * NEXT_Y) : by_matrix(matrix, x, y, n);
    x += tile.x + n * NEXT_X, y = rn_min(y + tile.y + n * NEXT_Y, a->to.height - 1);
    return a->positions == RN_BY_MATRIX ? by_doubles(a, x, y) : by_map(a, x, y);
}

INLINE vi add_wrapping(vi a, vi b) { return (vi)((vu)a + (vu)b); }

/* One lane's pixel, for any position. False if it is beyond all borders. */
INLINE bool find_pixel(float x, float y, int whole_x, int whole_y, int *pixel) {
    if (!(fabsf(x) <= 0x1p30f && fabsf(y) <= 0x1p30f)) return false;
    const int left = (int)x - (x < (float)(int)x), top = (int)y - (y < (float)(int)y);
    pixel[0] = left + whole_x, pixel[1] = top + whole_y;
    return true;
}

#endif
