#include "images.h"

static void project(const double *m, double x, double y, double *to) {
    const double depth = m[6] * x + m[7] * y + m[8];
    to[0] = (m[0] * x + m[1] * y + m[2]) / depth, to[1] = (m[3] * x + m[4] * y + m[5]) / depth;
}

/* Every `period`-th match is right, to half a pixel; one is not finite, and one is far away. */
static void make_matches(const double *truth, int period, double origin, const rn_array *from,
                         const rn_array *to) {
    for (int i = 0; i < from->height; i++) {
        const double x = random_real(0, 1000), y = random_real(0, 800);
        double place[2];
        project(truth, x, y, place);
        const double miss = i % period ? random_real(20, 400) : random_real(0, 0.5),
                     angle = random_real(0, 2 * M_PI);
        set(from, 0, i, 0, x + origin), set(from, 1, i, 0, y);
        set(to, 0, i, 0,
            i == 1   ? NAN
            : i == 3 ? 1e12
                     : place[0] + miss * cos(angle)),
            set(to, 1, i, 0, place[1] + miss * sin(angle));
    }
}

TEST(fit_finds_the_transform_among_outliers) {
    for (int attempt = 0; attempt < 12; attempt++) {
        rn_fit_options options = rn_fit_defaults();
        options.model = (rn_fit_model)(attempt % 2), options.seed = (uint64_t)attempt;
        const double angle = random_real(0, 2 * M_PI), zoom = random_real(0.5, 2),
                     mirror = attempt % 3 ? 1 : -1, lean = attempt % 2 ? 0 : 3e-4;
        const double truth[] = {mirror * zoom * cos(angle),
                                -sin(angle),
                                300,
                                mirror * zoom * sin(angle),
                                cos(angle),
                                -50,
                                lean,
                                -lean,
                                1};
        const int period = ONE_OF(2, 4, 5), count = 100 * period;
        const double origin = attempt % 4 ? 0 : 1e6;
        const rn_array from = host_array(RN_F64, 3, count, 1), to = host_array(RN_F32, 2, count, 1),
                       flags = awkward_array(RN_U8, 1, count, 1);
        make_matches(truth, period, origin, &from, &to);
        const rn_array given = to_awkward(&to);
        rn_fit fit, again;
        OK(rn_fit_transform(context, &from, &given, NULL, &options, &fit, &flags));
        OK(rn_fit_transform(context, &from, &to, NULL, &options, &again, NULL));
        assert_memory_equal(fit.matrix, again.matrix, sizeof fit.matrix);
        assert_int_equal(fit.inliers, 100);
        BETWEEN(fit.error, 0.2, 0.35);
        const rn_array inliers = to_host(&flags);
        for (int i = 0; i < count; i++) assert_int_equal((int)get(&inliers, 0, i, 0), i % period == 0);
        for (int corner = 0; corner < 4; corner++) {
            double got[2], expected[2];
            project(fit.matrix, origin + corner % 2 * 1000, corner < 2 ? 0 : 800, got);
            project(truth, corner % 2 * 1000, corner < 2 ? 0 : 800, expected);
            NEAR(hypot(got[0] - expected[0], got[1] - expected[1]), 0, 0.5);
        }
    }
}

TEST(fit_follows_pairs_and_is_exact_on_four) {
    const rn_array from = rn_array_wrap((float[]){0, 0, 9, 9, 1, 0, 1, 1, 0, 1}, RN_F32, RN_CPU, 2, 5, 1);
    const rn_array to = rn_array_wrap((int[]){5, 47, 25, 47, 25, 7, 5, 7}, RN_S32, RN_CPU, 2, 4, 1);
    int rows[] = {0, 3, 2, 2, 3, 1, 4, 0};
    const rn_array pairs = rn_array_wrap(rows, RN_S32, RN_CPU, 2, 4, 1);
    rn_fit fit;
    OK(rn_fit_transform(context, &from, &to, &pairs, NULL, &fit, NULL));
    const double expected[] = {20, 0, 5, 0, 40, 7, 0, 0, 1};
    for (int i = 0; i < 9; i++) NEAR(fit.matrix[i], expected[i], 1e-9);
    INVALID(rn_fit_transform(context, &from, &to, NULL, NULL, &fit, NULL), "5 points on one side, but 4");
    rows[3] = -1;
    INVALID(rn_fit_transform(context, &from, &to, &pairs, NULL, &fit, NULL), "row 1 names point -1");
}

TEST_ONCE(fit_finds_nothing_in_too_few_equal_or_collinear_points) {
    for (int attempt = 0; attempt < 8; attempt++) {
        rn_array points = host_array(RN_F32, 2, 30, 1);
        EACH_PIXEL(x, y, &points)
            set(&points, x, y, 0, attempt / 2 == 2 ? 7 : y * (x ? 7.4 : 20) + random_real(0, 0.3));
        points.height = attempt / 2 == 0 ? 0 : attempt / 2 == 1 ? 2 : 30;
        rn_fit_options options = rn_fit_defaults();
        options.model = (rn_fit_model)(attempt % 2);
        rn_fit fit;
        OK(rn_fit_transform(context, &points, &points, NULL, &options, &fit, NULL));
        assert_true(fit.inliers == 0 && isnan(fit.matrix[0]));
    }
}

/* More matches end at one place than are right, and there are more than the search looks at. */
TEST_ONCE(fit_does_not_collapse_onto_a_popular_target) {
    const double truth[] = {0.9, -0.2, 30, 0.2, 1.1, -10, 0, 0, 1};
    const rn_array from = host_array(RN_F32, 2, 4500, 1), to = host_array(RN_F32, 2, 4500, 1);
    make_matches(truth, 5, 0, &from, &to);
    EACH_PIXEL(x, y, &to)
        if (y % 5 > 2) set(&to, x, y, 0, random_real(499, 501));
    rn_fit_options options = rn_fit_defaults();
    for (int model = 0; model < 2; model++) {
        options.model = (rn_fit_model)model;
        rn_fit fit;
        OK(rn_fit_transform(context, &from, &to, NULL, &options, &fit, NULL));
        NEAR(fit.inliers, 900, 3);
        NEAR(fit.matrix[0], truth[0], 1e-3);
        assert_true(fit.significant);
    }
}

TEST_ONCE(fit_of_unrelated_points_is_not_significant) {
    for (int attempt = 0; attempt < 8; attempt++) {
        const rn_array from = host_array(RN_F32, 2, 20 << attempt, 1),
                       to = host_array(RN_F32, 2, 20 << attempt, 1);
        fill_randomly(&from, 0, 500), fill_randomly(&to, 0, 500);
        const rn_fit_options options = {(rn_fit_model)(attempt % 2), ONE_OF(1, 3, 25), 0.99, 2000, 0};
        rn_fit fit;
        OK(rn_fit_transform(context, &from, &to, NULL, &options, &fit, NULL));
        assert_true(fit.inliers >= 3 && !fit.significant);
    }
}
