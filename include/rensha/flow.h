/* Optical flow and point tracking. docs/flow.md has the methods and the conventions.
 *
 * Frames have a pixel type, in any layout and on either device, and share their type and size. Three or four
 * channels are RGB and are turned to grey; alpha is ignored. Scale and offset do not matter, and NaN counts
 * as 0. A flow is two channels of f32, x then y: what is at p in the first frame is at p + flow(p) in the
 * second. */
#ifndef RENSHA_FLOW_H
#define RENSHA_FLOW_H

#include "rensha/filter.h"
#include "rensha/list.h"

#define RN_MAX_FLOW_SIDE 32768 /* of a frame */
#define RN_MAX_FLOW_PIXELS 100000000
#define RN_MAX_FLOW_LEVELS 64
#define RN_MAX_FLOW_WINDOW 31
#define RN_MAX_BLOCK 128
#define RN_MAX_BLOCK_RANGE 127
#define RN_MAX_TRACK_WINDOW 127

typedef enum rn_flow_method {
    RN_FLOW_TVL1 = 0,
    RN_FLOW_FARNEBACK,
    RN_FLOW_LK, /* Lucas-Kanade */
    RN_FLOW_BLOCKS,
    RN_FLOW_DIS /* dense inverse search */
} rn_flow_method;

/* The defaults depend on the method, which ignores the fields that are not for it. */
typedef struct rn_flow_options {
    rn_flow_method method;

    /* All but blocks. */
    int levels;   /* the most, with the frame itself; default 0: down to a shorter side of 8 pixels */
    double ratio; /* of a level's side to that of the one before; 0.1 to 0.95, default 0.5 */
    int finest;   /* the last level that is solved, whose flow is then enlarged; default 0, and 1 for DIS */
    /* For each level (default 3), or the most for each warp of TV-L1 (16) and DIS (8); 1 to 1000. */
    int iterations;

    /* TV-L1, and the refinement of DIS. */
    int warps;           /* for each level; up to 100, default 4. DIS has 2, and takes 0 for no refinement */
    double smoothness;   /* of the flow, against the frames' differences; 0.01 to 1000, default 4 */
    double tolerance;    /* a warp ends when nearly all steps are shorter, in pixels; 0 to 1, default 0.01 */
    double illumination; /* how freely a smooth change of brightness is assumed; 0 (default) to 1 */
    int median;          /* the side of the filter between warps: 1 (none), 3 or 5 (default) */

    /* Farneback and Lucas-Kanade. */
    int window;            /* odd, from 3 to RN_MAX_FLOW_WINDOW; default 13 */
    rn_window_shape shape; /* default RN_WINDOW_BOX */
    int polynomial; /* Farneback: the side of the square that a quadratic is fitted to; 5 (default) or 7 */

    int block; /* blocks: their side, up to RN_MAX_BLOCK; default 16 */
    int step;  /* between blocks (default 8), or between the patches of DIS (1 to 8; default 4) */
    int range; /* blocks: the longest motion along each axis, up to RN_MAX_BLOCK_RANGE; default 16 */
} rn_flow_options;

RN_API rn_flow_options rn_flow_defaults(rn_flow_method method);

/* Sets a field by its name. It refuses a value outside the field's range, and a field that the method
 * ignores. */
RN_API rn_status rn_set_flow_option(rn_context *context, rn_flow_options *options, const char *name,
                                    double value);

/* Refuses a size beyond the limits, as the calls do. `name` starts the message. */
RN_API rn_status rn_check_flow_size(rn_context *context, const char *name, int width, int height);

/* `initial` is NULL or a flow to start from, and may be `flow` itself. A vector in it that is not finite or
 * is longer than RN_MAX_FLOW_SIDE along an axis counts as zero. NULL `options` are TV-L1's defaults. */
RN_API rn_status rn_flow(rn_context *context, const rn_array *first, const rn_array *second,
                         const rn_array *initial, const rn_array *flow, const rn_flow_options *options);

typedef struct rn_track_options {
    int window;     /* odd, from 3 to RN_MAX_TRACK_WINDOW; default 21 */
    int levels;     /* the most, with the frame itself; default 0: down to a shorter side of 10 pixels */
    int iterations; /* the most for each level; 1 to 1000, default 5 */
    /* A window's slope in its weakest direction must reach this part of the frames' contrast for each
     * pixel. 0 to 1; default 0.001. */
    double texture;
    double likeness;   /* the two windows must correlate by more than this; default 0.5; -1 is no test */
    double round_trip; /* a point that is tracked back must return this near, in pixels; default 0: no test */
} rn_track_options;

RN_API rn_track_options rn_track_defaults(void);

/* Arrays of one channel with a row for each point, of which there may be none. */
typedef struct rn_tracks {
    const rn_array *points;  /* f32: x and y in the first frame, and perhaps more columns */
    const rn_array *guesses; /* the same in the second frame, or NULL */
    const rn_array *moved;   /* f32 of two columns; it may be `guesses` or `points` */
    /* NULL, or one column of u8: 1 if the point was found, and 0 if it is outside either frame, or fails one
     * of the options' tests. */
    const rn_array *status;
    /* NULL, or one column of f32: the mean absolute difference of the two windows over white, which is an
     * integer type's greatest value and 1 in floats. Infinite for a point outside either frame. */
    const rn_array *error;
} rn_tracks;

/* Pyramidal Lucas-Kanade for points. `options` may be NULL. */
RN_API rn_status rn_track_points(rn_context *context, const rn_array *first, const rn_array *second,
                                 const rn_tracks *tracks, const rn_track_options *options);

/* The pyramids of a video's last two frames, so that each frame is prepared once. Set the first four fields,
 * and zero the rest. After the first frame the method, levels, ratio, finest and polynomial cannot change.
 * All calls on a sequence need contexts of one device. */
typedef struct rn_sequence {
    rn_flow_options options;
    bool for_points;        /* keeps only what rn_sequence_track needs; then only `levels` counts */
    rn_allocator *allocate; /* NULL, or gives `store` packed on the context's device, aligned to 16 bytes */
    void *user;

    rn_array store; /* made for the first frame */
    rn_flow_options kept;
    rn_type type;
    int width, height;
    int64_t frames; /* that were added */
} rn_sequence;

/* The frame is read in the order of the context's stream, and is not needed after that. */
RN_API rn_status rn_sequence_add(rn_context *context, rn_sequence *sequence, const rn_array *frame);

/* rn_flow and rn_track_points from the frame before the last to the last. Points have at most the sequence's
 * levels, and one for blocks refuses them. */
RN_API rn_status rn_sequence_flow(rn_context *context, const rn_sequence *sequence, const rn_array *initial,
                                  const rn_array *flow);
RN_API rn_status rn_sequence_track(rn_context *context, const rn_sequence *sequence, const rn_tracks *tracks,
                                   const rn_track_options *options);

/* Frees a store that was made without `allocate`. The sequence can then start again, at any size. */
RN_API void rn_sequence_destroy(rn_context *context, rn_sequence *sequence);

/* Paints a flow as three channels of u8, by Middlebury's colour wheel: the hue is the direction, and the
 * colour is full at a length of `longest` pixels, or if that is 0 at the flow's own longest. A vector that is
 * not finite or is beyond 1e9 is black. */
RN_API rn_status rn_draw_flow(rn_context *context, const rn_array *flow, const rn_array *picture,
                              double longest);

#endif
