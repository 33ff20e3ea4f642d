/* A square's extreme is the extreme down of the extremes across. Opening and closing keep the first step's
 * result in the tile, so the image crosses memory once. */
#include "image/morphology_kernel.h"

#include "core/typed.h"

enum {
    THREADS = 256,
    SPAN = PER_DEVICE(1024, 256), /* a scratch row: the tile and one vector on each side */
    TILE_W = SPAN - 2 * BYTE_LANES,
    TILE_H = PER_DEVICE(64, 56),
    GROUP = PER_DEVICE(8, 4), /* rows made together, sharing their loads */
    MAX_RADIUS = RN_MORPHOLOGY_MAX_RADIUS,
    MOST_ROWS = GROUP + 2 * MAX_RADIUS,
    ROWS = TILE_H + 4 * MAX_RADIUS + GROUP
};

typedef uint8_t scratch_row[SPAN];

INLINE vb extreme(vb a, vb b, bool greatest) { return greatest ? max_bytes(a, b) : min_bytes(a, b); }

/* The value that never wins. */
INLINE uint8_t neutral(bool greatest) { return greatest ? 0 : 255; }

INLINE vb extreme_across(const uint8_t *p, int radius, int channels, bool greatest) {
    vb best = load_bytes_beside(p, -radius * channels);
    UNROLL
    for (int i = 1 - radius; i <= radius; i++)
        best = extreme(best, load_bytes_beside(p, i * channels), greatest);
    return best;
}

/* Replaces each of the first GROUP rows by the extreme of it and the 2 * radius below. */
INLINE void extreme_down(vb *rows, int radius, bool greatest) {
    UNROLL
    for (int i = 0; i < GROUP + 2 * radius - 1; i++) rows[i] = extreme(rows[i], rows[i + 1], greatest);
    UNROLL
    for (int i = 0; i < GROUP; i++) {
        if (radius > 1) rows[i] = extreme(rows[i], rows[i + 2], greatest);
        if (radius > 2) rows[i] = extreme(rows[i], rows[i + 4], greatest);
        rows[i] = extreme(rows[i], rows[i + 2 * radius - 1], greatest);
    }
}

/* The first step's pass down, from the image to `count` scratch rows that start at image row `top`. */
INLINE void read_down(const morphology_args *a, scratch_row *to, int left, int top, int count, int span,
                      int radius, bool greatest) {
    FOR_BYTES(x, run, span, rn_ceil_div(count, GROUP)) {
        vb rows[MOST_ROWS];
        const uint8_t *row[MOST_ROWS]; /* a repeated edge row changes no extreme */
        UNROLL
        for (int i = 0; i < MOST_ROWS; i++)
            row[i] =
                a->source + rn_clamp(top + run * GROUP + i - radius, 0, a->height - 1) * a->source_stride;
        /* Deciding once lets all the loads be in flight together. */
        if (bytes_are_plain(a->source, a->source_stride, left + x, a->width)) {
            UNROLL
            for (int i = 0; i < GROUP + 2 * radius; i++) rows[i] = load_bytes(row[i] + left + x);
        } else if (LANES == 1 && left + x >= 4 && left + x + BYTE_LANES + 4 <= a->width) {
            UNROLL
            for (int i = 0; i < GROUP + 2 * radius; i++) rows[i] = load_any_bytes(row[i] + left + x);
        } else {
            UNROLL
            for (int i = 0; i < GROUP + 2 * radius; i++)
                rows[i] = load_row_bytes(row[i], left + x, a->width, neutral(greatest));
        }
        extreme_down(rows, radius, greatest);
        UNROLL
        for (int i = 0; i < GROUP; i++) store_bytes(&to[run * GROUP + i][x], rows[i]);
    }
}

INLINE void write_row(const morphology_args *a, int x, int y, vb value) {
    if (y < a->height) store_row_bytes(a->destination + y * a->destination_stride, x, a->width, value);
}

