/* Moves rows and columns between the caller's arrays and the lines of a transform. */
#ifndef RN_IMAGE_DFT_MOVES_LANES_H
#define RN_IMAGE_DFT_MOVES_LANES_H

#include "core/typed.h"
#include "image/fft_lanes.h"

enum {
    ROWS_AHEAD = 12 /* a CPU does not foresee steps down a column */
};

/* Writes lane j of each of the vectors `from` to the vector at to[j]. AVX2 exchanges halves as it loads. */
INLINE void turn(float *const from[LANES], float *const to[LANES], float scale) {
#if LANES == 8
    UNROLL
    for (int half = 0; half < 8; half += 4) {
        vf v[4];
        UNROLL
        for (int i = 0; i < 4; i++) v[i] = _mm256_loadu2_m128(from[i + 4] + half, from[i] + half) * scale;
        const vf a = _mm256_unpacklo_ps(v[0], v[1]), b = _mm256_unpacklo_ps(v[2], v[3]),
                 c = _mm256_unpackhi_ps(v[0], v[1]), d = _mm256_unpackhi_ps(v[2], v[3]);
        store(to[half], _mm256_shuffle_ps(a, b, 0x44)), store(to[half + 1], _mm256_shuffle_ps(a, b, 0xee));
        store(to[half + 2], _mm256_shuffle_ps(c, d, 0x44)),
            store(to[half + 3], _mm256_shuffle_ps(c, d, 0xee));
    }
#elif LANES > 1
    vf v[LANES];
    EACH_LANE(i) v[i] = load(from[i]) * scale;
    transpose_lanes(v);
    EACH_LANE(i) store(to[i], v[i]);
#else
    *to[0] = *from[0] * scale;
#endif
}

/* The slot of a point: natural without `order`. */
INLINE float *place_of(fft_lines lines, const int *order, int point) {
    return lines.re + (ptrdiff_t)(order ? order[point] : fft_slot(lines, point)) * lines.pitch;
}

/* Where a row's float belongs: they are the parts of points in turn, or all real. */
INLINE float *home_of(fft_lines lines, const int *order, bool pairs, unsigned index) {
    return place_of(lines, order, (int)(pairs ? index / 2 : index)) + (pairs && index % 2 ? lines.to_im : 0);
}

/* Between `rows` rows of so many floats and the lines. Lines beyond the rows repeat the last, and write
 * the same values to it again. */
INLINE void move_rows(fft_lines lines, const int *order, float *data, ptrdiff_t pitch, int rows, int floats,
                      bool pairs, bool loads, float scale) {
    const int turns = floats / LANES, done = turns * LANES;
    ptrdiff_t below[LANES];
    EACH_LANE(j) below[j] = rn_min(j, rows - 1) * pitch;
    FOR_TILE(x, i, lines.count, turns) {
        float *homes[LANES], *parts[LANES];
        float *first_home = home_of(lines, NULL, pairs, i * LANES) + x;
        EACH_LANE(j) {
            homes[j] =
                loads ? first_home + (pairs ? j / 2 * lines.pitch + j % 2 * lines.to_im : j * lines.pitch)
                      : home_of(lines, order, pairs, i * LANES + j) + x;
            parts[j] = data + rn_min(x, rows - 1) * pitch + below[j] + i * LANES;
        }
        turn(loads ? parts : homes, loads ? homes : parts, scale);
    }
    FOR_TILE(x, i, lines.count, floats - done) {
        float *home = home_of(lines, order, pairs, done + i) + x;
        EACH_LANE(j) {
            float *part = data + rn_min(x, rows - 1) * pitch + below[j] + done + i;
            *(loads ? home + j : part) = *(loads ? part : home + j) * scale;
        }
    }
}

INLINE void move_some_columns(fft_lines lines, const int *order, float *data, ptrdiff_t pitch, int columns,
                              int length, bool loads, float scale) {
    FOR_TILE(x, y, lines.count, length) {
        float *home = place_of(lines, order, y) + x, *part = data + y * pitch + 2 * x;
        prefetch(part, ROWS_AHEAD * pitch * (ptrdiff_t)sizeof(float));
        prefetch(part, (ROWS_AHEAD * pitch + 2 * LANES - 1) * (ptrdiff_t)sizeof(float));
        if (loads)
            fft_put(lines, home, load_complex(part, columns - x));
        else
            store_complex(part, columns - x, scaled(fft_get(lines, home), splat(scale)));
    }
}

/* The same for complex columns, of which a whole tile's worth has a loop without tests. */
INLINE void move_columns(fft_lines lines, const int *order, float *data, ptrdiff_t pitch, int columns,
                         int length, bool loads, float scale) {
    if (columns >= lines.count)
        move_some_columns(lines, order, data, pitch, 2 * lines.count, length, loads, scale);
    else if (columns == 1)
        move_some_columns(lines, order, data, pitch, 1, length, loads, scale); /* ends most half spectra */
    else
        move_some_columns(lines, order, data, pitch, columns, length, loads, scale);
}

#endif
