/* A file may state a white level that its sensor never reaches. Green then stops below it while red and blue
 * go on rising, and what should be white turns magenta. Clipping shows as a plateau: the brightest samples
 * have less noise than any real light would give them. */
#include <math.h>
#include <stdlib.h>

#include "burst/merge.h"
#include "burst/white_kernel.h"

#define LOWEST_WHITE (1.0f / 70) /* of the stated one, as when 10 bits are called 16 */

static int planes(const rn_merge_state *m) { return m->source->full_colour ? 3 : 1; }

int rn_plateau_parts(const rn_merge_state *m) {
    const rn_tile tiles =
        rn_tiles(RN_KERNEL_FOR(m->context, find_plateau), m->sensor.width, m->sensor.height, planes(m));
    return RN_HEIGHTS * tiles.x * tiles.y * tiles.z;
}

static rn_status measure(rn_merge_state *m, const rn_slot *slot, float *height) {
    find_plateau_args args = {.sensor = m->sensor, .mosaic = slot->mosaic, .parts = m->plateaus};
    for (int i = 0; i < RN_MAX_PERIOD * RN_MAX_PERIOD; i++) {
        const int channels = rn_channels_at(&m->sensor, i % RN_MAX_PERIOD, i / RN_MAX_PERIOD);
        args.balance[i] = m->balance[channels == 7 ? i % 3 : channels / 2];
    }
    RN_TRY(RN_LAUNCH(m->context, find_plateau, &args, m->sensor.width, m->sensor.height, planes(m)));
    const int count = rn_plateau_parts(m);
    float *parts = malloc((size_t)count * sizeof *parts);
    if (!parts) return rn_fail(m->context, RN_ERROR_MEMORY, "out of memory");
    const rn_status status = rn_download(m->context, parts, m->plateaus, (size_t)count * sizeof *parts);
    for (int i = 0; i < count && status == RN_OK; i++)
        height[i % RN_HEIGHTS] = fmaxf(height[i % RN_HEIGHTS], parts[i] * m->members[slot->frame].brightness);
    free(parts);
    return status;
}

static float deviation(const rn_noise *noise, float signal) {
    return sqrtf(noise->a[1] * signal + noise->b[1]);
}

static rn_status try_frame(rn_merge_state *m, int frame, bool bracket) {
    float height[RN_HEIGHTS] = {0};
    rn_batch batch;
    RN_TRY(rn_cache_fetch_run(m, frame, frame + 1, &batch));
    RN_TRY(measure(m, batch.slot[0], height));
    const float plateau = height[RN_PLATEAU], ripple = height[RN_PEAK] - plateau;
    const bool does_harm = bracket || height[RN_BALANCED_PLATEAU] > 1.05f * plateau;
    if (!(does_harm && ripple <= 0.02f * plateau && plateau > LOWEST_WHITE && plateau < 0.997f)) return RN_OK;
    m->summary.saturation = plateau - ripple / 2;
    RN_TRY(rn_estimate_noise(m)); /* what has clipped must not count */
    const bool has_noise = deviation(&m->noise_bound, plateau) > rn_reference_slot(m)->mosaic.gain[1];
    if (!has_noise || ripple > 1.5f * deviation(&m->summary.noise, plateau)) {
        m->summary.saturation = 1;
        return rn_estimate_noise(m);
    }
    for (int i = 0; i < m->count; i++) rn_cache_outdate(m, i);
    return RN_OK;
}

/* The longest exposure of a bracket shows it best. */
rn_status rn_find_white(rn_merge_state *m) {
    if (m->rendered) return RN_OK;
    const int reference = m->summary.reference;
    int brightest = reference;
    bool bracket = false;
    for (int i = 0; i < m->count; i++) {
        const float light = m->members[i].light, usual = m->members[reference].light;
        if (light > 1.5f * usual && light > m->members[brightest].light) brightest = i;
        bracket |= light > 1.5f * usual || usual > 1.5f * light;
    }
    RN_TRY(try_frame(m, reference, bracket));
    return m->summary.saturation == 1 && brightest != reference ? try_frame(m, brightest, true) : RN_OK;
}
