#include <math.h>

#include "burst/colour.h"
#include "burst/render_kernel.h"
#include "core/array.h"
#include "core/context.h"

rn_render_options rn_render_defaults(void) { return (rn_render_options){0}; }

rn_status rn_set_white_balance(rn_context *context, const rn_white_balance *balance,
                               rn_colour_profile *profile) {
    if (!balance || !profile)
        return rn_fail(context, RN_ERROR_ARGUMENT, "a balance and a profile are needed");
    const double *gains = balance->gains;
    const bool by_gains = gains[0] || gains[1] || gains[2];
    if (!by_gains && !balance->kelvin) return RN_OK;
    if (!by_gains && !(balance->kelvin >= 1500 && balance->kelvin <= 25000 && fabs(balance->tint) <= 150))
        return rn_fail(context, RN_ERROR_ARGUMENT,
                       "white balance takes 1500 to 25000 K, and a tint of -150 to 150");
    const rn_vector neutral = by_gains ? (rn_vector){{1 / gains[0], 1 / gains[1], 1 / gains[2]}}
                                       : rn_camera_neutral(profile, balance->kelvin, balance->tint);
    for (int c = 0; c < 3; c++)
        if (!(neutral.v[c] > neutral.v[1] / 64 && neutral.v[c] < neutral.v[1] * 64))
            return rn_fail(context, RN_ERROR_ARGUMENT, "this white balance needs a gain outside 1/64 to 64");
    for (int c = 0; c < 3; c++) profile->neutral[c] = neutral.v[c] / neutral.v[1];
    return RN_OK;
}

/* The k at which log(1 + k light) / k takes `white` to `room`; 0 if it is within that already. */
static double find_squeeze(double white, double room) {
    double k = white > 1.01 * room ? 16 : 0;
    for (int round = 0; k && round < 200; round++) k = log1p(k * white) / room;
    return k;
}

/* Light past the first channel's clipping has no known colour, so all three stop where that one does. */
static rn_status plan(rn_context *context, const rn_colour_profile *profile, const rn_render_options *options,
                      double full_scale, render_args *args) {
    const double most = fmax(fmax(profile->neutral[0], profile->neutral[1]), profile->neutral[2]);
    const double gain = exp2(options->exposure + profile->baseline_exposure);
    const rn_matrix matrix = rn_product(rn_srgb_to_space(options->space), rn_camera_to_srgb(profile));
    for (int i = 0; i < 9; i++) {
        args->matrix[i / 3][i % 3] = (float)(matrix.m[i / 3][i % 3] * most * gain / full_scale);
        args->ceiling[i % 3] = (float)(profile->neutral[i % 3] / most * full_scale);
        if (!isfinite(args->matrix[i / 3][i % 3]) || !(args->ceiling[i % 3] > 0))
            return rn_fail(context, RN_ERROR_INPUT, "the colour matrix or white balance is not usable");
    }
    const bool curved = options->curve == RN_CURVE_CAMERA;
    /* The camera curve holds two stops over white by itself. A wider range is squeezed first, and the more so
     * the wider it is, or its highlights would all lie on the shoulder. */
    const double range = exp2(profile->baseline_exposure), shoulder = 4;
    const double room = fmax(shoulder * pow(fmin(shoulder / range, 1), 0.4), 1);
    /* A wide bracket of finished pictures needs back the contrast that squeezing takes. */
    const bool toned = profile->finished && range <= shoulder;
    const double squeeze = curved ? find_squeeze(range, toned ? 1 : room) : 0;
    args->squeeze = (float)squeeze;
    args->white = !curved || toned ? 0 : (float)(squeeze ? log1p(squeeze * gain) / squeeze : gain);
    args->gamma = (float)rn_describe_space(options->space).gamma;
    return RN_OK;
}

static rn_status run(rn_context *context, const rn_array *from, const rn_array *to, render_args *args) {
    RN_TRY(rn_stage_input(context, from, rn_array_overlap(from, to), &args->from));
    RN_TRY(rn_stage_output(context, to, false, &args->to));
    RN_TRY(RN_LAUNCH(context, render, args, to->width, to->height, 1));
    return rn_unstage_output(context, &args->to, to);
}

rn_status rn_render(rn_context *context, const rn_array *camera_rgb, const rn_colour_profile *profile,
                    const rn_render_options *options, const rn_array *picture) {
    const rn_render_options chosen = options ? *options : rn_render_defaults();
    RN_TRY(rn_array_check(context, camera_rgb, "camera RGB"));
    RN_TRY(rn_array_check_size(context, picture, "picture", camera_rgb->width, camera_rgb->height, 3));
    if (!profile || camera_rgb->channels != 3 || (camera_rgb->type != RN_U16 && camera_rgb->type != RN_F32) ||
        (picture->type != RN_U8 && picture->type != RN_U16))
        return rn_fail(context, RN_ERROR_ARGUMENT,
                       "rendering takes a profile and three channels, u16 or f32 to u8 or u16");
    if (!(fabs(chosen.exposure) <= 16) || (unsigned)chosen.curve > RN_CURVE_NONE ||
        !rn_describe_space(chosen.space).name)
        return rn_fail(context, RN_ERROR_ARGUMENT,
                       "exposure must be -16 to 16, and the curve and space known ones");
    rn_colour_profile balanced = *profile;
    RN_TRY(rn_set_white_balance(context, &chosen.white_balance, &balanced));
    render_args args;
    RN_TRY(plan(context, &balanced, &chosen, camera_rgb->type == RN_U16 ? 65535 : 1, &args));
    const int mark = rn_scratch_mark(context);
    return rn_scratch_rewind(context, mark, run(context, camera_rgb, picture, &args));
}
