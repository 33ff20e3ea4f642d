#ifndef RN_FEATURES_LEVELS_KERNEL_H
#define RN_FEATURES_LEVELS_KERNEL_H

#include "features/sheets.h"

/* Blurs each sheet's base into its levels, and lists the extrema of their differences. Launched in one row of
 * tiles, of which each sheet takes a run. It reads whole tiles, and RN_LEVELS_SLACK more each way. */
enum { RN_LEVELS_SLACK = 32 };

typedef struct sift_levels_args {
    rn_sheets sheets;
    int first_tile[RN_MAX_SHEETS];
    float taps[RN_BLURS][RN_WIDEST_BLUR + 1]; /* from the middle outwards */
    float contrast, edge;                     /* the least response, and the most trace^2 / determinant */
    rn_view mask;
    rn_items extrema; /* without data, none are sought */
} sift_levels_args;
RN_DECLARE_KERNEL(sift_levels);

#endif
