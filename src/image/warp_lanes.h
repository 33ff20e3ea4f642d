/* Interpolating warps. The kernel file sets TAPS, and defines tap_weights for a fraction of a pixel.
 *
 * A strip is placed, sampled and stored in separate loops without branches, so that its loads overlap. Pixels
 * whose taps leave the image are sampled at a harmless place, and then again one by one. */
#ifndef RN_IMAGE_WARP_LANES_H
#define RN_IMAGE_WARP_LANES_H

#include "image/positions_lanes.h"
#include "image/taps_lanes.h"

enum {
    STRIP = PER_DEVICE(TILE_W / LANES, TAPS == 2   ? 4
                                       : TAPS == 4 ? 2
                                                   : 1),
    BEFORE = TAPS / 2 - 1,
    GROUP = TAPS < 4 ? TAPS : 4
};

typedef struct pixel {
    vf channel[4];
} pixel;

INLINE void tap_weights(vf t, vf *weights);

/* An integer sum that starts from the bits of this float is that float plus sum / FIXED_ONE. */
#define FIXED_ONE 8192.0f
#define FIXED_ZERO 1536.0f

INLINE pixel sample_inside(const uint8_t *data, int stride, const int *at, vf tx, vf ty, rn_type type,
                           int channels) {
    vf across[TAPS], down[TAPS];
    vi pairs[TAPS / 2], fixed[4];
    pixel p = {0};
    tap_weights(tx, across), tap_weights(ty, down);
    if (type == RN_U8 && TAPS == 2) {
        TIMES(c, channels) fixed[c] = float_bits(splat(FIXED_ZERO));
        TIMES(j, 2) {
            pairs[0] = fixed_pair(across[0] * down[j], across[1] * down[j], FIXED_ONE);
            add_byte_taps(data + j * stride, at, channels, 2, pairs, fixed);
        }
        TIMES(c, channels) p.channel[c] = bits_float(fixed[c]) - FIXED_ZERO;
        return p;
    }
    TIMES(i, TAPS / 2) pairs[i] = fixed_pair(across[2 * i], across[2 * i + 1], FIXED_ONE);
    TIMES(c, channels) p.channel[c] = splat(type == RN_U8 ? -FIXED_ZERO : 0.0f);
    TIMES(j, TAPS) {
        vf row[4] = {0};
        TIMES(c, channels) fixed[c] = float_bits(splat(FIXED_ZERO));
        TIMES(g, TAPS / GROUP) {
            const uint8_t *from = data + j * stride + g * GROUP * channels * rn_element_bytes(type);
            if (type == RN_U8)
                add_byte_taps(from, at, channels, GROUP, pairs + g * GROUP / 2, fixed);
            else
                add_taps(from, at, type, channels, GROUP, across + g * GROUP, row);
        }
        TIMES(c, channels) p.channel[c] += (type == RN_U8 ? bits_float(fixed[c]) : row[c]) * down[j];
    }
    return p;
}

INLINE void sample_lane(const warp_args *a, int layer, const int *corner, const float *across,
                        const float *down, rn_type type, float *sums) {
    const rn_view *from = &a->from;
    const int channels = from->channels;
    int columns[TAPS];
    TIMES(i, TAPS) columns[i] = rn_edge_index(corner[0] + i - BEFORE, from->width, a->edge.mode);
    KEEP_LOOP
    for (int j = 0; j < TAPS; j++) {
        const int row = rn_edge_index(corner[1] + j - BEFORE, from->height, a->edge.mode);
        const uint8_t *p = rn_view_row(from, rn_max(row, 0), layer);
        TIMES(c, 4) {
            if (c >= channels) break;
            float sum = 0;
            TIMES(i, TAPS) {
                const float value =
                    load_float(p + (rn_max(columns[i], 0) * channels + c) * rn_element_bytes(type), type);
                sum += ((row | columns[i]) < 0 ? a->edge.value[c + layer] : value) * across[i];
            }
            sums[c] += sum * down[j];
        }
    }
}

