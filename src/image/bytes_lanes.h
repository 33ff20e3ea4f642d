/* A row of packed bytes from up to two others. */
#ifndef RN_IMAGE_BYTES_LANES_H
#define RN_IMAGE_BYTES_LANES_H

#include "core/ahead.h"

enum {
    THREADS = 256,
    BATCH = PER_DEVICE(1, 2),
    BYTES_TILE = PER_DEVICE(65536, THREADS * BATCH * BYTE_LANES)
};

/* A CPU takes whole lines without tests, from where those of the result begin. */
INLINE int first_line(const uint8_t *to, int left, int right) {
    return PER_DEVICE(rn_min(left + (int)(-(uintptr_t)(to + left) % LINE), right), right);
}

#define MAP_STRIPS(to, one, other, absent, left, right, result)                                        \
    FOR_STRIPS(strip_, PER_DEVICE((right) - (left) + BYTE_LANES - 1, BYTES_TILE) / BYTE_LANES * LANES, \
               BATCH) {                                                                                \
        const int at_ = (left) + strip_ / LANES * BYTE_LANES, apart_ = SPREAD / LANES * BYTE_LANES;    \
        vb xs_[BATCH], ys_[BATCH];                                                                     \
        load_batch(one, at_, apart_, right, absent, xs_),                                              \
            load_batch(other, at_, apart_, right, absent, ys_);                                        \
        TIMES(n_, BATCH) {                                                                             \
            [[maybe_unused]] const vb x = xs_[n_], y = ys_[n_];                                        \
            store_row_bytes(to, at_ + n_ * apart_, right, result);                                     \
        }                                                                                              \
    }

/* Stores `result`, in which x and y are the vectors of the rows `one` and `other`; a NULL row gives `absent`.
 */
#define MAP_BYTES(to, one, other, absent, left, length, result)                                              \
    for (int from_ = (left), end_ = rn_min(from_ + BYTES_TILE, length), upto_ = first_line(to, from_, end_); \
         from_ < end_; upto_ = end_) {                                                                       \
        MAP_STRIPS(to, one, other, absent, from_, upto_, result)                                             \
        for (from_ = upto_; from_ + LINE <= end_; from_ += LINE) {                                           \
            look_ahead((to) + from_, LINE);                                                                  \
            TIMES(n_, LINE / BYTE_LANES) {                                                                   \
                [[maybe_unused]] const vb x = load_line(one, from_, n_, absent),                             \
                                          y = load_line(other, from_, n_, absent);                           \
                store_bytes((to) + from_ + n_ * BYTE_LANES, result);                                         \
            }                                                                                                \
        }                                                                                                    \
    }

INLINE vb load_line(const uint8_t *row, int x, int n, vb absent) {
    if (row && !n) look_ahead(row + x, LINE);
    return row ? load_bytes(row + x + n * BYTE_LANES) : absent;
}

INLINE void load_batch(const uint8_t *row, int x, int apart, int length, vb absent, vb *v) {
    if (!row)
        TIMES(n, BATCH) v[n] = absent;
    else if (bytes_are_plain(row, 0, x + (BATCH - 1) * apart, length))
        TIMES(n, BATCH) v[n] = load_bytes(row + x + n * apart);
    else
        TIMES(n, BATCH) v[n] = load_row_bytes(row, x + n * apart, length, 0);
}

#endif
