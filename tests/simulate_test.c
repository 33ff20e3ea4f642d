#include "bursts.h"

TEST(a_simulated_frame_samples_the_moved_scene) {
    const rn_array scene = host_array(RN_F32, 37, 23, 3);
    fill_randomly(&scene, 0, 1);
    rn_simulate_options camera = plan_burst(1, 37, 23, 0).camera;
    camera.sensor.black[1][0] = 900;
    const double shift[] = {1, 0, 3, 0, 1, -2, 0, 0, 1};
    const rn_array from = to_awkward(&scene), to = awkward_array(RN_U16, 37, 23, 1);
    OK(rn_simulate_frame(context, &from, &camera, 1, shift, &to));
    const rn_array frame = to_host(&to);
    EACH_PIXEL(x, y, &frame) {
        const int c = x % 2 + y % 2, u = x < 3 ? 2 - x : x - 3, v = y + 2 > 22 ? 43 - y : y + 2;
        const double black = camera.sensor.black[y % 2][x % 2];
        NEAR(get(&frame, x, y, 0), black + get(&scene, u, v, c) * camera.sensor.neutral[c] * (16383 - black),
             0.6);
    }
}

TEST(simulated_noise_has_the_stated_variance) {
    const rn_array scene = host_array(RN_F32, 300, 300, 3);
    fill_randomly(&scene, 0.25, 0.25);
    burst b = plan_burst(2, 300, 300, 2e-3f);
    b.camera.sensor.neutral[0] = b.camera.sensor.neutral[2] = 1;
    take_frames(context, &b, &scene);
    double moments[3] = {0}, shared = 0;
    EACH_PIXEL(x, y, &scene) {
        double z[2];
        for (int i = 0; i < 2; i++)
            z[i] = ((get(&b.frames[i].pixels, x, y, 0) - 1024) / 15359 - 0.25) / sqrt(2e-3 * 0.25 + 2e-5);
        moments[0] += z[0] / 9e4, moments[1] += pow(z[0], 2) / 9e4, moments[2] += pow(z[0], 4) / 9e4,
            shared += z[0] * z[1] / 9e4;
    }
    NEAR(moments[0], 0, 0.015);
    NEAR(moments[1], 1, 0.02);
    NEAR(moments[2], 3, 0.15);
    NEAR(shared, 0, 0.015);
}

TEST(the_drawn_scene_has_its_patches) {
    const rn_array drawn = awkward_array(RN_F32, 201, 151, 3);
    OK(rn_draw_scene(context, &drawn));
    const rn_array scene = to_host(&drawn);
    EACH_ELEMENT(x, y, c, &scene) BETWEEN(get(&scene, x, y, c), -1e-6, 1);
    NEAR(get(&scene, 133, 124, 1), 0.18, 1e-6);
    NEAR(get(&scene, 177, 124, 1), 0, 1e-6);
}
