/* The last step: camera RGB on the output's grid.
 *
 * A finer grid starts from the picture, interpolated. Its own sums, gathered with a narrower kernel, say how
 * far the samples stand from that: luma detail that only several frames together hold. Where they add
 * nothing, as from one frame or a tripod, the smooth enlargement stays. */
#include "burst/finish_lanes.h"
#include "burst/motion_lanes.h"

enum {
    THREADS = 256,
    TILE_W = PER_DEVICE(128, 32),
    TILE_H = 32,
    HALO = RN_ENLARGE_REACH,
    PITCH = PADDED(TILE_W + 2 * HALO) + 2 * (LANES - 1),
    ROWS = TILE_H + 2 * HALO
};

#define LEAST_WEIGHT 0.1f /* with less than this, the samples hardly move the base */
#define HALF_KEPT 3.0f    /* the energy at which half of their excess is kept, in variances */

INLINE void emit_pixels(const emit_args *a, int x, int y, const vf *picture) {
    vf z[3];
    to_channels(&a->tone, picture, z);
    emit_channels(&a->tone, &a->out, x, a->out.top + y, a->out.result.width - x, z);
}

KERNEL(emit, TILE_W, TILE_H) {
    FOR_TILE(x, y, TILE_W, TILE_H) {
        if (tile.x + x >= a->out.result.width || tile.y + y >= a->out.result.height) continue;
        vf picture[RN_PICTURE_PLANES];
        UNROLL
        for (int i = 0; i < RN_PICTURE_PLANES; i++)
            picture[i] = load(rn_band_row(&a->picture, i, a->out.top + tile.y + y) + tile.x + x);
        emit_pixels(a, tile.x + x, tile.y + y, picture);
    }
}

typedef struct stage {
    float base[RN_PICTURE_PLANES][ROWS][PITCH];
    float weighted[ROWS][PITCH], weight[ROWS][PITCH]; /* the samples' excess over the base */
    float luma[ROWS][PITCH], energy[ROWS][PITCH];
} stage;

/* Interpolates the picture at output pixels, and returns luma's slope for each sensor pixel. */
INLINE point interpolate(const enlarge_args *a, int x, int y, vf *picture) {
    const rn_band *from = &a->picture;
    const int margin = RN_ENLARGE_REACH + 1; /* positions start this far before the image */
    const between across =
        locate(to_sensor(lane_position(x), from->width, a->sums.width) + (float)margin, 1 << 22);
    const between down =
        locate(to_sensor(splat((float)y), from->height, a->sums.height) + (float)margin, 1 << 22);
    point slope = {0};
    UNROLL
    for (int i = 0; i < RN_PICTURE_PLANES; i++) {
        const float *above = rn_band_row(from, i, first(down.index) - margin) - margin,
                    *below = above + from->pitch;
        const vf nw = look_up(above, across.index), ne = look_up(above + 1, across.index);
        const vf sw = look_up(below, across.index), se = look_up(below + 1, across.index);
        const vf north = mix(nw, ne, across.fraction), south = mix(sw, se, across.fraction);
        picture[i] = mix(north, south, down.fraction);
        if (i == RN_LUMA) slope = make_point(mix(ne - nw, se - sw, down.fraction), south - north);
    }
    return slope;
}

INLINE void measure_excess(const enlarge_args *a, stage *s, int x, int y, int column, int row) {
    vf picture[RN_PICTURE_PLANES], z[3], weighted = splat(0.0f), total = weighted, plain = splat(NO_WEIGHT);
    const point slope = interpolate(a, column, row, picture);
    to_channels(&a->tone, picture, z);
    UNROLL
    for (int c = 0; c < 3; c++) {
        vf weight;
        const vf mean = read_mean(&a->tone, &a->sums, c, column, row, &weight);
        const float worth = a->tone.luma[c] * (c == 1 ? 2.0f : 4.0f);
        weighted += (mean - z[c]) * weight * worth, total += weight * worth, plain += weight;
        store(&s->base[c][y][x], picture[c]);
    }
    const point offset = make_point(read_band(&a->sums, RN_OFFSET, column, row),
                                    read_band(&a->sums, RN_OFFSET + 1, column, row));
    /* Mirrored sums do not belong to the base at their place. */
    const vm real = (lane_index(column) >= 0) & (lane_index(column) < a->sums.width) & (isplat(row) >= 0) &
                    (isplat(row) < a->sums.height);
    store(&s->weighted[y][x], pick(real, weighted - dot(slope, offset) * total / plain, 0.0f));
    store(&s->weight[y][x], pick(real, total, 0.0f));
}

