#ifndef RN_STEREO_CENSUS_KERNEL_H
#define RN_STEREO_CENSUS_KERNEL_H

#include "stereo/pair.h"

/* Fills a pair's words. Launched over the pixels, with a layer for each image. A census has a bit for each
 * neighbour, set if that is brighter. A word has that of 5x5 pixels under a byte of grey, or if `coloured`
 * the three colours under that of 3x3. */
typedef struct take_census_args {
    rn_pair pair;
    rn_view images[2]; /* u8 or f32 */
    float gain;        /* to levels of 255 */
    bool coloured;
} take_census_args;
RN_DECLARE_KERNEL(take_census);

#endif
