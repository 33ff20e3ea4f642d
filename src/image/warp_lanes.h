/* Interpolating warps. The kernel file sets TAPS, and defines tap_weights for a fraction of a pixel.
 *
 * A strip is placed, sampled and stored in separate loops without branches, so that its loads overlap.
 * Without a patch in scratch, pixels whose taps leave the image are sampled at a harmless place, and then
 * again one by one. */
#ifndef RN_IMAGE_WARP_LANES_H
#define RN_IMAGE_WARP_LANES_H

#include "image/patch_lanes.h"
#include "image/taps_lanes.h"

enum { STRIP = PER_DEVICE(TILE_W / LANES, 8), BEFORE = TAPS / 2 - 1, GROUP = TAPS < 4 ? TAPS : 4 };

typedef struct pixel {
    vf channel[4];
} pixel;

INLINE void tap_weights(vf t, vf *weights);

/* An integer sum that starts from the bits of this float is that float plus sum / FIXED_ONE. */
#define FIXED_ONE 8192.0f
#define FIXED_ZERO 1536.0f

/* The pair of (1 - t) and t times a weight. The rounding constant's bits cancel. */
INLINE vi split_weight(vf t, vf weight) {
    return (vi)((vu)float_bits(t * weight + 12582912.0f) * 0xffffU + (vu)float_bits(weight + 12582912.0f));
}

