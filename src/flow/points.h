#ifndef RN_FLOW_POINTS_H
#define RN_FLOW_POINTS_H

#include "flow/pyramid.h"

/* Those of the pyramids that points need. */
rn_flow_options rn_options_for_points(int levels);

rn_status rn_check_tracks(rn_context *context, const rn_tracks *tracks, const rn_track_options *options);

/* Tracks checked points. It leaves scratch to the caller to give back. */
rn_status rn_follow_points(rn_context *context, const rn_pyramids *pyramids, const rn_tracks *tracks,
                           const rn_track_options *options);

#endif
