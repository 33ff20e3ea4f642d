/* A tiny picture of a frame's edges, which tells its scene from another whatever the exposure. */
#ifndef RN_IO_GLIMPSE_H
#define RN_IO_GLIMPSE_H

#include "io/input.h"

enum { RN_GLIMPSE_SIDE = 40 };

typedef struct rn_glimpse {
    bool known;  /* false if the file did not decode */
    float blank; /* the part of it that shows nothing */
    float contrast[RN_GLIMPSE_SIDE][RN_GLIMPSE_SIDE];
} rn_glimpse;

/* From the camera's own thumbnail if there is one. Runs on any thread. */
rn_status rn_take_glimpse(const char *path, rn_glimpse *glimpse);

/* Both must be known. True too if neither shows enough to tell. */
bool rn_same_scene(const rn_glimpse *one, const rn_glimpse *other);

#endif
