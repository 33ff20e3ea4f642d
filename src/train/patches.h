/* A batch of training patches: scenes are photographed, then merged by the kernels that merge real bursts. */
#ifndef RN_TRAIN_PATCHES_H
#define RN_TRAIN_PATCHES_H

#include "burst/accumulate_kernel.h"
#include "net/net.h"
#include "train/filter_kernel.h"
#include "train/loss_kernel.h"
#include "train/recipe.h"

/* The arguments of every patch's kernels: arrays in one block, which is filled on the host and uploaded. */
typedef struct rn_orders {
    rn_scene *scenes;
    rn_filter *lenses, *apertures;
    rn_rig *rigs;
    accumulate_args *accumulate[2]; /* [batch of frames][patch][grid] */
    demosaic_args *demosaic;
    interpolate_args *interpolate;
    describe_args *describe;
    rn_target *targets;
    rn_shot *shots;
} rn_orders;

typedef struct rn_patches {
    int count, side;
    float vivid, dim; /* as in rn_train_options */
    rn_sensors sensors;
    rn_grid grid;
    size_t order_bytes;
    char *host_block, *device_block; /* the caller provides the first */
    rn_orders orders;                /* on the device */
    float *scenes, *truths, *bands, *units;
    shoot_args shoot;
    void *features, *corrections; /* the caller provides both */
} rn_patches;

rn_patches rn_patches_take(rn_arena *arena, int count, int side);

/* Fills the features and the targets with the batch that `key` stands for. */
rn_status rn_make_patches(rn_context *context, const rn_patches *p, const rn_photos *photos, uint64_t key);

#endif
