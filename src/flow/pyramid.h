/* Frames as the methods take them. */
#ifndef RN_FLOW_PYRAMID_H
#define RN_FLOW_PYRAMID_H

#include "flow/planes.h"
#include "image/call.h"

/* A window on a smaller level would hold little but the frame's edge. */
enum { RN_SHORTEST_FOR_POINTS = 10 };

/* Two prepared frames. */
typedef struct rn_pyramids {
    rn_flow_options options;
    rn_type type;
    int derived_words; /* for each pixel; 0 if the frames are only for points */
    rn_flow_levels levels;
    int finest; /* the last level that is solved */
    rn_flow_frame frames[2];
} rn_pyramids;

/* `like` is NULL, or a frame whose type and size this one must have. */
rn_status rn_check_frame(rn_context *context, const rn_array *frame, const char *role, const rn_array *like);

/* For checked options. The frames have no memory yet. */
rn_pyramids rn_plan_pyramids(const rn_flow_options *options, bool for_points, rn_type type, int width,
                             int height);

/* Takes the memory of both frames from an arena. */
void rn_place_pyramids(rn_pyramids *pyramids, rn_arena *arena);

/* Prepares one or two checked images as the frames from `slot` on. */
rn_status rn_fill_pyramids(rn_context *context, const rn_pyramids *pyramids, int slot,
                           const rn_array *const *images, int count);

/* Checks two images, and prepares them in scratch. */
rn_status rn_prepare_pair(rn_context *context, const rn_array *first, const rn_array *second,
                          const rn_flow_options *options, bool for_points, rn_pyramids *pyramids);

/* A level in grey, or as the method derives it. */
rn_flow_pair rn_pair_at(const rn_pyramids *pyramids, int level, bool derived);

#endif
