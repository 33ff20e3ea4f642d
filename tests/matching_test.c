#include "scenes.h"

typedef struct search {
    rn_array query, train, mask; /* on the host */
    rn_metric metric;
    rn_array given[3];
    rn_array distances; /* of all pairs, in f64; infinity where the mask forbids */
    double tolerance;   /* as a part of a distance */
} search;

static double distance_of(const search *s, int query, int row) {
    double sum = 0;
    for (int i = 0; i < s->query.width; i++) {
        const double a = get(&s->query, i, query, 0), b = get(&s->train, i, row, 0);
        sum += s->metric == RN_METRIC_HAMMING ? __builtin_popcount((unsigned)a ^ (unsigned)b)
               : s->metric == RN_METRIC_L1    ? fabs(a - b)
                                              : (a - b) * (a - b);
    }
    return !isfinite(sum) ? INFINITY : (float)(s->metric == RN_METRIC_L2 ? sqrt(sum) : sum);
}

/* Descriptors lie in clusters, or take few values so that many tie, or are far from 0 and have wild rows. */
static void fill_descriptors(const rn_array *set_of, const rn_array *centres, int kind) {
    for (int y = 0; y < set_of->height; y++) {
        const int centre = random_int(0, centres->height - 1);
        const double wild =
            set_of->type == RN_F32 && kind == 2 && !random_int(0, 30) ? ONE_OF(-1000000, 1000) : 1;
        for (int x = 0; x < set_of->width; x++) {
            const double near = get(centres, x, centre, 0) + random_real(-9, 9);
            const double value = kind == 1                             ? 255 * (x < 5 && random_int(0, 1))
                                 : set_of->type == RN_F32 && kind == 2 ? (10000 + near / 64) * wild
                                                                       : near;
            set(set_of, x, y, 0, stored(set_of->type, value));
        }
    }
    if (set_of->type == RN_F32 && kind == 3) spoil(set_of);
}

static search random_search(int attempt) {
    release_arrays();
    search s = {.metric = (rn_metric)(attempt % 5 % 3)};
    const rn_type type = attempt % 5 < 3 ? RN_U8 : RN_F32;
    const int length = attempt % 12 == 11 ? 600 : ONE_OF(1, 3, 32, 32, 61, 128, 128), kind = random_int(0, 3);
    const int queries = length > 128 ? 9 : ONE_OF(1, 7, 30, 130),
              rows = queries > 30 ? ONE_OF(1, 33, 150) : ONE_OF(2, 129, 300, 1100);
    note("type %d, metric %d, kind %d, %d x %d of %d", type, s.metric, kind, queries, rows, length);
    const rn_array centres = host_array(RN_F32, length, 40, 1);
    fill_randomly(&centres, 0, 255);
    s.query = host_array(type, length, queries, 1), s.train = host_array(type, length, rows, 1);
    fill_descriptors(&s.query, &centres, kind), fill_descriptors(&s.train, &centres, kind);
    s.given[0] = to_awkward(&s.query), s.given[1] = to_awkward(&s.train);
    s.mask = host_array(RN_U8, rows, queries, 1), s.distances = host_array(RN_F64, rows, queries, 1);
    const int sparseness = ONE_OF(0, 0, 1, 50);
    EACH_PIXEL(x, y, &s.mask) {
        set(&s.mask, x, y, 0, random_int(0, sparseness) ? 0 : 7);
        set(&s.distances, x, y, 0, get(&s.mask, x, y, 0) ? distance_of(&s, y, x) : INFINITY);
    }
    if (sparseness) s.given[2] = to_awkward(&s.mask);
    s.tolerance = type == RN_U8 || kind == 1 ? 0 : 1e-5;
    return s;
}

static const rn_array *mask_of(const search *s) { return s->given[2].data ? &s->given[2] : NULL; }

static double apart(const search *s, int query, int row) {
    return ((const double *)s->distances.data)[(size_t)query * (size_t)s->train.height + (size_t)row];
}

/* How many train rows certainly come before this one, or with `or_tied` may. */
static int rank_of(const search *s, int query, int row, bool or_tied) {
    const double own = apart(s, query, row) * (1 + (or_tied ? s->tolerance : -s->tolerance));
    int rank = 0;
    for (int i = 0; i < s->train.height; i++)
        rank += i != row && (apart(s, query, i) < own || (apart(s, query, i) == own && i < row));
    return rank;
}

TEST(match_nearest_equals_brute_force) {
    for (int attempt = 0; attempt < 50; attempt++) {
        const search s = random_search(attempt);
        const int k = ONE_OF(1, 2, 2, 5, 40, 140), queries = s.query.height;
        const rn_array indices = awkward_array(RN_S32, k, queries, 1),
                       distances = awkward_array(RN_F32, k, queries, 1);
        OK(rn_match_nearest(context, &s.given[0], &s.given[1], mask_of(&s), s.metric, &indices, &distances));
        const rn_array rows = to_host(&indices), lengths = to_host(&distances);
        for (int query = 0; query < queries; query++) {
            int possible = 0;
            for (int i = 0; i < s.train.height; i++) possible += isfinite(apart(&s, query, i)) != 0;
            for (int i = 0; i < k; i++) {
                const int row = (int)get(&rows, i, query, 0);
                if (i >= possible) {
                    assert_true(row == -1 && get(&lengths, i, query, 0) == INFINITY);
                    continue;
                }
                BETWEEN(row, 0, s.train.height - 1);
                BETWEEN(i, rank_of(&s, query, row, false), rank_of(&s, query, row, true));
                NEAR(get(&lengths, i, query, 0), apart(&s, query, row), s.tolerance * apart(&s, query, row));
            }
        }
    }
}

