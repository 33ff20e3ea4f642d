#include "burst/shade_kernel.h"
#include "core/array.h"
#include "core/context.h"
#include "rensha/render.h"

static rn_status run(rn_context *context, const rn_shading *shading, const rn_array *image) {
    shade_args args = {.origin = {(float)shading->origin[0], (float)shading->origin[1]},
                       .step = {(float)shading->step[0], (float)shading->step[1]}};
    RN_TRY(rn_stage_input(context, &shading->gains, rn_array_overlap(&shading->gains, image), &args.gains));
    RN_TRY(rn_stage_input(context, image, false, &args.image));
    RN_TRY(RN_LAUNCH(context, shade, &args, image->width, image->height, 1));
    return rn_unstage_output(context, &args.image, image);
}

rn_status rn_shade(rn_context *context, const rn_shading *shading, const rn_array *camera_rgb) {
    RN_TRY(rn_array_check(context, camera_rgb, "camera RGB"));
    RN_TRY(rn_array_check(context, shading ? &shading->gains : NULL, "gains"));
    const rn_array *gains = &shading->gains;
    if (camera_rgb->channels != 3 || (camera_rgb->type != RN_U16 && camera_rgb->type != RN_F32) ||
        gains->channels != 3 || gains->type != RN_F32 || gains->width < 2 || gains->height < 2)
        return rn_fail(context, RN_ERROR_ARGUMENT,
                       "shading takes three channels of u16 or f32, and gains of at least 2x2x3 f32");
    const int mark = rn_scratch_mark(context);
    return rn_scratch_rewind(context, mark, run(context, shading, camera_rgb));
}
