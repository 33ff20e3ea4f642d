/* Restores all three channels from whatever weight each gathered: from one frame's mosaic to a full stack.
 *
 * Differences between channels are smooth along an edge. They are estimated across and down, and the steadier
 * direction is believed. Every channel's mean, moved by its difference, then measures green; the measurements
 * are mixed by their precision. A channel that is known well enough keeps its own value. */
#include "burst/finish_lanes.h"

enum {
    THREADS = 256,
    TILE_W = PER_DEVICE(120, 32),
    TILE_H = PER_DEVICE(32, 16),
    HALO = RN_DEMOSAIC_REACH,
    PITCH = PADDED(TILE_W + 2 * HALO) + 2 * (LANES - 1),
    ROWS = TILE_H + 2 * HALO,
    INNER_PITCH = PADDED(PADDED(TILE_W) + HALO) + LANES - 1,
    INNER_ROWS = TILE_H + HALO
};

typedef struct stage {
    float weighted[3][ROWS][PITCH], weight[3][ROWS][PITCH];
    /* [down][blue]: green less the other channel, and the weight behind that */
    float difference[2][2][INNER_ROWS][INNER_PITCH], support[2][2][INNER_ROWS][INNER_PITCH];
} stage;

INLINE vf binomial_5(const float *p, int step) {
    return load(p - 2 * step) + load(p + 2 * step) + (load(p - step) + load(p + step)) * 4.0f +
           load(p) * 6.0f;
}

/* Along a line; where that may be empty, with some of the lines beside it. */
INLINE vf sum_line(const float *p, int down, float beside) {
    const int along = down ? PITCH : 1, across = down ? 1 : PITCH;
    const vf own = binomial_5(p, along);
    return beside > 0 ? own + (binomial_5(p - across, along) + binomial_5(p + across, along)) * beside : own;
}

INLINE void find_differences(stage *s, int x, int y, float beside) {
    UNROLL
    for (int down = 0; down < 2; down++) {
        vf mean[3], weight[3];
        UNROLL
        for (int c = 0; c < 3; c++) {
            weight[c] = sum_line(&s->weight[c][y + 2][x + 2], down, beside) + NO_WEIGHT;
            mean[c] = sum_line(&s->weighted[c][y + 2][x + 2], down, beside) / weight[c];
        }
        UNROLL
        for (int blue = 0; blue < 2; blue++) {
            store(&s->difference[down][blue][y][x], mean[1] - mean[2 * blue]);
            store(&s->support[down][blue][y][x], vmin(weight[1], weight[2 * blue]));
        }
    }
}

/* Over three lines of one direction: each difference's weighted sum and weight. Returns how much they vary
 * along the lines. */
INLINE vf read_direction(const stage *s, int down, int x, int y, vf *sum, vf *weight) {
    const int along = down ? INNER_PITCH : 1, across = down ? 1 : INNER_PITCH;
    vf variation = splat(0.0f);
    UNROLL
    for (int blue = 0; blue < 2; blue++) {
        sum[blue] = weight[blue] = splat(0.0f);
        UNROLL
        for (int line = -1; line <= 1; line++) {
            const float *p = &s->difference[down][blue][y + 2][x + 2] + line * across;
            const vf w = load(&s->support[down][blue][y + 2][x + 2] + line * across) * (line ? 1.0f : 6.0f);
            const vf d[5] = {load(p - 2 * along), load(p - along), load(p), load(p + along),
                             load(p + 2 * along)};
            sum[blue] += w * (d[1] + d[3]) * 0.5f;
            weight[blue] += w;
            variation += w * (square(d[0] - d[2]) + square(d[1] - d[3]) + square(d[4] - d[2]));
        }
    }
    return variation / (weight[0] + weight[1]);
}

/* Green's mean over the 3x3 round a pixel, and the square of its change from side to side. */
INLINE vf read_green(const stage *s, int x, int y, vf *change_squared) {
    vf sums[2][5]; /* [weights][left, right, top, bottom, all] */
    UNROLL
    for (int i = 0; i < 2; i++) {
        const float *p = i ? &s->weight[1][y + HALO][x + HALO] : &s->weighted[1][y + HALO][x + HALO];
        UNROLL
        for (int side = 0; side < 4; side++) {
            const int along = side < 2 ? PITCH : 1, out = (side < 2 ? 1 : PITCH) * (side % 2 ? 1 : -1);
            sums[i][side] =
                load(p + out - along) + load(p + out) * 2.0f + load(p + out + along) + (i ? NO_WEIGHT : 0);
        }
        sums[i][4] = sums[i][0] + sums[i][1] + (load(p - PITCH) + load(p) * 2.0f + load(p + PITCH)) * 2.0f;
    }
    *change_squared = square(sums[0][1] / sums[1][1] - sums[0][0] / sums[1][0]) +
                      square(sums[0][3] / sums[1][3] - sums[0][2] / sums[1][2]);
    return sums[0][4] / sums[1][4];
}

