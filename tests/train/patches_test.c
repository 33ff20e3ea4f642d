/* Training patches: what they cover, and that their frames, merge and truth agree. */
#include "lessons.h"

TEST_ONCE(recipes_cover_every_kind_of_burst) {
    int patterns[RN_FULL_COLOUR + 1] = {0}, phases[4] = {0}, frames[RN_MOST_SHOTS + 1] = {0}, clean = 0,
                                  rejected = 0;
    float largest = 0, noisiest = 0, darkest = 1, brightest = 1;
    for (uint64_t i = 0; i < 5000; i++) {
        rn_random r = rn_stream(1, i);
        rn_recipe recipe;
        rn_choose_burst(&r, 96, (rn_sensors)(i % 2), &recipe);
        BETWEEN(recipe.shots, 1, RN_MOST_SHOTS);
        BETWEEN(recipe.rig.scale[0], 1, 3);
        patterns[recipe.pattern]++, frames[recipe.frames]++, clean += recipe.rig.noise.b[0] == 0;
        phases[recipe.rig.sensor.red_x + 2 * recipe.rig.sensor.red_y]++;
        rejected += recipe.shot[recipe.shots - 1].rejected.radius > 0;
        largest = fmaxf(largest, recipe.rig.scale[0]), noisiest = fmaxf(noisiest, recipe.rig.noise.a[0]);
        darkest = fminf(darkest, recipe.exposure), brightest = fmaxf(brightest, recipe.exposure);
    }
    for (int i = 0; i < 4; i++) AT_LEAST(phases[i], 50);
    for (int i = 0; i <= RN_FULL_COLOUR; i++) AT_LEAST(patterns[i], 50);
    for (int i = 1; i <= RN_MOST_SHOTS; i++) AT_LEAST(frames[i], 10);
    assert_true(clean > 500 && rejected > 200 && largest == 3 && noisiest > 0.015f && darkest < 0.03f &&
                brightest > 4);
}

/* The error of one patch's base against its truth moved by whole pixels, away from the edges. */
static double error_when_moved(const float *result, const float *truth, int side, int dx, int dy) {
    double sum = 0;
    for (int row = 0; row < 3 * side; row++)
        for (int x = 6; x < side - 6 && row % side >= 6 && row % side < side - 6; x++)
            sum += pow(result[row * side + x] - truth[(row + dy) * side + x + dx], 2);
    return sum / (3 * (side - 12) * (side - 12));
}

/* A wrong pattern, phase, scale or flow would leave the base far from the truth, or nearer to it elsewhere.
 */
TEST(the_merged_frames_lie_on_the_truth) {
    enum { BATCH = 200, SIDE = 32, KEYS = 4 };
    const rn_shape shape = rn_plan_shape(2, 16, RN_RELU);
    lesson s;
    start_lesson(context, &s, &shape, BATCH, SIDE, RN_LOSS_L2);
    rn_learner *l = &s.learner;
    OK(rn_clear(context, l->net.parameters, (size_t)l->count * sizeof(float)));
    const size_t map = rn_map_size(&l->judge.args);
    enum { ENLARGED = RN_FULL_COLOUR + 1 };
    double error[ENLARGED + 1][5] = {{0}}; /* [pattern, then enlarged][still, left, right, up, down] */
    int count[ENLARGED + 1] = {0};
    for (uint64_t key = 0; key < KEYS; key++) {
        l->patches.sensors = (rn_sensors)(key % 2);
        OK(rn_make_patches(context, &l->patches, &s.photos, key));
        OK(rn_learner_judge(l, l->validation_tally, false));
        const float *maps = fetch(context, l->judge.args.maps, RN_MAPS * map);
        for (int i = 0; i < BATCH; i++) {
            rn_random r = rn_stream(key, (uint64_t)i);
            rn_recipe recipe;
            rn_choose_burst(&r, SIDE, l->patches.sensors, &recipe);
            const float shadow = 0.02f * recipe.exposure;
            if (recipe.rig.noise.a[0] + recipe.rig.noise.b[0] / shadow > 1e-3f * recipe.exposure) continue;
            const int kind = recipe.enlarging ? ENLARGED : (int)recipe.pattern;
            const float *result = maps + RN_X * map + i * 3 * SIDE * SIDE,
                        *truth = result + (RN_Y - RN_X) * map;
            for (int k = 0; k < 5; k++)
                error[kind][k] +=
                    error_when_moved(result, truth, SIDE, (k == 2) - (k == 1), (k == 4) - (k == 3));
            count[kind]++;
        }
    }
    for (int kind = 0; kind <= ENLARGED; kind++) {
        AT_LEAST(count[kind], 1);
        AT_LEAST(-10 * log10(error[kind][0] / count[kind]), kind == ENLARGED || kind == RN_QUAD ? 25 : 29);
        for (int k = 1; k < 5; k += 2) {
            AT_LEAST(error[kind][k], 1.3 * error[kind][0]);
            NEAR(error[kind][k] / error[kind][k + 1], 1, 0.12);
        }
    }
    stop_lesson(&s);
}

TEST_ONCE(a_raw_file_is_reduced_with_its_colours_in_one_place) {
    rn_sensor sensor = rn_sensor_bayer("GBRG", 1000, 61000);
    sensor.neutral[0] = 0.5f, sensor.neutral[2] = 0.7f;
    const rn_array mosaic = host_array(RN_U16, 84, 60, 1);
    EACH_PIXEL(x, y, &mosaic)
        set(&mosaic, x, y, 0,
            1000 + 60000 * (0.1 + 0.006 * x + 0.004 * y) * sensor.neutral[sensor.colour[y % 2][x % 2]]);
    rn_array planes;
    OK(rn_reduce_raw(context, &mosaic, &sensor, &planes));
    assert_true(planes.width == 20 && planes.height == 3 * 14);
    EACH_PIXEL(x, y, &planes) {
        const double light = 0.1 + 0.006 * (4 * x + 3.5) + 0.004 * (4 * (y % 14) + 3.5);
        NEAR(get(&planes, x, y, 0) / 65535, 1.055 * pow(light, 1 / 2.4) - 0.055, 1e-4);
    }
    rn_array_destroy(context, &planes);
}
