#ifndef RN_BURST_HOMOGRAPHY_KERNEL_H
#define RN_BURST_HOMOGRAPHY_KERNEL_H

#include "burst/planes.h"

/* Improves each motion from a field measured after it was taken out, and leaves in the field's shifts what
 * the new motion does not explain. Launched 1 x 1 x frames. */
typedef struct fit_motion_args {
    rn_level level;
    float *field[RN_BATCH];
    rn_motion *motion[RN_BATCH];
} fit_motion_args;
RN_DECLARE_KERNEL(fit_motion);

#endif
