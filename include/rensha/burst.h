/* Merging a burst of frames. docs/method.md describes the method. */
#ifndef RENSHA_BURST_H
#define RENSHA_BURST_H

#include "rensha/model.h"

#define RN_MAX_FRAMES 1024
#define RN_MIN_FRAME_SIDE 16
#define RN_MAX_FRAME_SIDE 65535
#define RN_MAX_FRAME_PIXELS 500000000
#define RN_MAX_PERIOD 8
#define RN_ALL_COLOURS 3
#define RN_AUTO_REFERENCE (-1)
#define RN_MAP_SIDE 512
#define RN_NOISE_POINTS 768

/* variance = a * signal + b for red, green and blue, where the signal is 0 at black and 1 at white. */
typedef struct rn_noise {
    float a[3], b[3];
} rn_noise;

/* What a frame's values mean. They are linear in light. */
typedef struct rn_sensor {
    int period; /* `colour` and `black` repeat this often, across and down */
    /* [row][column]: 0 red, 1 green, 2 blue. Monochrome and three channels are RN_ALL_COLOURS, of period 1.
     */
    uint8_t colour[RN_MAX_PERIOD][RN_MAX_PERIOD];
    float black[RN_MAX_PERIOD][RN_MAX_PERIOD]; /* of three channels, black[0][channel] */
    float white;
    float neutral[3]; /* the camera's response to white, green 1 */
    rn_noise noise;   /* the maker's profile; all zero if there is none */
    float exposure;   /* shutter time x ISO / f-number squared, in any one unit; 0 if unknown */
    float iso;        /* 0 if unknown */
    bool rendered;    /* made from a finished picture, whose tone curve is only roughly undone */
} rn_sensor;

typedef struct rn_frame {
    rn_array pixels; /* one or three channels of u16, on the host or the context's device */
    rn_sensor sensor;
    const char *name; /* for messages; may be NULL */
} rn_frame;

/* Frames that can be read more than once. Several threads call `acquire` at a time, for different frames. */
typedef struct rn_source {
    int count, width, height;
    void *user;
    /* Fills *frame, valid until release; or writes the cause to `message`, of RN_MESSAGE_SIZE bytes. */
    rn_status (*acquire)(void *user, int index, rn_frame *frame, char *message);
    void (*release)(void *user, int index); /* may be NULL */
    size_t frame_overhead; /* host bytes that an acquired frame holds beside its pixels: in the budget */
    bool full_colour;      /* frames have three channels */
    bool writable;         /* defects may be repaired in the frames' own pixels, which saves a copy */
} rn_source;

typedef enum rn_quality { RN_QUALITY_FAST = 0, RN_QUALITY_STANDARD, RN_QUALITY_BEST } rn_quality;

/* The pairs of frames between which motion is measured. */
typedef enum rn_pairs {
    RN_PAIRS_REFERENCE = 0, /* each frame and the reference */
    RN_PAIRS_BLOCK,         /* each frame and the five frames round the reference */
    RN_PAIRS_NEIGHBOURS,    /* frames up to three apart */
    RN_PAIRS_ALL
} rn_pairs;

/* What a report shows beyond the summary. */
typedef struct rn_merge_details {
    int map_width, map_height;
    /* Row by row over the reference: the part of the other frames' weight that was refused, 0 to 1. */
    float rejected[RN_MAP_SIDE * RN_MAP_SIDE];
    int noise_points;
    float signal[RN_NOISE_POINTS], variance[RN_NOISE_POINTS]; /* of green, in blocks of the reference */
} rn_merge_details;

typedef struct rn_merge_options {
    double scale;          /* 1 (default) to 3 */
    int reference;         /* a frame's index, or RN_AUTO_REFERENCE (default): the sharpest */
    rn_quality quality;    /* default RN_QUALITY_STANDARD */
    rn_pairs pairs;        /* default RN_PAIRS_REFERENCE */
    size_t memory;         /* bytes on the context's device; 0 (default): half of what is free */
    rn_progress *progress; /* may be NULL */
    void *progress_user;
    double denoise;        /* 0 keeps all of the grain, and 1 (default) the least */
    const rn_model *model; /* in place of the quality's own network; default NULL. Not for RN_QUALITY_FAST */
    bool keep_defects;     /* leave hot and dead pixels as they are; default false */
    rn_merge_details *details; /* to be filled; default NULL */
} rn_merge_options;

