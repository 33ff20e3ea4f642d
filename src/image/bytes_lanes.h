/* A row of packed bytes from up to two others. */
#ifndef RN_IMAGE_BYTES_LANES_H
#define RN_IMAGE_BYTES_LANES_H

#include "image/ahead_lanes.h"

enum {
    THREADS = 256,
    BATCH = PER_DEVICE(1, 2),
    BYTES_TILE = PER_DEVICE(65536, THREADS * BATCH * BYTE_LANES)
};

/* Stores `result`, in which x and y are the vectors of the rows `one` and `other`; a NULL row gives `absent`.
 */
#define MAP_BYTES(to, one, other, absent, left, length, result)                                              \
    FOR_STRIPS(strip_,                                                                                       \
               PER_DEVICE(rn_min(BYTES_TILE, (length) - (left)) + BYTE_LANES - 1, BYTES_TILE) / BYTE_LANES * \
                   LANES,                                                                                    \
               BATCH) {                                                                                      \
        const int at_ = (left) + strip_ / LANES * BYTE_LANES, apart_ = SPREAD / LANES * BYTE_LANES;          \
        vb xs_[BATCH], ys_[BATCH];                                                                           \
        load_batch(one, at_, apart_, length, absent, xs_),                                                   \
            load_batch(other, at_, apart_, length, absent, ys_);                                             \
        look_ahead((to) + at_, BYTE_LANES);                                                                  \
        TIMES(n_, BATCH) {                                                                                   \
            [[maybe_unused]] const vb x = xs_[n_], y = ys_[n_];                                              \
            store_row_bytes(to, at_ + n_ * apart_, length, result);                                          \
        }                                                                                                    \
    }

INLINE void load_batch(const uint8_t *row, int x, int apart, int length, vb absent, vb *v) {
    if (!row)
        TIMES(n, BATCH) v[n] = absent;
    else if (bytes_are_plain(row, 0, x + (BATCH - 1) * apart, length))
        TIMES(n, BATCH) v[n] = load_bytes(row + x + n * apart), look_ahead(row + x, BYTE_LANES);
    else
        TIMES(n, BATCH) v[n] = load_row_bytes(row, x + n * apart, length, 0);
}

#endif