/* Along an edge that runs across or down, the excess alternates with the mosaic's period, as each pixel's
 * samples come from other colours and frames. The mean of its two neighbours along the edge cancels that. */
INLINE vf without_zipper(const float *excess, const float *base) {
    vf change[2] = {0}; /* of the base, across and down */
    UNROLL
    for (int i = -1; i <= 1; i++) {
        change[0] += square(load(base + i * PITCH + 2) - load(base + i * PITCH - 2));
        change[1] += square(load(base + i + 2 * PITCH) - load(base + i - 2 * PITCH));
    }
    const vf upright = (change[0] - change[1]) / (change[0] + change[1] + 1e-9f);
    const vf along = pick(upright > 0.0f, load(excess - PITCH) + load(excess + PITCH),
                          load(excess - 1) + load(excess + 1));
    return mix(load(excess), along * 0.5f, square(square(upright)) * 0.7f);
}

KERNEL(enlarge, TILE_W, TILE_H) {
    SCRATCH stage s;
    const int width = PADDED(a->out.result.width - tile.x), height = a->out.result.height - tile.y;
    const float scale = (float)a->sums.width / (float)a->picture.width;
    /* A finer grid has more gaps between samples to fill, and more of the pixels' own blur to undo. */
    const float spread = 0.015f * scale * scale * scale * scale, sharpening = 1.3f * (scale - 1);

    FOR_TILE(x, y, TILE_W + 2 * HALO, ROWS) {
        if (x < width + 2 * HALO && y < height + 2 * HALO)
            measure_excess(a, &s, x, y, tile.x + x - HALO, a->out.top + tile.y + y - HALO);
    }
    SYNC();
    FOR_TILE(x, y, TILE_W + 4, TILE_H + 4) {
        if (x >= width + 4 || y >= height + 4) continue;
        const vf weighted =
            load(&s.weighted[y + 1][x + 1]) + blur_3x3(&s.weighted[y + 1][x + 1], 1, PITCH) * spread;
        const vf weight = load(&s.weight[y + 1][x + 1]) +
                          blur_3x3(&s.weight[y + 1][x + 1], 1, PITCH) * spread + LEAST_WEIGHT;
        const vf excess = weighted / weight;
        store(&s.luma[y][x], excess);
        store(&s.energy[y][x], square(excess) * weight);
    }
    SYNC();
    FOR_TILE(x, y, TILE_W + 2, TILE_H + 2) {
        if (x >= width + 2 || y >= height + 2) continue;
        const vf base = load(&s.base[RN_LUMA][y + 2][x + 2]);
        const vf excess = without_zipper(&s.luma[y + 1][x + 1], &s.base[RN_LUMA][y + 2][x + 2]);
        const vf ratio = square(blur_3x3(&s.energy[y + 1][x + 1], 1, PITCH) /
                                (sample_variance(&a->tone, 1, base) * HALF_KEPT));
        store(&s.weighted[y][x], base + excess * (1.0f - 1.0f / (1.0f + ratio)));
    }
    SYNC();
    FOR_TILE(x, y, TILE_W, TILE_H) {
        if (tile.x + x >= a->out.result.width || y >= height) continue;
        const vf luma = load(&s.weighted[y + 1][x + 1]);
        const vf picture[] = {luma + (luma - blur_3x3(&s.weighted[y + 1][x + 1], 1, PITCH)) * sharpening,
                              load(&s.base[RN_RED][y + HALO][x + HALO]),
                              load(&s.base[RN_BLUE][y + HALO][x + HALO])};
        emit_pixels(a, tile.x + x, tile.y + y, picture);
    }
}
