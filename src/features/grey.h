/* The image and mask that SIFT and corners take. */
#ifndef RN_FEATURES_GREY_H
#define RN_FEATURES_GREY_H

#include "image/call.h"

rn_status rn_check_scene(rn_context *context, const rn_array *image, const rn_array *mask);

/* Views of one channel on the device, in scratch if need be. An absent mask gives one without data. */
rn_status rn_stage_scene(rn_context *context, const rn_array *image, const rn_array *mask, rn_view *grey,
                         rn_view *allowed);

#endif