typedef enum rn_noise_origin {
    RN_NOISE_PROFILE = 0, /* the frames' own profile, which the pixels do not contradict */
    RN_NOISE_MEASURED,    /* there is no profile */
    RN_NOISE_OVERRULED    /* measured, because the pixels contradict the profile */
} rn_noise_origin;

typedef enum rn_frame_use {
    RN_FRAME_USED = 0,
    RN_FRAME_UNLIKE,  /* left out: another scene, or moved too far */
    RN_FRAME_BLURRED, /* left out */
    RN_FRAME_REPEATED /* left out: the same file as an earlier one */
} rn_frame_use;

/* Of a frame that was left out, all but `use` is zero. */
typedef struct rn_frame_summary {
    float share;             /* the part of the picture to which this frame added, 0 to 1 */
    double homography[3][3]; /* global motion, from the reference's pixels to this frame's */
    rn_frame_use use;
    float brightness; /* over the reference's */
} rn_frame_summary;

typedef struct rn_merge_summary {
    int width, height; /* of the result */
    int reference;
    rn_noise noise; /* of the reference */
    rn_noise_origin noise_origin;
    int frames_read;          /* more than there are, when memory was short */
    rn_frame_summary *frames; /* set by the caller: room for every frame, or NULL */
    float saturation;         /* the signal at which the sensor clips: under 1 if `white` was set too high */
    float headroom;           /* the result's white over the reference's: above 1 in an exposure bracket */
    float range;              /* the longest exposure over the shortest, or 1 if there is no bracket */
    int defects;              /* hot and dead pixels that were repaired */
    bool still;               /* several frames that hardly move: they lower noise, but add no resolution */
    rn_noise result_noise;    /* about what is left in flat parts; white is the result's */
} rn_merge_summary;

/* Takes the result from the top down, a band of rows at a time. */
typedef struct rn_sink {
    rn_type type; /* RN_U16 or RN_F32 */
    void *user;
    /* `band` is on the context's device, and valid for this call. Of the summary, `frames`, `still` and
     * `result_noise` are not yet set. */
    rn_status (*write)(void *user, rn_context *context, const rn_array *band, int top,
                       const rn_merge_summary *summary);
    size_t bytes,
        bytes_per_pixel; /* what `write` allocates once, and for each pixel of a band: in the budget */
    float u16_headroom;  /* if not 0, bands are f32 in place of u16 when the summary's headroom is greater */
} rn_sink;

/* `pattern` is 4, 9, 16 ... 64 of the letters R, G and B, row by row, such as "RGGB". It may also be
 * "X-Trans", "quad" (RRGG twice over GGBB twice), "mono", or "RGB" for three channels. Case does not matter.
 * Any other gives a period of 0, which merging refuses. */
RN_API rn_sensor rn_sensor_mosaic(const char *pattern, float black, float white);

/* The same for Bayer's four patterns alone. */
RN_API rn_sensor rn_sensor_bayer(const char *pattern, float black, float white);

/* Fails if frames of this size are past the limits above. */
RN_API rn_status rn_check_frame_size(rn_context *context, int width, int height);

RN_API rn_merge_options rn_merge_defaults(void);

/* The length of a side of the result. */
RN_API int rn_merge_side(int side, double scale);

/* Whether a GPU that has yet to be started would finish this merge before a CPU context does. */
RN_API bool rn_merge_favours_gpu(const rn_context *cpu, int width, int height, int count,
                                 const rn_merge_options *options);

/* Merges into `result`: three channels of linear camera RGB without white balance, on the reference's grid,
 * with sides from rn_merge_side. White is where the shortest exposure clips: 65535 in u16, and 1 in f32,
 * which also keeps values below black. `options` and `summary` may be NULL. On a GPU the work is complete on
 * return. */
RN_API rn_status rn_merge(rn_context *context, const rn_frame *frames, int count,
                          const rn_merge_options *options, const rn_array *result, rn_merge_summary *summary);

/* The same, for frames and results that need not fit in memory. */
RN_API rn_status rn_merge_stream(rn_context *context, const rn_source *source,
                                 const rn_merge_options *options, const rn_sink *sink,
                                 rn_merge_summary *summary);

/* Repairs one frame's hot and dead pixels in place, as a merge of it would, and counts them. The pixels are
 * one dense channel on the context's device. */
RN_API rn_status rn_repair_frame(rn_context *context, const rn_frame *frame, int *defects);

#endif
