#include "burst/noise_kernel.h"

#include "burst/mosaic_lanes.h"
#include "burst/motion_lanes.h"

enum { THREADS = 32, TRIMMINGS = 5 };

#define MOST_OFFSET 0.3f /* squared sensor pixels between a block and a usable twin */

typedef struct twin {
    int frame, x, y; /* the shift is in whole cells */
} twin;

INLINE float one_lane(vf a) { return team_max(a); }

/* The frame whose samples fall most nearly on this block's own. */
INLINE twin find_twin(const sample_noise_args *a, int left, int top) {
    const float cell = (float)a->cell, half = (float)a->side * cell / 2, x = (float)left * cell + half - 0.5f,
                y = (float)top * cell + half - 0.5f;
    twin best = {-1, 0, 0};
    float least = MOST_OFFSET;
    for (int i = 0; i < a->others; i++) {
        const point centre = follow_flow(a->flow[i], &a->layout, splat(x), splat(y));
        const point corner = follow_flow(a->flow[i], &a->layout, splat(x + half), splat(y + half));
        const point bend = make_point(corner.x - centre.x - half, corner.y - centre.y - half);
        const float dx = one_lane(centre.x) - x, dy = one_lane(centre.y) - y;
        const twin near = {i, (int)rintf(dx / cell), (int)rintf(dy / cell)};
        const float off_x = dx - cell * (float)near.x, off_y = dy - cell * (float)near.y;
        /* An unmoved frame may be a copy: another that does as well is better. */
        const float offset =
            off_x * off_x + off_y * off_y + one_lane(dot(bend, bend)) / 3 + (near.x || near.y ? 0 : 0.02f);
        const bool inside = left + near.x >= 0 && left + near.x + a->side <= a->sensor.width / a->cell &&
                            top + near.y >= 0 && top + near.y + a->side <= a->sensor.height / a->cell;
        if (inside && offset < least) best = near, least = offset;
    }
    return best;
}

/* One corner of a site's square, in some cells. */
INLINE vf read_sample(const sample_noise_args *a, const rn_mosaic *mosaic, int site, int corner, vi x,
                      int y) {
    const rn_noise_site *at = &a->site[site];
    const uint16_t *row = mosaic->data + (size_t)((at->source + 1) / 2) * mosaic->plane +
                          (ptrdiff_t)(y * a->cell + at->y + corner / 2 * at->spacing) * mosaic->pitch;
    return gather_codes(row, x * a->cell + (at->x + corner % 2 * at->spacing), a->sensor.width) *
               mosaic->gain[at->source] +
           mosaic->offset[at->source];
}

/* Of a site's 2x2 samples at these cells: the first, the greatest, and the diagonal difference, which has
 * the variance of one sample and cancels edges that run across or down. */
typedef struct reading {
    vf value, greatest, detail;
} reading;

INLINE reading read_site(const sample_noise_args *a, const rn_mosaic *mosaic, int site, vi x, int y) {
    vf v[4];
    UNROLL
    for (int i = 0; i < 4; i++) v[i] = read_sample(a, mosaic, site, i, x, y);
    const reading r = {v[0], vmax(vmax(v[0], v[1]), vmax(v[2], v[3])),
                       ((v[0] - v[1]) - (v[2] - v[3])) * 0.5f};
    return r;
}

/* Each thread reads back only what it stored. */
typedef float block_squares[RN_TILE][RN_TILE];

/* Of n rows of n, with zeros beside them. An edge through the block raises a few squares a lot. Capping them
 * at three variances leaves 86% of Gaussian noise. */
INLINE float trimmed_mean(block_squares squares, int n) {
    float variance = INFINITY;
    for (int round = 0; round < TRIMMINGS; round++) {
        vf capped = splat(0.0f);
        FOR_TILE(x, y, RN_TILE, n) capped += vmin(load(&squares[y][x]), 3 * variance);
        variance = team_sum(capped) / ((float)(n * n) * (round ? 0.858f : 1));
    }
    return variance;
}

