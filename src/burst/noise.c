/* Settles the noise model. Pixels give upper bounds: a loose one from the reference alone, and a close one
 * once other frames are aligned to it. The maker's profile stands unless they contradict it. */
#include <math.h>

#include "burst/merge.h"

#define TOLERANCE 2.0f        /* the factor in variance by which a profile may be off */
#define MOSTLY_NOISE 1.2f     /* the reference's measure over a pair's, at most, where both show only noise */
#define DETAIL_LEFT 12.0f     /* the factor by which detail can raise a pair's measure */
#define STRAY_TWINS 0.05f     /* the share of blocks that errors of the flow alone can give a twin */
#define ROUNDING_8_BITS 1e-5f /* the variance of a picture's own, over its signal */

/* Of the reference alone: */
#define WHITE 0.93f   /* the whiteness from which its quiet blocks hold only noise, if that is plain to see */
#define PLAIN 0.04f   /* the deviation, over the signal, from which it is */
#define ALIKE 1.35f   /* and the factor by which its channels may differ */
#define TOO_LOW 0.75f /* a profile under this part of such noise would leave specks */
#define TEXTURED 0.75f /* the whiteness below which even those blocks are mostly detail */

typedef struct measurement {
    bool usable, few_twins;
    rn_noise noise;
    float typical[3], whiteness;
} measurement;

/* The smallest square of one colour, of side 1 or 2, that repeats after `cell` pixels. */
static bool find_square(const rn_sensor_layout *sensor, int cell, int source, rn_noise_site *site) {
    const int bit = 1 << (source + 1) / 2, cells = sensor->period / cell;
    for (int at = 0; at < 2 * cell * cell; at++) {
        const rn_noise_site tried = {at % cell, at / cell % cell, 1 + at / (cell * cell), source};
        bool fits = true;
        for (int i = 0; i < 4 * cells * cells; i++)
            fits &= rn_channels_at(sensor, tried.x + i % 2 * tried.spacing + i / 4 % cells * cell,
                                   tried.y + i / 2 % 2 * tried.spacing + i / 4 / cells * cell) == bit;
        if (fits) return *site = tried, true;
    }
    return false;
}

/* A colour without such a square, as red in X-Trans, has green's noise. In a demosaiced or compressed frame
 * neighbours share their noise, so its squares are as wide as Bayer's. */
static void choose_sites(const rn_sensor_layout *sensor, int spacing, sample_noise_args *args) {
    args->cell = 2;
    for (int i = 0; i < 4; i++)
        args->site[i] = (rn_noise_site){i % 2 ^ sensor->red_x, i / 2 ^ sensor->red_y, spacing, i};
    if (sensor->period < 2) return;
    rn_noise_site green = {0, 0, sensor->period, rn_channels_at(sensor, 0, 0) - 1};
    while (args->cell < sensor->period &&
           (sensor->period % args->cell || !find_square(sensor, args->cell, 1, &green)))
        args->cell++;
    find_square(sensor, args->cell, 1, &green);
    for (int i = 0; i < 4; i++)
        if (!find_square(sensor, args->cell, i, &args->site[i])) args->site[i] = green;
}

static sample_noise_args describe_blocks(const rn_merge_state *m, const rn_sensor_layout *sensor,
                                         rn_mosaic mosaic) {
    sample_noise_args args = {.sensor = *sensor,
                              .layout = m->flow_layout,
                              .top = 0.98f * m->summary.saturation,
                              .frame = mosaic,
                              .samples = m->noise_samples};
    choose_sites(sensor, rn_is_monochrome(m) && !m->rendered ? 1 : 2, &args);
    const int width = sensor->width / args.cell, height = sensor->height / args.cell;
    const int shorter = rn_min(width, height); /* a small frame still needs blocks that miss its edges */
    args.side = rn_clamp(shorter / 4, rn_min(shorter, RN_TILE / 2), RN_TILE);
    const double spacing = fmax(args.side, sqrt((double)width * height / RN_MAX_NOISE_BLOCKS));
    args.blocks_y = rn_clamp((int)(height / spacing), 1, RN_MAX_NOISE_BLOCKS);
    args.blocks_x = rn_clamp((int)(width / spacing), 1, RN_MAX_NOISE_BLOCKS / args.blocks_y);
    return args;
}

static void keep_points(const rn_noise_sample *samples, int count, rn_merge_details *details) {
    details->noise_points = 0;
    for (int i = 0; i < count; i++) {
        if (samples[i].variance[1] < 0) continue;
        details->signal[details->noise_points] = samples[i].signal[1];
        details->variance[details->noise_points++] = samples[i].variance[1];
    }
}

