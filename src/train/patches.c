#include "train/patches.h"

enum {
    MARGIN = 16, /* of a scene, for the frames' motion and the filters */
    /* A patch's planes: sums and picture on the sensor's grid, then on the result's. */
    PICTURE = RN_MOMENT_SUMS,
    FINE = PICTURE + RN_PICTURE_PLANES,
    BAND_PLANES = 2 * FINE
};

static rn_orders cut_orders(rn_arena *arena, size_t count) {
    rn_orders o;
    o.scenes = rn_arena_take(arena, count * sizeof *o.scenes);
    o.lenses = rn_arena_take(arena, 3 * count * sizeof *o.lenses);
    o.apertures = rn_arena_take(arena, count * sizeof *o.apertures);
    o.rigs = rn_arena_take(arena, count * sizeof *o.rigs);
    for (int i = 0; i < 2; i++) o.accumulate[i] = rn_arena_take(arena, 2 * count * sizeof(accumulate_args));
    o.demosaic = rn_arena_take(arena, count * sizeof *o.demosaic);
    o.interpolate = rn_arena_take(arena, count * sizeof *o.interpolate);
    o.describe = rn_arena_take(arena, count * sizeof *o.describe);
    o.targets = rn_arena_take(arena, count * sizeof *o.targets);
    o.shots = rn_arena_take(arena, count * RN_MOST_SHOTS * sizeof *o.shots);
    return o;
}

static size_t scene_size(const rn_patches *p) {
    return (size_t)3 * (p->side + 2 * MARGIN) * (p->side + 2 * MARGIN);
}

rn_patches rn_patches_take(rn_arena *arena, int count, int side) {
    rn_patches p = {.count = count, .side = side, .grid = {side / 2, side / 2, count}};
    const size_t before = arena->bytes, pixels = (size_t)count * side * side;
    p.orders = cut_orders(arena, (size_t)count);
    p.device_block = (char *)p.orders.scenes, p.order_bytes = arena->bytes - before;
    p.scenes = rn_arena_take_padded(arena, count * scene_size(&p), sizeof(float));
    p.truths = rn_arena_take_padded(arena, count * scene_size(&p), sizeof(float));
    p.bands = rn_arena_take_padded(arena, pixels * BAND_PLANES, sizeof(float));
    p.units = rn_arena_take_padded(arena, pixels / 4, sizeof(float));
    const int nodes = side / RN_CELL + 2;
    p.shoot = (shoot_args){.rigs = p.orders.rigs,
                           .shots = p.orders.shots,
                           .side = side,
                           .margin = MARGIN,
                           .layout = {nodes, nodes, rn_round_up(nodes, RN_MAX_LANES)}};
    p.shoot.pixels = rn_arena_take_padded(arena, pixels * RN_MOST_SHOTS, sizeof(uint16_t));
    p.shoot.masks = rn_arena_take_padded(arena, pixels * RN_MOST_SHOTS / 4, 1);
    p.shoot.flows = rn_arena_take_padded(arena, (size_t)count * RN_MOST_SHOTS * rn_flow_size(&p.shoot.layout),
                                         sizeof(float));
    return p;
}

static rn_band band_of(const rn_patches *p, int patch, int first_plane, int width, int height) {
    const size_t plane = (size_t)p->side * p->side;
    return (rn_band){
        p->bands + (patch * BAND_PLANES + first_plane) * plane, width, height, 0, height, p->side, plane};
}

/* Gives `args`, whose sums are set, the frames from `begin` on. */
static void add_frames(const rn_patches *p, const rn_recipe *recipe, int first_shot, int begin,
                       accumulate_args *args) {
    const size_t planes = (size_t)(recipe->shots / recipe->frames), pixels = (size_t)p->side * p->side;
    const size_t shot = first_shot + begin * planes;
    args->first = begin == 0;
    args->frames = rn_clamp(recipe->frames - begin, 0, RN_BATCH);
    if (!args->frames) return;
    args->masks =
        (rn_masks){p->shoot.masks + shot * pixels / 4, 0, p->side / 2, p->side / 2, planes * pixels / 4};
    for (int i = 0; i < args->frames; i++) {
        rn_mosaic *mosaic = &args->mosaic[i];
        *mosaic = (rn_mosaic){.data = p->shoot.pixels + (shot + i * planes) * pixels,
                              .pitch = p->side,
                              .plane = planes > 1 ? pixels : 0};
        for (int site = 0; site < 4; site++)
            mosaic->gain[site] = 1 / RN_SHOT_RANGE, mosaic->offset[site] = -RN_SHOT_BLACK / RN_SHOT_RANGE;
        args->flow[i] = p->shoot.flows + (shot + i * planes) * rn_flow_size(&p->shoot.layout);
    }
}

