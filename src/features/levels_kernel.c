/* A tile makes all its levels from the base, so that differences of Gaussians never leave scratch.
 *
 * Plane i is first level i + 1 blurred down, and then in place that level less level i, moved left by the
 * apron. Levels are stored from the tile's corner on, and extrema sought from one row and column further. */
#define RESIDENT_TEAMS 5
#include "features/levels_kernel.h"

#include "features/extremum_lanes.h"
#include "image/items_lanes.h"

enum {
    THREADS = 128,
    APRON = 16,
    TILE_W = PER_DEVICE(256, 92),
    TILE_H = 14,
    ROWS = TILE_H + 2,
    SPAN = PER_DEVICE(1, 12), /* vectors that go across together; an odd count of fours shares no bank */
    COLUMNS = PER_DEVICE(TILE_W + LANES, 96),
    PITCH = COLUMNS + 2 * APRON,
    PLANE = ROWS * PITCH,
    BORDER = 5 /* pixels of an octave's edge without extrema */
};

/* The levels share each sum of two rows. */
INLINE void blur_down(const sift_levels_args *a, const float *corner, int pitch, int columns, float *planes) {
    FOR_LANES(x, columns + 2 * APRON) {
        vf column[ROWS + 2 * RN_WIDEST_BLUR];
        TIMES(y, ROWS + 2 * RN_WIDEST_BLUR)
            column[y] = load(corner + ((y - RN_WIDEST_BLUR) * pitch + x - APRON));
        UNROLL_ON_GPU
        for (int y = 0; y < ROWS; y++) {
            const vf *middle = column + RN_WIDEST_BLUR + y;
            vf sums[RN_BLURS];
            TIMES(i, RN_BLURS) sums[i] = *middle * a->taps[i][0];
            TIMES(k, RN_WIDEST_BLUR) {
                const vf pair = middle[-1 - k] + middle[1 + k];
                TIMES(i, RN_BLURS)
                    if (k < rn_blur_radius(i)) sums[i] += pair * a->taps[i][k + 1];
            }
            TIMES(i, RN_BLURS) store(planes + i * PLANE + y * PITCH + x, sums[i]);
        }
    }
}

INLINE void load_span(const float *p, int count, vf *v) {
    const int each = PER_DEVICE(1, RUN);
    TIMES(i, count / each) load_run(p + i * each * LANES, RN_F32, each, v + i * each);
}

/* Level i + 1 of a span, from the one below. On a GPU the threads of a row are in one warp, and each loads
 * its window once. */
INLINE void blur_span(const sift_levels_args *a, int i, float *row, vf *below) {
    const int radius = rn_blur_radius(i);
    float *own = row + i * PLANE;
    vf difference[SPAN];
#ifdef __CUDACC__
    const int reach = rn_round_up(radius, RUN);
    vf window[SPAN + 2 * APRON];
    load_span(own + APRON - reach, SPAN + 2 * reach, window);
#define AT(x) window[reach + (x)]
#else
#define AT(x) load(own + APRON + (x))
#endif
    TIMES(x, SPAN) {
        vf sum = AT(x) * a->taps[i][0];
        TIMES(k, radius) sum += (AT(x - 1 - k) + AT(x + 1 + k)) * a->taps[i][k + 1];
        difference[x] = sum - below[x], below[x] = sum;
    }
#undef AT
    SYNC_WARP();
    TIMES(x, rn_ceil_div(SPAN, RUN))
        store_run(own + x * RUN, RN_F32, rn_min(SPAN, RUN), difference + x * RUN);
}

/* As a loop over the levels, nvcc would not unroll the taps. A CPU meanwhile fetches the places of the
 * levels, and the rows of the base that the tile below adds. */
INLINE void blur_across(const sift_levels_args *a, const rn_sheet *sheet, int at, int columns,
                        float *planes) {
    const float *corner = sheet->base + at;
    const int pitch = sheet->pitch;
    FOR_TILE(span, y, columns / SPAN, ROWS) {
        TIMES(i, RN_SIFT_STEPS)
            prefetch(sheet->levels, 4 * ((ptrdiff_t)i * sheet->plane + at + y * pitch + span));
        prefetch(corner, 4 * ((ptrdiff_t)(y + ROWS + RN_WIDEST_BLUR) * pitch + span));
        float *row = planes + y * PITCH + span * SPAN;
        vf level[SPAN];
        load_span(corner + (y * pitch + span * SPAN), SPAN, level);
        blur_span(a, 0, row, level), blur_span(a, 1, row, level), blur_span(a, 2, row, level);
        blur_span(a, 3, row, level), blur_span(a, 4, row, level);
    }
}

