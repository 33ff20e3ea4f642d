/* What the steps of a stereo match share. */
#ifndef RN_STEREO_PAIR_H
#define RN_STEREO_PAIR_H

#include "core/view.h"

/* Planes in scratch, with one pitch. */
typedef struct rn_pair {
    int width, height, pitch;
    int least, count; /* of the disparities */
    int *words[2];    /* what describes each pixel, left and right */

    /* A method's results. A key is the cost of a pixel's best disparity, above 16 bits of its index. */
    int *keys;
    float *best;
} rn_pair;

enum { RN_KEY_SHIFT = 16, RN_KEY_INDEX = 0xffff };

#endif