static void order_merge(const rn_patches *p, const rn_recipe *recipe, int patch, int first_shot,
                        const rn_orders *o) {
    const rn_sensor_layout *sensor = &recipe->rig.sensor;
    const rn_band sums = band_of(p, patch, 0, sensor->width, sensor->height),
                  picture = band_of(p, patch, PICTURE, sensor->width, sensor->height),
                  fine_sums = band_of(p, patch, FINE, p->side, p->side),
                  fine_picture = band_of(p, patch, FINE + PICTURE, p->side, p->side);
    const bool enlarging = recipe->enlarging;
    for (int i = 0; i < 4; i++) {
        const bool fine = i % 2;
        accumulate_args *args = &o->accumulate[i / 2][2 * patch + fine];
        *args = (accumulate_args){.sensor = *sensor,
                                  .layout = p->shoot.layout,
                                  .sums = fine ? fine_sums : sums,
                                  .radius = rn_fine_radius(recipe->rig.scale[0]),
                                  .fine = fine,
                                  .moments = fine == enlarging};
        if (!fine || enlarging) add_frames(p, recipe, first_shot, i / 2 * RN_BATCH, args);
    }
    const rn_tone tone = rn_choose_tone(&recipe->believed, recipe->balance, 1);
    o->demosaic[patch] = (demosaic_args){.tone = tone,
                                         .beside = sensor->period > 1 ? RN_BESIDE_FOR_NETWORK : 0,
                                         .window = {0, 0, sensor->width, sensor->height},
                                         .sums = sums,
                                         .picture = picture};
    o->interpolate[patch] = enlarging ? (interpolate_args){picture, fine_picture} : (interpolate_args){0};
    const rn_cells cells = {.tone = tone,
                            .base = enlarging ? fine_picture : picture,
                            .sums = enlarging ? fine_sums : sums,
                            .has_moments = true,
                            .enlargement = 1 - 1 / recipe->rig.scale[0],
                            .left = recipe->width - p->side,
                            .top = recipe->height - p->side,
                            .grid = p->grid,
                            .image = patch,
                            .features = p->features,
                            .corrections = p->corrections,
                            .units = p->units};
    o->describe[patch] = (describe_args){cells, p->grid.pitch, p->grid.rows};

    /* Errors are judged as they would be seen, after a dark exposure is brightened. */
    const float exposure = fminf(recipe->exposure, 1), knee = (recipe->linear_view ? 2 : 0.004f) * exposure;
    const int pitch = p->side + 2 * MARGIN;
    o->targets[patch] = (rn_target){.cells = cells,
                                    .truth = p->truths + patch * scene_size(p) + MARGIN * (pitch + 1),
                                    .pitch = pitch,
                                    .view = {.knee = knee, .root = sqrtf(knee)},
                                    .view_gain = 1 / (sqrtf(exposure + knee) - sqrtf(knee))};
}

/* Returns the number of shots. */
static int fill_orders(const rn_patches *p, const rn_photos *photos, uint64_t key) {
    rn_arena host = {p->host_block, 0};
    const rn_orders o = cut_orders(&host, (size_t)p->count);
    int shots = 0;
    for (int i = 0; i < p->count; i++) {
        rn_random r = rn_stream(key, (uint64_t)i);
        rn_recipe recipe;
        rn_choose_burst(&r, p->side, p->sensors, &recipe);
        rn_choose_scene(&r, p->side, photos, &recipe);
        if (rn_chance(&r, p->vivid) && recipe.pattern != RN_MONOCHROME)
            rn_make_vivid(&r, p->side, &recipe.scene);
        if (rn_chance(&r, p->dim)) {
            if (rn_chance(&r, 0.15f)) rn_make_starry(&r, p->side, &recipe.scene);
            rn_make_dim(&r, &recipe);
        }
        o.scenes[i] = recipe.scene;
        for (int c = 0; c < 3; c++) o.lenses[3 * i + c] = rn_gaussian_filter(recipe.lens[c]);
        o.apertures[i] = rn_aperture_filter(recipe.rig.scale[0]);
        o.rigs[i] = recipe.rig, o.rigs[i].spline = p->scenes + i * scene_size(p);
        order_merge(p, &recipe, i, shots, &o);
        for (int k = 0; k < recipe.shots; k++, shots++)
            o.shots[shots] = recipe.shot[k], o.shots[shots].rig = i;
    }
    return shots;
}

rn_status rn_make_patches(rn_context *context, const rn_patches *p, const rn_photos *photos, uint64_t key) {
    const int shots = fill_orders(p, photos, key), side = p->side, scene = side + 2 * MARGIN,
              count = p->count;
    const rn_orders *o = &p->orders;
    const size_t unused = (size_t)(count * RN_MOST_SHOTS - shots) * sizeof(rn_shot);
    RN_TRY(rn_upload(context, p->device_block, p->host_block, p->order_bytes - unused));

    const compose_args compose = {o->scenes, p->scenes, scene};
    const filter_args lens = {p->scenes, p->truths, scene, o->lenses, 1},
                      aperture = {p->truths, p->scenes, scene, o->apertures, 3};
    RN_TRY(RN_LAUNCH(context, compose, &compose, scene, scene, count));
    RN_TRY(RN_LAUNCH(context, filter, &lens, scene, scene, 3 * count));
    RN_TRY(RN_LAUNCH(context, filter, &aperture, scene, scene, 3 * count));
    RN_TRY(RN_LAUNCH(context, shoot, &p->shoot, side, side, shots));
    for (int i = 0; i < 2; i++)
        RN_TRY(RN_LAUNCH(context, accumulate_many, &(accumulate_many_args){o->accumulate[i]}, side, side,
                         2 * count));
    RN_TRY(RN_LAUNCH(context, demosaic_many, &(demosaic_many_args){o->demosaic}, side, side, count));
    RN_TRY(RN_LAUNCH(context, interpolate_many, &(interpolate_many_args){o->interpolate}, side, side, count));
    return RN_LAUNCH(context, describe_many, &(describe_many_args){o->describe}, side / 2, side / 2, count);
}
