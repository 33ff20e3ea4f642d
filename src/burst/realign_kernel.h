#ifndef RN_BURST_REALIGN_KERNEL_H
#define RN_BURST_REALIGN_KERNEL_H

#include "burst/survey_kernel.h"

enum { RN_DRAFT_REACH = 3 }; /* the rows that a tile reads above and below itself */

/* Measures what each flow leaves between a frame's green samples and a merged picture. Launched over the
 * tiles of level 0 from row `first_tile` on. */
typedef struct survey_draft_args {
    rn_sensor_layout sensor;
    rn_level level;
    rn_flow_layout layout;
    rn_variance noise;  /* of a green sample */
    const float *draft; /* camera RGB, pixel by pixel, from row `top` on */
    int top, first_tile;
    const float *still; /* the reference's flow */
    int frames;
    rn_mosaic reference, mosaic[RN_BATCH];
    rn_surveyed frame[RN_BATCH];
} survey_draft_args;
RN_DECLARE_KERNEL(survey_draft);

#endif
