#ifndef RN_IMAGE_FILTER_KERNEL_H
#define RN_IMAGE_FILTER_KERNEL_H

#include "image/edge.h"
#include "rensha/filter.h"

enum { RN_NEAR_TAPS = 160 };

/* Few taps travel in the launch. */
typedef struct rn_taps {
    const float *far; /* on the device, or NULL */
    float near[RN_NEAR_TAPS];
} rn_taps;

/* Tap i weighs the pixel at x + i - anchor. */
typedef struct rn_reach {
    int count, anchor;
} rn_reach;

/* A kernel's tile width is that of its scratch rows, of which `run` elements become results. Both are
 * launched with that width for each run, over the result's rows and layers. */
typedef struct separable_args {
    rn_view from, to, constant;
    rn_border_mode mode;
    float outside[4]; /* the constant after the pass down */
    rn_reach across, down;
    int run;
    int lead, trail; /* elements of a scratch row before the first result, and after the last */
    rn_taps taps;    /* across, then down */
} separable_args;
RN_DECLARE_KERNEL(separable);

/* For CPUs with AVX2, integers, and any border but the constant. A row and the box's width have at most
 * RN_BOX_ROOM elements together. Launched over one column, the rows and the layers. */
enum { RN_BOX_ROOM = 40000 };
typedef struct box_mean_args {
    rn_view from, to;
    rn_border_mode mode;
    rn_reach across, down;
} box_mean_args;
RN_DECLARE_KERNEL(box_mean);

enum { RN_TAP_BLOCK = 16 }; /* the side of the part of a 2-D filter that is applied at once */

typedef struct filter_2d_args {
    rn_view from, to;
    rn_edge edge;
    rn_reach across, down;
    int run;
    rn_taps taps; /* row by row */
} filter_2d_args;
RN_DECLARE_KERNEL(filter_2d);

#endif