static rn_status fit_samples(rn_merge_state *m, const sample_noise_args *args, measurement *result) {
    rn_noise_sample samples[RN_MAX_NOISE_BLOCKS];
    const int count = args->blocks_x * args->blocks_y;
    RN_TRY(rn_download(m->context, samples, m->noise_samples, (size_t)count * sizeof *samples));
    result->usable = rn_fit_noise(samples, count, &result->noise, result->typical);
    result->whiteness = rn_quiet_whiteness(samples, count, &result->noise);
    int measured = 0, lacking = 0;
    for (int i = 0; i < 4 * count; i++) {
        measured += samples[i / 4].variance[i % 4] >= 0;
        lacking += samples[i / 4].variance[i % 4] == RN_NO_TWIN;
    }
    result->few_twins = (float)measured < STRAY_TWINS * (float)(measured + lacking);
    if (m->options.details && args->sensor.width == m->sensor.width &&
        (!args->others || (result->usable && !result->few_twins)))
        keep_points(samples, count, m->options.details);
    return RN_OK;
}

/* The variance of `noise` over the measured one, at the signals where that is surest. */
static float ratio(const rn_noise *noise, const measurement *measured) {
    float sum = 0, measured_sum = 0;
    for (int c = 0; c < 3; c++) {
        sum += noise->a[c] * measured->typical[c] + noise->b[c];
        measured_sum += measured->noise.a[c] * measured->typical[c] + measured->noise.b[c];
    }
    const float unseen = 1e-7f; /* differences this small show in no picture */
    return (sum + unseen) / (measured_sum + unseen);
}

static bool is_profile(const rn_noise *noise) {
    bool sound = true;
    for (int c = 0; c < 3; c++)
        sound &=
            noise->a[c] >= 0 && noise->a[c] < 1 && fabsf(noise->b[c]) < 1 && noise->a[c] + noise->b[c] > 0;
    return sound;
}

/* Rounding to whole codes is always there. */
static void adopt(rn_merge_state *m, const rn_noise *noise, bool from_profile) {
    const float code = rn_reference_slot(m)->mosaic.gain[1];
    for (int c = 0; c < 3; c++) {
        const int from = rn_is_monochrome(m) ? 1 : c;
        m->summary.noise.a[c] = fmaxf(noise->a[from], m->rendered ? ROUNDING_8_BITS : 0);
        m->summary.noise.b[c] = fmaxf(noise->b[from], code * code / 12);
    }
    m->summary.noise_origin = from_profile              ? RN_NOISE_PROFILE
                              : is_profile(&m->profile) ? RN_NOISE_OVERRULED
                                                        : RN_NOISE_MEASURED;
}

/* A sensor's channels have much the same noise at one signal. Texture follows the scene's colour. */
static bool is_pure_noise(const measurement *alone) {
    const float signal = alone->typical[1];
    float least = INFINITY, most = 0;
    for (int c = 0; c < 3; c++) {
        const float variance = alone->noise.a[c] * signal + alone->noise.b[c];
        least = fminf(least, variance), most = fmaxf(most, variance);
    }
    return alone->whiteness > WHITE && least > PLAIN * PLAIN * signal * signal && most < ALIKE * least;
}

/* Where texture fills the frame, its bound is many times the noise, and would have the texture smeared. */
static rn_noise discount_texture(const measurement *alone) {
    const float kept = powf(rn_fclamp(alone->whiteness / TEXTURED, 0.4f, 1), 3);
    rn_noise noise = alone->noise;
    for (int c = 0; c < 3; c++) noise.a[c] *= kept, noise.b[c] *= kept;
    return noise;
}

/* Demosaicing, compression and a camera's denoising leave noise that is coarse, and of which a guide keeps
 * more than it would of white noise. */
static rn_status measure_coarseness(rn_merge_state *m) {
    const rn_level *level = &m->level[0];
    const rn_sensor_layout plane = {.width = level->width, .height = level->height, .period = 1};
    rn_mosaic luma = {.data = rn_reference_slot(m)->luma[0], .pitch = level->pitch};
    for (int i = 0; i < 4; i++)
        luma.gain[i] = 1 / RN_LUMA_RANGE, luma.offset[i] = -RN_LUMA_ZERO / RN_LUMA_RANGE;
    const sample_noise_args args = describe_blocks(m, &plane, luma);
    measurement found = {0};
    RN_TRY(RN_LAUNCH(m->context, sample_noise, &args, args.blocks_x, args.blocks_y, 1));
    RN_TRY(fit_samples(m, &args, &found));
    const rn_variance white = rn_guide_variance(m, m->summary.reference, 0);
    const float signal = found.typical[1], measured = found.noise.a[1] * signal + found.noise.b[1];
    m->coarseness =
        rn_fclamp(measured * RN_LUMA_RANGE * RN_LUMA_RANGE / (white.a * signal * RN_LUMA_RANGE + white.least),
                  1, RN_COARSEST);
    return RN_OK;
}

