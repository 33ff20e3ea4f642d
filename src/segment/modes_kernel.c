/* Mean shift with a flat kernel (Comaniciu and Meer 2002), in whole numbers. A thread takes a pixel, and its
 * lanes the columns of the window. */
#include "segment/modes_kernel.h"

#include <stdlib.h>

#include "image/colours_lanes.h"

enum { THREADS = 256, PAD_W = PER_DEVICE(4096, 256), TILE_W = 32, TILE_H = PER_DEVICE(8, 16) };

/* A GPU keeps this much round its tile, and most windows stay within that. */
enum { HALO = 24, PITCH = TILE_W + 2 * HALO, ROWS = TILE_H + 2 * HALO, USUAL_RADIUS = 10 };

KERNEL(pad_colours, PAD_W, 1) {
    const rn_modes *m = &a->modes;
    const int y = tile.y - m->radius;
    FOR_TURNS(i, rn_min(PAD_W, m->width + 2 * m->radius - tile.x)) {
        const int x = tile.x + i - m->radius;
        store_ints(m->source + y * m->pitch + x, load_colour_words(&a->image, x, y));
    }
}

typedef struct window_sums {
    int count, x, y, rgb[3];
} window_sums;

/* Of a column: its words, their green where it stands, and their rows above their count. */
typedef struct column_sums {
    vu words, green, rows;
} column_sums;

/* With a comparison in place of the sign, nvcc would select each term, which takes a third more instructions.
 */
INLINE void add_if_near(column_sums *sums, vi word, int colour, vi most, int y) {
    const vu near = opaque((vu)(add_squares(~most, byte_differences(word, isplat(colour))) >> 31));
    const vi kept = (vi)near & word;
    sums->words += (vu)kept;
    sums->green =
        PER_DEVICE(sums->green + (vu)(kept & 0xff00), dot_bytes(&kept, 0, 1, 256 << 16, sums->green));
    sums->rows += PER_DEVICE(near & (unsigned)(y << 16 | 1), near * -(y << 16 | 1));
}

/* A column's sums fit 16 bits, so without green its words have red and blue apart. */
INLINE window_sums sum_window(const int *corner, int pitch, int radius, int colour, int limit) {
    const int side = 2 * radius + 1;
    vi count = isplat(0), across = count, down = count, red = count, green = count, blue = count;
    KEEP_LOOP
    for (int x = 0; x < side; x += LANES) {
        const vi most = ipick(lane_index(x) < side, limit, -1);
        column_sums sums = {0};
        UNROLL_ON_GPU
        for (int y = 0; y < side; y++) add_if_near(&sums, load_ints(corner + y * pitch + x), colour, most, y);
        const vi taken = (vi)(sums.rows & 0xffff);
        const vu outer = sums.words - sums.green;
        count += taken, across += taken * lane_index(x), down += (vi)(sums.rows >> 16);
        red += (vi)(outer & 0xffff), green += (vi)(sums.green >> 8), blue += (vi)(outer >> 16);
    }
    const window_sums sums = {own_total(count),
                              own_total(across),
                              own_total(down),
                              {own_total(red), own_total(green), own_total(blue)}};
    return sums;
}

/* Halves round to even, so that nothing drifts. */
INLINE int mean_of(int sum, int count) {
    const unsigned low = (unsigned)sum / (unsigned)count,
                   twice_rest = 2 * ((unsigned)sum - low * (unsigned)count);
    return (int)(low + (twice_rest + (low & 1) > (unsigned)count));
}

KERNEL(seek_modes, TILE_W, TILE_H) {
    const rn_modes *m = &a->modes;
    const int radius = m->radius;
    SCRATCH int staged[PER_DEVICE(1, ROWS * PITCH)];
    const bool is_staged = LANES == 1 && 2 * radius < ROWS;
    if (is_staged)
        FOR_TILE(x, y, PITCH, ROWS)
            staged[y * PITCH + x] = m->source[rn_clamp(tile.y + y - HALO, 0, m->height - 1) * m->pitch +
                                              rn_clamp(tile.x + x - HALO, 0, m->width - 1)];
    SYNC();
    FOR_ITEMS(i, TILE_W * TILE_H) {
        int x = tile.x + i % TILE_W, y = tile.y + i / TILE_W;
        if (x >= m->width || y >= m->height) continue;
        const int own = y * m->pitch + x;
        int colour = m->source[own];
        for (int left = a->iterations; left > 0; left--) {
            [[maybe_unused]] const int column = x - radius - tile.x + HALO, line = y - radius - tile.y + HALO;
            window_sums sums;
            if (!is_staged || column < 0 || line < 0 || column + 2 * radius >= PITCH ||
                line + 2 * radius >= ROWS)
                sums = sum_window(m->source + (y - radius) * m->pitch + x - radius, m->pitch, radius, colour,
                                  m->colour_limit);
            else if (radius == USUAL_RADIUS)
                sums =
                    sum_window(staged + line * PITCH + column, PITCH, USUAL_RADIUS, colour, m->colour_limit);
            else
                sums = sum_window(staged + line * PITCH + column, PITCH, radius, colour, m->colour_limit);
            if (!sums.count) break;
            const int next_x = rn_clamp(x - radius + mean_of(sums.x, sums.count), 0, m->width - 1),
                      next_y = rn_clamp(y - radius + mean_of(sums.y, sums.count), 0, m->height - 1);
            const int moved = abs(next_x - x) + abs(next_y - y), was = colour;
            x = next_x, y = next_y, colour = 0;
            TIMES(c, 3) colour |= mean_of(sums.rgb[c], sums.count) << 8 * c;
            if (!moved || moved + first(squared_colour_distance(isplat(colour), isplat(was))) <= 1) break;
        }
        m->colours[own] = colour, m->places[own] = (int)((unsigned)y << 16) | x;
    }
}
