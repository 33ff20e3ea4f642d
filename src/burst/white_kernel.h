#ifndef RN_BURST_WHITE_KERNEL_H
#define RN_BURST_WHITE_KERNEL_H

#include "burst/planes.h"

/* The highest signal that two samples of one colour reach, that twelve do, and that twelve do once balanced.
 */
enum { RN_PEAK, RN_PLATEAU, RN_BALANCED_PLATEAU, RN_HEIGHTS };

/* Writes parts[tile][height]. Launched over the frame, a layer a plane. */
typedef struct find_plateau_args {
    rn_sensor_layout sensor;
    rn_mosaic mosaic;
    float balance[RN_MAX_PERIOD * RN_MAX_PERIOD]; /* by place in the pattern, or by plane */
    float *parts;
} find_plateau_args;
RN_DECLARE_KERNEL(find_plateau);

#endif
