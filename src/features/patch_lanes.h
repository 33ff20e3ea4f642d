/* The slopes round a keypoint, on a grid that has its scale and angle. A team is one warp. */
#ifndef RN_FEATURES_PATCH_LANES_H
#define RN_FEATURES_PATCH_LANES_H

#include "core/lanes_math.h"
#include "core/team.h"
#include "features/sheets.h"

enum { THREADS = WARP };

/* A keypoint in the pixels of its level. */
typedef struct site {
    const rn_sheet *sheet;
    const float *level;
    float x, y, sigma;
} site;

/* The level nearest a keypoint's scale. A keypoint that cannot be described has sigma 0. */
INLINE site place_in_sheet(const rn_sheet *sheet, const float *keypoint, int level) {
    const float shrink = 1 / sheet->step;
    const site s = {sheet,
                    sheet->levels +
                        (ptrdiff_t)(rn_clamp(level - sheet->octave * RN_SIFT_STEPS, 1, RN_SIFT_STEPS) - 1) *
                            sheet->plane,
                    (keypoint[0] - sheet->origin_x) * shrink, (keypoint[1] - sheet->origin_y) * shrink,
                    rn_fmax(keypoint[2], 0) * shrink};
    return s;
}

/* Returns false if the keypoint's sheet is not in memory. With `only_octave`, any sheet of its octave will
 * do. */
INLINE bool find_site(const rn_sheets *sheets, const float *keypoint, bool only_octave, site *found) {
    const int level =
        (int)(rn_fclamp(log2f(keypoint[2] * (2 / RN_BASE_SIGMA)), 0, 20) * RN_SIFT_STEPS + 0.5f);
    const int octave = rn_clamp((level - 1) / RN_SIFT_STEPS, sheets->first_octave, sheets->last_octave);
    const int index = octave - sheets->sheet[0].octave;
    if (index < 0 || index >= sheets->count) return false;
    const rn_sheet *sheet = &sheets->sheet[index];
    *found = place_in_sheet(sheet, keypoint, level);
    const int row = (int)rn_fclamp(found->y, 0, (float)(sheet->height - 1));
    return only_octave || (row >= sheet->begin && row < sheet->end);
}

/* Samples side x side places about the site, with (dx, dy) from each to the next in its row. Those off the
 * image are NaN. `patch` has room for whole warps. */
INLINE void sample_patch(const site *s, float dx, float dy, int side, float *patch) {
    const rn_sheet *sheet = s->sheet;
    const int pitch = sheet->pitch, top = sheet->top;
    const float right = (float)(sheet->width - 1),
                bottom = (float)(rn_min(top + sheet->rows, sheet->height) - 1);
    const float middle = (float)(side - 1) / 2;
    UNROLL_ON_GPU
    for (int first = 0; first < side * side; first += WARP) {
        const int i = first + own_lane();
        const vf index = vmin(lane_position(i), (float)(side * side - 1));
        const vf row = vround((index - middle) * (1 / (float)side)), u = index - row * (float)side - middle,
                 v = row - middle;
        const vf x = s->x + u * dx - v * dy, y = s->y + u * dy + v * dx;
        const vm inside = (x >= 0.0f) & (x <= right) & (y >= (float)top) & (y <= bottom);
        /* The last row and column are the far side of a cell; beyond them may be anything. */
        const vi left = to_int(pick(inside, vmin(x, right - 0.5f), 0.0f)),
                 up = to_int(pick(inside, vmin(y, bottom - 0.5f), (float)top));
        int offsets[LANES];
        store_ints(offsets, ((up - top) * pitch + left) * (int)sizeof(float));
        vf rows[2];
        TIMES(k, 2) {
            vi pair[2];
            gather_words((const uint8_t *)(s->level + k * pitch), offsets, sizeof(float), 2, pair);
            rows[k] = mix(bits_float(pair[0]), bits_float(pair[1]), x - to_float(left));
        }
        store(patch + i, pick(inside, mix(rows[0], rows[1], y - to_float(up)), NAN));
    }
}

/* The slope between four samples, or none if one is not finite. */
INLINE void slope_at(const float *p, int side, vf *x, vf *y) {
    const vf falling = load(p + side + 1) - load(p), rising = load(p + 1) - load(p + side);
    const vm known = vabs(falling) + vabs(rising) < 1e15f;
    *x = pick(known, falling + rising, 0.0f), *y = pick(known, falling - rising, 0.0f);
}

/* A grid of GRID x GRID slopes is walked a warp at a time, from (column, row). */
enum { GRID = 16, PATCH_SIDE = GRID + 1, PATCH_ROOM = (PATCH_SIDE * PATCH_SIDE + WARP - 1) / WARP * WARP };

/* Of a Gaussian with this sigma in samples, at a sample of the grid. */
INLINE vf window_at(vf place, float sigma) {
    return vexp2(square(place - (GRID - 1) / 2.0f) * (-0.72134752f / (sigma * sigma)));
}

#endif
