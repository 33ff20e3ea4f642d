/* Scores the places of a template: by their own sums if it is small, and otherwise from the transforms' cross
 * sums and from running sums of the windows. */
#include "core/types.h"
#include "image/complex_lanes.h"
#include "image/template_kernel.h"

enum {
    THREADS = 256,
    TILE_W = PER_DEVICE(512, 64),
    TILE_H = 24,
    MOST_ROWS = RN_TEMPLATE_ROWS,
    STRIP = PER_DEVICE(128, 8),
    SEGMENT = PER_DEVICE(1 << 20, 5) /* of a row, along which one thread slides a window */
};

/* Plain loops over doubles, which the lanes lack. */
#ifdef __CUDACC__
#define FOR_DOUBLES(i, n) FOR_EACH(i, n)
#else
#define FOR_DOUBLES(i, n) _Pragma("omp simd") FOR_EACH(i, n)
#endif

INLINE float *scores_at(const rn_template_work *a, rn_window places, int x, int y) {
    return (float *)((char *)a->scores.data + (places.top + y) * a->scores.row_stride) + places.left + x;
}

/* One over the template's length, or 0 if it has none. */
INLINE float gain_of(const rn_template_work *a) {
    const double energy = a->method == RN_MATCH_CORRELATION ? a->facts->energy : a->facts->spread;
    return energy == 0 ? 0 : (float)(1 / sqrt(energy));
}

/* NaN stays. */
INLINE vf cosine_of(vf cross, vf energy, float gain) {
    const vf cosine = pick(energy <= 0.0f, 0.0f, cross * gain / vsqrt(energy));
    return pick(cosine > 1.0f, 1.0f, pick(cosine < -1.0f, -1.0f, cosine));
}

/* For the coefficient, a window is measured from its first pixel: a flat one is then exactly zero, and an
 * offset costs no digits. */
INLINE void sum_channel(const rn_template_work *a, const float *window, const float *taps,
                        rn_match_method method, int rows, vf *cross, vf *energy) {
    const bool centres = method == RN_MATCH_CORRELATION_COEFFICIENT;
    const int width = a->pattern.width, height = a->pattern.height;
    const ptrdiff_t pitch = a->width;
    vf corner[MOST_ROWS], sum[MOST_ROWS];
    UNROLL
    for (int r = 0; r < rows; r++) corner[r] = load(window + r * pitch), sum[r] = splat(0.0f);
    for (int v = 0; v < height; v++, window += pitch, taps += width) {
        for (int u = 0; u < width; u++) {
            UNROLL
            for (int r = 0; r < rows; r++) {
                vf value = load(window + r * pitch + u);
                if (method == RN_MATCH_SQUARED_DIFFERENCE) value = taps[u] - value;
                if (centres) value -= corner[r], sum[r] += value;
                cross[r] += value * taps[u], energy[r] += value * value;
            }
        }
    }
    UNROLL
    for (int r = 0; r < rows; r++)
        if (centres) energy[r] -= sum[r] * sum[r] * (1 / (float)(width * height));
}

INLINE void score_tile(const rn_template_work *a, rn_tile tile, rn_match_method method, int rows) {
    const rn_window places = rn_block_places(a, tile.z);
    const int taps = a->pattern.width * a->pattern.height;
    const float gain = gain_of(a);
    FOR_TILE(i, j, TILE_W, TILE_H / rows) {
        const int x = tile.x + i, y = tile.y + j * rows;
        if (x >= places.width || y >= places.height) continue;
        vf cross[MOST_ROWS], energy[MOST_ROWS];
        UNROLL
        for (int r = 0; r < rows; r++) cross[r] = energy[r] = splat(0.0f);
        for (int c = 0; c < a->image.channels; c++)
            sum_channel(a, rn_block_plane(a, tile.z, c) + y * a->width + x, a->taps + c * taps, method, rows,
                        cross, energy);
        UNROLL
        for (int r = 0; r < rows; r++)
            if (y + r < places.height)
                store_floats(scores_at(a, places, x, y + r), places.width - x,
                             method == RN_MATCH_SQUARED_DIFFERENCE ? energy[r]
                                                                   : cosine_of(cross[r], energy[r], gain));
    }
}

KERNEL(score_directly, TILE_W, TILE_H) {
    switch (a->method) {
    case RN_MATCH_SQUARED_DIFFERENCE: score_tile(a, tile, RN_MATCH_SQUARED_DIFFERENCE, MOST_ROWS); break;
    case RN_MATCH_CORRELATION: score_tile(a, tile, RN_MATCH_CORRELATION, MOST_ROWS); break;
    default: score_tile(a, tile, RN_MATCH_CORRELATION_COEFFICIENT, MOST_ROWS / 2); break;
    }
}

/* One channel's windows along a row of places. */
typedef struct windows {
    double *column_sums, *column_squares, *sums, *squares;
    float *spreads; /* sums of squares about the window's mean */
    float *means;   /* less the template's, for the squared difference */
} windows;

INLINE windows windows_of(const rn_template_work *a, rn_tile tile, int channel) {
    const int64_t strip = (int64_t)tile.z * rn_ceil_div(a->step_y, STRIP) + tile.y / STRIP, n = a->width;
    double *room = a->room + (strip * a->image.channels + channel) * RN_TEMPLATE_ROOM * n;
    const windows w = {
        room, room + n, room + 2 * n, room + 3 * n, (float *)(room + 4 * n), (float *)(room + 4 * n) + n};
    return w;
}