TEST(match_radius_equals_brute_force) {
    for (int attempt = 0; attempt < 30; attempt++) {
        const search s = random_search(attempt);
        const double radius = attempt % 7 ? apart(&s, 0, random_int(0, s.train.height - 1)) : 0;
        rn_list list = host_list();
        OK(rn_match_radius(context, &s.given[0], &s.given[1], mask_of(&s), s.metric, radius, &list));
        int surely = 0, perhaps = 0;
        EACH_PIXEL(x, y, &s.distances) {
            const double own = apart(&s, y, x);
            surely += isfinite(own) && own * (1 + s.tolerance) <= radius,
                perhaps += isfinite(own) && own * (1 - s.tolerance) <= radius;
        }
        BETWEEN(list.count, surely, perhaps);
        const int (*pairs)[2] = list.arrays[RN_PAIRS].data;
        const float *distances = list.arrays[RN_DISTANCES].data;
        for (int i = 0; i < list.count; i++) {
            NEAR(distances[i], apart(&s, pairs[i][0], pairs[i][1]), s.tolerance * distances[i]);
            BETWEEN(distances[i], 0, radius);
            if (i && pairs[i][0] == pairs[i - 1][0])
                assert_true(
                    distances[i] > distances[i - 1] ||
                    (distances[i] == distances[i - 1] && (s.tolerance || pairs[i][1] > pairs[i - 1][1])));
            else if (i)
                assert_true(pairs[i][0] > pairs[i - 1][0]);
        }
    }
}

static bool passes(const search *s, int query, int row, const rn_match_options *options) {
    const double own = apart(s, query, row);
    bool good = isfinite(own) && own <= options->max_distance && !rank_of(s, query, row, false);
    for (int i = 0; good && options->ratio < 1 && i < s->train.height; i++)
        good = i == row || (float)own < (float)options->ratio * (float)apart(s, query, i);
    for (int i = 0; good && options->cross_check && i < s->query.height; i++)
        good = apart(s, i, row) > own || (apart(s, i, row) == own && i >= query);
    return good;
}

TEST(match_applies_the_ratio_test_and_cross_check) {
    int total = 0;
    for (int attempt = 0; attempt < 24; attempt++) {
        const search s = random_search(attempt / 3 * 5 + attempt % 3);
        const rn_match_options options = {s.metric, ONE_OF(8, 9, 10) / 10.0, random_int(0, 1),
                                          attempt % 4 ? INFINITY : apart(&s, 0, 0)};
        rn_list list = host_list();
        OK(rn_match(context, &s.given[0], &s.given[1], mask_of(&s), &options, &list));
        int expected = 0;
        for (int query = 0; query < s.query.height; query++) {
            int best = 0;
            for (int i = 1; i < s.train.height; i++)
                best = apart(&s, query, i) < apart(&s, query, best) ? i : best;
            expected += passes(&s, query, best, &options);
        }
        assert_int_equal(list.count, expected);
        const int (*pairs)[2] = list.arrays[RN_PAIRS].data;
        const float *distances = list.arrays[RN_DISTANCES].data;
        for (int i = 0; i < list.count; i++) {
            assert_true(passes(&s, pairs[i][0], pairs[i][1], &options));
            NEAR(distances[i], apart(&s, pairs[i][0], pairs[i][1]), 0);
            if (i)
                assert_true(distances[i] > distances[i - 1] ||
                            (distances[i] == distances[i - 1] && pairs[i][0] > pairs[i - 1][0]));
        }
        total += expected;
    }
    AT_LEAST(total, 100);
}

/* The later counts pass a GPU's sorted run, the first guess of the room, and the height that arrays may have.
 */
TEST(match_radius_lists_all_equal_rows) {
    for (int attempt = 0; attempt < (target_options().device == RN_CUDA ? 4 : 2); attempt++) {
        const int queries = (const int[]){1, 1100, 270, 2200}[attempt], rows = attempt ? 1000 : 50;
        const rn_array query = host_array(RN_U8, 4, queries, 1), train = host_array(RN_U8, 4, rows, 1);
        rn_list list = {0},
                short_list = {.arrays = {host_array(RN_S32, 2, 49, 1), host_array(RN_F32, 1, 49, 1)}};
        OK(rn_match_radius(context, &query, &train, NULL, RN_METRIC_L2, 0, &list));
        assert_int_equal(list.count, queries * rows);
        const int (*pairs)[2] = list.arrays[RN_PAIRS].data;
        int right = 0;
        for (int i = 0; i < list.count; i++) right += pairs[i][0] == i / rows && pairs[i][1] == i % rows;
        assert_int_equal(right, list.count);
        rn_list_destroy(&list);
        INVALID(rn_match_radius(context, &query, &train, NULL, RN_METRIC_L2, 0, &short_list), "more than 49");
    }
}

