/* The camera and the burst of a patch. */
#include "train/recipe.h"

rn_disc rn_choose_disc(rn_random *r, float side, float sharpness) {
    const float radius = rn_log_uniform(r, 0.15f, 3) * side, angle = rn_uniform(r, 0, RN_TURN);
    const float distance = radius + rn_uniform(r, -0.4f, 0.25f) * side;
    return (rn_disc){distance * cosf(angle), distance * sinf(angle), radius, sharpness};
}

static rn_pattern draw_pattern(rn_random *r, rn_sensors sensors) {
    static const float limits[][RN_FULL_COLOUR] = {[RN_SENSORS_BAYER] = {0.89f, 0.95f, 0.95f, 0.97f},
                                                   [RN_SENSORS_OTHER] = {0, 0.56f, 0.86f, 0.91f}};
    const float draw = rn_uniform(r, 0, 1);
    rn_pattern pattern = RN_BAYER;
    while (pattern < RN_FULL_COLOUR && draw >= limits[sensors][pattern]) pattern++;
    return pattern;
}

static void choose_pattern(rn_random *r, rn_sensors sensors, rn_recipe *recipe) {
    static const char *const names[] = {"RGGB", "X-Trans", "quad", "mono", "RGB"};
    const rn_pattern pattern = recipe->pattern = draw_pattern(r, sensors);
    const rn_sensor named = rn_sensor_mosaic(names[pattern], 0, 1);
    rn_rig *rig = &recipe->rig;
    const int period = rig->period = named.period;
    const int left = rn_below(r, period), top = rn_below(r, period);
    if (pattern == RN_BAYER && rn_chance(r, 0.08f)) rig->green_split = rn_uniform(r, -0.015f, 0.015f);
    if (pattern == RN_BAYER) rig->sensor.red_x = left, rig->sensor.red_y = top;
    rig->sensor.period = pattern == RN_BAYER ? 0 : period;
    for (int y = 0; y < period; y++) {
        for (int x = 0; x < period; x++) {
            rig->colour[y][x] = period > 1 ? named.colour[(y + top) % period][(x + left) % period] : 1;
            rig->sensor.channels[y][x] = period > 2 ? 1 << rig->colour[y][x] : 7;
        }
    }
    rn_link_channels(&rig->sensor);
}

static void choose_size(rn_random *r, int side, rn_recipe *recipe) {
    const float draw = rn_uniform(r, 0, 1);
    recipe->frames = draw < 0.45f   ? 1
                     : draw < 0.56f ? 2 + rn_below(r, 5)
                     : draw < 0.9f  ? 7 + rn_below(r, 10)
                                    : 17 + rn_below(r, 14);
    const int planes = recipe->pattern == RN_FULL_COLOUR ? 3 : 1;
    recipe->frames = rn_min(recipe->frames, RN_MOST_SHOTS / planes);
    recipe->shots = recipe->frames * planes;

    float scale = 1;
    if (rn_chance(r, recipe->frames == 1 ? 0.07f : 0.5f))
        scale = rn_chance(r, 0.65f) ? 2 : fminf(rn_uniform(r, 1.05f, 3.3f), 3);
    rn_sensor_layout *sensor = &recipe->rig.sensor;
    const int sensor_side = (int)ceilf((float)side / scale);
    recipe->enlarging = sensor_side < side;
    recipe->width = side - (recipe->enlarging ? 0 : sensor->red_x);
    recipe->height = side - (recipe->enlarging ? 0 : sensor->red_y);
    sensor->width = rn_min(sensor_side, recipe->width), sensor->height = rn_min(sensor_side, recipe->height);
    recipe->rig.scale[0] = recipe->rig.scale[1] = (float)side / (float)sensor_side;
}

static void choose_noise(rn_random *r, float shot, rn_recipe *recipe) {
    const float electrons = rn_log_uniform(r, 1, 4) * (shot < 5e-4f ? 2.0f : 1.0f);
    const float read = powf(shot * electrons, 2), misjudged = expf(0.12f * rn_normal(r));
    const float even =
        rn_chance(r, 0.04f) ? shot * 0.1f * recipe->exposure : 0; /* noise that ignores light */
    const float floor = rn_log_uniform(r, 3e-10f, 3e-8f);
    recipe->rig.warm = rn_chance(r, 0.4f) ? rn_log_uniform(r, 2e-4f, 4e-3f) : 0;
    for (int c = 0; c < 3; c++) {
        const float a = recipe->rig.noise.a[c] = even > 0 ? 0 : shot,
                    b = recipe->rig.noise.b[c] = read + even;
        recipe->believed.a[c] = fmaxf(a * misjudged, floor * 100),
        recipe->believed.b[c] = fmaxf(b * misjudged, floor);
    }
}

