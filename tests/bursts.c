#include "bursts.h"

burst plan_burst(int count, int width, int height, float shot) {
    burst b = {.count = count,
               .width = width,
               .height = height,
               .channels = 1,
               .camera = rn_simulate_defaults(),
               .options = rn_merge_defaults()};
    b.options.reference = 0;
    for (int c = 0; c < 3; c++) b.camera.sensor.noise.a[c] = shot, b.camera.sensor.noise.b[c] = shot / 100;
    return b;
}

void use_pattern(burst *b, const char *pattern) {
    const rn_sensor named = rn_sensor_mosaic(pattern, 0, 1);
    rn_sensor *sensor = &b->camera.sensor;
    sensor->period = named.period;
    memcpy(sensor->colour, named.colour, sizeof named.colour);
    b->channels = strcmp(pattern, "RGB") == 0 ? 3 : 1;
    for (int c = 0; c < 3 && strcmp(pattern, "mono") == 0; c++) sensor->neutral[c] = 1;
}

rn_array drawn_scene(rn_context *context, int width, int height) {
    const rn_array scene = host_array(RN_F32, width, height, 3);
    OK(rn_draw_scene(context, &scene));
    return scene;
}

rn_array textured_scene(int width, int height) {
    const rn_array scene = host_array(RN_F32, width, height, 3), sum = host_array(RN_F32, width, height, 1);
    for (int cell = 3; cell < 100; cell *= 2) {
        const rn_array knots = host_array(RN_F32, width / cell + 2, height / cell + 2, 1);
        fill_randomly(&knots, -0.5, 0.5);
        EACH_PIXEL(x, y, &sum) {
            const int i = x / cell, j = y / cell;
            const double u = (double)x / cell - i, v = (double)y / cell - j;
            const double value = (get(&knots, i, j, 0) * (1 - u) + get(&knots, i + 1, j, 0) * u) * (1 - v) +
                                 (get(&knots, i, j + 1, 0) * (1 - u) + get(&knots, i + 1, j + 1, 0) * u) * v;
            set(&sum, x, y, 0, get(&sum, x, y, 0) + value);
        }
    }
    EACH_ELEMENT(x, y, c, &scene)
        set(&scene, x, y, c, fmin(0.15 * exp(get(&sum, x, y, 0)) * (1.1 - 0.1 * c), 0.9));
    return scene;
}

void take_frame(rn_context *context, burst *b, int index, const rn_array *scene, const double *homography) {
    b->frames[index] =
        (rn_frame){host_array(RN_U16, b->width, b->height, b->channels), b->camera.sensor, NULL};
    OK(rn_simulate_frame(context, scene, &b->camera, index, homography, &b->frames[index].pixels));
}

void take_frames(rn_context *context, burst *b, const rn_array *scene) {
    for (int i = 0; i < b->count; i++) take_frame(context, b, i, scene, NULL);
}

rn_array merge_burst(rn_context *context, burst *b, int count) {
    const rn_array result = host_array(RN_F32, rn_merge_side(b->width, b->options.scale),
                                       rn_merge_side(b->height, b->options.scale), 3);
    b->summary.frames = b->used;
    OK(rn_merge(context, b->frames, count, &b->options, &result, &b->summary));
    EACH_ELEMENT(x, y, c, &result) set(&result, x, y, c, get(&result, x, y, c) / b->camera.sensor.neutral[c]);
    return result;
}

double psnr(const rn_array *a, const rn_array *b, int margin) {
    const rn_array inner = rn_array_region(a, margin, margin, a->width - 2 * margin, a->height - 2 * margin);
    double sum = 0;
    EACH_ELEMENT(x, y, c, &inner) {
        const double one = get(&inner, x, y, c), other = get(b, x + margin, y + margin, c);
        assert_true(isfinite(one) && isfinite(other));
        const double error = sqrt(fmax(one, 0) + 0.003) - sqrt(fmax(other, 0) + 0.003);
        sum += error * error;
    }
    return -10 * log10(sum / (3.0 * inner.width * inner.height));
}

rn_array scaled(const rn_array *image, double factor) {
    const rn_array copy = to_host(image);
    EACH_ELEMENT(x, y, c, &copy) set(&copy, x, y, c, get(&copy, x, y, c) * factor);
    return copy;
}

double mean_of(const rn_array *image, int x, int y, int side, int channel) {
    double sum = 0;
    for (int i = 0; i < side * side; i++) sum += get(image, x + i % side, y + i / side, channel);
    return sum / (side * side);
}

double corner_error(const burst *b, const double *one, const double *other) {
    double worst = 0;
    for (int corner = 0; corner < 4; corner++) {
        const double x = corner & 1 ? b->width - 1 : 0, y = corner & 2 ? b->height - 1 : 0;
        double apart[2];
        for (ptrdiff_t i = 0; i < 2; i++)
            apart[i] =
                (one[3 * i] * x + one[3 * i + 1] * y + one[3 * i + 2]) / (one[6] * x + one[7] * y + one[8]) -
                (other[3 * i] * x + other[3 * i + 1] * y + other[3 * i + 2]) /
                    (other[6] * x + other[7] * y + other[8]);
        worst = fmax(worst, hypot(apart[0], apart[1]));
    }
    return worst;
}
