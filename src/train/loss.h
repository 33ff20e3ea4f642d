/* Scores a batch of the network's outputs, and starts their gradient. */
#ifndef RN_TRAIN_LOSS_H
#define RN_TRAIN_LOSS_H

#include "train/patches.h"

typedef struct rn_judge {
    loss_args args;
    rn_filter *windows;
} rn_judge;

rn_judge rn_judge_take(rn_arena *arena, const rn_patches *patches, rn_loss loss);
rn_status rn_judge_start(rn_context *context, const rn_judge *judge);

/* Adds the batch to `tally`. Unless `gradient` is NULL, fills it with the loss's gradient times
 * rn_judge_scale. */
rn_status rn_judge_batch(rn_context *context, const rn_judge *judge, float *tally, void *gradient);

static inline float rn_judge_scale(const rn_judge *judge) {
    return (float)rn_map_size(&judge->args) * judge->args.magnification;
}

#endif