INLINE void store_levels(const rn_sheet *sheet, int corner, int width, const float *planes) {
    const int each = PER_DEVICE(1, RUN);
    FOR_TILE(run, y, width / each, TILE_H) {
        const float *own = planes + y * PITCH + run * each;
        vf level[RUN], difference[RUN];
        const int at = corner + y * sheet->pitch + run * each;
        load_span(sheet->base + at, each, level);
        TIMES(i, RN_SIFT_STEPS) {
            load_span(own + i * PLANE, each, difference);
            TIMES(k, each) level[k] += difference[k];
            store_run(sheet->levels + (i * sheet->plane + at), RN_F32, each, level);
        }
    }
}

/* (x, y) is in the octave. */
INLINE void examine(const sift_levels_args *a, const rn_sheet *sheet, const float *p, int x, int y,
                    int level) {
    const float rounding = 0x1p-18f; /* of a flat or evenly sloping image, which is full of extrema */
    if (x < BORDER || x >= sheet->width - BORDER || y < rn_max(sheet->begin, BORDER) ||
        y >= rn_min(sheet->end, sheet->height - BORDER))
        return;
    extremum found;
    const float grey = sheet->base[(y - sheet->top) * sheet->pitch + x];
    if (!find_extremum(p, PITCH, PLANE, a->edge, &found) ||
        !(fabsf(found.value) >= rn_fmax(fabsf(grey) * rounding, a->contrast)))
        return;
    const float image_x = ((float)x + found.offset[0]) * sheet->step + sheet->origin_x,
                image_y = ((float)y + found.offset[1]) * sheet->step + sheet->origin_y;
    if (a->mask.data && !rn_view_row(&a->mask, (int)(image_y + 0.5f), 0)[(int)(image_x + 0.5f)]) return;
    /* Its scale must lead back to this octave. */
    const float place = rn_fclamp((float)level + found.offset[2], 0.51f, RN_SIFT_STEPS + 0.49f);
    const int scale_code =
        sheet->octave * RN_SIFT_STEPS * RN_SCALE_CODES + (int)(place * RN_SCALE_CODES + 0.5f);
    add_item(&a->extrema, rn_feature_item(image_x, image_y, scale_code, -found.value));
}

/* Bit 1 + y tells whether a sample of this column is large, and no smaller than the four beside it. */
INLINE vi likely_rows(const float *column, float least) {
    vi rows = isplat(0);
    vf above = vabs(load(column)), own = vabs(load(column + PITCH));
    TIMES(y, TILE_H) {
        const float *p = column + (y + 1) * PITCH;
        const vf below = vabs(load(p + PITCH));
        const vf around = vmax(vmax(vabs(load(p - 1)), vabs(load(p + 1))), vmax(vmax(above, below), least));
        rows |= ipick(own >= around, 2 << y, 0);
        above = own, own = below;
    }
    return rows;
}

INLINE void seek_extrema(const sift_levels_args *a, const rn_sheet *sheet, int left, int top, int width,
                         const float *planes) {
    FOR_LANES(x, width) {
        const float *column = planes + x + 1;
        vi rows[RN_SIFT_STEPS];
        TIMES(i, RN_SIFT_STEPS)
            rows[i] = likely_rows(column + (i + 1) * PLANE, rn_fmax(0.8f * a->contrast, 1e-20f));
        if (!any_lane((rows[0] | rows[1] | rows[2]) != 0)) continue;
        EACH_LANE_IN_TURN(lane) {
            uint64_t likely = 0;
            TIMES(i, RN_SIFT_STEPS) likely |= (uint64_t)LANE(rows[i], lane) << i * ROWS;
            for (; likely; likely &= likely - 1) {
                const int place = (int)((uint32_t)likely ? lowest_bit((uint32_t)likely)
                                                         : 32 + lowest_bit((uint32_t)(likely >> 32)));
                examine(a, sheet, column + lane + PLANE + place * PITCH, left + x + lane + 1,
                        top + place % ROWS, place / ROWS + 1);
            }
        }
    }
}

KERNEL(sift_levels, TILE_W, TILE_H) {
    SCRATCH float planes[RN_BLURS * PLANE];
    int index = 0, own = tile.x / TILE_W;
    while (index + 1 < a->sheets.count && own >= a->first_tile[index + 1]) index++;
    const rn_sheet *sheet = &a->sheets.sheet[index];
    own -= a->first_tile[index];
    const int across = rn_ceil_div(sheet->width, TILE_W), left = own % across * TILE_W,
              top = own / across * TILE_H;
    const int width = PER_DEVICE(rn_min(rn_round_up(sheet->width - left, LANES), TILE_W), TILE_W);
    const int columns = width + (COLUMNS - TILE_W), corner = top * sheet->pitch + left;
    blur_down(a, sheet->base + corner, sheet->pitch, columns, planes);
    SYNC();
    blur_across(a, sheet, corner, columns, planes);
    SYNC();
    store_levels(sheet, corner, width, planes);
    if (a->extrema.data) seek_extrema(a, sheet, left, sheet->top + top, width, planes);
}
