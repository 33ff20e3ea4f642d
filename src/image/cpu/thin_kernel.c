/* A linear resize to a third or less reads few of a row's pixels, so each result fetches its own. No tap
 * reaches an edge, so there is no border, and reads that run on past a row stay in the image. */
#include "image/resample_kernel.h"

#include "core/typed.h"

enum { THREADS = 1, TILE_W = 512, TILE_H = 16 };

/* Gives the first of a result's two taps, and the weight of the second. */
INLINE int first_tap(int result, int from, int to, float *weight) {
    const double place = ((2.0 * result + 1) * from - to) / (2.0 * to); /* whole just when it should be */
    *weight = rn_fmin((float)(place - (int)place), 0x1.fffffep-1f);
    return (int)place;
}

/* A pixel without weight adds nothing, even if it is not finite. */
INLINE vf weigh_two(vf one, vf other, vf weight, rn_type type) {
    return rn_is_float(type) ? one * (1.0f - weight) + pick(weight != 0.0f, other, 0.0f) * weight
                             : mix(one, other, weight);
}

INLINE void thin_by(const thin_args *a, rn_tile tile, const int *offsets, const float *weights, rn_type type,
                    int channels) {
    const rn_view from = a->from, to = a->to;
    const int width = rn_min(TILE_W, to.width - tile.x), pixel = channels * rn_element_bytes(type);
    for (int y = tile.y; y < rn_min(tile.y + TILE_H, to.height); y++) {
        float down;
        const uint8_t *upper = rn_view_row(&from, first_tap(y, from.height, to.height, &down), tile.z),
                      *lower = upper + (down != 0 ? from.stride : 0);
        uint8_t *result = rn_view_row(&to, y, tile.z) + tile.x * pixel;
        FOR_LANES(x, width) {
            vi words[2][8];
            vf v[4];
            gather_words(upper, offsets + x, 1, (2 * pixel + 3) / 4, words[0]);
            gather_words(lower, offsets + x, 1, (2 * pixel + 3) / 4, words[1]);
            TIMES(c, channels) {
                vf rows[2];
                TIMES(i, 2)
                    rows[i] = weigh_two(element_of(words[i], type, c),
                                        element_of(words[i], type, channels + c), load(weights + x), type);
                v[c] = weigh_two(rows[0], rows[1], splat(down), type);
            }
            store_pixels(result + x * pixel, type, channels, width - x, v);
        }
    }
}

KERNEL(thin, TILE_W, TILE_H) {
    SCRATCH int offsets[TILE_W] = {};
    SCRATCH float weights[TILE_W];
    const int width = rn_min(TILE_W, a->to.width - tile.x), pixel = rn_pixel_bytes(&a->from);
    for (int x = 0; x < PADDED(width); x++)
        offsets[x] =
            first_tap(tile.x + rn_min(x, width - 1), a->from.width, a->to.width, &weights[x]) * pixel;
    BY_PIXEL_TYPE(a->to.type, type,
                  BY_CHANNELS(a->to.channels, C, thin_by(a, tile, offsets, weights, type, C)))
}
