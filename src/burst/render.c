#include <math.h>

#include "burst/colour.h"
#include "burst/render_kernel.h"
#include "core/array.h"
#include "core/context.h"

rn_render_options rn_render_defaults(void) { return (rn_render_options){0}; }

/* Light past the first channel's clipping has no known colour, so all three stop where that one does. */
static rn_status plan(rn_context *context, const rn_colour_profile *profile, const rn_render_options *options,
                      double full_scale, render_args *args) {
    const double most = fmax(fmax(profile->neutral[0], profile->neutral[1]), profile->neutral[2]);
    const double gain = exp2(options->exposure + profile->baseline_exposure);
    const rn_matrix matrix = rn_camera_to_srgb(profile);
    for (int i = 0; i < 9; i++) {
        args->matrix[i / 3][i % 3] = (float)(matrix.m[i / 3][i % 3] * most * gain / full_scale);
        args->ceiling[i % 3] = (float)(profile->neutral[i % 3] / most * full_scale);
        if (!isfinite(args->matrix[i / 3][i % 3]) || !(args->ceiling[i % 3] > 0))
            return rn_fail(context, RN_ERROR_INPUT, "the colour matrix or white balance is not usable");
    }
    args->white = options->curve == RN_CURVE_CAMERA ? (float)gain : 0;
    return RN_OK;
}

static rn_status run(rn_context *context, const rn_array *from, const rn_array *to, render_args *args) {
    RN_TRY(rn_stage_input(context, from, rn_array_overlap(from, to), &args->from));
    RN_TRY(rn_stage_output(context, to, false, &args->to));
    RN_TRY(RN_LAUNCH(context, render, args, to->width, to->height, 1));
    return rn_unstage_output(context, &args->to, to);
}

rn_status rn_render(rn_context *context, const rn_array *camera_rgb, const rn_colour_profile *profile,
                    const rn_render_options *options, const rn_array *srgb) {
    const rn_render_options chosen = options ? *options : rn_render_defaults();
    RN_TRY(rn_array_check(context, camera_rgb, "camera RGB"));
    RN_TRY(rn_array_check_size(context, srgb, "sRGB", camera_rgb->width, camera_rgb->height, 3));
    if (!profile || camera_rgb->channels != 3 || camera_rgb->type == RN_U8 || srgb->type == RN_F32)
        return rn_fail(context, RN_ERROR_ARGUMENT,
                       "rendering takes a profile and three channels, u16 or f32 to u8 or u16");
    if (!(fabs(chosen.exposure) <= 16) || (unsigned)chosen.curve > RN_CURVE_NONE)
        return rn_fail(context, RN_ERROR_ARGUMENT, "exposure must be -16 to 16, and the curve a known one");
    render_args args;
    RN_TRY(plan(context, profile, &chosen, camera_rgb->type == RN_U16 ? 65535 : 1, &args));
    const int mark = rn_scratch_mark(context);
    return rn_scratch_rewind(context, mark, run(context, camera_rgb, srgb, &args));
}
