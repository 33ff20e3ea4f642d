/* One merge in progress, and its stages in the order they run. */
#ifndef RN_BURST_MERGE_H
#define RN_BURST_MERGE_H

#include "burst/accumulate_kernel.h"
#include "burst/correlate_kernel.h"
#include "burst/finish_kernel.h"
#include "burst/match_kernel.h"
#include "burst/noise_fit.h"
#include "burst/pairs_kernel.h"
#include "burst/reference_kernel.h"
#include "burst/restore.h"
#include "burst/robustness_kernel.h"
#include "burst/survey_kernel.h"
#include "core/context.h"
#include "rensha/burst.h"

enum { RN_MAX_LEVELS = 10 };

#define RN_COARSEST 12.0f

/* A place in the cache: one frame and everything of its size that is made from it. */
typedef struct rn_slot {
    int frame; /* -1 when empty */
    int index; /* of that frame in the source */
    int last_used;
    bool acquired; /* the source has yet to be given it back */
    bool is_stale; /* its brightness or the defects have changed since its guides were made */
    bool is_aligned;
    rn_frame read;
    rn_status status;
    char message[RN_MESSAGE_SIZE];
    rn_mosaic mosaic; /* the source's pixels, or `copy`; its signal is at the reference's brightness */
    uint16_t *copy, *colour, *luma[RN_MAX_LEVELS], *aligned[RN_MAX_LEVELS];
} rn_slot;

/* Where the search for a frame's global motion begins. From its landmarks it may be turned far, or zoomed. */
typedef enum rn_start { RN_START_BY_CORRELATION, RN_START_AT_REST, RN_START_AT_LANDMARKS } rn_start;

/* A frame that takes part. Frames are numbered among these, and signals are in the reference's units, from
 * its black to the white that it states, until accumulation turns them to the result's. */
typedef struct rn_member {
    int index; /* in the source */
    rn_frame_use use;
    bool placed; /* its global motion is known */
    rn_start start;
    bool has_landmarks; /* features gave this motion: */
    rn_motion landmarks;
    float likeness;      /* the part of its edges that agree with another frame's, as it is placed */
    float brightness;    /* over the reference's */
    float exposure, iso; /* as it states them */
    float light;         /* its mean signal, at its own brightness */
} rn_member;

typedef struct rn_merge_state {
    rn_context *context;
    const rn_source *source;
    const rn_sink *sink;
    rn_merge_options options;
    const rn_model *model;    /* NULL for classical finishing */
    rn_merge_summary summary; /* its reference is numbered among the members until the end */
    int count;                /* of the members */
    double work_done, work;   /* for progress, in units of one frame through one stage */

    /* Sizes. */
    rn_sensor_layout sensor;
    rn_level level[RN_MAX_LEVELS];
    int top_level;
    rn_flow_layout flow_layout;
    bool enlarging;
    int band_rows; /* of the result */
    int slot_count, pair_count;
    int survey_count; /* of the frames whose surveys exist at a time: a batch, but all for drafts */

    /* Known once a frame has been read. */
    bool calibrated, rendered;
    float balance[3];
    rn_noise profile;                   /* the reference's own */
    rn_noise noise_bound, likely_noise; /* what its pixels alone allow, and suggest */
    float coarseness;  /* the guides' noise over what they would have if it were white: 1 to RN_COARSEST */
    float least_claim; /* the part of a measure that a profile must reach, by those pixels */

    /* Known once all have been inspected. */
    float result_gain; /* from the reference's signal to the result's */
    int longest;       /* the frame whose noise has weight 1 in the dark */
    rn_envelope envelope;

    /* On the host. */
    rn_member *members;
    rn_swatch *host_blocks; /* RN_BLOCKS for each frame */
    rn_slot *slots;
    int clock;
    rn_pair *pairs;

    /* On the device; small ones for every frame, large ones for a batch or a band. */
    rn_motion *motions;
    float *fields, *flows, *totals;
    float *second_flows, *surveys; /* NULL at the fast quality */
    rn_pair *device_pairs;
    float *measured, *pair_weights, *solver_vectors;
    float *coarse_fields[2], *spectrum, *parts;
    rn_swatch *blocks;
    uint8_t *defects; /* NULL if they are kept */
    float *defect_counts, *plateaus, *agreement;
    rn_peak *peaks;
    rn_noise_sample *noise_samples;
    char *band_memory; /* where what follows begins */
    rn_masks masks;
    rn_band sums, fine_sums, pictures[2], quality, fine_picture;
    rn_restorer restorer;
    rn_array band;
    const rn_array *result; /* if not NULL, bands are made in place there and there is no sink */
} rn_merge_state;

/* Some frames, all in the cache. */
typedef struct rn_batch {
    int count;
    rn_slot *slot[2 * RN_BATCH + 1];
} rn_batch;

