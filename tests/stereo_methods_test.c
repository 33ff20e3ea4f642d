/* Both methods and the filter against their definitions. */
#include "regions.h"

static int pixel_at(const rn_array *image, int x, int y, int c) {
    return (int)get(image, rn_clamp(x, 0, image->width - 1), rn_clamp(y, 0, image->height - 1),
                    image->channels < 3 ? 0 : c);
}

static int grey_at(const rn_array *image, int x, int y) {
    return 77 * pixel_at(image, x, y, 0) + 150 * pixel_at(image, x, y, 1) + 29 * pixel_at(image, x, y, 2);
}

static int *census_of(const rn_array *image, int reach) {
    int *census = host_array(RN_S32, image->width, image->height, 1).data;
    EACH_PIXEL(x, y, image)
        for (int i = 0, side = 2 * reach + 1; i < side * side; i++)
            census[y * image->width + x] |=
                (grey_at(image, x + i % side - reach, y + i / side - reach) > grey_at(image, x, y)) << i;
    return census;
}

static void make_pair(rn_array *pair, int width, int height) {
    const int channels = random_int(1, 4), shift = random_int(0, 9);
    for (int i = 0; i < 2; i++) pair[i] = host_array(RN_U8, width, height, channels);
    fill_randomly(&pair[0], 0, ONE_OF(6, 40, 255));
    EACH_ELEMENT(x, y, c, &pair[0])
        set(&pair[1], x, y, c,
            random_int(0, 3) ? get(&pair[0], (x + shift + y / 8) % width, y, c) : random_int(0, 40));
}

static rn_array own_matches(rn_context *context, const rn_array *pair, rn_stereo_options *o) {
    const rn_array left = to_awkward(&pair[0]), right = to_awkward(&pair[1]),
                   map = awkward_array(RN_F32, left.width, left.height, 1);
    note("%dx%d: %d from %d, step %d, jump %d, %d paths", left.width, left.height, o->disparities, o->least,
         o->step, o->jump, o->paths);
    o->check = o->filter = 0;
    OK(rn_stereo(context, &left, &right, &map, NULL, o));
    return map;
}

static void add_path(const rn_array *left, int *const *census, const rn_stereo_options *o, const int *way,
                     int *sums) {
    const int width = left->width, height = left->height, n = o->disparities;
    int *costs = host_array(RN_S32, n, 2 * width, 1).data;
    EACH_PIXEL(i, j, left) {
        const int x = way[0] < 0 ? width - 1 - i : i, y = way[1] < 0 ? height - 1 - j : j, u = x - way[0],
                  v = y - way[1];
        const int *before = is_inside(left, u, v) ? costs + (v % 2 * width + u) * n : NULL;
        const int change =
            abs((int)rint(grey_at(left, x, y) / 256.0) - (int)rint(grey_at(left, u, v) / 256.0));
        const int jump = rn_min(rn_max(o->jump * 8 / (8 + change), o->step), o->jump);
        int *own = costs + (y % 2 * width + x) * n, least = INT32_MAX;
        for (int d = 0; before && d < n; d++) least = rn_min(least, before[d]);
        for (int d = 0; d < n; d++) {
            own[d] = __builtin_popcount(census[0][y * width + x] ^
                                        census[1][y * width + rn_clamp(x - o->least - d, 0, width - 1)]);
            if (before)
                own[d] +=
                    rn_min(rn_min(before[d],
                                  rn_min(before[rn_max(d - 1, 0)], before[rn_min(d + 1, n - 1)]) + o->step) -
                               least,
                           jump);
            sums[(y * width + x) * n + d] += own[d];
        }
    }
}