/* Replaces the lanes that are `wanted`. */
OUT_OF_LINE pixel sample_anywhere(const warp_args *a, int layer, position at, vm wanted, pixel p) {
    vf tx, ty, across[TAPS], down[TAPS];
    split_whole(at.x, &tx), split_whole(at.y, &ty);
    tap_weights(vclamp(tx, 0.0f, 1.0f), across), tap_weights(vclamp(ty, 0.0f, 1.0f), down);
    EACH_LANE_IN_TURN(i) {
        if (!LANE(wanted, i)) continue;
        int corner[2];
        float sums[4] = {0}, own[2][TAPS];
        TIMES(k, TAPS) own[0][k] = LANE(across[k], i), own[1][k] = LANE(down[k], i);
        if (find_pixel(LANE(at.x, i), LANE(at.y, i), LANE(at.whole_x, i), LANE(at.whole_y, i), corner))
            BY_PIXEL_TYPE_ON_CPU(a->from.type, type,
                                 sample_lane(a, layer, corner, own[0], own[1], type, sums))
        else
            TIMES(c, 4) sums[c] = a->edge.value[(c + layer) % 4];
        TIMES(c, 4) LANE(p.channel[c], i) = sums[c];
    }
    return p;
}

INLINE pixel sample_border(const warp_args *a, int layer, position at, vm outside, pixel p, int channels) {
    if (a->edge.mode == RN_BORDER_CONSTANT) {
        const vf x = at.x + to_float(at.whole_x), y = at.y + to_float(at.whole_y);
        const float reach = TAPS / 2 + 0.25f;
        const vm near = (x > -reach) & (y > -reach) & (x < (float)a->from.width - 1 + reach) &
                        (y < (float)a->from.height - 1 + reach);
        TIMES(c, channels) p.channel[c] = pick(near, p.channel[c], a->edge.value[c + layer]);
        outside &= near;
    }
    return any_lane(outside) ? sample_anywhere(a, layer, at, outside, p) : p;
}

INLINE void warp_tile(const warp_args *a, rn_tile tile, rn_type type, int channels) {
    TILE_MATRIX(matrix, a, tile);
    const int bytes = channels * rn_element_bytes(type), stride = (int)a->from.stride;
    const int width = a->to.width - tile.x, height = a->to.height - tile.y, columns = a->columns,
              rows = a->rows;
    const uint8_t *data = rn_view_row(&a->from, 0, tile.z);
    FOR_TILE(lane, line, SPREAD, TILE_H * (TILE_W / SPREAD / STRIP)) {
        const int y = line / (TILE_W / SPREAD / STRIP),
                  x = lane + line % (TILE_W / SPREAD / STRIP) * STRIP * SPREAD;
        if (y >= height || x - lane >= width) continue;
        const int vectors = PER_DEVICE(rn_min(STRIP, rn_ceil_div(width, LANES)), STRIP);
        vf tx[STRIP], ty[STRIP];
        vi offset[STRIP];
        vm outside[STRIP];
        pixel p[STRIP];
#define EACH_VECTOR(n) \
    UNROLL_ON_GPU      \
    for (int n = 0; n < vectors; n++)
#define PLACE(served)                                                                                    \
    EACH_VECTOR(n) {                                                                                     \
        const position at = position_of(a, &matrix, served, tile, x, y, n);                              \
        const vi left = add_wrapping(split_whole(at.x, &tx[n]), at.whole_x - (int)BEFORE);               \
        const vi top = add_wrapping(split_whole(at.y, &ty[n]), at.whole_y - (int)BEFORE);                \
        outside[n] = ((vu)left >= (unsigned)columns) | ((vu)top >= (unsigned)rows);                      \
        offset[n] = ipick(outside[n], 0, (vi)((vu)top * (unsigned)stride + (vu)left * (unsigned)bytes)); \
    }
        if (matrix.serves) {
            PLACE(true)
        } else {
            PLACE(false)
        }
        if (rows) EACH_VECTOR(n) {
                if (LANES > 1 && !any_lane(outside[n] == 0)) continue;
                prefetch(data, first(offset[n]) + (ptrdiff_t)(TAPS - 1) * stride + TILE_W * bytes);
                const pixel sampled =
                    sample_inside(data, stride, (const int *)&offset[n], tx[n], ty[n], type, channels);
                TIMES(c, channels) p[n].channel[c] = sampled.channel[c];
            }
        uint8_t *to = rn_view_row(&a->to, tile.y + y, tile.z) + (ptrdiff_t)(tile.x + x) * bytes;
        EACH_VECTOR(n) {
            if (any_lane(outside[n]))
                p[n] = sample_border(a, tile.z, position_of(a, &matrix, matrix.serves, tile, x, y, n),
                                     outside[n], p[n], channels);
            prefetch(to, (n * SPREAD + TILE_W) * bytes);
            store_pixels(to + n * SPREAD * bytes, type, channels, width - x - n * SPREAD, p[n].channel);
        }
#undef PLACE
#undef EACH_VECTOR
    }
}

#endif