TEST_GPU(match_radius_takes_many_queries_in_parts) {
    enum { QUERIES = 30000, ROWS = 8000 };
    const rn_array query = host_array(RN_U8, 2, QUERIES, 1), train = host_array(RN_U8, 2, ROWS, 1);
    EACH_PIXEL(x, y, &train) set(&train, x, y, 0, 2 * (x ? y / 100 : y % 100));
    EACH_PIXEL(x, y, &query) set(&query, x, y, 0, get(&train, x, y * 7 % ROWS, 0));
    rn_list list = {0};
    OK(rn_match_radius(context, &query, &train, NULL, RN_METRIC_L2, 1.9, &list));
    assert_int_equal(list.count, QUERIES);
    const int (*pairs)[2] = list.arrays[RN_PAIRS].data;
    for (int i = 0; i < QUERIES; i++) assert_true(pairs[i][0] == i && pairs[i][1] == i * 7 % ROWS);
    rn_list_destroy(&list);
}

/* The second attempt has more bounds than are kept at once. */
TEST(match_finds_vectors_near_10000_at_distance_0) {
    for (int attempt = 0; attempt < 2; attempt++) {
        if (attempt && target_options().device == RN_CPU && target_options().max_isa < RN_ISA_AVX512) break;
        const int rows = attempt ? 15000 : 500;
        const rn_array all = host_array(RN_F32, attempt ? 16 : 128, rows, 1);
        const rn_array indices = host_array(RN_S32, 1, rows, 1), distances = host_array(RN_F32, 1, rows, 1);
        fill_randomly(&all, 9999, 10001);
        OK(rn_match_nearest(context, &all, &all, NULL, RN_METRIC_L2, &indices, &distances));
        for (int i = 0; i < rows; i++)
            assert_true(get(&indices, 0, i, 0) == i && get(&distances, 0, i, 0) == 0);
    }
}

TEST(match_takes_the_longest_descriptors_at_their_extremes) {
    for (int metric = 0; metric <= RN_METRIC_HAMMING; metric++) {
        const int length = RN_MAX_DESCRIPTOR_LENGTH / (metric == RN_METRIC_HAMMING ? 8 : 1);
        const rn_array query = host_array(RN_U8, length, 8, 1), train = host_array(RN_U8, length, 40, 1);
        const rn_array indices = host_array(RN_S32, 1, 8, 1), distances = host_array(RN_F32, 1, 8, 1);
        memset(query.data, 255, (size_t)length * 8);
        set(&train, 5, 37, 0, 255);
        OK(rn_match_nearest(context, &query, &train, NULL, (rn_metric)metric, &indices, &distances));
        assert_int_equal((int)get(&indices, 0, 7, 0), 37);
        NEAR(get(&distances, 0, 7, 0),
             metric == RN_METRIC_L2 ? 255 * sqrt(length - 1)
                                    : (metric == RN_METRIC_L1 ? 255 : 8) * (length - 1),
             0.002);
    }
}

TEST(match_takes_empty_sets_and_refuses_unlike_ones) {
    const rn_array some = host_array(RN_U8, 32, 3, 1), none = rn_array_wrap(NULL, RN_U8, RN_CPU, 32, 0, 1);
    const rn_array indices = host_array(RN_S32, 2, 3, 1), distances = host_array(RN_F32, 2, 3, 1);
    OK(rn_match_nearest(context, &some, &none, NULL, RN_METRIC_L2, &indices, &distances));
    EACH_PIXEL(x, y, &indices)
        assert_true(get(&indices, x, y, 0) == -1 && get(&distances, x, y, 0) == INFINITY);
    OK(rn_match_nearest(context, &none, &some, NULL, RN_METRIC_L2, NULL, NULL));
    rn_list list = {0};
    for (int i = 0; i < 2; i++) {
        OK(rn_match(context, i ? &some : &none, i ? &none : &some, NULL, NULL, &list));
        assert_int_equal(list.count, 0);
        OK(rn_match_radius(context, i ? &some : &none, i ? &none : &some, NULL, RN_METRIC_L1, 9, &list));
        assert_int_equal(list.count, 0);
    }
    const rn_array floats = host_array(RN_F32, 32, 3, 1), long_rows = host_array(RN_U8, 1025, 1, 1);
    INVALID(rn_match(context, &some, &floats, NULL, NULL, &list), "32 u8, but train of 32 f32");
    INVALID(rn_match(context, &some, &some, &some, NULL, &list), "mask");
    INVALID(rn_match_radius(context, &some, &some, NULL, RN_METRIC_L2, NAN, &list), "radius");
    UNSUPPORTED(rn_match_radius(context, &floats, &floats, NULL, RN_METRIC_HAMMING, 1, &list), "takes u8");
    UNSUPPORTED(rn_match_radius(context, &long_rows, &long_rows, NULL, RN_METRIC_HAMMING, 1, &list),
                "8200 bits");
}