INLINE pixel sample_inside(const uint8_t *data, int stride, const places *at, vf tx, vf ty, rn_type type,
                           int channels, bool padded) {
    vf across[TAPS], down[TAPS];
    vi pairs[TAPS / 2], fixed[4];
    pixel p = {0};
    tap_weights(tx, across), tap_weights(ty, down);
    if (type == RN_U8 && TAPS == 2) {
        TIMES(c, channels) fixed[c] = float_bits(splat(FIXED_ZERO));
        /* The upper row gets what the lower leaves of each column's weight. */
        const vi lower = split_weight(tx, ty * FIXED_ONE),
                 upper = (vi)((vu)split_weight(tx, splat(FIXED_ONE)) - (vu)lower);
        add_byte_taps(data, at, channels, padded, 2, &upper, fixed);
        add_byte_taps(data + stride, at, channels, padded, 2, &lower, fixed);
        TIMES(c, channels) p.channel[c] = bits_float(fixed[c]) - FIXED_ZERO;
        return p;
    }
    TIMES(i, TAPS / 2) pairs[i] = fixed_pair(across[2 * i], across[2 * i + 1], FIXED_ONE);
    TIMES(c, channels) p.channel[c] = splat(type == RN_U8 ? -FIXED_ZERO : 0.0f);
    TIMES(j, TAPS) {
        vf row[4] = {0};
        TIMES(c, channels) fixed[c] = float_bits(splat(FIXED_ZERO));
        TIMES(g, TAPS / GROUP) {
            const uint8_t *from =
                data + j * stride + g * GROUP * (padded ? 4 : channels * rn_element_bytes(type));
            if (type == RN_U8)
                add_byte_taps(from, at, channels, padded, GROUP, pairs + g * GROUP / 2, fixed);
            else if (PER_DEVICE(false, TAPS == 4 && padded))
                add_paired_taps(from, at, across, row);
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

/* Gives the constant itself to the lanes whose taps all fall on it, and returns the others. */
INLINE vm fill_far_lanes(const warp_args *a, int layer, position at, int channels, pixel *p) {
    const vf x = at.x + to_float(at.whole_x), y = at.y + to_float(at.whole_y);
    const float reach = TAPS * 0.5f + 0.25f;
    const vm near = (x > -reach) & (y > -reach) & (x < (float)a->from.width - 1 + reach) &
                    (y < (float)a->from.height - 1 + reach);
    TIMES(c, channels) p->channel[c] = pick(near, p->channel[c], a->edge.value[c + layer]);
    return near;
}

INLINE pixel sample_border(const warp_args *a, int layer, position at, vm outside, pixel p, int channels) {
    if (a->edge.mode == RN_BORDER_CONSTANT) outside &= fill_far_lanes(a, layer, at, channels, &p);
    return any_lane(outside) ? sample_anywhere(a, layer, at, outside, p) : p;
}

/* The offsets of a strip's windows, and the positions' fractions. */
typedef struct strip {
    vf tx[STRIP], ty[STRIP];
    vi offset[STRIP];
    vm outside[STRIP];
} strip;

#define EACH_VECTOR(n) \
    UNROLL_ON_GPU      \
    for (int n = 0; n < vectors; n++)

INLINE bool is_fine(rn_type type) { return type == RN_U16 || type == RN_S16; }

/* Their rows are so often not aligned that such tiles count as whole too. */
INLINE bool is_rgb_bytes(rn_type type, int channels) { return type == RN_U8 && channels == 3; }

/* Where pixels are read: the image, or a patch. */
typedef struct plane {
    const uint8_t *data;
    unsigned stride, bytes;
    int left, top;
} plane;

INLINE void place_strip(const warp_args *a, const tile_matrix *matrix, bool served, bool fine, bool inside,
                        plane from, rn_tile tile, int x, int y, int vectors, strip *s) {
    EACH_VECTOR(n) {
        const position at = position_of(a, matrix, served, fine, tile, x, y, n);
        const vu left = split_whole(at.x, &s->tx[n]), top = split_whole(at.y, &s->ty[n]);
        const vu whole_x = (vu)at.whole_x - (WHOLE_BIAS + (unsigned)(BEFORE + from.left)),
                 whole_y = (vu)at.whole_y - (WHOLE_BIAS + (unsigned)(BEFORE + from.top));
        const vu base = opaque(whole_y * from.stride + whole_x * from.bytes);
        s->offset[n] = (vi)opaque(top * from.stride + (left * from.bytes + base));
        if (inside) continue;
        s->outside[n] = (left + whole_x >= (unsigned)a->columns) | (top + whole_y >= (unsigned)a->rows);
        s->offset[n] = ipick(s->outside[n], 0, s->offset[n]);
    }
}

/* With more taps or narrower vectors, permuting is no quicker than gathering. */
INLINE pixel sample_strip(plane from, const strip *s, int n, rn_type type, int channels, bool staged) {
    const rn_type words = staged && channels == 1 ? RN_F32 : type;
    places at;
    if (LANES == 16 && TAPS == 2 && staged && find_near_places(&s->offset[n], &at))
        return sample_inside(from.data, (int)from.stride, &at, s->tx[n], s->ty[n], words, channels, staged);
    at = any_places(&s->offset[n]);
    return sample_inside(from.data, (int)from.stride, &at, s->tx[n], s->ty[n], words, channels, staged);
}

/* No window of an INSIDE tile needs a test. Nor does any result of a WHOLE one. */
typedef enum tile_kind { TESTED, INSIDE, WHOLE } tile_kind;

/* The `patch` is read if it is `staged`. */
INLINE void warp_strips(const warp_args *a, const tile_matrix *matrix, tile_kind kind, bool staged,
                        const float *patch, rn_tile tile, rn_type type, int channels) {
    enum { STARTS = PER_DEVICE(LANES, TILE_W) };
    const int bytes = channels * rn_element_bytes(type);
    const int width = kind == WHOLE ? TILE_W : a->to.width - tile.x,
              height = kind == WHOLE ? TILE_H : rn_min(TILE_H, a->to.height - tile.y);
    const int lines =
        LANES > 1 || TAPS > 4 ? 1 : (kind == WHOLE && staged ? 16 : 8) / TAPS / (bytes > 4 ? 2 : 1);
    const int vectors = PER_DEVICE(rn_min(STRIP, rn_ceil_div(width, LANES)), lines);
    const plane image = {rn_view_row(&a->from, 0, tile.z), (unsigned)a->from.stride, (unsigned)bytes, 0, 0};
    const plane copy = {(const uint8_t *)patch, 4U * (unsigned)matrix->pitch, 4, matrix->box.left,
                        matrix->box.top};
    const plane from = staged ? copy : image;
    /* A weighed sum of the constant is only near it, unless it is then rounded. */
    const bool tested = kind == TESTED, fills = kind == INSIDE && rn_is_float(type) && !matrix->inside &&
                                                a->edge.mode == RN_BORDER_CONSTANT;
    const bool skewed = is_rgb_bytes(type, channels) &&
                        !pixels_are_plain(rn_view_row(&a->to, 0, tile.z), a->to.stride, type, channels);
    uint8_t *corner = rn_view_row(&a->to, tile.y, tile.z) + (ptrdiff_t)tile.x * bytes;
    FOR_TURNS(item, STARTS * rn_ceil_div(height, lines)) {
        const int x = (int)((unsigned)item % STARTS), y = (int)((unsigned)item / STARTS) * lines;
        strip s;
        pixel p[STRIP];
        if (!tested || matrix->serves)
            place_strip(a, matrix, true, is_fine(type), !tested, from, tile, x, y, vectors, &s);
        else
            place_strip(a, matrix, false, false, false, from, tile, x, y, vectors, &s);
        if (!tested || a->rows)
            EACH_VECTOR(n) {
                if (tested && LANES > 1 && !any_lane(s.outside[n] == 0)) continue;
                if (!staged)
                    prefetch(from.data,
                             first(s.offset[n]) + (ptrdiff_t)(TAPS - 1) * from.stride + TILE_W * bytes);
                const pixel sampled = sample_strip(from, &s, n, type, channels, staged);
                TIMES(c, channels) p[n].channel[c] = sampled.channel[c];
            }
        uint8_t *to = corner + y * a->to.stride + x * bytes;
        EACH_VECTOR(n) {
            if (fills) fill_far_lanes(a, tile.z, by_matrix(matrix, x, y, n), channels, &p[n]);
            if (tested && any_lane(s.outside[n]))
                p[n] = sample_border(a, tile.z,
                                     position_of(a, matrix, matrix->serves, is_fine(type), tile, x, y, n),
                                     s.outside[n], p[n], channels);
            prefetch(to, TILE_W * bytes);
            if (kind == WHOLE && skewed)
                store_pixels(to, type, channels, RUN * LANES, p[n].channel);
            else if (kind == WHOLE)
                store_whole_pixels(to, type, channels, p[n].channel);
            else
                store_pixels(to, type, channels, y + n * NEXT_Y < height ? width - x - n * NEXT_X : 0,
                             p[n].channel);
            to += PER_DEVICE(LANES * bytes, a->to.stride);
        }
    }
}

INLINE void fill_tile(const warp_args *a, rn_tile tile, rn_type type, int channels) {
    const ptrdiff_t bytes = channels * rn_element_bytes(type);
    vf fill[4];
    TIMES(c, channels) fill[c] = splat(a->edge.value[c + tile.z]);
    FOR_TURNS(item, TILE_W * rn_min(TILE_H, a->to.height - tile.y)) {
        const int x = tile.x + item % TILE_W;
        store_pixels(rn_view_row(&a->to, tile.y + item / TILE_W, tile.z) + x * bytes, type, channels,
                     a->to.width - x, fill);
    }
}

INLINE void warp_tile(const warp_args *a, rn_tile tile, rn_type type, int channels) {
    TILE_MATRIX(matrix, a, tile, TAPS, is_fine(type));
    const bool whole = TAPS <= 4 && tile.x + TILE_W <= a->to.width && tile.y + TILE_H <= a->to.height &&
                       (is_rgb_bytes(type, channels) ||
                        pixels_are_plain(rn_view_row(&a->to, 0, tile.z), a->to.stride, type, channels));
    if (matrix.missed) {
        fill_tile(a, tile, type, channels);
    } else if (fits_a_word(type, channels) && matrix.pitch && a->rows) {
        enum { SLACK = PER_DEVICE(LANES, 0) };
        SCRATCH float room[SLACK + PATCH_WORDS + RUN + SLACK];
        float *patch = room + SLACK;
        stage_patch(a, tile.z, &matrix, type, channels, patch);
        if (LANES == 1 && whole && (matrix.inside || a->edge.mode != RN_BORDER_CONSTANT))
            warp_strips(a, &matrix, WHOLE, true, patch, tile, type, channels);
        else
            warp_strips(a, &matrix, INSIDE, true, patch, tile, type, channels);
    } else if (!fits_a_word(type, channels) && whole && matrix.inside) {
        warp_strips(a, &matrix, WHOLE, false, NULL, tile, type, channels);
    } else {
        warp_strips(a, &matrix, TESTED, false, NULL, tile, type, channels);
    }
}

#endif