/* The first two are large enough for bands on a CPU. */
TEST(semi_global_matching_equals_its_definition) {
    for (int attempt = 0; attempt < 28; attempt++) {
        release_arrays();
        rn_stereo_options o = rn_stereo_defaults(RN_STEREO_SGM);
        o.disparities =
            attempt < 2 ? 250
            : attempt < 13
                ? ((const int[]){64, 128, 129, 256, 300, 512, 600, 700, 800, 1000, 1100})[attempt - 2]
                : ONE_OF(1, 2, 3, 16, 33);
        o.least = -random_int(0, o.disparities / 2), o.paths = attempt % 2 ? 8 : 4;
        if (attempt % 3 == 2) o.step = ONE_OF(0, 5, 100), o.jump = ONE_OF(0, 30, 100);
        const int width = o.disparities + random_int(0, 40),
                  height = attempt < 2    ? 41
                           : attempt < 13 ? 3
                                          : ONE_OF(1, 9, 70),
                  n = o.disparities;
        rn_array pair[2];
        make_pair(pair, width, height);
        int *const census[] = {census_of(&pair[0], 2), census_of(&pair[1], 2)},
                   *sums = host_array(RN_S32, n, width * height, 1).data;
        for (int p = 0; p < o.paths; p++) add_path(pair, census, &o, steps[p], sums);
        const rn_array map = own_matches(context, pair, &o), expected = host_array(RN_F32, width, height, 1);
        EACH_PIXEL(x, y, &map) {
            const int *s = sums + (y * width + x) * n;
            int d = 0;
            for (int k = 1; k < n; k++) d = s[k] < s[d] ? k : d;
            const float part = d && d < n - 1 ? (float)(s[d - 1] - s[d + 1]) /
                                                    (float)(2 * (rn_max(s[d - 1], s[d + 1]) - s[d]))
                                              : 0;
            set(&expected, x, y, 0, (float)(d + o.least) + part);
        }
        check_same_bytes(&map, &expected);
    }
}

static int data_cost(const rn_array *pair, int *const *census, const rn_stereo_options *o, int x, int y,
                     int d) {
    const int other = x - o->least - d, row = y * pair->width;
    if (!is_inside(pair, other, y)) return (o->colour_cost + 4 * o->census_cost) * 3 / 4;
    int colour = 0;
    for (int c = 0; c < 3; c++) colour += abs(pixel_at(&pair[0], x, y, c) - pixel_at(&pair[1], other, y, c));
    return rn_min(colour / 2, o->colour_cost) +
           o->census_cost * __builtin_popcount(census[0][row + x] ^ census[1][row + other]);
}

enum { MOST = 32 };
typedef struct node {
    int data[MOST], heard[4][MOST];
} node;

static int belief(const node *p, int d, int without) {
    int sum = p->data[d];
    for (int way = 0; way < 4; way++) sum += way == without ? 0 : p->heard[way][d];
    return sum;
}

static void listen(node *p, const node *other, int way, const rn_stereo_options *o) {
    int least = INT32_MAX;
    for (int k = 0; k < o->disparities; k++) least = rn_min(least, belief(other, k, way ^ 2));
    for (int d = 0; d < o->disparities; d++) {
        p->heard[way][d] = o->jump;
        for (int k = 0; k < o->disparities; k++)
            p->heard[way][d] =
                rn_min(p->heard[way][d], belief(other, k, way ^ 2) - least + abs(d - k) * o->step);
    }
}

TEST(one_level_with_every_plane_is_plain_belief_propagation) {
    for (int attempt = 0; attempt < 14; attempt++) {
        release_arrays();
        rn_stereo_options o = rn_stereo_defaults(RN_STEREO_CSBP);
        o.levels = 1, o.planes = o.disparities = ONE_OF(1, 3, 4, 7, 13, MOST), o.least = -random_int(0, 1),
        o.iterations = ONE_OF(1, 2, 7);
        if (attempt % 2)
            o.step = ONE_OF(0, 3, 100), o.jump = ONE_OF(9, 100), o.colour_cost = ONE_OF(0, 100),
            o.census_cost = ONE_OF(0, 12);
        const int width = o.disparities + ONE_OF(1, 2, 37), height = ONE_OF(1, 2, 11);
        rn_array pair[2];
        make_pair(pair, width, height);
        int *const census[] = {census_of(&pair[0], 1), census_of(&pair[1], 1)};
        node *nodes = host_array(RN_S32, sizeof(node) / sizeof(int), width * height, 1).data;
        EACH_PIXEL(x, y, pair)
            for (int d = 0; d < o.disparities; d++)
                nodes[y * width + x].data[d] = data_cost(pair, census, &o, x, y, d);
        for (int i = 0; i < o.iterations; i++)
            EACH_PIXEL(x, y, pair)
                for (int way = 0; way < 4 && (x + y + i) % 2 == 0; way++)
                    if (is_inside(pair, x + steps[way][0], y + steps[way][1]))
                        listen(&nodes[y * width + x], &nodes[(y + steps[way][1]) * width + x + steps[way][0]],
                               way, &o);
        const rn_array map = own_matches(context, pair, &o), expected = host_array(RN_F32, width, height, 1);
        EACH_PIXEL(x, y, pair) {
            int best = 0;
            for (int d = 1; d < o.disparities; d++)
                if (belief(&nodes[y * width + x], d, -1) < belief(&nodes[y * width + x], best, -1)) best = d;
            set(&expected, x, y, 0, best + o.least);
        }
        check_same_bytes(&map, &expected);
    }
}

