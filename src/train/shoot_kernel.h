#ifndef RN_TRAIN_SHOOT_KERNEL_H
#define RN_TRAIN_SHOOT_KERNEL_H

#include "burst/planes.h"
#include "train/compose_kernel.h"

/* A frame's codes. There is room below black for the noise of the darkest patch. */
#define RN_SHOT_BLACK 16384.0f
#define RN_SHOT_RANGE 49151.0f

/* What a patch's frames share. */
typedef struct rn_rig {
    const float *spline; /* three planes of B-spline coefficients */
    rn_sensor_layout sensor;
    uint16_t colour[RN_MAX_PERIOD + 1][RN_MAX_PERIOD]; /* the plane that a mosaic's pixel sees */
    int period;
    float scale[2];    /* scene pixels in a sensor pixel, across and down */
    float green_split; /* green reads this part high in odd rows, and low in even ones */
    rn_noise noise;
    float warm; /* the part of the samples that read high by 3 to 9 times the noise at black */
} rn_rig;

/* One plane of one frame, with the weights and the flow that alignment might have given it. */
typedef struct rn_shot {
    int rig, key;
    int channel;                  /* of a full-colour frame; otherwise -1 */
    float cosine, sine, shift[2]; /* about the centre, from the reference to this frame, in sensor pixels */
    float error[2], wobble;       /* of its flow: everywhere, and the deviation from node to node */
    rn_disc rejected;             /* in sensor pixels from the centre */
    float doubt;                  /* how much of the rest is rejected, in blotches */
} rn_shot;

/* Launched over a patch, a layer a shot. */
typedef struct shoot_args {
    const rn_rig *rigs;
    const rn_shot *shots;
    int side, margin; /* of a patch, and of its scene round it */
    rn_flow_layout layout;
    uint16_t *pixels; /* [shot][side][side] */
    uint8_t *masks;   /* [shot][side / 2][side / 2] */
    float *flows;
} shoot_args;
RN_DECLARE_KERNEL(shoot);

#endif
