/* The network's inputs. They have their local mean taken out and are divided by a power of the local
 * contrast, so that one set of weights serves faint and strong detail, half precision is ample, and a flat
 * patch gets next to no correction. Changing any of this changes the model files' format. */
#include "burst/finish_lanes.h"
#include "burst/restore_kernel.h"
#include "core/lanes_math.h"

enum {
    THREADS = 256,
    TILE_W = PER_DEVICE(64, 16), /* in cells */
    TILE_H = PER_DEVICE(16, 8),
    CELL_PITCH = PADDED(TILE_W + 2),
    CELL_ROWS = TILE_H + 2,
    PITCH = 2 * CELL_PITCH,
    ROWS = 2 * CELL_ROWS
};

#define USUAL_CONTRAST 0.04f
#define CONTRAST_POWER 0.75f
#define LEAST_CONTRAST 0.001f

typedef struct stage {
    float base[3][ROWS + 2][PADDED(PITCH + 2)];                                  /* in z */
    float excess[3][ROWS][PITCH], weight[3][ROWS][PITCH], nearness[ROWS][PITCH]; /* of the samples */
    float mean[3][CELL_ROWS][CELL_PITCH], square[CELL_ROWS][CELL_PITCH];         /* in opponent colours */
} stage;

INLINE void to_opponents(const vf *z, vf *opponent) {
    opponent[0] = (z[0] + z[2]) * 0.25f + z[1] * 0.5f, opponent[1] = z[0] - z[1], opponent[2] = z[2] - z[1];
}

INLINE vf energy(const vf *opponent) {
    return square(opponent[0]) + (square(opponent[1]) + square(opponent[2])) * 0.25f;
}

/* How far each channel's samples lie above the base, at the place where they fell. */
INLINE void measure(const rn_cells *cells, stage *s, int x, int y, int column, int row) {
    const int down = PADDED(PITCH + 2);
    const float scale = 1 / (1 - cells->enlargement);
    const vm mirrored = (lane_index(column) < 0) | (lane_index(column) >= cells->sums.width) |
                        (isplat(row) < 0) | (isplat(row) >= cells->sums.height);
    UNROLL
    for (int c = 0; c < 3; c++) {
        const float *base = &s->base[c][y + 1][x + 1];
        vf weight;
        vf excess = read_mean(&cells->tone, &cells->sums, c, column, row, &weight) - load(base);
        if (cells->has_moments) {
            const vf slant =
                read_band(&cells->sums, RN_MOMENTS + 2 * c, column, row) * (load(base + 1) - load(base - 1)) +
                read_band(&cells->sums, RN_MOMENTS + 2 * c + 1, column, row) *
                    (load(base + down) - load(base - down));
            excess -= pick(mirrored, 0.0f, slant * (0.5f * scale) / (weight + NO_WEIGHT));
        }
        store(&s->excess[c][y][x], excess);
        store(&s->weight[c][y][x], weight);
    }
    store(&s->nearness[y][x], read_band(&cells->sums, RN_NEARNESS, column, row));
}

/* Pixel 0 to 3 of a cell. */
#define OF_CELL(plane, pixel) load_evens(&(plane)[2 * y + (pixel) / 2][2 * x + (pixel) % 2])
#define BASE(c, pixel) load_evens(&s->base[c][2 * y + 1 + (pixel) / 2][2 * x + 1 + (pixel) % 2])

/* Turns a cell's weights into shares from 0 to 1, and its excesses into what those shares vouch for. Returns
 * the mean weight. */
INLINE vf read_samples(const stage *s, int x, int y, vf share[12], vf excess[12]) {
    vf mean = splat(0.0f);
    UNROLL
    for (int i = 0; i < 12; i++) mean += share[i] = OF_CELL(s->weight[i % 3], i / 3);
    mean *= 1.0f / 12;
    UNROLL
    for (int i = 0; i < 12; i++) {
        share[i] /= share[i] + mean + 0.02f;
        excess[i] = OF_CELL(s->excess[i % 3], i / 3) * share[i];
    }
    return mean;
}

INLINE void summarise_cell(stage *s, int x, int y) {
    vf share[12], excess[12], mean[3] = {0}, squares = splat(0.0f);
    read_samples(s, x, y, share, excess);
    UNROLL
    for (int i = 0; i < 12; i++) squares += square(excess[i]);
    UNROLL
    for (int pixel = 0; pixel < 4; pixel++) {
        const vf z[] = {BASE(0, pixel), BASE(1, pixel), BASE(2, pixel)};
        vf opponent[3];
        to_opponents(z, opponent);
        squares += energy(opponent);
        UNROLL
        for (int i = 0; i < 3; i++) mean[i] += opponent[i];
    }
    UNROLL
    for (int i = 0; i < 3; i++) store(&s->mean[i][y][x], mean[i] * 0.25f);
    store(&s->square[y][x], squares * 0.25f);
}

