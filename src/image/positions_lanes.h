/* Where each pixel of a warp's tile lies in the source. A float cannot hold a position near 4000 to better
 * than 1e-4, so positions are kept relative to a whole pixel: the one under the tile's centre, or in a tile
 * that spans too much for that, each pixel's own. */
#ifndef RN_IMAGE_POSITIONS_LANES_H
#define RN_IMAGE_POSITIONS_LANES_H

#include "core/typed.h"
#include "image/warp_kernel.h"

enum { THREADS = 256, TILE_W = 128, TILE_H = 16 };

typedef struct tile_matrix {
    float m[9]; /* from the tile's pixels, counted from its centre */
    int x, y;
    bool serves;
} tile_matrix;

typedef struct position {
    vf x, y;
    vi whole_x, whole_y; /* to be added; at most 2^21 in size */
} position;

INLINE void project(const double *m, double x, double y, double *p) {
    TIMES(i, 3) p[i] = m[3 * i] * x + m[3 * i + 1] * y + m[3 * i + 2];
}

INLINE int origin_near(double place) { return fabs(place) < 0x1p21 ? (int)place : 0; }

INLINE tile_matrix matrix_for(const warp_args *a, rn_tile tile) {
    const double *m = a->matrix;
    double centre[3];
    project(m, tile.x + TILE_W / 2, tile.y + TILE_H / 2, centre);
    const double scale = 1 / centre[2];
    tile_matrix t;
    t.x = origin_near(centre[0] * scale), t.y = origin_near(centre[1] * scale);
    TIMES(i, 3) {
        const double depth = i < 2 ? m[6 + i] : centre[2];
        t.m[i] = (float)(((i < 2 ? m[i] : centre[0]) - t.x * depth) * scale);
        t.m[3 + i] = (float)(((i < 2 ? m[3 + i] : centre[1]) - t.y * depth) * scale);
        t.m[6 + i] = (float)(depth * scale);
    }
    float spans[3];
    TIMES(i, 3)
        spans[i] =
            fabsf(t.m[3 * i]) * (TILE_W / 2) + fabsf(t.m[3 * i + 1]) * (TILE_H / 2) + fabsf(t.m[3 * i + 2]);
    t.serves = a->positions == RN_BY_MATRIX && spans[0] < a->span && spans[1] < a->span && spans[2] < 1.25f;
    return t;
}

/* Declares `name`, which one thread works out for all. */
#define TILE_MATRIX(name, a, tile)                   \
    SCRATCH tile_matrix name##_shared;               \
    if (LEADER) name##_shared = matrix_for(a, tile); \
    SYNC();                                          \
    const tile_matrix name = name##_shared

/* The n-th vector of a strip from (x, y) in the tile. */
INLINE position by_matrix(const tile_matrix *t, int x, int y, int n) {
    const vf u = lane_position(x - TILE_W / 2);
    const float v = (float)(y - TILE_H / 2), on = (float)(n * SPREAD), *m = t->m;
    const vf scale = 1.0f / (u * m[6] + (v * m[7] + m[8]) + on * m[6]);
    const position p = {(u * m[0] + (v * m[1] + m[2]) + on * m[0]) * scale,
                        (u * m[3] + (v * m[4] + m[5]) + on * m[3]) * scale, isplat(t->x), isplat(t->y)};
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

/* `served` is the matrix's `serves`, which may be a constant here. */
INLINE position position_of(const warp_args *a, const tile_matrix *matrix, bool served, rn_tile tile, int x,
                            int y, int n) {
    if (served) return by_matrix(matrix, x, y, n);
    x += tile.x + n * SPREAD, y += tile.y;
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
