/* The census transform (Zabih and Woodfill 1994). */
#include "stereo/census_kernel.h"

#include "image/colours_lanes.h"

enum { THREADS = 256, TILE_W = PER_DEVICE(512, 64), TILE_H = 32, REACH = 2, ROWS = 4 };
enum { PITCH = PADDED(TILE_W + 2 * REACH) };

INLINE vf to_level(vf value, float gain) {
    return to_float(round_to_int(vclamp(value * gain, 0.0f, 255.0f)));
}

/* Of ROWS pixels, one under the other, which share their loads. */
INLINE void census_of(const float *p, int reach, vi *bits) {
    vf around[ROWS + 2 * REACH][2 * REACH + 1];
    TIMES(y, ROWS + 2 * reach)
        TIMES(x, 2 * reach + 1) around[y][x] = load(p + (y - reach) * PITCH + x - reach);
    TIMES(i, ROWS) {
        int bit = 1;
        bits[i] = isplat(0);
        TIMES(y, 2 * reach + 1)
            TIMES(x, 2 * reach + 1) {
                if (x == reach && y == reach) continue;
                bits[i] |= ipick(around[i + y][x] > around[i + reach][reach], bit, 0);
                bit *= 2;
            }
    }
}

/* Whole weights keep the grey of integers exact, on every device. */
KERNEL(take_census, TILE_W, TILE_H) {
    SCRATCH float grey[(TILE_H + 2 * REACH) * PITCH];
    SCRATCH int colours[(TILE_H + 2 * REACH) * PITCH];
    const rn_view *image = &a->images[tile.z];
    const int width = PER_DEVICE(rn_min(TILE_W, a->pair.width - tile.x), TILE_W);
    FOR_TILE(x, y, PADDED(width) + 2 * REACH, TILE_H + 2 * REACH) {
        vf rgb[3];
        if (image->type == RN_U8)
            load_colours(image, RN_U8, tile.x + x - REACH, tile.y + y - REACH, rgb);
        else
            load_colours(image, RN_F32, tile.x + x - REACH, tile.y + y - REACH, rgb);
        store(grey + y * PITCH + x, fused(rgb[0], 77, fused(rgb[1], 150, rgb[2] * 29.0f)));
        if (!a->coloured) continue;
        if (image->type != RN_U8)
            TIMES(c, 3) rgb[c] = to_level(rgb[c], a->gain);
        store_ints(colours + y * PITCH + x, pack_colours(rgb));
    }
    SYNC();
    FOR_TILE(x, part, width, TILE_H / ROWS) {
        const int y = tile.y + part * ROWS, at = (part * ROWS + REACH) * PITCH + x + REACH;
        vi words[ROWS];
        if (a->coloured) {
            census_of(grey + at, 1, words);
            TIMES(i, ROWS) words[i] = (vi)((vu)words[i] << 24) | load_ints(colours + at + i * PITCH);
        } else {
            census_of(grey + at, REACH, words);
            TIMES(i, ROWS)
                words[i] |=
                    (vi)((vu)round_to_int(vclamp(load(grey + at + i * PITCH) * (a->gain / 256), 0.0f, 255.0f))
                         << 24);
        }
        TIMES(i, ROWS)
            if (tile.x + x < a->pair.width && y + i < a->pair.height)
                store_ints(a->pair.words[tile.z] + (y + i) * a->pair.pitch + tile.x + x, words[i]);
    }
}
