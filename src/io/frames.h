/* Files as a merge's source. */
#ifndef RN_IO_FRAMES_H
#define RN_IO_FRAMES_H

#include "io/masters.h"

typedef struct rn_frames {
    const char *const *paths;
    int path_count;
    rn_read_options options;
    int count;           /* of different files */
    int *frame_of;       /* for each path */
    int *path_of;        /* for each frame */
    rn_input *input;     /* for each frame */
    rn_box region;       /* what is merged of a frame; the caller may narrow it */
    bool repairs;        /* set by the caller */
    _Atomic bool failed; /* a frame could not be read, and the message names it */
    rn_masters masters;
    rn_gain_grid *flat; /* the smooth part of the flats, or NULL */
} rn_frames;

/* Reads every header, so that a stray file is found before any work is done. `options` may be NULL. End with
 * rn_frames_close, whatever the status. */
rn_status rn_frames_open(rn_context *context, rn_frames *frames, const char *const *paths, int count,
                         const rn_read_options *options);
rn_status rn_frames_read_masters(rn_context *context, rn_frames *frames);
rn_source rn_frames_source(rn_frames *frames);
void rn_frames_close(rn_frames *frames);

static inline const char *rn_frame_path(const rn_frames *frames, int frame) {
    return frames->paths[frames->path_of[frame]];
}

/* A path's part in a merge, from those of the different files. */
static inline rn_frame_summary rn_path_summary(const rn_frames *frames, const rn_merge_summary *summary,
                                               int path) {
    const int frame = frames->frame_of[path];
    return frames->path_of[frame] == path ? summary->frames[frame]
                                          : (rn_frame_summary){.use = RN_FRAME_REPEATED};
}

#endif