/* Fills three blocks of features, and returns the unit of the corrections. */
INLINE vf describe_cell(const rn_cells *cells, const stage *s, int x, int y, vf feature[3][RN_BLOCK]) {
    vf level[3];
    UNROLL
    for (int i = 0; i < 3; i++) level[i] = blur_3x3(&s->mean[i][y][x], 1, CELL_PITCH);
    const vf variance = vmax(blur_3x3(&s->square[y][x], 1, CELL_PITCH) - energy(level), 0.0f);
    const vf octaves =
        vlog2((variance + LEAST_CONTRAST * LEAST_CONTRAST) * (1 / (USUAL_CONTRAST * USUAL_CONTRAST))) * 0.5f;
    const vf unit = vexp2(octaves * CONTRAST_POWER) * USUAL_CONTRAST, per_unit = 1.0f / unit;

    const vf weight = read_samples(s, x, y, feature[2], feature[1]) + 0.02f;
    vf nearness = splat(0.24f), least_share = splat(1.0f);
    UNROLL
    for (int i = 0; i < 12; i++) least_share = vmin(least_share, feature[2][i]);
    UNROLL
    for (int pixel = 0; pixel < 4; pixel++) {
        const vf z[] = {BASE(0, pixel), BASE(1, pixel), BASE(2, pixel)};
        to_opponents(z, feature[0] + 3 * pixel);
        nearness += OF_CELL(s->nearness, pixel);
    }
    UNROLL
    for (int i = 0; i < 12; i++) {
        feature[0][i] = (feature[0][i] - level[i % 3]) * per_unit * (i % 3 ? 1.5f : 1.0f);
        feature[1][i] *= per_unit * 4.0f;
        feature[2][i] = (feature[2][i] - 0.35f) * 1.5f;
    }

    nearness /= weight * 12.0f;
    const vf green = level[0] - (level[1] + level[2]) * 0.25f,
             z[] = {green + level[1], green, green + level[2]};
    vf clipping = splat(0.0f), noisiest = clipping;
    UNROLL
    for (int c = 0; c < 3; c++) {
        const vf noise = vsqrt(vmax(sample_variance(&cells->tone, c, z[c]), 0.0f) * nearness / weight);
        feature[1][12 + c] = vmin(noise * per_unit, 8.0f);
        noisiest = vmax(noisiest, noise);
        clipping = vmax(clipping, z[c] / sqrtf(cells->tone.balance[c] + cells->tone.knee) * 8.0f - 7.0f);
    }
    feature[0][12] = level[0] * 2.0f - 1.0f, feature[0][13] = level[1] * 3.0f,
    feature[0][14] = level[2] * 3.0f;
    feature[0][15] = octaves * 0.4f;
    feature[1][15] = vmin(clipping, 1.5f);
    /* More frames than training saw only lower the noise. */
    feature[2][12] = vlog2(vmin(weight, 8.0f)) * 0.4f;
    feature[2][13] = nearness * 3.0f - 2.0f;
    feature[2][14] = splat(cells->enlargement * 3.0f - 0.5f);
    feature[2][15] = splat(0.5f); /* beside the zeros outside, this shows where the image ends */

    /* Where clean samples of every colour fell on every pixel, the base is right already. */
    const vf doubt = 0.05f + vmax(1.0f - nearness, 0.0f) * 5.0f + vmax(1.0f - least_share * 8.0f, 0.0f) +
                     cells->enlargement * 10;
    return vmin(unit * doubt + noisiest * 4.0f, unit);
}

KERNEL(describe, TILE_W, TILE_H) {
    SCRATCH stage s;
    const rn_cells *cells = &a->cells;
    const int left = cells->left + 2 * tile.x - 2, top = cells->top + 2 * tile.y - 2;
    const int width = PER_DEVICE(rn_min(TILE_W, a->width - tile.x), TILE_W) + 2;
    const int height = PER_DEVICE(rn_min(TILE_H, a->height - tile.y), TILE_H) + 2;

    FOR_TILE(x, y, PADDED(2 * width) + 2, 2 * height + 2) {
        vf picture[RN_PICTURE_PLANES], z[3];
        UNROLL
        for (int i = 0; i < RN_PICTURE_PLANES; i++)
            picture[i] = read_band(&cells->base, i, left + x - 1, top + y - 1);
        to_channels(&cells->tone, picture, z);
        UNROLL
        for (int c = 0; c < 3; c++) store(&s.base[c][y][x], z[c]);
    }
    SYNC();
    FOR_TILE(x, y, 2 * width, 2 * height) measure(cells, &s, x, y, left + x, top + y);
    SYNC();
    FOR_TILE(x, y, width, height) summarise_cell(&s, x, y);
    SYNC();
    FOR_TILE(x, y, width - 2, height - 2) {
        if (tile.x + x >= a->width || tile.y + y >= a->height) continue;
        vf feature[3][RN_BLOCK];
        const vf unit = describe_cell(cells, &s, x + 1, y + 1, feature);
        store(cells->units + rn_cell_at(&cells->grid, 0, cells->image, tile.x + x, tile.y + y) / RN_BLOCK,
              unit);
        UNROLL
        for (int i = 0; i < 3; i++)
            store_block((stored *)cells->features +
                            rn_cell_at(&cells->grid, i, cells->image, tile.x + x, tile.y + y),
                        feature[i]);
    }
}
KERNEL_MANY(describe, TILE_W, TILE_H)
