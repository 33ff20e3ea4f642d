#include "train/loss.h"

static const loss_args mixes[] = {[RN_LOSS_RMS] = {.rms = 1, .magnification = 16},
                                  [RN_LOSS_L1] = {.l1 = 1, .magnification = 16},
                                  [RN_LOSS_L2] = {.l2 = 1, .magnification = 512},
                                  [RN_LOSS_MS_SSIM] = {.ssim = 1, .magnification = 4},
                                  [RN_LOSS_MIX] = {.l1 = 0.16f, .ssim = 0.84f, .magnification = 4}};

rn_judge rn_judge_take(rn_arena *arena, const rn_patches *patches, rn_loss loss) {
    rn_judge judge = {mixes[loss], rn_arena_take(arena, RN_SSIM_SCALES * sizeof(rn_filter))};
    loss_args *a = &judge.args;
    a->targets = patches->orders.targets, a->patches = patches->count, a->side = patches->side;
    const size_t map = rn_map_size(a) * sizeof(float), scales = a->ssim != 0 ? RN_SSIM_SCALES : 0;
    a->maps = rn_arena_take(arena, RN_MAPS * map);
    a->slopes = rn_arena_take(arena, map);
    a->blurred = rn_arena_take(arena, scales * RN_MAPS * map);
    a->spread = rn_arena_take(arena, scales * RN_SSIM_FACTORS * map);
    a->sums =
        rn_arena_take(arena, (size_t)a->patches * RN_ERROR_SUMS * rn_loss_tiles(a->side) * sizeof(float));
    a->pulls = rn_arena_take_padded(arena, (size_t)a->patches, sizeof(float));
    return judge;
}

rn_status rn_judge_start(rn_context *context, const rn_judge *judge) {
    rn_filter windows[RN_SSIM_SCALES];
    for (int j = 0; j < RN_SSIM_SCALES; j++) windows[j] = rn_gaussian_filter(0.5f * (float)(1 << j));
    return rn_upload(context, judge->windows, windows, sizeof windows);
}

/* Blurs some maps with each scale's window; `step` is the maps from one scale's source to the next. */
static rn_status blur(rn_context *context, const rn_judge *judge, const float *from, int step, float *to,
                      int maps) {
    const loss_args *a = &judge->args;
    for (size_t j = 0; j < RN_SSIM_SCALES; j++) {
        const filter_args args = {from + j * step * rn_map_size(a), to + j * maps * rn_map_size(a), a->side,
                                  judge->windows + j, maps * 3 * a->patches};
        RN_TRY(RN_LAUNCH(context, filter, &args, a->side, a->side, args.planes_each));
    }
    return RN_OK;
}

rn_status rn_judge_batch(rn_context *context, const rn_judge *judge, float *tally, void *gradient) {
    loss_args a = judge->args;
    a.tally = tally, a.gradient = gradient;
    RN_TRY(RN_LAUNCH(context, compare, &a, a.side, a.side, a.patches));
    if (a.ssim != 0) {
        RN_TRY(blur(context, judge, a.maps, 0, a.blurred, RN_MAPS));
        RN_TRY(RN_LAUNCH(context, compare_structure, &a, a.side, a.side, a.patches));
        if (gradient) RN_TRY(blur(context, judge, a.blurred, RN_MAPS, a.spread, RN_SSIM_FACTORS));
    }
    RN_TRY(RN_LAUNCH(context, score, &a, 1, 1, 1));
    return gradient ? RN_LAUNCH(context, seed_gradient, &a, a.side / 2, a.side / 2, a.patches) : RN_OK;
}