KERNEL(demosaic, TILE_W, TILE_H) {
    SCRATCH stage s;
    const rn_tone *tone = &a->tone;
    if (tile.x >= a->window.width || tile.y >= a->window.height) return;
    const int left = a->window.left + tile.x, top = a->window.top + tile.y;
    const int width = PER_DEVICE(rn_min(TILE_W, a->window.width - tile.x), TILE_W);
    const int height = PER_DEVICE(rn_min(TILE_H, a->window.height - tile.y), TILE_H);

    FOR_TILE(x, y, PADDED(width) + 2 * HALO, height + 2 * HALO) {
        UNROLL
        for (int c = 0; c < 3; c++) {
            vf weight;
            const vf z = read_mean(tone, &a->sums, c, left + x - HALO, top + y - HALO, &weight);
            store(&s.weighted[c][y][x], z * weight);
            store(&s.weight[c][y][x], weight);
        }
    }
    SYNC();
    if (a->beside > 0)
        FOR_TILE(x, y, PADDED(width) + HALO, height + HALO) find_differences(&s, x, y, a->beside);
    else
        FOR_TILE(x, y, PADDED(width) + HALO, height + HALO) find_differences(&s, x, y, 0);
    SYNC();
    FOR_TILE(x, y, width, height) {
        if (tile.x + x >= a->window.width || tile.y + y >= a->window.height) continue;
        vf weighted[3], weight[3], total = splat(NO_WEIGHT);
        UNROLL
        for (int c = 0; c < 3; c++) {
            weighted[c] = load(&s.weighted[c][y + HALO][x + HALO]);
            weight[c] = load(&s.weight[c][y + HALO][x + HALO]);
            total += weight[c];
        }
        const vf per_weight = 1.0f / total;
        /* Noise is judged at a smoothed level: by its own, a darkened sample would seem precise. */
        vf green_change;
        const vf level = read_green(&s, x, y, &green_change);
        /* 1 when every sample fell on the centre; about 0.55 when they fell anywhere. */
        const vf nearness =
            vclamp(read_band(&a->sums, RN_NEARNESS, left + x, top + y) * per_weight, 0.4f, 1.0f);
        const vf noise = sample_variance(tone, 1, level) * nearness * per_weight;

        vf sum[2][2], support[2][2], variation[2], difference[3] = {0};
        UNROLL
        for (int down = 0; down < 2; down++)
            variation[down] = read_direction(&s, down, x, y, sum[down], support[down]);
        const vf calm = noise + 1e-9f;
        const vf trust_across = square((variation[1] + calm) / (variation[0] + calm));
        UNROLL
        for (int blue = 0; blue < 2; blue++)
            difference[2 * blue] = (sum[0][blue] * trust_across + sum[1][blue]) /
                                   (support[0][blue] * trust_across + support[1][blue]);

        /* How far a channel may truly stray from its smooth difference, and what a sample's being off-centre
         * adds to its noise. The factors were chosen on the training photos. */
        const vf steadiest = vmin(variation[0], variation[1]);
        const vf stray = vmax(steadiest - noise * 12.0f, 0.0f) * 0.6f + 1e-6f;
        const vf jitter = (1.0f - nearness) * (variation[0] + variation[1]) * 0.5f;
        /* At the edge of something red or blue, level green must not take on their jitter as a zipper. */
        const vf green_jitter = vmin(jitter, (1.0f - nearness) * green_change);
        vf precision[3]; /* of each unit of weight */
        vf green = splat(0.0f), precisions = splat(NO_WEIGHT), quiet = splat(NO_WEIGHT), error[3], lift[3];
        UNROLL
        for (int c = 0; c < 3; c++) {
            const vf own_level = vmax(level - difference[c], tone->root),
                     variance = sample_variance(tone, c, own_level) * nearness;
            /* A square root lowers the mean of a noisy value, which would darken and tint the shadows. */
            lift[c] = variance / (own_level * 2.0f * vmax(total * (c == 1 ? 0.5f : 0.25f), nearness));
            error[c] = stray * (c == 1 ? 0.025f : 1.0f);
            precision[c] = 1.0f / (error[c] * weight[c] + variance + (c == 1 ? green_jitter : jitter));
            green += precision[c] * (weighted[c] + difference[c] * weight[c]);
            precisions += precision[c] * weight[c];
            quiet += weight[c] / variance;
        }
        green /= precisions;
        vf z[3];
        UNROLL
        for (int c = 0; c < 3; c++) {
            const vf smooth = green - difference[c];
            z[c] = smooth + (weighted[c] - smooth * weight[c]) * precision[c] * error[c] + lift[c];
        }
        const vf picture[] = {z[0] * tone->luma[0] + z[1] * tone->luma[1] + z[2] * tone->luma[2], z[0] - z[1],
                              z[2] - z[1]};
        UNROLL
        for (int i = 0; i < RN_PICTURE_PLANES; i++)
            store(rn_band_row(&a->picture, i, top + y) + left + x, picture[i]);
        if (!a->quality.data) continue;
        store(rn_band_row(&a->quality, RN_VARIANCE, top + y) + left + x, 1.0f / quiet);
        store(rn_band_row(&a->quality, RN_BLUR, top + y) + left + x,
              vmin((1.0f - nearness) * (1 / 0.45f), 1.0f));
    }
}
KERNEL_MANY(demosaic, TILE_W, TILE_H)
