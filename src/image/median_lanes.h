/* Medians of small squares in scratch, for a few rows at once. */
#ifndef RN_IMAGE_MEDIAN_LANES_H
#define RN_IMAGE_MEDIAN_LANES_H

#include "core/typed.h"

enum { MEDIAN_ROWS = 4 };

INLINE vf median_of_3(vf a, vf b, vf c) { return vmax(vmin(a, b), vmin(vmax(a, b), c)); }

/* Neither the least nor the greatest of the first four can be the median. */
INLINE vf median_of_5(const vf *v) {
    return median_of_3(vmax(vmin(v[0], v[1]), vmin(v[2], v[3])), vmin(vmax(v[0], v[1]), vmax(v[2], v[3])),
                       v[4]);
}

/* Of a square of side 1, 3 or 5 round p: the median of its rows' medians. */
INLINE void filter_by_median(const float *p, int pitch, int side, vf *results) {
    vf rows[MEDIAN_ROWS + 4];
    TIMES(y, MEDIAN_ROWS - 1 + side) {
        vf v[5];
        TIMES(x, side) v[x] = load(p + (y - side / 2) * pitch + x - side / 2);
        rows[y] = side == 5 ? median_of_5(v) : side == 3 ? median_of_3(v[0], v[1], v[2]) : v[0];
    }
    TIMES(y, MEDIAN_ROWS)
        results[y] = side == 5   ? median_of_5(rows + y)
                     : side == 3 ? median_of_3(rows[y], rows[y + 1], rows[y + 2])
                                 : rows[y];
}

#endif
