/* What a patch shows. Photos are few, so each is turned, reduced, recoloured and drawn over. */
#include "train/recipe.h"

/* Flat places teach little, so the most detailed of a few is taken. */
static rn_view choose_place(rn_random *r, const rn_photos *photos) {
    rn_view view = {0};
    float most = -1;
    for (int tries = 1 + rn_below(r, 4); tries > 0; tries--) {
        const rn_photo *photo = &photos->photo[rn_below(r, photos->count)];
        const float across = rn_uniform(r, 0.06f, 0.94f), down = rn_uniform(r, 0.06f, 0.94f);
        const float detail = photo->detail[(int)(down * RN_REGIONS)][(int)(across * RN_REGIONS)];
        if (detail <= most) continue;
        most = detail;
        view = (rn_view){photo->planes.data, photo->planes.width, photo->planes.height / 3, {{0}}};
        view.map[0][2] = rintf(across * (float)view.width), view.map[1][2] = rintf(down * (float)view.height);
    }
    return view;
}

static rn_view choose_view(rn_random *r, const rn_photos *photos) {
    rn_view view = choose_place(r, photos);
    const bool exact = rn_chance(r, 0.55f);
    const float step = exact ? 1 : rn_log_uniform(r, 0.9f, 1.7f);
    const float angle =
        RN_TURN / 4 * (float)rn_below(r, 4) + (exact                ? 0
                                               : rn_chance(r, 0.5f) ? 0.04f * rn_normal(r)
                                                                    : rn_uniform(r, 0, RN_TURN));
    const float flip = rn_chance(r, 0.5f) ? 1.0f : -1.0f, cosine = cosf(angle) * step,
                sine = sinf(angle) * step;
    view.map[0][0] = cosine * flip, view.map[0][1] = -sine, view.map[1][0] = sine * flip,
    view.map[1][1] = cosine;
    return view;
}

static void choose_drawing(rn_random *r, int side, rn_scene *scene) {
    const float draw = rn_uniform(r, 0, 1);
    scene->drawing = draw < 0.07f   ? RN_LEAVES
                     : draw < 0.15f ? RN_GRATING
                     : draw < 0.19f ? RN_TEXT
                                    : RN_NO_DRAWING;
    const float angle = rn_chance(r, 0.6f) ? RN_TURN / 4 * (float)rn_below(r, 4) + 0.05f * rn_normal(r)
                                           : rn_uniform(r, 0, RN_TURN);
    scene->cosine = cosf(angle), scene->sine = sinf(angle);
    scene->edge = rn_log_uniform(r, 0.45f, 1);
    scene->drawn = rn_choose_disc(r, (float)side, scene->edge);
    scene->size = rn_log_uniform(r, 2.2f, 10);
    scene->shape = rn_uniform(r, 0, 1);
    scene->opacity = fminf(rn_uniform(r, 0.2f, 1.4f), 1);
    scene->colourful = rn_log_uniform(r, 0.02f, 0.7f);
    for (int i = 0; i < 2; i++) {
        const float grey = rn_uniform(r, 0.05f, 0.95f);
        for (int c = 0; c < 3; c++)
            scene->ink[i][c] = rn_fclamp(grey + scene->colourful * rn_uniform(r, -1, 1), 0.02f, 1);
    }
}

/* Colour is scaled and turned about the grey axis; then contrast and tint change. */
static void choose_colours(rn_random *r, bool grey, rn_scene *scene) {
    static const float luma[] = {0.3f, 0.59f, 0.11f};
    const float saturation = grey ? 0 : rn_chance(r, 0.4f) ? 1 : rn_log_uniform(r, 0.4f, 1.6f);
    const float hue = rn_chance(r, 0.25f) ? rn_uniform(r, 0, RN_TURN) : 0.15f * rn_normal(r);
    const float contrast = rn_chance(r, 0.5f) ? 1 : rn_log_uniform(r, 0.6f, 1.3f);
    const float offset = (1 - contrast) * rn_uniform(r, 0, 0.6f);
    float turn[3];
    for (int k = 0; k < 3; k++) turn[k] = saturation * 2 / 3 * cosf(hue + RN_TURN / 3 * (float)k);
    for (int c = 0; c < 3; c++) {
        const float tint = grey ? 1 : expf(0.03f * rn_normal(r));
        for (int k = 0; k < 3; k++) {
            float turned_luma = 0;
            for (int j = 0; j < 3; j++) turned_luma += luma[j] * turn[(k + 3 - j) % 3];
            scene->mix[c][k] = (luma[k] + turn[(k + 3 - c) % 3] - turned_luma) * contrast * tint;
        }
        scene->mix[c][3] = offset;
    }
}

