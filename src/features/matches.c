/* The kinds of match that a search gives. */
#include "features/matches_kernel.h"
#include "features/search.h"

static const rn_column columns[] = {{"pairs", RN_S32, 2}, {"distances", RN_F32, 1}};

static rn_status find_nearest(rn_context *context, const rn_view *in, const rn_view *out,
                              const void *settings) {
    (void)in;
    find_nearest_args job = *(const find_nearest_args *)settings;
    job.indices = out[0], job.distances = out[1];
    return rn_run_search(context, &job);
}

static rn_status nearest(rn_context *context, const rn_array *query, const rn_array *train,
                         const rn_array *mask, rn_metric metric, const rn_array *indices,
                         const rn_array *distances) {
    find_nearest_args job;
    RN_TRY(rn_open_search(context, query, train, mask, metric, &job));
    if (!query->height) return RN_OK;
    RN_TRY(rn_array_check(context, indices, "indices"));
    RN_TRY(rn_check_shaped(context, indices, "indices", RN_ONLY(RN_S32), indices->width, query->height, 1));
    RN_TRY(
        rn_check_shaped(context, distances, "distances", RN_ONLY(RN_F32), indices->width, query->height, 1));
    const rn_array *const inputs[] = {query, train->height ? train : NULL, job.mask ? mask : NULL};
    for (int i = 0; i < 3; i++)
        if (inputs[i] && (rn_array_overlap(inputs[i], indices) || rn_array_overlap(inputs[i], distances)))
            return rn_fail(context, RN_ERROR_ARGUMENT, "the results overlap the descriptors or the mask");
    return rn_run(context, &(rn_operands){.out = {indices, distances}}, find_nearest, &job);
}

rn_status rn_match_nearest(rn_context *context, const rn_array *query, const rn_array *train,
                           const rn_array *mask, rn_metric metric, const rn_array *indices,
                           const rn_array *distances) {
    return RN_WITH_SCRATCH(context, nearest(context, query, train, mask, metric, indices, distances));
}

/* The greatest key whose distance, as it is reported, is within the radius. */
static uint32_t farthest_key(double radius, rn_type type, rn_metric metric) {
    uint32_t key = 0;
    for (uint32_t bit = 1U << 30; bit; bit /= 2)
        if ((key | bit) < RN_NO_KEY && rn_distance_of(key | bit, type, metric) <= radius) key |= bit;
    return key;
}

/* Gives the count, and the list too if it has room. A GPU sorts while the caller goes on. */
static rn_status try_within(rn_context *context, find_within_args *job, int room, int *count, rn_list *list) {
    rn_item *spare;
    RN_TRY(rn_take_items(context, room, 1, &job->found, &spare));
    RN_TRY(rn_run_search(context, job));
    RN_TRY(rn_download(context, count, job->found.count, sizeof *count));
    if (*count > room) return RN_OK;
    job->found.room = rn_max(*count, 1);
    RN_TRY(rn_sort_items(context, &job->found, spare));
    return rn_deliver_counted(context, &job->found, *count, columns, rn_fill_by_kernel,
                              RN_KERNEL_FOR(context, list_neighbours), list);
}

static rn_status within(rn_context *context, const rn_array *query, const rn_array *train,
                        const rn_array *mask, rn_metric metric, double radius, rn_list *list) {
    find_within_args job;
    RN_TRY(rn_open_search(context, query, train, mask, metric, &job));
    RN_TRY(rn_check_range(context, "radius", radius, 0, INFINITY));
    int most = RN_MAX_RADIUS_MATCHES, count = 0;
    RN_TRY(rn_check_list(context, list, columns, &most));
    job.search.farthest = farthest_key(radius, query->type, metric), job.enough = most;
    const int guess = rn_min(rn_max(1 << 20, 4 * query->height), most);
    RN_TRY(RN_WITH_SCRATCH(context, try_within(context, &job, guess, &count, list)));
    if (count > most)
        return rn_fail(context, RN_ERROR_ARGUMENT,
                       "more than %d pairs are within the radius, which is all that %s", most,
                       most < RN_MAX_RADIUS_MATCHES ? "the list has room for" : "a call lists");
    return count > guess ? try_within(context, &job, count, &count, list) : RN_OK;
}

rn_status rn_match_radius(rn_context *context, const rn_array *query, const rn_array *train,
                          const rn_array *mask, rn_metric metric, double radius, rn_list *matches) {
    return RN_WITH_SCRATCH(context, within(context, query, train, mask, metric, radius, matches));
}

rn_match_options rn_match_defaults(void) { return (rn_match_options){RN_METRIC_L2, 0.8, true, INFINITY}; }

/* Leaves the k nearest in scratch. */
static rn_status search_into_scratch(rn_context *context, find_nearest_args *job, int k) {
    const int queries = job->search.sets[0].height;
    const int64_t stride = k * (int64_t)sizeof(int);
    job->indices = job->distances = (rn_view){NULL, stride, 0, k, queries, 1, 1, RN_S32};
    RN_TRY(rn_scratch_take(context, (size_t)(2 * stride * queries), (void **)&job->indices.data));
    job->distances.data = job->indices.data + stride * queries, job->distances.type = RN_F32;
    return rn_run_search(context, job);
}

static rn_status match(rn_context *context, const rn_array *query, const rn_array *train,
                       const rn_array *mask, const rn_match_options *options, rn_list *list) {
    find_nearest_args job;
    RN_TRY(rn_open_search(context, query, train, mask, options->metric, &job));
    RN_TRY(rn_check_range(context, "ratio", options->ratio, 0, 1));
    RN_TRY(rn_check_range(context, "max_distance", options->max_distance, 0, INFINITY));
    int most = RN_MAX_SIDE;
    RN_TRY(rn_check_list(context, list, columns, &most));
    sieve_matches_args sieve = {.ratio = (float)options->ratio, .farthest = (float)options->max_distance};
    rn_item *spare;
    RN_TRY(rn_take_items(context, rn_max(query->height, 1), 1, &sieve.passed, &spare));
    if (query->height && train->height) {
        find_nearest_args back = rn_reversed_search(&job);
        RN_TRY(search_into_scratch(context, &job, 2));
        if (options->cross_check) RN_TRY(search_into_scratch(context, &back, 1));
        sieve.indices = job.indices, sieve.distances = job.distances,
        sieve.backwards = (const int *)back.indices.data;
        RN_TRY(RN_LAUNCH(context, sieve_matches, &sieve, query->height, 1, 1));
        RN_TRY(rn_sort_items(context, &sieve.passed, spare));
    }
    return rn_deliver(context, &sieve.passed, most, columns, rn_fill_by_kernel,
                      RN_KERNEL_FOR(context, list_matches), list);
}

rn_status rn_match(rn_context *context, const rn_array *query, const rn_array *train, const rn_array *mask,
                   const rn_match_options *options, rn_list *matches) {
    const rn_match_options chosen = options ? *options : rn_match_defaults();
    return RN_WITH_SCRATCH(context, match(context, query, train, mask, &chosen, matches));
}
