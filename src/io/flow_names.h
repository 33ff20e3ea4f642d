/* The files that a video's flows go to. */
#ifndef RN_IO_FLOW_NAMES_H
#define RN_IO_FLOW_NAMES_H

#include "io/video.h"

typedef struct rn_flow_names {
    char **paths; /* one for each pair */
    int count;
    bool made_folder;
} rn_flow_names;

/* Refuses, before any work, a name that is an input's, is used twice or may not be replaced. Always end with
 * rn_free_flow_names. */
rn_status rn_name_flows(const rn_video *video, rn_flow_names *names);
void rn_free_flow_names(rn_flow_names *names);

#endif