INLINE void filter_tile(const morphology_args *a, rn_tile tile, scratch_row *one, scratch_row *two,
                        int radius, int channels, bool greatest, bool twice) {
    const int left = tile.x - BYTE_LANES, halo = twice ? radius : 0;
    const int width = PER_DEVICE(rn_min(TILE_W, a->width - tile.x), TILE_W), span = width + 2 * BYTE_LANES;
    const int height = PER_DEVICE(rn_min(TILE_H, a->height - tile.y), TILE_H), count = height + 2 * halo;
    read_down(a, one, left, tile.y - halo, count, span, radius, greatest);
    SYNC();
    if (!twice) {
        FOR_BYTES(x, y, width, height)
            write_row(a, tile.x + x, tile.y + y,
                      extreme_across(&one[y][BYTE_LANES + x], radius, channels, greatest));
        return;
    }
    FOR_BYTES(x, y, span, count)
        store_bytes(&two[y][x], extreme_across(&one[y][x], radius, channels, greatest));
    SYNC();
    if (left < 0 || left + SPAN > a->width) { /* columns outside the image take no part in the second step */
        FOR_EACH(y, count) {
            for (int i = 0; i < radius * channels; i++) {
                if (left < 0) two[y][BYTE_LANES - 1 - i] = neutral(!greatest);
                if (a->width - left + i < SPAN) two[y][a->width - left + i] = neutral(!greatest);
            }
        }
        SYNC();
    }
    const int first_row = rn_max(0, halo - tile.y), last_row = rn_min(count, a->height - tile.y + halo) - 1;
    FOR_BYTES(x, run, span, rn_ceil_div(height, GROUP)) {
        vb rows[MOST_ROWS];
        UNROLL
        for (int i = 0; i < GROUP + 2 * radius; i++)
            rows[i] = load_bytes(&two[rn_clamp(run * GROUP + i, first_row, last_row)][x]);
        extreme_down(rows, radius, !greatest);
        UNROLL
        for (int i = 0; i < GROUP; i++) store_bytes(&one[run * GROUP + i][x], rows[i]);
    }
    SYNC();
    FOR_BYTES(x, y, width, height)
        write_row(a, tile.x + x, tile.y + y,
                  extreme_across(&one[y][BYTE_LANES + x], radius, channels, !greatest));
}

INLINE void filter_by_op(const morphology_args *a, rn_tile tile, scratch_row *one, scratch_row *two,
                         int radius, int channels) {
    const bool twice = a->op == RN_OPEN || a->op == RN_CLOSE;
    if (a->op == RN_DILATE || a->op == RN_CLOSE) {
        if (twice)
            filter_tile(a, tile, one, two, radius, channels, true, true);
        else
            filter_tile(a, tile, one, two, radius, channels, true, false);
    } else {
        if (twice)
            filter_tile(a, tile, one, two, radius, channels, false, true);
        else
            filter_tile(a, tile, one, two, radius, channels, false, false);
    }
}

INLINE void filter_by_radius(const morphology_args *a, rn_tile tile, scratch_row *one, scratch_row *two,
                             int channels) {
    switch (a->radius) {
    case 1: filter_by_op(a, tile, one, two, 1, channels); break;
    case 2: filter_by_op(a, tile, one, two, 2, channels); break;
    default: filter_by_op(a, tile, one, two, 3, channels); break;
    }
}

KERNEL(morphology, TILE_W, TILE_H) {
    /* A spare row above and below lets the outermost vectors look beside themselves. */
    SCRATCH scratch_row one[ROWS + 2], two[ROWS];
    if (LANES > 1 || a->channels == 1)
        filter_by_radius(a, tile, one + 1, two, PER_DEVICE(a->channels, 1));
    else if (a->channels == 3)
        filter_by_radius(a, tile, one + 1, two, 3);
    else
        filter_by_radius(a, tile, one + 1, two, 4);
}
