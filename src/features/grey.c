#include "features/grey.h"

#include "rensha/features.h"
#include "rensha/pixels.h"

rn_status rn_check_scene(rn_context *context, const rn_array *image, const rn_array *mask) {
    RN_TRY(rn_check_input(context, image, "image", RN_PIXEL_TYPES));
    if (rn_max(image->width, image->height) > RN_MAX_FEATURE_SIDE ||
        (int64_t)image->width * image->height > RN_MAX_FEATURE_PIXELS)
        return rn_fail(context, RN_ERROR_UNSUPPORTED,
                       "the image is %dx%d; features take up to %d megapixels and a side of %d", image->width,
                       image->height, RN_MAX_FEATURE_PIXELS / 1000000, RN_MAX_FEATURE_SIDE);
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
