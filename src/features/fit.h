/* Transforms from matched points, which are centred and scaled so that half lie within 1 of the middle. */
#ifndef RN_FEATURES_FIT_H
#define RN_FEATURES_FIT_H

#include "core/matrix.h"
#include "rensha/matching.h"

typedef struct rn_pairing {
    double x, y;   /* from */
    double u, v;   /* to */
    double weight; /* matches that end at one place share a weight of 1 */
} rn_pairing;

typedef struct rn_fitting {
    rn_pairing *pairings;
    int count;
    rn_fit_model model;
    double threshold;
    int stride; /* from each of the `count` pairings to the next */
} rn_fitting;

typedef struct rn_consensus {
    rn_matrix transform;
    double cost;
    double support; /* the inliers' weight */
    int inliers;
} rn_consensus;

static inline const rn_pairing *rn_pairing_at(const rn_fitting *fitting, int i) {
    return fitting->pairings + (ptrdiff_t)i * fitting->stride;
}

static inline int rn_sample_size(rn_fit_model model) { return model == RN_FIT_AFFINE ? 3 : 4; }

/* consensus.c */
rn_consensus rn_find_consensus(const rn_fitting *fitting, const rn_fit_options *options);

/* transforms.c */

/* The transform of a sample. False if three targets are within the threshold of a line, or if it would fold
 * the plane between them. */
bool rn_fit_sample(const rn_fitting *fitting, const rn_pairing *sample, rn_matrix *transform);

/* Infinity for a point behind the horizon, or that is not finite. */
double rn_squared_error(const rn_matrix *transform, const rn_pairing *pairing);

/* One Gauss-Newton step on Tukey's biweight of the errors, which ignores those beyond `reach`. False if the
 * points do not determine one. */
bool rn_improve_fit(const rn_fitting *fitting, double reach, rn_matrix *transform);

#endif
