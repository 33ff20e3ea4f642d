#ifndef RN_FLOW_POINTS_KERNEL_H
#define RN_FLOW_POINTS_KERNEL_H

#include "flow/planes.h"

/* Launched over the points. The arrays are rn_tracks's. */
typedef struct follow_points_args {
    rn_flow_levels levels;
    float scales[RN_MAX_FLOW_LEVELS][2]; /* of their sides */
    rn_flow_frame frames[2];
    rn_view points, guesses, moved, status, error;
    int window, iterations;
    float texture, likeness, round_trip, white;
} follow_points_args;
RN_DECLARE_KERNEL(follow_points);

#endif
