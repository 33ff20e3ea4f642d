/* Flow and tracks of picture files, in librensha-io. docs/commands.md describes the files. */
#ifndef RENSHA_FLOW_FILES_H
#define RENSHA_FLOW_FILES_H

#include <stdio.h>

#include "rensha/features.h"
#include "rensha/flow.h"
#include "rensha/picture.h"

/* Middlebury's .flo. Reading gives packed host pixels, for free(). Writing takes a flow in any layout and on
 * either device, and `options` may be NULL. */
RN_API rn_status rn_read_flow(rn_context *context, const char *path, rn_array *flow);
RN_API rn_status rn_write_flow(rn_context *context, const char *path, const rn_array *flow,
                               const rn_save_options *options);

/* For the frames of a video, in the order given. They are turned upright, laid over middle grey where they
 * are transparent, and must be of one size. */
typedef struct rn_video_options {
    const char *output;
    bool force; /* replace existing files, though never an input; default false */
    rn_progress *progress;
    void *user;

    /* For rn_flow_files. */
    rn_flow_options flow;
    const char *initial;                          /* a .flo file that every pair starts from; default NULL */
    double longest;                               /* as in rn_draw_flow; default 0 */
    void (*report)(void *user, const char *path); /* told of each file that is written; may be NULL */

    /* For rn_track_files. */
    rn_track_options track;    /* but with a round trip of 1 pixel */
    rn_corner_options corners; /* but with at most 1000, which is how many are followed at once */
    const char *mask;          /* a picture of the same size, black where no track starts; default NULL */
    FILE *stream;              /* takes the CSV if there is no `output`; default NULL */
    const char *drawing;       /* a picture of the tracks on the last frame; default NULL */
} rn_video_options;

RN_API rn_video_options rn_video_defaults(void);

/* Writes the flow from each frame to the next: as .flo, or painted if the name is a picture's. An `output`
 * with such an ending names the file, and for more than one pair has %d, or %04d and the like, for the pair's
 * number from 0. Any other is a folder, which gets the first frame's name with .flo for its ending. The files
 * of earlier pairs stay if a frame fails. */
RN_API rn_status rn_flow_files(rn_context *context, const char *const *paths, int count,
                               const rn_video_options *options);

/* Follows corners, starts tracks where there is room, and writes them as CSV. *tracks gets their number. */
RN_API rn_status rn_track_files(rn_context *context, const char *const *paths, int count,
                                const rn_video_options *options, int64_t *tracks);

#endif
