#ifndef RN_BURST_DEFECTS_KERNEL_H
#define RN_BURST_DEFECTS_KERNEL_H

#include "burst/planes.h"

enum { RN_WITNESSES = 8 }; /* the most frames that are asked about a suspect */

/* A byte for each of the sensor's pixels, and what both kernels need to read it. */
typedef struct rn_defects {
    rn_sensor_layout sensor;
    /* By place in the pattern: a bit for each of the 5x5 round it that a pixel is compared with. */
    uint16_t kin[RN_MAX_PERIOD * RN_MAX_PERIOD][2];
    int any_kin;
    bool few_kin; /* too few to leave any out */
    uint8_t *map; /* 255 at a defect; less is a suspect's score */
    int pitch;
    float *counts; /* of the defects in each tile */
} rn_defects;

typedef struct rn_witness {
    rn_mosaic mosaic;
    rn_variance noise;
    const rn_motion *motion;
} rn_witness;

/* Scores the reference's outliers by some of the witnesses. Launched over the frame. */
typedef struct seek_defects_args {
    rn_defects defects;
    rn_level level;
    rn_witness reference, witness[RN_WITNESSES];
    float white;                 /* the signal from which a pixel has clipped */
    int witnesses, asked, total; /* in this launch, before it, and in all */
    bool first, keeps;           /* the first launch of a search; the map holds an earlier search's defects */
} seek_defects_args;
RN_DECLARE_KERNEL(seek_defects);

/* Gives each defect the trimmed mean of its sound kin. Launched over the frame, a layer a frame. */
typedef struct repair_args {
    rn_defects defects;
    uint16_t *data[RN_BATCH];
    int pitch[RN_BATCH];
} repair_args;
RN_DECLARE_KERNEL(repair);

#endif
