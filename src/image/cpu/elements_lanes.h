/* A CPU reduces interleaved pixels as plain elements. A few vectors hold whole pixels, so each of their lanes
 * meets one channel. */
#ifndef RN_IMAGE_CPU_ELEMENTS_LANES_H
#define RN_IMAGE_CPU_ELEMENTS_LANES_H

#include "core/ahead.h"
#include "image/figures_lanes.h"

/* `length` is a multiple of the lanes of so many `vectors`. Gives both figures of those lanes, or for
 * other than three vectors, of one. */
INLINE void take_elements(const uint8_t *row, int length, rn_type type, pass p, int vectors,
                          const number *centres, number lanes[2][RUN * LANES]) {
    const ptrdiff_t bytes = rn_element_bytes(type);
    vn own[RUN * PARTS][2], others[RUN * PARTS];
    memcpy(others, centres, sizeof others);
    TIMES(n, vectors * PARTS)
        TIMES(i, 2) own[n][i] = n_splat(neutral(p, i));
    for (int x = 0; x < length; x += vectors * LANES) {
        look_ahead(row + x * bytes, vectors * LANES * (int)bytes);
        TIMES(n, vectors) {
            vn v[1][PARTS];
            load_number_pixels(row + (x + n * LANES) * bytes, type, 1, LANES, v);
            TIMES(k, PARTS) take(p, v[0][k], others[n * PARTS + k], n_zero(), own[n * PARTS + k]);
        }
    }
    TIMES(i, 2) {
        const int kept = vectors == 3 ? 3 * PARTS : PARTS;
        TIMES(n, vectors * PARTS - kept)
            own[n % kept][i] = combine_lanes(p, i, own[n % kept][i], own[kept + n][i]);
        TIMES(n, kept) memcpy(lanes[i] + n * NUMBERS, &own[n][i], sizeof(vn));
    }
}

INLINE void add_lanes(number lanes[2][RUN * LANES], int channels, pass p, figures *f) {
    for (int c = 0; c < channels; c++) {
        double both[] = {f->of[c][0], f->of[c][1]};
        for (int lane = c; lane < (channels == 3 ? 3 * LANES : LANES); lane += channels)
            TIMES(i, 2) both[i] = combine(p, i, both[i], lanes[i][lane]);
        TIMES(i, 2) f->of[c][i] = both[i];
    }
}

/* `count` is a multiple of RUN vectors of pixels. Not for places. */
OUT_OF_LINE void reduce_elements(const uint8_t *row, int count, rn_type type, int channels,
                                 const double *centres, pass p, figures *f) {
    number pattern[RUN * LANES] = {0}, lanes[2][RUN * LANES];
    for (int c = 0; p == SUMS && c < channels; c++)
        for (int lane = c; centres[c] != 0 && lane < RUN * LANES; lane += channels)
            pattern[lane] = (number)centres[c];
    BY_PASS(p, KNOWN,
            BY_NUMBER_TYPE(
                type, known, if ((pass)KNOWN != PLACES && is_served_here((pass)KNOWN, known)) {
                    if (channels == 3)
                        take_elements(row, 3 * count, known, (pass)KNOWN, 3, pattern, lanes);
                    else
                        take_elements(row, channels * count, known, (pass)KNOWN, RUN / PARTS, pattern, lanes);
                }))
    BY_PASS(p, KNOWN, add_lanes(lanes, channels, (pass)KNOWN, f))
    f->count += count;
}

/* The first element of a row that has the value, or -1. */
INLINE int find_in_row(const uint8_t *row, int length, rn_type type, double value) {
    if (type == RN_U8) {
        const uint8_t *found = memchr(row, (int)value, (size_t)length);
        return found ? (int)(found - row) : -1;
    }
    const int bytes = rn_element_bytes(type);
    int x = 0;
    for (; x + RUN * NUMBERS <= length; x += RUN * NUMBERS) {
        vn v[RUN];
        vm equal = {0};
        load_numbers(row + x * bytes, type, true, 0, v);
        TIMES(i, RUN) equal |= (vm)(v[i] == n_splat(value));
        if (any_lane(equal)) break;
    }
    for (; x < length; x++)
        if (load_one(row + x * bytes, type) == value) return x;
    return -1;
}

#endif