/* plan.c: chooses the cache's and the bands' sizes for the budget, and takes the memory. */
rn_status rn_merge_plan(rn_merge_state *m);
void rn_plan_draft(rn_merge_state *draft); /* gives it its bands */

/* cache.c */
int rn_cache_batch_size(const rn_merge_state *m);
rn_status rn_cache_fetch(rn_merge_state *m, const int *frames, int count, rn_batch *batch);
/* Frames `begin` onwards, as many as make a batch, with the reference resident too once it is chosen. */
rn_status rn_cache_fetch_run(rn_merge_state *m, int begin, int end, rn_batch *batch);
rn_slot *rn_cache_find(const rn_merge_state *m, int frame);
void rn_cache_empty(rn_merge_state *m);
/* The frame is prepared again when it is next fetched. */
void rn_cache_outdate(rn_merge_state *m, int frame);
/* Takes a frame from the members; those after it move up. */
void rn_cache_leave_out(rn_merge_state *m, int frame);

/* calibrate.c */
rn_status rn_calibrate(rn_merge_state *m, rn_slot *slot); /* checks a frame that has been read */
void rn_set_gains(const rn_merge_state *m, rn_slot *slot);

/* guide.c */
rn_status rn_make_guides(rn_merge_state *m, const rn_batch *batch);

/* inspect.c: all that comes before local motion. It chooses the reference and the members, and finds their
 * global motion and brightness, the sensor's white and its defects. */
rn_status rn_inspect(rn_merge_state *m);
/* Measures the members' blocks where the reference's lie: by their motion if `placed`. */
rn_status rn_sample_blocks(rn_merge_state *m, const rn_batch *batch, bool placed);
rn_status rn_download_blocks(rn_merge_state *m);
int rn_block_side(const rn_merge_state *m);

/* reference.c */
rn_status rn_choose_reference(rn_merge_state *m);
int rn_sharpness_parts(const rn_merge_state *m);

/* blur.c: from the blocks of placed frames. */
void rn_mark_blurred(rn_merge_state *m);

/* compare.c: sets each member's brightness, from its blocks and what it states. Once they are `placed`, it
 * also marks those of another scene. Returns the greatest change, as a factor from 1 up. */
float rn_compare_frames(rn_merge_state *m, bool placed);

/* exposure.c */
void rn_settle_range(rn_merge_state *m);
rn_noise rn_frame_noise(const rn_merge_state *m, int frame);
rn_noise rn_scale_noise(rn_noise noise, float gain);
rn_mosaic rn_result_mosaic(const rn_merge_state *m, const rn_slot *slot); /* in the result's units */
rn_worth rn_frame_worth(const rn_merge_state *m, int frame);
bool rn_is_uneven(const rn_merge_state *m);
float rn_tone_slack(const rn_merge_state *m, int frame);   /* the part by which its light may be off */
float rn_luma_ceiling(const rn_merge_state *m, int frame); /* above which its guide has begun to clip */

/* white.c */
rn_status rn_find_white(rn_merge_state *m);
int rn_plateau_parts(const rn_merge_state *m);

/* defects.c */
/* Takes a run of placed frames, in order; the last one completes the search. */
rn_status rn_seek_defects(rn_merge_state *m, const rn_batch *batch);
rn_status rn_count_defects(rn_merge_state *m);
rn_status rn_repair(rn_merge_state *m, const rn_batch *batch);
int rn_defect_tiles(const rn_merge_state *m);

/* noise.c */
rn_status rn_estimate_noise(rn_merge_state *m);                /* from the reference alone */
rn_status rn_confirm_noise(rn_merge_state *m, bool *far_more); /* from aligned frames */
rn_variance rn_guide_variance(const rn_merge_state *m, int frame, int level);

/* global.c: finds the global motion of those that lack it, and makes their aligned planes. The batch must
 * start with the reference. */
rn_status rn_place_frames(rn_merge_state *m, const rn_batch *batch);
/* The same without the planes, for any run of frames. */
rn_status rn_find_motion(rn_merge_state *m, const rn_batch *batch);
rn_status rn_forget_motion(rn_merge_state *m);

/* landmarks.c: for placed frames of low likeness. Sets *any if one is to start from them. */
rn_status rn_seek_landmarks(rn_merge_state *m, bool *any);

/* match.c: matches the tiles of some pairs at one level; `parents` may be NULL. */
typedef struct rn_slot_pairs {
    int count;
    rn_slot *from[RN_BATCH], *to[RN_BATCH];
} rn_slot_pairs;
rn_status rn_match_level(rn_merge_state *m, const rn_slot_pairs *pairs, int level, int radius, bool refine,
                         float *const *parents, float *const *fields);
rn_variance rn_matching_variance(const rn_merge_state *m, int frame, int level);
rn_match_pair rn_pair_of(const rn_merge_state *m, const rn_slot *from, const rn_slot *to, int level);
/* The fields of a batch at levels above 0, of which two exist at a time. */
void rn_coarse_fields(const rn_merge_state *m, int level, float **fields);

