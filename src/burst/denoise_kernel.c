/* One octave of local Wiener shrinkage. Detail is kept by the measure of its energy nearby against the noise
 * expected there; colour also keeps its detail where luma has some. The finest octave undoes the accumulation
 * kernel's blur as well. */
#include "burst/finish_lanes.h"

enum {
    THREADS = 256,
    TILE_W = PER_DEVICE(248, 32),
    TILE_H = 32,
    MOST_STEP = 1 << (RN_DENOISE_LEVELS - 1),
    PITCH = PADDED(PADDED(TILE_W) + 2 * MOST_STEP),
    ROWS = TILE_H + 2 * MOST_STEP
};

typedef struct stage {
    float detail[RN_PICTURE_PLANES][ROWS][PITCH];
    float luma_energy[ROWS][PITCH], colour_energy[ROWS][PITCH];
} stage;

/* 0 for energy well under `noise`, 1 well over it. */
INLINE vf keep(vf energy, vf noise) {
    const vf ratio = square(energy / noise);
    return 1.0f - 1.0f / (1.0f + ratio);
}

/* Equal weights: a lone spike of noise then counts for less at its own place than under a binomial. */
INLINE vf mean_3x3(const float *p, int step) {
    vf sum = splat(0.0f);
    UNROLL
    for (int i = 0; i < 9; i++) sum += load(p + (i / 3 - 1) * step * PITCH + (i % 3 - 1) * step);
    return sum * (1.0f / 9);
}

INLINE void shrink(const denoise_args *a, rn_tile tile, stage *s, int level) {
    /* The energy at which half of the detail is kept, in luma variances. Fitted on the training photos. */
    const float luma_noise[] = {2.2f, 0.4f, 0.08f};
    const float colour_noise = 1.25f, luma_lent = 0.025f, sharpening = 0.28f;
    const float grain = 0.2f + 0.8f * a->grain; /* some always: a perfectly smooth surface looks false */
    const int step = 1 << level, left = a->window.left + tile.x, top = a->window.top + tile.y;
    const int width = a->window.width - tile.x, height = a->window.height - tile.y;

    FOR_TILE(x, y, PADDED(TILE_W) + 2 * step, TILE_H + 2 * step) {
        if (x >= PADDED(width) + 2 * step || y >= height + 2 * step) continue;
        vf detail[RN_PICTURE_PLANES];
        UNROLL
        for (int i = 0; i < RN_PICTURE_PLANES; i++) {
            const float *p = rn_band_row(&a->from, i, top + y - step) + left + x - step;
            detail[i] = load(p) - blur_3x3(p, step, step * a->from.pitch);
            store(&s->detail[i][y][x], detail[i]);
        }
        store(&s->luma_energy[y][x], square(detail[RN_LUMA]));
        store(&s->colour_energy[y][x], square(detail[RN_RED]) + square(detail[RN_BLUE]));
    }
    SYNC();
    FOR_TILE(x, y, TILE_W, TILE_H) {
        if (x >= width || y >= height) continue;
        const vf variance = load(rn_band_row(&a->quality, RN_VARIANCE, top + y) + left + x) + 1e-14f;
        const vf luma = mean_3x3(&s->luma_energy[y + step][x + step], step);
        const vf colour = mean_3x3(&s->colour_energy[y + step][x + step], step);
        vf luma_gain = keep(luma, variance * luma_noise[level]);
        const vf colour_gain = keep(colour + luma * luma_lent, variance * colour_noise);
        if (level == 0)
            luma_gain *= 1.0f + load(rn_band_row(&a->quality, RN_BLUR, top + y) + left + x) * sharpening;
        luma_gain = vmax(luma_gain, grain);
        UNROLL
        for (int i = 0; i < RN_PICTURE_PLANES; i++) {
            const vf change =
                load(&s->detail[i][y + step][x + step]) * ((i == RN_LUMA ? luma_gain : colour_gain) - 1.0f);
            store(rn_band_row(&a->to, i, top + y) + left + x,
                  load(rn_band_row(&a->from, i, top + y) + left + x) + change);
        }
    }
}

KERNEL(denoise, TILE_W, TILE_H) {
    SCRATCH stage s;
    switch (a->level) {
    case 0: shrink(a, tile, &s, 0); break;
    case 1: shrink(a, tile, &s, 1); break;
    default: shrink(a, tile, &s, 2); break;
    }
}
