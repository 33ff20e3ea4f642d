#include "features/grey.h"

#include "rensha/features.h"
#include "rensha/pixels.h"

rn_status rn_check_feature_size(rn_context *context, const char *name, int width, int height) {
    return rn_check_size(context, name, "a search for features", width, height, RN_MAX_FEATURE_SIDE,
                         RN_MAX_FEATURE_PIXELS);
}

rn_status rn_check_scene(rn_context *context, const rn_array *image, const rn_array *mask) {
    RN_TRY(rn_check_input(context, image, "image", RN_PIXEL_TYPES));
    RN_TRY(rn_check_feature_size(context, "image", image->width, image->height));
    return mask ? rn_check_shaped(context, mask, "mask", RN_ONLY(RN_U8), image->width, image->height, 1)
                : RN_OK;
}

rn_status rn_stage_scene(rn_context *context, const rn_array *image, const rn_array *mask, rn_view *grey,
                         rn_view *allowed) {
    rn_array staged = rn_array_channels(image, 0, 1);
    if (image->channels < 3) {
        const rn_array first = staged;
        RN_TRY(rn_stage_input(context, &first, false, &staged));
    } else {
        RN_TRY(rn_scratch_array(context, image->type, image->width, image->height, 1, &staged));
        RN_TRY(rn_to_grey(context, image, &staged, RN_RGB));
    }
    *grey = rn_view_of(&staged);
    if (mask) RN_TRY(rn_stage_input(context, mask, false, &staged));
    *allowed = mask ? rn_view_of(&staged) : (rn_view){0};
    return RN_OK;
}
