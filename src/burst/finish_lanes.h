/* Lane arithmetic that the finishing kernels share. */
#ifndef RN_BURST_FINISH_LANES_H
#define RN_BURST_FINISH_LANES_H

#include "burst/finish_kernel.h"
#include "core/lanes.h"

#define NO_WEIGHT 1e-12f /* keeps 0 / 0 at 0 */

/* The curve turns straight at z = root / 2, well below black. */
INLINE vf compress(const rn_tone *tone, vf light) {
    const vf above = light + 0.75f * tone->knee;
    return vsqrt(vmax(above, 0.0f) + 0.25f * tone->knee) + vmin(above, 0.0f) * (1 / tone->root);
}

INLINE vf expand(const rn_tone *tone, vf z) {
    const vf above = z - 0.5f * tone->root;
    return above * (vmax(above, 0.0f) + tone->root) - 0.75f * tone->knee;
}

INLINE vf sample_variance(const rn_tone *tone, int colour, vf z) {
    const vf light = square(vmax(z, tone->root));
    return vmax(tone->a[colour] + tone->b[colour] / light, light * tone->steep);
}

/* Mirrors about the first and last pixel, which keeps the Bayer phase. */
INLINE vi mirror(vi i, int side) {
    const vi up = imax(i, -i);
    return imax(imin(up, 2 * (side - 1) - up), 0);
}

/* One plane of a band at any position. */
INLINE vf read_band(const rn_band *band, int plane, int x, int y) {
    const int row = rn_clamp(first(mirror(isplat(y), band->height)), band->top, band->top + band->rows - 1);
    const float *p = rn_band_row(band, plane, row);
    if (LANES > 1 && x >= 0 && x + LANES <= band->width) return load(p + x);
    return gather(p, mirror(lane_index(x), band->width));
}

/* A channel's mean, in z, and its weight. */
INLINE vf read_mean(const rn_tone *tone, const rn_band *sums, int colour, int x, int y, vf *weight) {
    *weight = read_band(sums, RN_WEIGHT + colour, x, y);
    return compress(tone,
                    read_band(sums, RN_SUM + colour, x, y) * tone->balance[colour] / (*weight + NO_WEIGHT));
}

INLINE void to_channels(const rn_tone *tone, const vf *picture, vf *z) {
    z[1] = picture[RN_LUMA] - picture[RN_RED] * tone->luma[0] - picture[RN_BLUE] * tone->luma[2];
    z[0] = z[1] + picture[RN_RED];
    z[2] = z[1] + picture[RN_BLUE];
}

/* Integers end at black. Cutting each channel there would leave most of the noisiest, and tint black magenta,
 * so in faint light colour is faded until it could swing as far below luma as above it. */
INLINE void fade_to_black(const rn_tone *tone, vf *light) {
    const vf luma = light[0] * tone->luma[0] + light[1] * tone->luma[1] + light[2] * tone->luma[2];
    const vf swing = vmax(vmax(vabs(light[0] - luma), vabs(light[1] - luma)), vabs(light[2] - luma));
    const vf fade = vclamp(1.0f - luma / (swing + NO_WEIGHT), 0.0f, 1.0f) *
                    vclamp(2.0f - luma * (1 / tone->faint), 0.0f, 1.0f);
    UNROLL
    for (int c = 0; c < 3; c++) light[c] = mix(light[c], luma, fade);
}

/* Whether a channel's samples within two pixels are all at white. Finishing lends such a channel the others'
 * detail, and an editor would then no longer see that it has clipped. */
INLINE vm is_clipped(const rn_outlet *out, int colour, int x, int y) {
    const rn_band *sums = &out->sums;
    const vi column =
        iclamp(to_int((lane_position(x) + 0.5f) * ((float)sums->width / (float)out->result.width)), 2,
               sums->width - 3);
    const int row =
        rn_clamp((int)(((float)y + 0.5f) * ((float)sums->height / (float)out->height)), 2, sums->height - 3);
    vf least = splat(0.0f) /* excess over white */, total = least;
    for (int k = 0; k < 5 && any_lane(least >= 0.0f); k++) {
        const int away = (k + 1) / 2, line = row + (k % 2 ? away : -away);
        for (int i = -2; i <= 2; i++) {
            const vf weight = look_up(rn_band_row(sums, RN_WEIGHT + colour, line) + i, column);
            least =
                vmin(least, look_up(rn_band_row(sums, RN_SUM + colour, line) + i, column) - weight * 0.998f);
            total += weight;
        }
    }
    return (least >= 0.0f) & (total > 0.0f);
}

/* Writes the first `count` lanes; `y` is a row of the whole image. */
INLINE void emit_channels(const rn_tone *tone, const rn_outlet *out, int x, int y, int count, const vf *z) {
    const rn_array *result = &out->result;
    char *pixel = (char *)result->data + (y - out->top) * result->row_stride + x * result->pixel_stride;
    vf light[3];
    UNROLL
    for (int c = 0; c < 3; c++) light[c] = expand(tone, out->grey ? (z[0] + z[1] + z[2]) * (1.0f / 3) : z[c]);
    if (result->type == RN_U16) fade_to_black(tone, light);
    UNROLL
    for (int c = 0; c < 3; c++) {
        vf signal = light[c] * (1 / tone->balance[c]);
        const vm bright = signal > 0.5f;
        if (any_lane(bright)) signal = pick(bright & is_clipped(out, c, x, y), 1.0f, signal);
        if (result->type == RN_U16)
            store_some_u16((uint16_t *)pixel + c, 3, count, signal * 65535.0f);
        else
            store_some((float *)pixel + c, 3, count, signal);
    }
}

/* The binomial 1 2 1 each way, over pixels `across` and rows `down` floats apart. */
INLINE vf blur_3x3(const float *p, int across, int down) {
    vf row[3];
    UNROLL
    for (int i = 0; i < 3; i++) {
        const float *q = p + (i - 1) * down;
        row[i] = load(q - across) + load(q + across) + load(q) * 2.0f;
    }
    return (row[0] + row[2] + row[1] * 2.0f) * (1.0f / 16);
}

#endif
