/* The random choices that make one patch. docs/training.md lists their ranges. */
#ifndef RN_TRAIN_RECIPE_H
#define RN_TRAIN_RECIPE_H

#include "core/random.h"
#include "rensha/train.h"
#include "train/photos.h"
#include "train/shoot_kernel.h"

enum { RN_MOST_SHOTS = 30 };
typedef enum rn_pattern { RN_BAYER, RN_X_TRANS, RN_QUAD, RN_MONOCHROME, RN_FULL_COLOUR } rn_pattern;

typedef struct rn_recipe {
    rn_pattern pattern;
    int frames, shots;
    int width, height; /* of the result: the patch, less a row or column that puts red first in each cell */
    bool enlarging;
    rn_rig rig;
    rn_shot shot[RN_MOST_SHOTS];
    rn_noise believed; /* the noise that the network is told */
    float balance[3], exposure;
    bool linear_view; /* the scene is code values already, so errors are judged without a curve */
    float lens[3];    /* the deviation of its blur, in pixels of the scene */
    rn_scene scene;
} rn_recipe;

/* recipe.c */
void rn_choose_burst(rn_random *r, int side, rn_sensors sensors, rn_recipe *recipe);

/* Turns a whole recipe into a night shot through a real lens: soft edges in strong noise. */
void rn_make_dim(rn_random *r, rn_recipe *recipe);

/* scenes.c, once the burst is chosen. */
void rn_choose_scene(rn_random *r, int side, const rn_photos *photos, rn_recipe *recipe);

/* Redraws a scene as a night sky, or a network takes faint stars for parts of lines. */
void rn_make_starry(rn_random *r, int side, rn_scene *scene);

/* Redraws a scene like a lit sign: hard edges between pure colours, which photos rarely have. */
void rn_make_vivid(rn_random *r, int side, rn_scene *scene);

/* A disc whose edge crosses a patch. */
rn_disc rn_choose_disc(rn_random *r, float side, float sharpness);

#endif
