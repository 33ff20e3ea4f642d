/* Exact matching of descriptors, and robust fits to matched points. docs/features.md has the methods.
 *
 * `query` and `train` are one channel of u8 or f32, with a descriptor in each row, in any layout and on
 * either device. Either may have no rows, and then no data. `mask` is NULL or u8, with a row for each query
 * and a column for each train row, and allows the pairs where it is not 0. Of equal distances the lower index
 * comes first. A pair whose distance is not finite never matches. */
#ifndef RENSHA_MATCHING_H
#define RENSHA_MATCHING_H

#include "rensha/list.h"

#define RN_MAX_DESCRIPTOR_LENGTH 8192 /* elements, or for Hamming bits */
#define RN_MAX_RADIUS_MATCHES 100000000

/* L2 is not squared. Hamming counts the bits of u8 that differ. */
typedef enum rn_metric { RN_METRIC_L2 = 0, RN_METRIC_L1, RN_METRIC_HAMMING } rn_metric;

/* A list's arrays: s32 rows of the query's index and the train row's, and one column of f32. */
enum { RN_PAIRS = 0, RN_DISTANCES };

/* The k nearest train rows of each query, nearest first. `indices` is s32 and `distances` f32, both k wide
 * with a row for each query. Slots that nothing fills hold -1 and infinity. A GPU's work is only queued. */
RN_API rn_status rn_match_nearest(rn_context *context, const rn_array *query, const rn_array *train,
                                  const rn_array *mask, rn_metric metric, const rn_array *indices,
                                  const rn_array *distances);

/* Lists every pair at most `radius` apart, by query and then by distance. It always waits, and fails if the
 * caller's arrays are too short. */
RN_API rn_status rn_match_radius(rn_context *context, const rn_array *query, const rn_array *train,
                                 const rn_array *mask, rn_metric metric, double radius, rn_list *matches);

typedef struct rn_match_options {
    rn_metric metric; /* default RN_METRIC_L2 */
    double ratio; /* the nearest must be nearer than this times the second; default 0.8, and 1 is no test */
    bool cross_check;    /* the query must also be its match's nearest; default true */
    double max_distance; /* default infinity */
} rn_match_options;

RN_API rn_match_options rn_match_defaults(void);

/* Lists each query's nearest train row if it passes the tests, by rising distance. `options` may be NULL. */
RN_API rn_status rn_match(rn_context *context, const rn_array *query, const rn_array *train,
                          const rn_array *mask, const rn_match_options *options, rn_list *matches);

typedef enum rn_fit_model { RN_FIT_HOMOGRAPHY = 0, RN_FIT_AFFINE } rn_fit_model;

typedef struct rn_fit_options {
    rn_fit_model model; /* default RN_FIT_HOMOGRAPHY */
    double threshold;   /* an inlier's greatest distance from its place in `to`; default 3 */
    double confidence;  /* that a sample of only inliers was tried; 0 to 1, default 0.9999 */
    int max_samples;    /* that are scored; default 20000 */
    uint64_t seed;      /* default 0 */
} rn_fit_options;

RN_API rn_fit_options rn_fit_defaults(void);

typedef struct rn_fit {
    double matrix[9]; /* row by row, from (x, y, 1) in `from` to `to`; NaN without inliers */
    int inliers;      /* 0 if the points determine no transform, which is not an error */
    double error;     /* the root of their mean squared distance */
    bool significant; /* whether they are more than unrelated points would give, which is 14 or so */
} rn_fit;

/* `from` and `to` are one channel of any type, whose rows begin with x and y, as keypoints and corners do.
 * Row i of one is matched with row i of the other, or if `pairs` is not NULL, as its rows say. `inliers` is
 * NULL or a column of u8, and gets 1 or 0 for each match. The work is done on the host, and waits for a GPU's
 * arrays. `options` may be NULL. */
RN_API rn_status rn_fit_transform(rn_context *context, const rn_array *from, const rn_array *to,
                                  const rn_array *pairs, const rn_fit_options *options, rn_fit *fit,
                                  const rn_array *inliers);

#endif
