/* A brute-force search of one set of descriptors by another. */
#ifndef RN_FEATURES_SEARCH_H
#define RN_FEATURES_SEARCH_H

#include "features/search_kernel.h"
#include "features/sort.h"

/* Checks the arguments and stages them in scratch, into a `job` that has nothing else. */
rn_status rn_open_search(rn_context *context, const rn_array *query, const rn_array *train,
                         const rn_array *mask, rn_metric metric, find_nearest_args *job);

/* The same search with the sets' roles changed. */
find_nearest_args rn_reversed_search(const find_nearest_args *job);

/* Runs find_nearest if the job has `indices`, and otherwise find_within. */
rn_status rn_run_search(rn_context *context, const find_nearest_args *job);

#endif
