/* The losses and their gradients. MS-SSIM is taken at each pixel with five Gaussian windows on the full-size
 * picture, as by Zhao, Gallo, Frosio and Kautz (2017). */
#include "train/loss_kernel.h"

#include "burst/restore_lanes.h"
#include "core/lanes_math.h"

enum { TILE_W = 32, TILE_H = 16 };

#define UNSEEN 1e-6f /* a mean square below this is as good as none */

INLINE ptrdiff_t pixel_at(const loss_args *a, int patch, int channel, int x, int y) {
    return ((ptrdiff_t)(3 * patch + channel) * a->side + y) * a->side + x;
}

INLINE void save_sum(const loss_args *a, rn_tile tile, int kind, vf sum) {
    const float total = team_sum(sum);
    const int index = tile.y / TILE_H * (a->side / TILE_W) + tile.x / TILE_W;
    if (LEADER) a->sums[(tile.z * RN_ERROR_SUMS + kind) * rn_loss_tiles(a->side) + index] = total;
}

KERNEL(compare, TILE_W, TILE_H) {
    SCRATCH corrections shuffled;
    const rn_target *target = &a->targets[tile.z];
    const rn_tone *tone = &target->cells.tone, *view = &target->view;
    const rn_window cells = {tile.x / 2, tile.y / 2, TILE_W / 2, TILE_H / 2};
    const size_t map = rn_map_size(a);
    shuffle_cells(&target->cells, cells, &shuffled);
    vf absolute = splat(0.0f), squared = absolute;
    FOR_TILE(x, y, TILE_W, TILE_H) {
        const int column = target->cells.left + tile.x + x, row = target->cells.top + tile.y + y;
        const vf gain = pick((lane_index(column) >= 0) & (isplat(row) >= 0), target->view_gain, 0.0f);
        vf z[3];
        read_corrected(&target->cells, &shuffled.channel[0][y][x], column, row, z);
        UNROLL
        for (int c = 0; c < 3; c++) {
            const vf signal =
                vmin(load(target->truth + (c * target->pitch + row) * target->pitch + column), 1.0f);
            const vf seen = compress(view, expand(tone, z[c])), result = (seen - view->root) * gain,
                     truth = (compress(view, signal * tone->balance[c]) - view->root) * gain;
            absolute += vabs(result - truth), squared += square(result - truth);
            const ptrdiff_t at = pixel_at(a, tile.z, c, tile.x + x, tile.y + y);
            store(a->slopes + at, vmax(z[c], 0.5f * tone->root) / vmax(seen, 0.5f * view->root) * gain);
            store(a->maps + RN_X * map + at, result), store(a->maps + RN_Y * map + at, truth);
            if (a->ssim == 0) continue;
            store(a->maps + RN_XX * map + at, result * result),
                store(a->maps + RN_YY * map + at, truth * truth);
            store(a->maps + RN_XY * map + at, result * truth);
        }
    }
    save_sum(a, tile, RN_ABSOLUTE, absolute);
    save_sum(a, tile, RN_SQUARED, squared);
}

/* Returns MS-SSIM, and replaces the means of X, XX and XY with its derivatives by them. */
INLINE vf similarity(float *blurred, size_t map) {
    const float steady_luminance = 1e-4f, steady_contrast = 9e-4f;
    vf x[RN_SSIM_SCALES], y[RN_SSIM_SCALES], term[RN_SSIM_SCALES + 1], divisor[RN_SSIM_SCALES + 1];
    UNROLL
    for (int j = 0; j < RN_SSIM_SCALES; j++) {
        const float *m = blurred + j * RN_MAPS * map;
        x[j] = load(m + RN_X * map), y[j] = load(m + RN_Y * map);
        divisor[j] =
            load(m + RN_XX * map) - x[j] * x[j] + load(m + RN_YY * map) - y[j] * y[j] + steady_contrast;
        term[j] = ((load(m + RN_XY * map) - x[j] * y[j]) * 2.0f + steady_contrast) / divisor[j];
    }
    const int last = RN_SSIM_SCALES - 1;
    divisor[last + 1] = x[last] * x[last] + y[last] * y[last] + steady_luminance;
    term[last + 1] = (x[last] * y[last] * 2.0f + steady_luminance) / divisor[last + 1];

    vf before[RN_SSIM_SCALES + 1] = {splat(1.0f)};
    UNROLL
    for (int j = 0; j <= last; j++) before[j + 1] = before[j] * term[j];
    vf after = term[last + 1],
       by_luminance = (y[last] - x[last] * after) * 2.0f * before[last + 1] / divisor[last + 1];
    UNROLL
    for (int j = last; j >= 0; j--) {
        float *m = blurred + j * RN_MAPS * map;
        const vf others = before[j] * after / divisor[j];
        store(m + RN_X * map, (x[j] * term[j] - y[j]) * 2.0f * others + by_luminance);
        store(m + RN_XX * map, -term[j] * others), store(m + RN_XY * map, others * 2.0f);
        after *= term[j], by_luminance = splat(0.0f);
    }
    return after;
}

