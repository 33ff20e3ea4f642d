/* Copies between layouts by shuffles of bytes. */
#include "core/ahead.h"
#include "core/copy_kernel.h"
#include "core/packed.h"

enum { THREADS = 1, TILE_H = 16, TURN = RN_PACKED_TURN, CACHED_BYTES = 1 << 19 };

KERNEL(gather_pixels, 1, TILE_H) {
    const gather_pixels_args own = *a;
    const int pixel = rn_pixel_bytes(&own.to), width = own.to.width;
    const int64_t stride = own.from.pixel_stride;
    for (int y = tile.y; y < rn_min(tile.y + TILE_H, own.to.height); y++) {
        const uint8_t *from = (const uint8_t *)own.from.data + y * own.from.row_stride;
        uint8_t *to = rn_view_row(&own.to, y, 0);
        int x = 0;
        for (; x < width - own.spare; x += own.group)
            move_sixteen(to + x * pixel, from + (x * stride + own.start), own.order);
        for (; x < width; x++)
            for (int i = 0; i < pixel; i++) to[x * pixel + i] = from[x * stride + own.start + own.order[i]];
    }
}

/* The pixels of sixteen bytes lie in three vectors' sixteens. Three is prime to sixteen, so each channel has
 * one byte at every place. The last vector of a row is moved back to end with it. */
KERNEL(weave_rgb, 1, TILE_H) {
    const weave_args own = *a;
    vb thirds[3], order[3];
    make_thirds(16, thirds);
    TIMES(c, 3) order[c] = BYTES_OF(i, (own.split ? 3 * i + c : (i + 16 - c) * 11) & 15);
    for (int y = tile.y; y < rn_min(tile.y + TILE_H, own.image.height); y++) {
        uint8_t *pixels = rn_view_row(&own.image, y, 0), *planes[3];
        TIMES(c, 3) planes[c] = own.planes[c].data ? rn_view_row(&own.planes[c], y, 0) : NULL;
        for (int next = 0; next < own.image.width; next += BYTE_LANES) {
            const int x = rn_min(next, own.image.width - BYTE_LANES);
            vb v[3];
            look_ahead(pixels + 3 * x, 3 * BYTE_LANES);
            TIMES(c, 3) look_ahead(planes[c] ? planes[c] + x : pixels, BYTE_LANES);
            if (own.split) {
                TIMES(k, 3) v[k] = load_spaced_sixteens(pixels + 3 * x + 16 * k, 48);
                TIMES(c, 3) {
                    const vb blend = blend_thirds(thirds, v[c], v[(c + 2) % 3], v[(c + 1) % 3]);
                    if (planes[c]) store_bytes(planes[c] + x, (vb)shuffle_bytes((vi)blend, (vi)order[c]));
                }
            } else {
                TIMES(c, 3) v[c] = (vb)shuffle_bytes((vi)load_bytes(planes[c] + x), (vi)order[c]);
                TIMES(k, 3)
                    store_sixteens(pixels + 3 * x + 16 * k, 48,
                                   blend_thirds(thirds, v[k], v[(k + 1) % 3], v[(k + 2) % 3]));
            }
        }
    }
}

/* Each sixteen bytes are a square of their own, which rounds of interleaving turn. The squares lie one under
 * the other, since loading sixteen bytes is quicker than storing them. RGB is padded meanwhile, and its
 * sixteen start `early`, or end late. */
INLINE void turn_block(const rn_view *from, const rn_view *to, int x, int y, int pixel, int early, vb pad,
                       vb unpad) {
    const int bytes = pixel == 3 ? 4 : pixel, side = 16 / bytes;
    vb rows[2][16];
    TIMES(i, side) {
        rows[0][i] = load_spaced_sixteens(from->data + (y + i) * from->stride + x * pixel - early,
                                          side * from->stride);
        if (pixel == 3) rows[0][i] = (vb)shuffle_bytes((vi)rows[0][i], (vi)pad);
    }
    const int rounds = __builtin_ctz((unsigned)side);
    TIMES(round, rounds)
        TIMES(i, side)
            rows[~round & 1][i] =
                zip_packed(rows[round & 1][i / 2], rows[round & 1][(i + side) / 2], bytes, i % 2);
    TIMES(i, side) {
        uint8_t *p = to->data + (x + i) * to->stride + y * pixel;
        if (pixel == 3)
            store_quads(p, 3, shuffle_bytes((vi)rows[rounds & 1][i], (vi)unpad));
        else
            store_bytes(p, rows[rounds & 1][i]);
    }
}

/* The last tile of a row or column takes what is left, and its last block is moved back. */
INLINE void turn_tile(const transpose_args *a, rn_tile tile, int pixel) {
    const rn_view from = a->from, to = a->to;
    const int bytes = pixel == 3 ? 4 : pixel, across = 16 / bytes, down = BYTE_LANES / bytes;
    const int right = tile.x + 2 * TURN > from.width ? from.width : tile.x + TURN,
              bottom = tile.y + 2 * TURN > from.height ? from.height : tile.y + TURN;
    const vb pad = BYTES_OF(i, i % 16 / 4 * 3 + i % 4),
             unpad = BYTES_OF(i, (i % 16 / 3 * 4 + i % 16 % 3) & 15);
    const bool far = to.height * to.stride > CACHED_BYTES;
    for (int x = tile.x; x < right; x += across) {
        const int left = rn_min(x, right - across), early = pixel == 3 && left ? 4 : 0;
        for (int i = x; far && i < x + across; i++)
            TIMES(line, pixel) {
                prefetch(to.data, (i + TURN) * to.stride + tile.y * pixel + 64 * line + 63);
                prefetch(from.data,
                         (tile.y + i - tile.x) * from.stride + (tile.x + TURN) * pixel + 64 * line + 63);
            }
        for (int y = tile.y; y < bottom; y += down)
            turn_block(&from, &to, left, rn_min(y, bottom - down), pixel, early, pad + (uint8_t)early, unpad);
    }
}

KERNEL(transpose_packed, TURN, TURN) {
    BY_CHANNELS(rn_pixel_bytes(&a->from), PIXEL, turn_tile(a, tile, PIXEL))
}
