/* Copies that change which element is where. */
#include "image/call.h"
#include "rensha/pixels.h"

static rn_status check_plane(rn_context *context, const rn_array *image, const rn_array *plane) {
    return rn_check_shaped(context, plane, "plane", RN_ONLY(image->type), image->width, image->height, 1);
}

static rn_status check_channel(rn_context *context, const rn_array *image, int channel,
                               const rn_array *plane) {
    RN_TRY(rn_check_input(context, image, "image", RN_ANY_TYPE));
    if (channel < 0 || channel >= image->channels)
        return rn_fail(context, RN_ERROR_ARGUMENT, "channel is %d; use 0 to %d", channel,
                       image->channels - 1);
    return check_plane(context, image, plane);
}

static rn_status move_planes(rn_context *context, const rn_array *image, const rn_array *planes, bool split) {
    bool overlap = false;
    for (int c = 0; c < image->channels; c++)
        overlap |= planes[c].data && rn_array_overlap(image, &planes[c]);
    if (!overlap) return rn_copy_planes(context, image, planes, split);
    rn_array staged;
    RN_TRY((split ? rn_stage_input : rn_stage_output)(context, image, true, &staged));
    RN_TRY(rn_copy_planes(context, &staged, planes, split));
    return split ? RN_OK : rn_unstage_output(context, &staged, image);
}

static rn_status move_all(rn_context *context, const rn_array *image, const rn_array *planes, bool split) {
    RN_TRY(rn_check_input(context, image, "image", RN_ANY_TYPE));
    for (int c = 0; c < image->channels; c++) RN_TRY(check_plane(context, image, planes ? &planes[c] : NULL));
    return RN_WITH_SCRATCH(context, move_planes(context, image, planes, split));
}

rn_status rn_split_channels(rn_context *context, const rn_array *image, const rn_array *planes) {
    return move_all(context, image, planes, true);
}

rn_status rn_merge_channels(rn_context *context, const rn_array *planes, const rn_array *image) {
    return move_all(context, image, planes, false);
}

rn_status rn_extract_channel(rn_context *context, const rn_array *image, int channel, const rn_array *plane) {
    RN_TRY(check_channel(context, image, channel, plane));
    rn_array planes[4] = {0};
    planes[channel] = *plane;
    return RN_WITH_SCRATCH(context, move_planes(context, image, planes, true));
}

rn_status rn_insert_channel(rn_context *context, const rn_array *plane, const rn_array *image, int channel) {
    RN_TRY(check_channel(context, image, channel, plane));
    const rn_array place = rn_array_channels(image, channel, 1);
    return rn_copy(context, plane, &place);
}

rn_status rn_transpose(rn_context *context, const rn_array *source, const rn_array *destination) {
    RN_TRY(rn_check_input(context, source, "source", RN_ANY_TYPE));
    const rn_array turned = rn_array_transposed(source);
    return rn_copy(context, &turned, destination);
}