rn_status rn_estimate_noise(rn_merge_state *m) {
    const sample_noise_args args = describe_blocks(m, &m->sensor, rn_reference_slot(m)->mosaic);
    measurement alone = {0};
    RN_TRY(RN_LAUNCH(m->context, sample_noise, &args, args.blocks_x, args.blocks_y, 1));
    RN_TRY(fit_samples(m, &args, &alone));
    m->profile = rn_reference_slot(m)->read.sensor.noise;
    m->noise_bound = alone.noise;
    m->likely_noise = discount_texture(&alone);
    m->least_claim = is_pure_noise(&alone) ? TOO_LOW : 0;
    const float claimed = ratio(&m->profile, &alone);
    const bool stands =
        is_profile(&m->profile) && (!alone.usable || (claimed > m->least_claim && claimed < TOLERANCE));
    adopt(m, stands ? &m->profile : &m->likely_noise, stands);
    m->coarseness = 1;
    return m->count > 1 && (m->rendered || m->source->full_colour) ? measure_coarseness(m) : RN_OK;
}

rn_status rn_confirm_noise(rn_merge_state *m, bool *far_more) {
    const int end = rn_min(m->count, RN_BATCH), reference = m->summary.reference;
    sample_noise_args args = {0};
    *far_more = false;
    rn_batch batch;
    for (int begin = 0; begin < end; begin += batch.count) {
        RN_TRY(rn_cache_fetch_run(m, begin, end, &batch));
        args = describe_blocks(m, &m->sensor, rn_reference_slot(m)->mosaic);
        for (int frame = 0; frame < end; frame++) {
            if (frame == reference || !rn_one_exposure(m->members[frame].brightness, 1)) continue;
            if (frame >= begin && frame < begin + batch.count)
                args.other[args.others] = batch.slot[frame - begin]->mosaic;
            args.flow[args.others++] = rn_flow_of(m, frame);
        }
        if (!args.others) return RN_OK;
        RN_TRY(RN_LAUNCH(m->context, sample_noise, &args, args.blocks_x, args.blocks_y, 1));
    }
    measurement paired = {0};
    RN_TRY(fit_samples(m, &args, &paired));
    const float alone = ratio(&m->noise_bound, &paired);
    /* Frames that do not match show more than the reference alone does, and prove nothing. */
    if (!paired.usable || alone < 1 / TOLERANCE) return RN_OK;
    const float claimed = is_profile(&m->profile) ? ratio(&m->profile, &paired) : 0;
    /* If subtracting a twin took much away, detail rules even the quietest blocks and some of it is left.
     * Only a profile that is wildly low is then taken to be too low. */
    const float least =
        alone > MOSTLY_NOISE ? 1 / (TOLERANCE * DETAIL_LEFT) : fmaxf(1 / TOLERANCE, m->least_claim);
    /* Where no frame is in phase, the few twins are the blocks whose flow is wrong, and show only detail. */
    const bool stands = claimed > (paired.few_twins ? m->least_claim : least) && claimed < TOLERANCE;
    *far_more = !stands && ratio(&m->summary.noise, &paired) < 1 / (2 * TOLERANCE);
    const rn_noise *lower = ratio(&m->likely_noise, &paired) < 1 ? &m->likely_noise : &paired.noise;
    adopt(m, stands ? &m->profile : lower, stands);
    return RN_OK;
}

rn_variance rn_guide_variance(const rn_merge_state *m, int frame, int level) {
    /* The filters so far amount to a Gaussian with this variance, in sensor pixels. */
    const float blur = 0.25f + (float)(1 << 2 * level), passed = m->coarseness / (4 * 3.14159265f * blur);
    const rn_noise noise = rn_frame_noise(m, frame);
    float a = 0, b = 0;
    for (int site = 0; site < 4; site++) {
        const int c = (site + 1) / 2;
        const float gain = rn_site_balance(m, site);
        a += noise.a[c] * gain * passed / 4 * RN_LUMA_RANGE;
        b += noise.b[c] * gain * gain * passed / 4 * RN_LUMA_RANGE * RN_LUMA_RANGE;
    }
    b += 0.25f; /* the guide's own rounding */
    return (rn_variance){a, b - a * RN_LUMA_ZERO, b};
}
