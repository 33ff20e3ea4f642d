/* What the separable and the 2-D filter share. Rows are filtered as plain elements, whatever their channels.
 */
#ifndef RN_IMAGE_FILTER_LANES_H
#define RN_IMAGE_FILTER_LANES_H

#include "image/filter_kernel.h"

#ifdef __CUDACC__
#include "image/cuda/across.h"
#else
#include "image/cpu/across.h"
#endif

enum {
    WIDE = PER_DEVICE(1, RUN),    /* vectors in one load from the image */
    SPARE = 8 * RN_MAX_LANES + 16 /* floats that a last run may read beyond its row */
};

INLINE float tap_at(const rn_taps *taps, int i) { return taps->far ? taps->far[i] : taps->near[i]; }

/* The element of a row that stands at place x, which may be outside it; -1 for the constant. */
INLINE int element_index(int x, int width, int channels, rn_border_mode mode, int *channel) {
    const int source = rn_edge_index(pixel_of(x, channels, channel), width, mode);
    return source < 0 ? -1 : source * channels + *channel;
}

/* Stores the runs of two rows, the second only if `both`. */
INLINE void store_two(uint8_t *row, int64_t stride, rn_type type, int x, int count, bool both,
                      vf sums[2][RUN]) {
    BY_PIXEL_TYPE(type, known, {
        uint8_t *p = row + (ptrdiff_t)x * rn_element_bytes(known);
        if (count >= RUN * LANES && runs_are_plain(p, stride, known)) {
            store_run(p, known, RUN, sums[0]);
            if (both) store_run(p + stride, known, RUN, sums[1]);
        } else {
            store_some_run(p, known, RUN, count, sums[0]);
            if (both) store_some_run(p + stride, known, RUN, count, sums[1]);
        }
    })
}

#endif
