#include "rensha/simulate.h"

#include <math.h>

#include "burst/simulate_kernel.h"
#include "core/array.h"
#include "core/context.h"
#include "core/matrix.h"
#include "core/random.h"

rn_simulate_options rn_simulate_defaults(void) {
    rn_simulate_options options = {.sensor = rn_sensor_bayer("RGGB", 1024, 16383), .shift = 3, .roll = 0.2};
    options.sensor.neutral[0] = 0.5f, options.sensor.neutral[2] = 0.625f;
    for (int c = 0; c < 3; c++) options.sensor.noise.a[c] = 2e-3f, options.sensor.noise.b[c] = 2e-5f;
    return options;
}

static double next_uniform(rn_random *state) { return ((double)(rn_bits(state) >> 12) + 0.5) * 0x1p-52; }

static double next_normal(rn_random *state) {
    const double radius = sqrt(-2 * log(next_uniform(state)));
    return radius * cos(2 * M_PI * next_uniform(state));
}

void rn_simulate_motion(const rn_simulate_options *options, int index, int width, int height,
                        double homography[3][3]) {
    rn_random state = {(uint64_t)options->seed << 32 | (uint32_t)index};
    const double spread[] = {options->shift, options->shift, options->roll * M_PI / 180};
    double drawn[3] = {0};
    for (int i = 0; i < 3 && index != 0; i++) drawn[i] = spread[i] * next_normal(&state);
    const double c = cos(drawn[2]), s = sin(drawn[2]), x = (width - 1) / 2.0, y = (height - 1) / 2.0;
    const rn_matrix motion = {
        {{c, 0 - s, x - c * x + s * y + drawn[0]}, {s, c, y - s * x - c * y + drawn[1]}, {0, 0, 1}}};
    memcpy(homography, motion.m, sizeof motion.m);
}

static rn_status check_scene(rn_context *context, const rn_array *scene) {
    RN_TRY(rn_array_check(context, scene, "scene"));
    if (scene->type == RN_F32 && scene->channels == 3 &&
        (int64_t)scene->width * scene->height <= RN_MAX_FRAME_PIXELS)
        return RN_OK;
    return rn_fail(context, RN_ERROR_ARGUMENT, "a scene is three channels of f32, of %d megapixels at most",
                   RN_MAX_FRAME_PIXELS / 1000000);
}

static rn_status draw(rn_context *context, const rn_array *scene) {
    draw_args args;
    RN_TRY(rn_stage_output(context, scene, false, &args.scene));
    RN_TRY(RN_LAUNCH(context, draw, &args, scene->width, scene->height, 1));
    return rn_unstage_output(context, &args.scene, scene);
}

rn_status rn_draw_scene(rn_context *context, const rn_array *scene) {
    RN_TRY(check_scene(context, scene));
    const int mark = rn_scratch_mark(context);
    return rn_scratch_rewind(context, mark, draw(context, scene));
}

static rn_status check_options(rn_context *context, const rn_simulate_options *options) {
    const rn_sensor *sensor = &options->sensor;
    const int n = sensor->period;
    bool sound = n >= 1 && n <= RN_MAX_PERIOD && sensor->white <= 65535;
    for (int i = 0; sound && i < n * n; i++)
        sound &= sensor->colour[i / n][i % n] < 3 + (n == 1) && sensor->black[i / n][i % n] < sensor->white;
    for (int c = 0; c < 3; c++)
        sound &= sensor->noise.a[c] >= 0 && sensor->noise.b[c] >= 0 && sensor->neutral[c] > 0;
    if (!sound)
        return rn_fail(context, RN_ERROR_ARGUMENT,
                       "the sensor's pattern, levels or noise cannot be simulated");
    if (!(fabs(options->exposure) <= 30 && options->vignette >= 0 && options->vignette <= 0.9 &&
          options->defects >= 0 && options->defects <= 0.1 && options->early_clip >= 0 &&
          options->early_clip <= 0.99 && options->blur >= 0 && options->blur <= 100))
        return rn_fail(context, RN_ERROR_ARGUMENT,
                       "exposure, vignette, defects, early_clip or blur is out of range");
    if (options->shift >= 0 && options->shift <= 10000 && options->roll >= 0 && options->roll <= 45)
        return RN_OK;
    return rn_fail(context, RN_ERROR_ARGUMENT, "shift must be 0 to 10000, and roll 0 to 45");
}

static rn_status expose(rn_context *context, const rn_array *scene, const rn_array *pixels,
                        expose_args *args) {
    const bool too_far_apart = scene->row_stride / 4 * scene->height > INT32_MAX;
    RN_TRY(rn_stage_input(context, scene, too_far_apart || rn_array_overlap(scene, pixels), &args->scene));
    RN_TRY(rn_stage_output(context, pixels, false, &args->pixels));
    RN_TRY(RN_LAUNCH(context, expose, args, pixels->width, pixels->height, pixels->channels));
    return rn_unstage_output(context, &args->pixels, pixels);
}

rn_status rn_simulate_frame(rn_context *context, const rn_array *scene, const rn_simulate_options *options,
                            int index, const double *homography, const rn_array *pixels) {
    const rn_simulate_options chosen = options ? *options : rn_simulate_defaults();
    RN_TRY(check_scene(context, scene));
    RN_TRY(check_options(context, &chosen));
    RN_TRY(rn_array_check(context, pixels, "frame"));
    const double across = (double)scene->width / pixels->width, down = (double)scene->height / pixels->height;
    if (pixels->type != RN_U16 ||
        (pixels->channels != 1 && (pixels->channels != 3 || chosen.sensor.period != 1)) ||
        fmax(across, down) > RN_MAX_SCENE_SCALE)
        return rn_fail(context, RN_ERROR_ARGUMENT,
                       "a frame is u16 that suits the sensor, at least a quarter of the scene each way");
    rn_matrix motion;
    if (homography)
        motion = rn_matrix_from(homography);
    else
        rn_simulate_motion(&chosen, index, pixels->width, pixels->height, motion.m);
    const rn_matrix enlarge = {{{across, 0, (across - 1) / 2}, {0, down, (down - 1) / 2}, {0, 0, 1}}};
    const rn_matrix to_scene = rn_product(enlarge, rn_inverse(motion));

    expose_args args = {.sensor = chosen.sensor,
                        .samples = (int)ceil(fmax(across, down)),
                        .across = (int)ceil(fmax(across, down) + chosen.blur),
                        .gain = (float)exp2(chosen.exposure),
                        .vignette = (float)chosen.vignette,
                        .defects = (float)chosen.defects,
                        .clip = (float)(1 - chosen.early_clip),
                        .blur = (float)chosen.blur,
                        .seed = (int)chosen.seed,
                        .index = index % INT32_MAX};
    for (int i = 0; i < RN_MAX_PERIOD * RN_MAX_PERIOD; i++) {
        const int y = i / RN_MAX_PERIOD, x = i % RN_MAX_PERIOD;
        args.colour[y][x] = chosen.sensor.colour[y][x];
    }
    for (int i = 0; i < 9; i++) {
        args.to_scene[i / 3][i % 3] = (float)to_scene.m[i / 3][i % 3];
        if (!isfinite(args.to_scene[i / 3][i % 3]))
            return rn_fail(context, RN_ERROR_ARGUMENT, "the homography has no inverse");
    }
    const int mark = rn_scratch_mark(context);
    return rn_scratch_rewind(context, mark, expose(context, scene, pixels, &args));
}