/* A filter round a quad's red, or turned round its blue, that passes half a cycle a pixel one way and a
 * quarter the other. That is far from luma and from the mosaic's colour, once the sites are evened out by
 * `gain`. */
INLINE vf read_finest(const sample_noise_args *a, const float *gain, bool blue, vi x, int y) {
    const float along[] = {1, -4, 6, -4, 1}, across[] = {1, -2, 1}, norm = 0.048795f;
    const int centre = blue ? 3 : 0, odd = blue ? !a->sensor.red_y : a->sensor.red_x;
    vf sum = splat(0.0f);
    UNROLL
    for (int i = 0; i < 15; i++) {
        const int site = i % 5 % 2 ? 1 : centre, quad = (odd + i % 5) / 2 - 1, line = i / 5 - 1;
        sum += read_sample(a, &a->frame, site, 0, x + (blue ? line : quad), y + (blue ? quad : line)) *
               (along[i % 5] * across[i / 5] *
                (i % 5 % 2 ? gain[1]
                 : blue    ? gain[3]
                           : gain[0]));
    }
    return sum * norm;
}

INLINE float find_whiteness(const sample_noise_args *a, const rn_noise_sample *sample, block_squares squares,
                            int left, int top) {
    const float dark = 0.005f;
    const int n = a->side - 2;
    float gain[4], expected = 0;
    UNROLL
    for (int site = 0; site < 4; site++) {
        if (!(sample->variance[site] > 0)) return -1;
        gain[site] = 1 / (rn_fmax(sample->signal[site], 0) + dark);
        expected += gain[site] * gain[site] * sample->variance[site] / 4;
    }
    FOR_TILE(x, y, RN_TILE, n) {
        const vf finest = read_finest(a, gain, y % 2, imin(lane_index(x), n - 1) + (left + 1), top + 1 + y);
        store(&squares[y][x], pick(lane_index(x) < n, square(finest), 0.0f));
    }
    return trimmed_mean(squares, n) / expected;
}

KERNEL(sample_noise, 1, 1) {
    const int left = (a->sensor.width / a->cell - a->side) * tile.x / rn_max(a->blocks_x - 1, 1);
    const int top = (a->sensor.height / a->cell - a->side) * tile.y / rn_max(a->blocks_y - 1, 1);
    const twin other = find_twin(a, left, top);
    const bool paired = other.frame >= 0;
    if (paired && !a->other[other.frame].data) return;

    SCRATCH block_squares squares;
    const int n = a->side - 1;
    rn_noise_sample sample;
    UNROLL
    for (int site = 0; site < 4; site++) {
        vf sum = splat(0.0f), own = sum, greatest = sum;
        FOR_TILE(x, y, RN_TILE, n) {
            const vi column = imin(lane_index(x), n - 1) + left;
            const vf counted = pick(lane_index(x) < n, 1.0f, 0.0f);
            const reading r = read_site(a, &a->frame, site, column, top + y);
            vf detail = r.detail;
            if (paired)
                detail -=
                    read_site(a, &a->other[other.frame], site, column + other.x, top + y + other.y).detail;
            store(&squares[y][x], square(detail) * counted * (paired ? 0.5f : 1.0f));
            sum += r.value * counted;
            own += vabs(r.detail);
            greatest = vmax(greatest, r.greatest);
        }
        const float variance = trimmed_mean(squares, n);
        sample.signal[site] = team_sum(sum) / (float)(n * n);
        const bool clipped = team_max(greatest) > a->top, plateau = team_sum(own) == 0;
        const bool no_twin = a->others && (!paired || (variance == 0 && !other.x && !other.y));
        sample.variance[site] = clipped || plateau ? -1 : no_twin ? RN_NO_TWIN : variance;
    }
    sample.whiteness = a->others || a->sensor.period ? -1 : find_whiteness(a, &sample, squares, left, top);
    if (LEADER) a->samples[tile.y * a->blocks_x + tile.x] = sample;
}
