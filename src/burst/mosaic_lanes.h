/* Reading a mosaic, which may be the caller's and then has no padding. */
#ifndef RN_BURST_MOSAIC_LANES_H
#define RN_BURST_MOSAIC_LANES_H

#include "burst/planes.h"
#include "core/lanes.h"

INLINE vf gather_codes(const uint16_t *row, vi x, int width) {
    const vi pair = gather_pairs(row, imin(x, width - 2));
    return pick(x > width - 2, high_half(pair), low_half(pair));
}

INLINE vi fold(vi i, int side, int by) {
    return iclamp(i + ipick(i < 0, by, 0) - ipick(i >= side, by, 0), 0, side - 1);
}

/* The codes from (x, y) on in one plane. A place outside is moved in by some repeats of the pattern. */
INLINE vf read_codes(const uint16_t *plane, int pitch, const rn_sensor_layout *sensor, int x, int y,
                     int repeats) {
    const int by = repeats * rn_repeat(sensor);
    if ((unsigned)y >= (unsigned)sensor->height) y = first(fold(isplat(y), sensor->height, by));
    const uint16_t *row = plane + (ptrdiff_t)y * pitch;
    if (x >= 0 && x + LANES <= sensor->width) return load_u16(row + x);
    return gather_codes(row, fold(lane_index(x), sensor->width, by), sensor->width);
}

/* The index of the pixels from (x, y) on in a table of RN_MAX_PERIOD columns. */
INLINE vi phase_of(const rn_sensor_layout *sensor, int x, int y) {
    const int repeat = rn_repeat(sensor);
    return remainder_of(lane_index(x), repeat) + y % repeat * RN_MAX_PERIOD;
}

#endif