/* A shot factor of 0.016 is about ISO 25600 on a small sensor. */
static void choose_light(rn_random *r, rn_recipe *recipe) {
    const bool clean = rn_chance(r, recipe->enlarging ? 0.06f : recipe->frames == 1 ? 0.55f : 0.14f);
    recipe->linear_view = rn_chance(r, clean ? 0.6f : 0.04f);
    const bool neutral = recipe->pattern == RN_MONOCHROME || rn_chance(r, recipe->linear_view ? 0.8f : 0.08f);
    for (int c = 0; c < 3; c++) recipe->balance[c] = c == 1 || neutral ? 1 : rn_log_uniform(r, 1.15f, 3);
    recipe->exposure = rn_chance(r, 0.15f)   ? rn_log_uniform(r, 1.0f / 40, 1)
                       : rn_chance(r, 0.08f) ? rn_log_uniform(r, 1, 5)
                                             : 1;

    const float most = recipe->enlarging && rn_chance(r, 0.6f) ? 6e-4f : 0.016f;
    const float least = rn_chance(r, 0.6f) && most > 1e-3f ? 4e-4f : 2e-5f;
    const float shot = clean ? 0
                             : fminf(rn_log_uniform(r, least, most) * sqrtf(fminf(recipe->exposure, 1)),
                                     0.04f * recipe->exposure);
    choose_noise(r, shot, recipe);
}

static void choose_frames(rn_random *r, rn_recipe *recipe) {
    const bool clean = recipe->rig.noise.b[0] == 0, tripod = rn_chance(r, 0.03f);
    const bool whole_pixels = !recipe->enlarging && rn_chance(r, clean ? 0.6f : 0.02f);
    const float reach = tripod ? 0.1f : (float)rn_max(recipe->rig.period, 2) / 2;
    const float roll = tripod || whole_pixels ? 0 : rn_log_uniform(r, 0.002f, 0.03f);
    const float error = whole_pixels                               ? rn_log_uniform(r, 0.002f, 0.015f)
                        : rn_chance(r, 0.2f) && !recipe->enlarging ? rn_uniform(r, 0.1f, 0.3f)
                                                                   : rn_log_uniform(r, 0.01f, 0.08f);
    const float side = (float)recipe->rig.sensor.width,
                doubt = rn_chance(r, 0.3f) ? rn_uniform(r, 0, 0.6f) : 0;
    const rn_disc mover = rn_choose_disc(r, side, rn_log_uniform(r, 0.12f, 0.6f));
    const float lost = rn_chance(r, 0.3f) ? fminf(rn_uniform(r, 0.2f, 1.6f), 1) : 0;
    const float speed[] = {rn_normal(r) * 2, rn_normal(r) * 2};
    const int planes = recipe->shots / recipe->frames;

    for (int i = 0; i < recipe->frames; i++) {
        rn_shot shot = {.cosine = 1, .rejected = {0, 0, -1, 1}};
        if (i > 0) {
            const float angle = roll * rn_normal(r);
            shot.cosine = cosf(angle), shot.sine = sinf(angle), shot.wobble = error * 0.9f,
            shot.doubt = doubt;
            for (int k = 0; k < 2; k++) {
                shot.shift[k] = rn_uniform(r, -reach, reach), shot.error[k] = error * 0.7f * rn_normal(r);
                if (whole_pixels) shot.shift[k] = rintf(shot.shift[k]);
            }
            if (rn_chance(r, lost))
                shot.rejected = (rn_disc){mover.x + speed[0] * (float)i, mover.y + speed[1] * (float)i,
                                          mover.radius, mover.sharpness};
        }
        for (int c = 0; c < planes; c++) {
            shot.key = (int)(rn_bits(r) >> 34), shot.channel = planes > 1 ? c : -1;
            recipe->shot[i * planes + c] = shot;
        }
    }
}

void rn_choose_burst(rn_random *r, int side, rn_sensors sensors, rn_recipe *recipe) {
    *recipe = (rn_recipe){0};
    choose_pattern(r, sensors, recipe);
    choose_size(r, side, recipe);
    choose_light(r, recipe);
    choose_frames(r, recipe);
}

void rn_make_dim(rn_random *r, rn_recipe *recipe) {
    recipe->linear_view = false, recipe->scene.decoding = 1, recipe->scene.grain = 0;
    recipe->exposure = rn_log_uniform(r, 1.0f / 40, 1);
    choose_noise(r, fminf(rn_log_uniform(r, 1e-3f, 0.06f) * recipe->exposure, 0.016f), recipe);
    const float blur = rn_log_uniform(r, 0.6f, 1.5f) * recipe->rig.scale[0];
    for (int c = 0; c < 3; c++)
        recipe->lens[c] = blur, recipe->scene.gain[c] = recipe->exposure / recipe->balance[c];
}