static void choose_lights(rn_random *r, int side, bool grey, rn_scene *scene) {
    for (int i = 0, count = rn_chance(r, 0.08f) ? RN_LIGHTS : 0; i < count; i++) {
        const float sigma = rn_log_uniform(r, 0.6f, 3), peak = rn_log_uniform(r, 0.2f, 20 * sigma);
        const float colourful = grey ? 0 : rn_log_uniform(r, 0.05f, 2.5f);
        scene->spot[i].x = rn_uniform(r, -0.5f, 0.5f) * (float)side;
        scene->spot[i].y = rn_uniform(r, -0.5f, 0.5f) * (float)side;
        scene->spot[i].falloff = 0.7213f / (sigma * sigma);
        for (int c = 0; c < 3; c++) scene->spot[i].light[c] = peak * expf(-colourful * rn_uniform(r, 0, 2));
    }
}

void rn_choose_scene(rn_random *r, int side, const rn_photos *photos, rn_recipe *recipe) {
    rn_scene *scene = &recipe->scene;
    const bool grey = recipe->pattern == RN_MONOCHROME;
    scene->key = (int)(rn_bits(r) >> 34);
    for (int i = 0; i < 2; i++) scene->view[i] = choose_view(r, photos);
    if (rn_chance(r, 0.15f)) scene->inset = rn_choose_disc(r, (float)side, rn_log_uniform(r, 0.5f, 8));
    scene->soft_colour = rn_chance(r, 0.5f) ? fminf(rn_uniform(r, 0.4f, 2.2f), 1.5f) : 0;
    scene->grain = rn_chance(r, 0.3f) ? rn_log_uniform(r, 0.001f, 0.012f) : 0;
    choose_drawing(r, side, scene);
    choose_colours(r, grey, scene);
    choose_lights(r, side, grey, scene);
    scene->decoding = recipe->linear_view ? 0 : rn_chance(r, 0.85f) ? 1 : rn_uniform(r, 0.5f, 1);
    for (int c = 0; c < 3; c++) scene->gain[c] = recipe->exposure / recipe->balance[c];
    const float blur = rn_chance(r, 0.15f) ? rn_log_uniform(r, 0.35f, 1.2f) * sqrtf(recipe->rig.scale[0]) : 0;
    const float fringing = !grey && rn_chance(r, 0.5f) ? 0.2f : 0;
    for (int c = 0; c < 3; c++) recipe->lens[c] = blur * expf(fringing * rn_normal(r));
}

void rn_make_vivid(rn_random *r, int side, rn_scene *scene) {
    scene->drawing = rn_chance(r, 0.55f) ? RN_GRATING : rn_chance(r, 0.6f) ? RN_TEXT : RN_LEAVES;
    scene->size = scene->drawing == RN_GRATING ? rn_log_uniform(r, 8, 50) : rn_log_uniform(r, 4, 16);
    scene->edge = rn_log_uniform(r, 0.6f, 3);
    scene->drawn.radius += 0.3f * (float)side;
    scene->opacity = 1;
    scene->key &= ~1;
    for (int i = 0; i < 2; i++) {
        const int lit = i || rn_chance(r, 0.3f) ? 1 + rn_below(r, 6) : 0; /* a bit for each channel */
        const float dark = rn_uniform(r, 0.02f, 0.25f);
        for (int c = 0; c < 3; c++) {
            scene->ink[i][c] = lit >> c & 1 ? rn_uniform(r, 0.6f, 1) : dark;
            for (int k = 0; k < 4; k++) scene->mix[c][k] = (float)(c == k);
        }
    }
}

void rn_make_starry(rn_random *r, int side, rn_scene *scene) {
    scene->drawing = RN_STARS;
    scene->size = rn_log_uniform(r, 5, 16);
    scene->edge = rn_log_uniform(r, 0.45f, 1);
    scene->drawn.radius += 0.5f * (float)side;
    scene->opacity = fminf(rn_uniform(r, 0.75f, 1.2f), 1);
    scene->key &= ~1;
    const float sky = rn_uniform(r, 0.1f, 0.4f), brightest = rn_uniform(r, 0.6f, 2);
    for (int c = 0; c < 3; c++)
        scene->ink[0][c] = sky * rn_uniform(r, 0.8f, 1.2f),
        scene->ink[1][c] = brightest * rn_uniform(r, 0.85f, 1);
}