static double map_at(const rn_array *map, int x, int y) {
    return get(map, rn_clamp(x, 0, map->width - 1), rn_clamp(y, 0, map->height - 1), 0);
}

static double filter_cost(const rn_array *map, const rn_array *guide, const rn_disparity_filter_options *o,
                          int x, int y, double candidate) {
    const int taps[] = {-o->radius, -(o->radius + 1) / 2, 0, (o->radius + 1) / 2, o->radius};
    double cost = 0;
    for (int i = 0; i < 25; i++) {
        const int u = x + taps[i % 5], v = y + taps[i / 5];
        double apart = 0;
        for (int c = 0; c < 3; c++) apart += abs(pixel_at(guide, u, v, c) - pixel_at(guide, x, y, c)) / 3.0;
        cost +=
            pow(fmax(1 - apart / (4 * o->sigma), 0), 4) * fmin(fabs(map_at(map, u, v) - candidate), o->limit);
    }
    return candidate == get(map, x, y, 0) ? 0.7 * cost : cost;
}

TEST(the_filter_takes_the_cheapest_candidate) {
    for (int attempt = 0; attempt < 12; attempt++) {
        release_arrays();
        rn_disparity_filter_options o = rn_disparity_filter_defaults();
        if (attempt % 2)
            o.radius = ONE_OF(1, 3, 12), o.sigma = ONE_OF(3, 50), o.edge = ONE_OF(0, 4),
            o.limit = ONE_OF(1, 9);
        const int width = attempt ? ONE_OF(1, 30, 67) : 270, height = attempt ? ONE_OF(1, 35) : 66;
        const rn_array map = host_array(RN_F32, width, height, 1),
                       guide = host_array(RN_U8, width, height, random_int(1, 4));
        EACH_PIXEL(x, y, &map) set(&map, x, y, 0, (x / 25 + y / 20) % 3 * 3 + random_real(0, 1.1));
        spoil(&map), fill_randomly(&guide, 0, 40);
        const rn_array given = to_awkward(&map), shown = to_awkward(&guide);
        OK(rn_filter_disparity(context, &given, &shown, &given, &o));
        const rn_array result = to_host(&given);
        EACH_PIXEL(x, y, &map) {
            const double own = get(&map, x, y, 0), found = get(&result, x, y, 0);
            double least = filter_cost(&map, &guide, &o, x, y, own);
            bool at_edge = false, offered = found == own;
            for (int way = 0; way < 4; way++) {
                const double other = map_at(&map, x + steps[way][0] * o.radius, y + steps[way][1] * o.radius);
                at_edge |= fabs(other - own) > o.edge, offered |= found == other && isfinite(other);
                least = fmin(least, filter_cost(&map, &guide, &o, x, y, other));
            }
            assert_true(at_edge && isfinite(own) ? offered : found == own || (isnan(found) && isnan(own)));
            if (at_edge && isfinite(own)) NEAR(filter_cost(&map, &guide, &o, x, y, found), least, 1e-3);
        }
    }
}

/* At a step of 100, 16 bits hold the costs of 652 disparities. */
TEST(beliefs_over_wide_ranges_are_those_of_the_baseline) {
    rn_context *baseline;
    OK(rn_context_create(&(rn_context_options){.max_isa = RN_ISA_BASELINE}, &baseline));
    for (int disparities = 652; disparities < 800; disparities += 100) {
        rn_array pair[2];
        make_pair(pair, 800, 9);
        rn_stereo_options o = rn_stereo_defaults(RN_STEREO_CSBP);
        o.disparities = disparities, o.step = o.jump = 100, o.levels = 3;
        const rn_array map = own_matches(context, pair, &o), found = to_host(&map),
                       expected = host_array(RN_F32, 800, 9, 1);
        OK(rn_stereo(baseline, &pair[0], &pair[1], &expected, NULL, &o));
        NEAR(greatest_difference(&found, &expected), 0, 0);
    }
    rn_context_destroy(baseline);
}
