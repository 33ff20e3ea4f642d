/* The frames of a video from picture files, of which a few at a time are decoded side by side. */
#ifndef RN_IO_VIDEO_H
#define RN_IO_VIDEO_H

#include "rensha/flow_files.h"

enum { RN_VIDEO_GROUP = 8 };

typedef struct rn_video {
    rn_context *context;
    const char *const *paths;
    int count;
    const rn_video_options *options;
    rn_sequence sequence;
    int first, held, most_held; /* the frames that are decoded */
    struct rn_decoded {
        rn_context *context; /* of one thread, which also keeps the cause of a failure */
        rn_status status;
        rn_picture picture;
    } decoded[RN_VIDEO_GROUP];
} rn_video;

/* Checks that there are two frames or more, and that all can be opened. Always end with rn_close_video. */
rn_status rn_open_video(rn_context *context, const char *const *paths, int count,
                        const rn_video_options *options, bool for_points, rn_video *video);

/* Adds the next frame to the sequence. *frame lasts until the next call. */
rn_status rn_advance_video(rn_video *video, const rn_picture **frame);

/* Tells the caller of the progress, and fails if it cancels. */
rn_status rn_report_video(const rn_video *video);

/* Whether the next frame has yet to be decoded. */
static inline bool rn_group_ends(const rn_video *video) {
    return video->sequence.frames == video->first + video->held;
}

void rn_close_video(rn_video *video);

#endif