KERNEL(compare_structure, TILE_W, TILE_H) {
    vf unlike = splat(0.0f);
    FOR_TILE(x, y, TILE_W, 3 * TILE_H)
        unlike +=
            1.0f - similarity(a->blurred + pixel_at(a, tile.z, y / TILE_H, tile.x + x, tile.y + y % TILE_H),
                              rn_map_size(a));
    save_sum(a, tile, RN_SIMILARITY, unlike);
}

KERNEL(score, 1, 1) {
    (void)tile;
    const int tiles = rn_loss_tiles(a->side);
    vf loss = splat(0.0f), psnr = loss;
    FOR_LANES(i, a->patches) {
        const vi patch = imin(lane_index(i), a->patches - 1);
        vf mean[RN_ERROR_SUMS] = {0};
        UNROLL
        for (int kind = 0; kind < RN_ERROR_SUMS; kind++) {
            for (int k = 0; k < tiles && (kind != RN_SIMILARITY || a->ssim != 0); k++)
                mean[kind] += gather(a->sums + kind * tiles + k, patch * (RN_ERROR_SUMS * tiles));
            mean[kind] /= (float)(3 * a->side * a->side);
        }
        const vf rms = vsqrt(mean[RN_SQUARED] + UNSEEN),
                 share = pick(lane_index(i) == patch, 1 / (float)a->patches, 0.0f);
        loss += (mean[RN_ABSOLUTE] * a->l1 + mean[RN_SQUARED] * a->l2 + rms * a->rms +
                 mean[RN_SIMILARITY] * a->ssim) *
                share;
        psnr += vlog2(rms) * -6.0206f * share;
        store(a->pulls + i, a->rms / rms + 2 * a->l2);
    }
    const float mean_loss = team_sum(loss), mean_psnr = team_sum(psnr);
    if (LEADER)
        a->tally[RN_TALLY_LOSS] += mean_loss, a->tally[RN_TALLY_PSNR] += mean_psnr,
            a->tally[RN_TALLY_BATCHES] += 1;
}

INLINE vf pixel_gradient(const loss_args *a, int patch, ptrdiff_t at) {
    const size_t map = rn_map_size(a);
    const vf x = load_evens(a->maps + RN_X * map + at), y = load_evens(a->maps + RN_Y * map + at);
    vf gradient = (x - y) * a->pulls[patch] + pick(x > y, a->l1, pick(x < y, -a->l1, 0.0f));
    for (int j = 0; j < RN_SSIM_SCALES && a->ssim != 0; j++) {
        const float *f = a->spread + j * RN_SSIM_FACTORS * map + at;
        gradient -= (load_evens(f + RN_X * map) + load_evens(f + RN_XX * map) * x * 2.0f +
                     load_evens(f + RN_XY * map) * y) *
                    a->ssim;
    }
    return gradient * load_evens(a->slopes + at);
}

KERNEL(seed_gradient, 16, 16) {
    const rn_cells *cells = &a->targets[tile.z].cells;
    FOR_TILE(x, y, 16, 16) {
        const ptrdiff_t at = rn_cell_at(&cells->grid, 0, tile.z, tile.x + x, tile.y + y);
        const vf unit = load(cells->units + at / RN_BLOCK) * (OUTPUT_UNIT * a->magnification);
        vf v[RN_BLOCK] = {0};
        UNROLL
        for (int i = 0; i < 12; i++) {
            const int pixel = i / 3, c = i % 3;
            const ptrdiff_t place =
                pixel_at(a, tile.z, c, 2 * (tile.x + x) + pixel % 2, 2 * (tile.y + y) + pixel / 2);
            v[4 * pixel] += v[4 * pixel + 1 + c] = pixel_gradient(a, tile.z, place) * unit;
        }
        store_block((stored *)a->gradient + at, v);
    }
}
