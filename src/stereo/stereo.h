/* The steps of rn_stereo. Each takes scratch, which the caller gives back. */
#ifndef RN_STEREO_STEREO_H
#define RN_STEREO_STEREO_H

#include "image/forest.h"
#include "rensha/stereo.h"
#include "stereo/pair.h"

rn_status rn_check_stereo_options(rn_context *context, const rn_stereo_options *options);

/* From the pair's words to its keys and best disparities. */
rn_status rn_match_paths(rn_context *context, const rn_pair *pair, const rn_stereo_options *options);
rn_status rn_match_beliefs(rn_context *context, const rn_pair *pair, const rn_stereo_options *options);

/* `guide` is u8, and the two maps do not overlap. */
rn_status rn_filter_once(rn_context *context, const rn_view *from, const rn_view *guide, const rn_view *to,
                         const rn_disparity_filter_options *options);

#endif