/* local.c; `pairs` may be NULL, to count them. */
int rn_list_pairs(const rn_merge_state *m, int reference, rn_pair *pairs);
rn_status rn_align(rn_merge_state *m);

/* track.c: mends the fields of level 0. */
rn_status rn_track(rn_merge_state *m);

/* refine.c */
/* Makes both flows of some frames from their fields. */
rn_status rn_make_layers(rn_merge_state *m, const int *frames, int count);
/* Corrects the motion of up to a batch of frames by their surveys. */
rn_status rn_correct_flows(rn_merge_state *m, int begin, int end, float own_error);
rn_status rn_refine(rn_merge_state *m);
rn_surveyed rn_surveyed_of(const rn_merge_state *m, int frame);

/* realign.c. A draft is a merge of its own, but for the cache and the motion, which it shares. */
enum { RN_DRAFTS = 2 };
rn_merge_state rn_draft_of(const rn_merge_state *m);
rn_status rn_realign(rn_merge_state *m);

/* bands.c: weighs, accumulates and finishes. */
typedef struct rn_band_rows {
    int picture, sums, masks, fine_sums;
} rn_band_rows;
rn_band_rows rn_band_capacity(const rn_merge_state *m, int result_rows);
int rn_mask_parts(const rn_merge_state *m, int rows);
rn_status rn_make_band(rn_merge_state *m, int top, int bottom);
rn_status rn_make_bands(rn_merge_state *m);

/* finish.c: from the sums to rows top to top + result->height of the result. */
rn_status rn_finish(rn_merge_state *m, int picture_top, int picture_rows, const rn_array *result, int top);
/* The rows beyond a band that it reads: of the picture on the sensor's grid, and of sums on a finer one. */
int rn_picture_margin(const rn_merge_state *m);
int rn_fine_margin(const rn_merge_state *m);

/* summary.c: completes the summary and the details once the result is made. */
rn_status rn_summarise(rn_merge_state *m);
rn_status rn_is_still(rn_merge_state *m, bool *still);
rn_window rn_map_size(const rn_merge_state *m);

static inline const rn_swatch *rn_blocks_of(const rn_merge_state *m, int frame) {
    return m->host_blocks + (ptrdiff_t)frame * RN_BLOCKS;
}

/* The peak from which a block may have clipped. */
static inline float rn_block_top(const rn_merge_state *m) { return 0.97f * m->summary.saturation; }

/* Whether two amounts of light are near enough for contrast and noise to be compared. */
static inline bool rn_one_exposure(float one, float other) {
    return one < other * 1.2f && other < one * 1.2f;
}

static inline bool rn_is_monochrome(const rn_merge_state *m) {
    return m->sensor.period == 1 && !m->source->full_colour;
}

static inline rn_slot *rn_reference_slot(const rn_merge_state *m) {
    return rn_cache_find(m, m->summary.reference);
}

/* Whether the sums on the result's grid are RN_MOMENT_SUMS. */
static inline bool rn_has_moments(const rn_merge_state *m) {
    return m->model && (m->enlarging || m->count > 1);
}

/* Reports `work` more as done, and fails if the caller cancels. */
rn_status rn_merge_advance(rn_merge_state *m, double work);

/* The work of taking one frame through every band. */
static inline double rn_band_work(const rn_merge_state *m) {
    return 1 + (m->enlarging ? m->options.scale * m->options.scale : 0);
}

static inline bool rn_realigns(const rn_merge_state *m) {
    return m->options.quality == RN_QUALITY_BEST && m->count > 1;
}

/* The white balance of the guides, whose mean over the four sites is 1. */
static inline float rn_site_balance(const rn_merge_state *m, int site) {
    return 4 * m->balance[(site + 1) / 2] / (m->balance[0] + 2 + m->balance[2]);
}

/* Local motion is sought from this level down: up to 64 sensor pixels from the global motion. */
static inline int rn_first_local_level(const rn_merge_state *m) { return rn_min(m->top_level, 3); }

static inline float *rn_field_of(const rn_merge_state *m, float *fields, int index) {
    return fields + (size_t)index * rn_field_size(&m->level[0]);
}

static inline float *rn_flow_of(const rn_merge_state *m, int frame) {
    return m->flows + (size_t)frame * rn_flow_size(&m->flow_layout);
}

/* NULL if the frame has one flow. */
static inline float *rn_second_flow_of(const rn_merge_state *m, int frame) {
    if (!m->second_flows || frame == m->summary.reference) return NULL;
    return m->second_flows + (size_t)frame * rn_flow_size(&m->flow_layout);
}

static inline float *rn_survey_of(const rn_merge_state *m, int frame, int layer) {
    return m->surveys + (size_t)(frame % m->survey_count * RN_LAYERS + layer) * rn_survey_size(&m->level[0]);
}

#endif
