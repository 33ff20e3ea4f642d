/* Whole pixels of a view that may be planar. */
#ifndef RN_IMAGE_PIXEL_LANES_H
#define RN_IMAGE_PIXEL_LANES_H

#include "core/numbers.h"
#include "core/view.h"

typedef struct pixel_row {
    uint8_t *data;
    int64_t plane; /* 0 if interleaved */
} pixel_row;

INLINE pixel_row row_of(const rn_view *view, int y) {
    const pixel_row row = {rn_view_row(view, y, 0), view->layers > 1 ? view->layer_stride : 0};
    return row;
}

/* A strip of n vectors from pixel x, of which `count` pixels are in the row. */
INLINE void read_strip(pixel_row row, int x, int count, int n, rn_type type, int channels,
                       vn (*v)[4][PARTS]) {
    const ptrdiff_t bytes = rn_element_bytes(type);
    const bool planar = channels > 1 && row.plane;
    const uint8_t *p = row.data + x * bytes * (planar ? 1 : channels);
    if (planar)
        TIMES(c, channels)
            TIMES(i, n)
                load_number_pixels(p + c * row.plane + i * SPREAD * bytes, type, 1, count - i * SPREAD,
                                   &v[i][c]);
    else
        TIMES(i, n)
            load_number_pixels(p + i * SPREAD * bytes * channels, type, channels, count - i * SPREAD, v[i]);
}

/* Vector i of the strip from pixel x. A `plain` one is whole and interleaved, and pixels_are_plain. */
INLINE void write_pixels(pixel_row row, int x, int i, int count, bool plain, rn_type type, int channels,
                         const vf *v) {
    const ptrdiff_t bytes = rn_element_bytes(type);
    uint8_t *p = row.data + x * bytes * channels + i * SPREAD * bytes * channels;
    if (plain)
        store_whole_pixels(p, type, channels, v);
    else if (channels > 1 && row.plane)
        TIMES(c, channels)
            store_pixels(row.data + c * row.plane + (x + i * SPREAD) * bytes, type, 1, count - i * SPREAD,
                         v + c);
    else
        store_pixels(p, type, channels, count - i * SPREAD, v);
}

/* A strip of single elements, which on a CPU is one run. */
INLINE void write_strip(uint8_t *row, int x, int count, int n, rn_type type, const vf *v) {
    const ptrdiff_t bytes = rn_element_bytes(type);
    if (SPREAD == LANES)
        store_some_run(row + x * bytes, type, n, count, v);
    else
        TIMES(i, n) store_some_run(row + x * bytes + i * SPREAD * bytes, type, 1, count - i * SPREAD, v + i);
}

#endif
