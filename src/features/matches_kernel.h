#ifndef RN_FEATURES_MATCHES_KERNEL_H
#define RN_FEATURES_MATCHES_KERNEL_H

#include "image/items.h"

/* Lists the queries that pass, as items of the distance, the query, the train row and the distance again.
 * Launched over the queries. */
typedef struct sieve_matches_args {
    rn_view indices, distances; /* of each query's two nearest */
    const int *backwards;       /* each train row's nearest query, or NULL */
    float ratio, farthest;
    rn_items passed;
} sieve_matches_args;
RN_DECLARE_KERNEL(sieve_matches);

/* For items that begin with the distance, and with the query. */
typedef rn_listing list_matches_args, list_neighbours_args;
RN_DECLARE_KERNEL(list_matches);
RN_DECLARE_KERNEL(list_neighbours);

#endif