INLINE void add_row(windows w, const float *row, int columns) {
    FOR_DOUBLES(x, columns) w.column_sums[x] += row[x], w.column_squares[x] += (double)row[x] * row[x];
}

/* Sums the columns of all but the last row of the first windows. Returns the sum of squares below which a
 * window of the strip counts as flat: what rounding can leave in the running sums, which for integers are
 * exact. */
INLINE double start_columns(const rn_template_work *a, windows w, const float *top, int columns, int rows) {
    FOR_DOUBLES(x, columns) w.column_sums[x] = w.column_squares[x] = 0;
    for (int y = 0; y < a->pattern.height - 1; y++) add_row(w, top + (int64_t)y * a->width, columns);
    vf total = splat(0.0f);
    for (int y = 0; y < rows + a->pattern.height - 1; y++) {
        vf of_row = splat(0.0f);
        FOR_LANES(x, columns) of_row += square(load_floats(top + (int64_t)y * a->width + x, columns - x));
        total += of_row;
    }
    const float all = team_sum(total);
    return all < INFINITY ? all * (rn_is_float(a->image.type) ? 1e-14 : 4e-16) : 0;
}

INLINE void move_down(windows w, const float *entering, const float *leaving, int columns) {
    if (leaving) {
        FOR_DOUBLES(x, columns) {
            const double in = entering[x], out = leaving[x];
            w.column_sums[x] += in - out, w.column_squares[x] += (in - out) * (in + out);
        }
    } else {
        add_row(w, entering, columns);
    }
    SYNC();
}

INLINE void slide_across(windows w, int width, int count) {
    FOR_EACH(segment, rn_ceil_div(count, SEGMENT)) {
        const int begin = segment * SEGMENT, end = rn_min(begin + SEGMENT, count);
        double sum = 0, squares = 0;
        for (int x = begin; x < begin + width; x++) sum += w.column_sums[x], squares += w.column_squares[x];
        w.sums[begin] = sum, w.squares[begin] = squares;
        for (int x = begin; x + 1 < end; x++) {
            w.sums[x + 1] = sum += w.column_sums[x + width] - w.column_sums[x];
            w.squares[x + 1] = squares += w.column_squares[x + width] - w.column_squares[x];
        }
    }
    SYNC();
}

INLINE void centre(windows w, int count, double share, double offset) {
    FOR_DOUBLES(x, count) {
        const double mean = w.sums[x] * share;
        w.spreads[x] = (float)(w.squares[x] - w.sums[x] * mean), w.means[x] = (float)(mean + offset);
    }
    SYNC();
}

/* Each sum is split into a part about the means, which is all that the transforms see, and the means' own. */
INLINE void score_row(const rn_template_work *a, const windows *w, const float *flat, const float *cross_row,
                      float *scores, int count, float gain) {
    const float area = (float)a->pattern.width * (float)a->pattern.height, own = (float)a->facts->spread;
    FOR_LANES(x, count) {
        vf spread = splat(0.0f), energy = splat(0.0f), shared = splat(0.0f), score;
        for (int c = 0; c < a->image.channels; c++) {
            const vf about = load(w[c].spreads + x), rough = load(w[c].means + x);
            const vf mean = pick(rough * rough * area <= flat[c], 0.0f, rough);
            spread += pick(about <= flat[c], 0.0f, about);
            energy += mean * mean * area, shared += mean * ((float)a->facts->mean[c] * area);
        }
        const vf cross = pick(spread == 0.0f, 0.0f, load(cross_row + x));
        if (a->method == RN_MATCH_SQUARED_DIFFERENCE) {
            const vf shape = spread + own - 2.0f * cross;
            score = pick(shape <= (spread + own) * 5e-7f, 0.0f, shape) + energy; /* the rest is rounding */
        } else if (a->method == RN_MATCH_CORRELATION) {
            score = cosine_of(cross + shared, spread + energy, gain);
        } else {
            score = cosine_of(cross, spread, gain);
        }
        store_floats(scores + x, count - x, score);
    }
    SYNC();
}

KERNEL(score_windows, 1, STRIP) {
    const rn_window places = rn_block_places(a, tile.z);
    const int rows = rn_min(STRIP, places.height - tile.y), columns = places.width + a->pattern.width - 1;
    const int64_t pitch = a->width;
    const double share = 1 / ((double)a->pattern.width * a->pattern.height);
    const float gain = gain_of(a);
    windows w[4];
    float flat[4];
    if (rows <= 0) return;
    for (int c = 0; c < a->image.channels; c++) {
        w[c] = windows_of(a, tile, c);
        flat[c] = (float)start_columns(a, w[c], rn_block_plane(a, tile.z, c) + tile.y * pitch, columns, rows);
    }
    for (int y = tile.y; y < tile.y + rows; y++) {
        for (int c = 0; c < a->image.channels; c++) {
            const float *top = rn_block_plane(a, tile.z, c) + y * pitch;
            const double target = a->method == RN_MATCH_SQUARED_DIFFERENCE ? a->facts->mean[c] : 0;
            move_down(w[c], top + (a->pattern.height - 1) * pitch, y > tile.y ? top - pitch : NULL, columns);
            slide_across(w[c], a->pattern.width, places.width);
            centre(w[c], places.width, share, a->levels[tile.z * a->image.channels + c] - target);
        }
        score_row(a, w, flat, a->cross + ((int64_t)tile.z * a->height + y) * pitch,
                  scores_at(a, places, 0, y), places.width, gain);
    }
}
