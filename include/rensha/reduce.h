/* Reductions of an image of any type; image.h has the rules.
 *
 * `mask` is NULL or one channel of u8, and chooses the pixels where it is not 0. `result` is one row of f64,
 * with a pixel for each figure and the source's channels. On the device it is queued like any other; on the
 * host it is complete on return. Sums of integers are exact below 2^53, and others good to 1e-6 of the sum of
 * their terms' sizes. */
#ifndef RENSHA_REDUCE_H
#define RENSHA_REDUCE_H

#include "rensha/core.h"

typedef enum rn_norm_kind { RN_NORM_L1 = 0, RN_NORM_L2, RN_NORM_INFINITY } rn_norm_kind;

/* The figures of rn_min_max. */
enum { RN_LEAST = 0, RN_GREATEST, RN_LEAST_X, RN_LEAST_Y, RN_GREATEST_X, RN_GREATEST_Y, RN_EXTREME_FIGURES };

/* One figure. */
RN_API rn_status rn_sum(rn_context *context, const rn_array *source, const rn_array *mask,
                        const rn_array *result);

/* Two: the mean, and the standard deviation of the whole population. Both are NaN without a pixel. */
RN_API rn_status rn_mean_deviation(rn_context *context, const rn_array *source, const rn_array *mask,
                                   const rn_array *result);

/* Six. NaN is skipped, and a place is the first row by row. Without a value, extremes are NaN and places -1.
 */
RN_API rn_status rn_min_max(rn_context *context, const rn_array *source, const rn_array *mask,
                            const rn_array *result);

/* One, over all channels together: the result has one channel. A chosen NaN makes every norm NaN. */
RN_API rn_status rn_norm(rn_context *context, const rn_array *source, const rn_array *mask,
                         const rn_array *result, rn_norm_kind kind);

#endif
