#ifndef RN_TRAIN_LOSS_KERNEL_H
#define RN_TRAIN_LOSS_KERNEL_H

#include "burst/restore_kernel.h"

/* What a patch should have become. Both it and the result are compared through the curve `view`. */
typedef struct rn_target {
    rn_cells cells;
    const float *truth; /* its first pixel, in three square planes of the sensor's signal */
    int pitch;
    rn_tone view;
    float view_gain;
} rn_target;

/* A map is [patch][channel][row][column]. X is the result and Y the truth; SSIM needs their products. */
enum { RN_X, RN_XX, RN_XY, RN_Y, RN_YY, RN_MAPS };
enum { RN_SSIM_SCALES = 5, RN_SSIM_FACTORS = 3 /* one for each map that has X in it */ };

/* Sums over one tile of a patch. */
enum { RN_ABSOLUTE, RN_SQUARED, RN_SIMILARITY, RN_ERROR_SUMS };
RN_INLINE int rn_loss_tiles(int side) { return side / 32 * (side / 16); }

/* Sums over batches. */
enum { RN_TALLY_LOSS, RN_TALLY_PSNR, RN_TALLY_BATCHES, RN_TALLY_SIZE };

typedef struct loss_args {
    const rn_target *targets;
    int patches, side;
    float l1, l2, rms, ssim; /* the loss is this mix */
    float magnification;     /* of the gradient of one pixel's loss, so that halves hold it */
    float *maps, *slopes;    /* the second is how X follows the network's correction */
    float *blurred;          /* [scale][map]; compare_structure turns the first maps into factors */
    float *spread;           /* [scale][factor], blurred in turn */
    float *sums;             /* [patch][kind][tile] */
    float *pulls;            /* [patch]: the gradient for each unit of error, from L2 and RMS */
    float *tally;
    void *gradient; /* by the network's outputs */
} loss_args;

RN_INLINE size_t rn_map_size(const loss_args *a) { return (size_t)a->patches * 3 * a->side * a->side; }

/* In this order. Each is launched over a patch, a layer each; but score once, and seed_gradient over cells.
 */
typedef loss_args compare_args, compare_structure_args, score_args, seed_gradient_args;
RN_DECLARE_KERNEL(compare);
RN_DECLARE_KERNEL(compare_structure);
RN_DECLARE_KERNEL(score);
RN_DECLARE_KERNEL(seed_gradient);

#endif
