/* Transforms from matched points, which are centred and scaled to a size near 1. */
#ifndef RN_FEATURES_FIT_H
#define RN_FEATURES_FIT_H

#include "core/matrix.h"
#include "rensha/matching.h"

typedef struct rn_pairing {
    double x, y; /* from */
    double u, v; /* to */
} rn_pairing;

static inline int rn_sample_size(rn_fit_model model) { return model == RN_FIT_AFFINE ? 3 : 4; }

/* The transform of a sample. False if three points are in line, or if it would fold the plane between them.
 */
bool rn_fit_sample(const rn_pairing *sample, rn_fit_model model, rn_matrix *transform);

/* Infinity for a point behind the horizon, or that is not finite. */
double rn_squared_error(const rn_matrix *transform, const rn_pairing *pairing);

/* One Gauss-Newton step on Tukey's biweight of the errors, which ignores those beyond `reach`. False if the
 * points do not determine one. */
bool rn_improve_fit(const rn_pairing *pairings, int count, rn_fit_model model, double reach,
                    rn_matrix *transform);

#endif
